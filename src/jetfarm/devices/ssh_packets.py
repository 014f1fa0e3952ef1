"""SSH packets, several to a system call. Each call lets go of the GIL, which paramiko's two threads then fight over."""

import socket
import threading
from typing import TYPE_CHECKING, cast

import paramiko
from paramiko.packet import Packetizer

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_READ_AHEAD = 256 << 10
_SLICE = 32_704  # what paramiko puts in a packet for OpenSSH; it would copy the rest of a longer string each time


class BatchingPacketizer(Packetizer):
    """Framing and encryption stay paramiko's: this only buffers the bytes on their way to and from the socket."""

    def __init__(self, sock: socket.socket) -> None:
        super().__init__(cast(socket.socket, _ReadAhead(sock)))
        self._held: list[ReadableBuffer] = []
        self._holding = threading.Lock()
        self._batching_thread: int | None = None

    def send_batch(self, channel: paramiko.Channel, data: bytes) -> None:
        """Like `channel.sendall`, for one thread at a time."""
        self._batching_thread = threading.get_ident()
        try:
            done = 0
            while done < len(data):
                if not channel.send_ready():
                    self._flush()  # the peer opens its window only for what has arrived
                if not (sent := channel.send(data[done : done + _SLICE])):
                    raise EOFError
                done += sent
        finally:
            self._batching_thread = None
        self._flush()

    def write_all(self, out: "ReadableBuffer") -> None:
        with self._holding:
            self._held.append(out)
        if threading.get_ident() != self._batching_thread:  # such as a key exchange, which the batch waits for
            self._flush()

    def _flush(self) -> None:
        with self._holding:
            held, self._held = self._held, []
            super().write_all(b"".join(held))


class _ReadAhead:
    """As much of a socket as a Packetizer uses."""

    def __init__(self, sock: socket.socket) -> None:
        self.send, self.close = sock.send, sock.close
        self._recv = sock.recv
        self._buffer, self._offset = b"", 0

    def recv(self, size: int) -> bytes:
        if self._offset == len(self._buffer):
            self._buffer, self._offset = self._recv(_READ_AHEAD), 0
        data = self._buffer[self._offset : self._offset + size]
        self._offset += len(data)
        return data
