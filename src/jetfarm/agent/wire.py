"""The framing that the PC and the agent share: a JSON line, then `size` raw bytes. A blank line is a heartbeat."""

import io
import itertools
import json
import threading
from typing import IO, Any, Callable, Dict, Iterator, Optional, Tuple, Union  # noqa: F401

CHUNK = 252 << 10  # whole pages that, with their header, fit eight SSH packets
_TICK = 0.2

Message = Dict[str, Any]


class WireClosed(Exception):
    """The peer hung up or fell silent."""


class Wire:
    """One end of a link. `abort` must make blocked reads and writes return.

    It is called once the peer has been silent for `silence` seconds, or as soon as `unwanted` holds.
    """

    def __init__(
        self,
        reader: IO[bytes],
        write: Callable[[bytes], None],
        abort: Callable[[], None],
        silence: float,
        unwanted: Callable[[], bool] = lambda: False,
    ) -> None:
        self._reader = reader
        self._write = write
        self._abort = abort
        self._silence = silence
        self._unwanted = unwanted
        self._writing = threading.Lock()
        self._closing = threading.Lock()
        self._closed = threading.Event()
        self._ticks = None  # type: Optional[Iterator[int]]  # counts how long the present read or write has blocked
        threading.Thread(target=self._watch, daemon=True).start()

    def start_heartbeat(self) -> None:
        threading.Thread(target=self._beat, daemon=True).start()

    def close(self) -> None:
        with self._closing:
            if not self._closed.is_set():
                self._closed.set()
                self._abort()

    def send(self, message: Message, data: Union[bytes, memoryview] = b"") -> None:
        header = dict(message, size=len(data)) if data else message
        self.write(json.dumps(header).encode() + b"\n" + data)

    def send_rest(self, file: io.BufferedIOBase) -> None:
        """As data messages, through one buffer: a new one for each would be paged in afresh."""
        buffer = memoryview(bytearray(CHUNK))
        for size in iter(lambda: file.readinto(buffer), 0):
            self.send({}, buffer[:size])

    def receive(self) -> Tuple[Message, bytes]:
        line = self.read_line()
        while line == b"\n":
            line = self.read_line()
        message = json.loads(line.decode())
        size = message.pop("size", 0)
        data = self._wait_for(self._reader.read, size) if size else b""
        if len(data) != size:
            raise WireClosed()
        return message, data

    def write(self, data: bytes) -> None:
        self._wait_for(self._write_whole, data)

    def read_line(self) -> bytes:
        line = self._wait_for(self._reader.readline, -1)  # type: bytes
        if not line.endswith(b"\n"):
            raise WireClosed()
        return line

    def _write_whole(self, data: bytes) -> None:
        with self._writing:
            self._write(data)

    def _wait_for(self, action: Callable[[Any], Any], argument: Any) -> Any:
        self._ticks = itertools.count()
        try:
            return action(argument)
        except (OSError, EOFError) as error:
            raise WireClosed() from error
        finally:
            self._ticks = None

    def _beat(self) -> None:
        try:
            while not self._closed.wait(self._silence / 6):
                self._write_whole(b"\n")
        except (OSError, EOFError):
            pass  # the next send or receive meets the same fault, and reports it

    def _watch(self) -> None:
        # Counting ticks, not reading a clock: a process that was suspended must not blame its peer.
        while not self._closed.wait(_TICK):
            ticks = self._ticks
            if ticks is not None and (next(ticks) * _TICK > self._silence or self._unwanted()):
                self.close()
