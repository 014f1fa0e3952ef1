"""Listing the tasks, beside an Invoke project that has none."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.harness import Ratio, mean_times


def measure(scratch: Path) -> Iterator[Ratio]:
    (scratch / "tasks.py").write_text("from invoke import task\n\n@task\ndef nothing(c):\n    pass\n")

    def listing(module: str) -> Callable[[], object]:
        command = [sys.executable, "-m", module, "--list"]
        return lambda: subprocess.run(command, cwd=scratch, check=True, capture_output=True)

    ours, empty = mean_times(listing("jetfarm"), listing("invoke"), rounds=30)
    yield Ratio("--list", "an empty Invoke project", ours, empty, at_most=1.5)
