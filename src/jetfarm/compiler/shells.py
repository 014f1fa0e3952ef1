"""One container for all of a toolchain's builds: starting one costs a third of a small plugin.

It outlasts its last build by a moment, for the next step to find it. If jetfarm ends first, it goes by itself.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from jetfarm.errors import CheckError, UsageError
from jetfarm.toolchain.model import Toolchain
from jetfarm.toolchain.shell import Mount, Shell, open_shell

_SECONDS_IDLE = 2.0

_Key = tuple[Path, int]


@dataclass
class _Shared:
    shell: Shell
    stack: ExitStack
    users: int = 0
    timer: threading.Timer | None = None


_lock = threading.Lock()
_offered: dict[_Key, _Shared] = {}


@contextmanager
def borrow_shell(toolchain: Toolchain, sources: Path, builds: Path) -> Iterator[Shell]:
    key = builds, builds.stat().st_ino  # if `gc` has removed the folder, a container still sees the old one
    with _lock:
        if key not in _offered:
            stack = ExitStack()
            mounts = [Mount(sources, "/jetfarm/sources"), Mount(builds, "/jetfarm/builds", writable=True)]
            _offered[key] = _Shared(stack.enter_context(open_shell(toolchain, mounts)), stack)
        shared = _offered[key]
        shared.users += 1
        if shared.timer:
            shared.timer.cancel()
    try:
        yield shared.shell
    except (CheckError, UsageError):  # the plugin's own fault leaves the container as it was
        raise
    except BaseException:  # it may have stopped, or still run a program that nobody waits for
        with _lock:
            _withdraw(key, shared)
        raise
    finally:
        _give_back(key, shared)


def _give_back(key: _Key, shared: _Shared) -> None:
    with _lock:
        shared.users -= 1
        if shared.users:
            return
        if _offered.get(key) is shared:
            shared.timer = threading.Timer(_SECONDS_IDLE, _close_if_idle, (key, shared))
            shared.timer.daemon = True
            shared.timer.start()
            return
    shared.stack.close()


def _close_if_idle(key: _Key, shared: _Shared) -> None:
    with _lock:
        if shared.users:
            return
        _withdraw(key, shared)
    shared.stack.close()


def _withdraw(key: _Key, shared: _Shared) -> None:
    if _offered.get(key) is shared:
        del _offered[key]
