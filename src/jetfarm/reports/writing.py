"""Puts a report where the user asked: in a file, atomically, or into a stream such as /dev/stdout."""

from pathlib import Path

from jetfarm.files import write_atomic


def write_report(path: Path, content: bytes) -> None:
    if _is_stream(path):
        with path.open("ab") as stream:
            stream.write(content)
    else:
        write_atomic(path, content)


def withdraw_report(path: Path) -> None:
    """An earlier run's green report must not outlive a run that fails to start."""
    if path.is_file() and not _is_stream(path):
        path.unlink()


def _is_stream(path: Path) -> bool:
    """Its name must never be removed or replaced. When it is redirected, /dev/stdout is a link to a plain file."""
    return path.is_fifo() or path.is_char_device() or (path.is_symlink() and path.absolute().is_relative_to("/dev"))
