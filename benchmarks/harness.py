"""A benchmark is a module here with `measure(scratch: Path) -> Iterable[Ratio]`. `./inv benchmarks` runs them."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


class Unavailable(Exception):
    """This machine lacks what the benchmark needs; the message says what."""


@dataclass(frozen=True)
class Ratio:
    work: str
    baseline: str
    measured: float
    base: float
    unit: str = "s"
    at_most: float | None = None
    at_least: float | None = None

    @property
    def value(self) -> float:
        return self.measured / self.base

    @property
    def holds(self) -> bool:
        return (self.at_most is None or self.value <= self.at_most) and (
            self.at_least is None or self.value >= self.at_least
        )


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of several wall times: other load on the machine only ever adds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def mean_times(*works: Callable[[], object], rounds: int) -> list[float]:
    """The mean wall time of each. They take turns, since a virtual machine's speed drifts from minute to minute."""
    times = [[best_time(work, repeats=1) for work in works] for _ in range(rounds)]
    return [statistics.fmean(each) for each in zip(*times, strict=True)]
