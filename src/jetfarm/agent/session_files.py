"""A session's requests about files."""

import os
from typing import Dict, List

from . import disk, eviction
from .filestore import FileStore, hash_stream
from .wire import Message, Wire


class FileRequests:
    def __init__(self, wire: Wire, store: FileStore, cache_bytes: int, agent: str) -> None:
        self._wire = wire
        self._store = store
        self._cache_bytes = cache_bytes
        self._agent = agent

    def prepare(self, sizes: Dict[str, int], headroom: int) -> Message:
        """Claim the files that are here, and make room for the rest."""
        missing = [digest for digest in sizes if not self._store.claim(digest)]
        held = []  # type: List[int]
        try:
            incoming = 0
            for digest in missing:
                incoming += sizes[digest] - self._spare_partial(digest, held)
            free = eviction.trim(self._store, self._cache_bytes, incoming, headroom)["free"]
        finally:
            for descriptor in held:
                os.close(descriptor)
        return {"missing": missing, "needed": incoming + headroom, "free": free}

    def receive(self, digest: str, length: int) -> Message:
        with self._store.open_partial(digest) as file:
            if self._store.claim(digest):  # another session has just sent it
                disk.remove(file.name)
                return {"sound": True}
            if os.path.getsize(file.name) > length:
                file.truncate(0)
            file.seek(0)
            hasher = hash_stream(file)
            remaining = length - file.tell()
            self._wire.send({"offset": file.tell()})
            try:
                while remaining:
                    data = self._wire.receive()[1]
                    remaining -= len(data)
                    file.write(data)
                    hasher.update(data)
                file.flush()
            except OSError:
                disk.remove(file.name)
                while remaining:  # the PC hears of the fault only once it has stopped sending
                    remaining -= len(self._wire.receive()[1])
                raise
            sound = hasher.hexdigest() == digest
            if sound:
                self._store.finish_partial(file, digest)
            else:
                disk.remove(file.name)
            return {"sound": sound}

    def send(self, digest: str, offset: int) -> Message:
        if not self._store.claim(digest):
            return {"found": False}
        with open(self._store.path(digest), "rb") as file:
            file.seek(offset)
            self._wire.send_rest(file)
        return {"found": True}

    def trim(self, limit: int, dry_run: bool) -> Message:
        if not dry_run:
            eviction.remove_other_agents(self._store.workdir, self._agent)
        return eviction.trim(self._store, limit, dry_run=dry_run)

    def _spare_partial(self, digest: str, held: List[int]) -> int:
        """The bytes of an interrupted upload, which must survive the eviction that makes room for its rest."""
        path = self._store.path(digest, "partial")
        try:
            descriptor = disk.try_hold(path)
            if descriptor is not None:
                held.append(descriptor)
            return os.path.getsize(path)
        except FileNotFoundError:
            return 0
