"""Bounds what this PC has downloaded and unpacked: what was read longest ago goes first."""

import fcntl
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from jetfarm.containers.client import LABEL, docker_client, docker_errors
from jetfarm.errors import JetfarmError
from jetfarm.files import remove
from jetfarm.project import cache_dir

_FOLDERS = ("downloads", "toolchains", "headers", "transfers", "pulls", "digests", "emulated", "tensorflow", "timing")
_DOOMED = ".removing-"
_BLOCK_BYTES = 512


@dataclass(frozen=True)
class Entry:
    path: Path
    size: int
    last_used: float
    needed: bool = False


def choose_entries(entries: Sequence[Entry], max_bytes: float) -> list[Entry]:
    excess, chosen = sum(entry.size for entry in entries) - max_bytes, []
    for entry in sorted(entries, key=lambda entry: entry.last_used):
        if excess > 0 and not entry.needed:
            chosen.append(entry)
            excess -= entry.size
    return chosen


def is_at_work(runs: Path) -> bool:
    """Whether a run, download, build, conversion or deploy is going on. Each holds a lock in `runs` or in the cache."""
    beside_their_files = [lock for name in _FOLDERS for lock in cache_dir(name).glob("*.lock")]
    return any(map(_is_held, [*runs.iterdir(), *cache_dir("locks").iterdir(), *beside_their_files]))


def trim_downloads(max_bytes: float, dry_run: bool) -> tuple[int, int]:
    """The bytes freed and kept. Nothing says who needs which file, so call this only while nothing is at work."""
    paths = [path for name in _FOLDERS for path in cache_dir(name).iterdir() if path.suffix != ".lock"]
    mounted = _mounted(list(cache_dir("emulated").iterdir()))
    entries = [_entry(path, path in mounted) for path in paths]
    chosen = choose_entries(entries, max_bytes)
    if not dry_run:
        for entry in chosen:  # out of the way first: half a folder would pass for a whole one
            with suppress(FileNotFoundError):
                entry.path.rename(entry.path.with_name(f"{_DOOMED}{secrets.token_hex(6)}"))
        for name in _FOLDERS:
            for path in list(cache_dir(name).glob(f"{_DOOMED}*")):
                remove(path)
    freed = sum(entry.size for entry in chosen)
    return freed, sum(entry.size for entry in entries) - freed


def _mounted(folders: list[Path]) -> list[Path]:
    """An emulated board may run for days with no lock held. If Docker cannot tell, any folder may be mounted."""
    if not folders:
        return []
    try:
        with docker_errors("list the emulated boards"):
            containers = docker_client().api.containers(all=True, filters={"label": LABEL})
    except JetfarmError:
        return folders
    sources = {Path(mount.get("Source", "")).resolve() for each in containers for mount in each["Mounts"]}
    return [folder for folder in folders if folder.resolve() in sources]


def _entry(path: Path, needed: bool) -> Entry:
    """Only files' times count, since this very walk reads the folders."""
    found = list(_files(path))
    last_used = max((max(each.st_atime, each.st_mtime) for each in found), default=0)
    return Entry(path, sum(each.st_blocks for each in found) * _BLOCK_BYTES, last_used, needed)


def _files(path: Path) -> Iterator[os.stat_result]:
    for each in path.rglob("*") if path.is_dir() else [path]:
        with suppress(FileNotFoundError):
            if not each.is_dir():
                yield each.lstat()


def _is_held(lock: Path) -> bool:
    try:
        with lock.open("r+b") as file:  # NFS locks only what is open for writing
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
