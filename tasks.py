"""jetfarm's tasks, and the two that only its own checkout has."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from invoke import Context

from jetfarm.tasks import namespace
from jetfarm.tasks.command import command

_ROOT = Path(__file__).parent


def _python(*args: str) -> int:
    return subprocess.call([sys.executable, "-m", *args], cwd=_ROOT)


@command(help={"quick": "Only the tests that need no Docker and no downloads.", "match": "As pytest's -k."})
def test(c: Context, quick: bool = False, match: str = "") -> int:
    """Run ruff, mypy and pytest.

    Example: ./inv test --quick
    """
    selection = ["-m", "not docker and not downloads"] if quick else []
    if status := _python("ruff", "check", ".") or _python("ruff", "format", "--check", "."):
        return status
    # mypy uses one core, and the first tests mostly wait for downloads.
    with subprocess.Popen([sys.executable, "-m", "mypy"], cwd=_ROOT, stdout=subprocess.PIPE, text=True) as mypy:
        status = _python("pytest", "-n", "3", "--dist", "loadfile", "--no-loadscope-reorder", "-k", match, *selection)
        print(f"mypy: {mypy.communicate()[0]}", end="")
    return status or mypy.returncode


@command(help={"only": "The name of a file in benchmarks/. Repeats."}, iterable=["only"])
def benchmarks(c: Context, only: Sequence[str] = ()) -> int:
    """Measure each speed and memory goal beside its baseline.

    Example: ./inv benchmarks --only startup
    """
    return _python("benchmarks", *only)


namespace.add_task(test)
namespace.add_task(benchmarks)
