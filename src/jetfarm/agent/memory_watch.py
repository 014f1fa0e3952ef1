"""Whether memory ran short during a job, which tells a kill for want of it from a person's `kill -9`."""

import re
from typing import Optional

from . import system

# earlyoom and its like strike at a tenth, and a build can take much between two looks.
_SCARCE_SHARE = 0.25


class MemoryWatch:
    """The kernel counts its kills only from Linux 4.13 (JetPack 4 has 4.9), and never those of a daemon."""

    def __init__(self) -> None:
        self._kills_before = _kernel_kills()
        self._least_mb = system.memory_mb("MemAvailable")

    def look(self) -> None:
        self._least_mb = min(self._least_mb, system.memory_mb("MemAvailable"))

    def ran_short(self) -> bool:
        """True also where that cannot be ruled out."""
        total_mb = system.memory_mb("MemTotal")
        if self._least_mb <= total_mb * _SCARCE_SHARE:
            return True
        if self._kills_before is None:
            return system.ram_mb() < total_mb  # a container's limit is reached with the board's memory still free
        return _kernel_kills() != self._kills_before


def _kernel_kills() -> Optional[int]:
    match = re.search(r"^oom_kill (\d+)", system.read("/proc/vmstat"), re.MULTILINE)
    return int(match.group(1)) if match else None
