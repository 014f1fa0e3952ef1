"""Files to and from a board: by hash, verified, resumed, and never sent twice."""

import hashlib
import shutil
from collections.abc import Mapping
from pathlib import Path

from jetfarm.agent.wire import CHUNK
from jetfarm.devices.channel import Channel, disk_full
from jetfarm.devices.device import Access
from jetfarm.devices.errors import BoardLost
from jetfarm.errors import UsageError
from jetfarm.files import atomic_path, file_lock, remember_sha256, sha256
from jetfarm.progress import Reporter
from jetfarm.project import cache_dir

# A resumed transfer inherits whatever is wrong with its first part, so it gets a second go from the start.
_ATTEMPTS = 2


def upload(channel: Channel, access: Access, files: Mapping[str, Path], headroom: int, report: Reporter) -> None:
    """Send `files`, by digest, if the disk keeps `headroom` bytes. They stay there while the channel is open."""
    sizes = {digest: path.stat().st_size for digest, path in files.items()}
    room = channel.ask("prepare", sizes=sizes, headroom=headroom)
    if room["needed"] > room["free"]:
        needed, free = -(-room["needed"] // 2**20), room["free"] // 2**20
        raise disk_full(channel.name, access, f"{needed} MB of disk are needed, and only {free} MB are free")
    for digest in room["missing"]:
        path = files[digest]
        if not any(_send(channel, path, digest, sizes[digest], report) for _ in range(_ATTEMPTS)):
            raise BoardLost(
                f"{channel.name}: {path} arrived with other bytes than were sent.",
                "If nothing was writing to that file, the board's storage is failing.",
            )


def download(channel: Channel, digest: str, destination: Path, size: int | None, report: Reporter) -> None:
    if destination.is_file() and sha256(destination) == digest:
        return
    # In the cache, not beside the destination: the run that resumes this may have another scratch folder.
    partial = cache_dir("transfers") / digest
    with file_lock(partial.with_name(f"{digest[:2]}.lock"), report):
        if not any(_fetch(channel, digest, partial, destination.name, size, report) for _ in range(_ATTEMPTS)):
            raise BoardLost(f"{channel.name}: {destination.name} is damaged or gone.", "Run again to rebuild it.")
        with atomic_path(destination) as arriving:
            shutil.move(partial, arriving)
    remember_sha256(destination, digest)


def _send(channel: Channel, path: Path, digest: str, size: int, report: Reporter) -> bool:
    reply = channel.ask("receive", digest=digest, length=size)
    if "offset" in reply:
        with path.open("rb") as file:
            done = file.seek(reply["offset"])
            while done < size:
                data = file.read(min(CHUNK, size - done))
                if not data:
                    raise UsageError(f"{path} shrank while it was being sent.", "Run again once it is complete.")
                channel.send({}, data)
                done += len(data)
                report.advance(f"sending {path.name}", done, size)
        reply = channel.receive()[0]
    return bool(reply["sound"])


def _fetch(channel: Channel, digest: str, partial: Path, name: str, size: int | None, report: Reporter) -> bool:
    with partial.open("a+b") as file:
        file.seek(0)
        hasher = hashlib.file_digest(file, "sha256")

        def keep(data: bytes) -> None:
            file.write(data)
            hasher.update(data)
            report.advance(f"fetching {name}", file.tell(), size)

        found = channel.ask("send", keep, digest=digest, offset=file.tell())["found"]
    if found and hasher.hexdigest() == digest:
        return True
    partial.unlink()
    return False
