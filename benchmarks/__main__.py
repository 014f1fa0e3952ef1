"""Run the named benchmarks, or all, and print each figure beside its baseline. Status 2 if a goal is missed."""

import gc
import importlib
import pkgutil
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Ratio, Unavailable
from jetfarm.display.table import print_table
from jetfarm.errors import did_you_mean


def row(ratio: Ratio) -> list[str]:
    limits = {"<=": ratio.at_most, ">=": ratio.at_least}
    goal = ", ".join(f"{sign} {limit:g}" for sign, limit in limits.items() if limit is not None)
    measured, base = (f"{figure:.4g} {ratio.unit}" for figure in (ratio.measured, ratio.base))
    verdict = "passed" if ratio.holds else "failed"
    return [ratio.work, measured, ratio.baseline, base, f"{ratio.value:.3f}", goal or "none", verdict if goal else ""]


def main(names: list[str]) -> int:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    known = [module.name for module in modules if module.name not in ("__main__", "harness")]
    for name in set(names) - set(known):
        sys.exit(f'No benchmark is called "{name}".{did_you_mean(name, known)} There are: {", ".join(known)}.')
    ratios: list[Ratio] = []
    for name in names or known:
        print(f"measuring {name}", file=sys.stderr, flush=True)
        gc.collect()  # or the last benchmark's garbage would pause this one
        with tempfile.TemporaryDirectory(prefix="jetfarm-benchmark-") as scratch:
            try:
                ratios += importlib.import_module(f"benchmarks.{name}").measure(Path(scratch))
            except Unavailable as reason:
                print(f"not run: {reason}", file=sys.stderr)
    print_table(["work", "measured", "baseline", "took", "ratio", "goal", "verdict"], map(row, ratios))
    return 0 if all(ratio.holds for ratio in ratios) else 2


sys.exit(main(sys.argv[1:]))
