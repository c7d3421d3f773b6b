"""Hands a job to a worker that the forker makes, and waits for its answer."""

import asyncio
import atexit
import socket
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from .protocol import COMMAND, LENGTH, REQUEST_BYTES, OutOfTime

_ENDING_SECONDS = 10


async def exchange(module: str, message: bytes, files: Sequence[IO[bytes]], seconds: float) -> bytearray:
    """Returns the worker's answer, or raises `EOFError` or `ConnectionError` if it gave none."""
    loop = asyncio.get_running_loop()
    for file in files:
        file.flush()
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            _FORKER.request(module, [theirs.fileno(), *(file.fileno() for file in files)])
        ours.setblocking(False)
        try:
            async with asyncio.timeout(seconds):
                await loop.sock_sendall(ours, LENGTH.pack(len(message)))
                await loop.sock_sendall(ours, message)
                (length,) = LENGTH.unpack(await _receive(ours, LENGTH.size))
                return await _receive(ours, length)
        except TimeoutError:
            await _end(ours)
            raise OutOfTime from None


async def _end(connection: socket.socket) -> None:
    """Waits for the worker to end. Until then it moves the files' positions, which a new attempt shares."""
    with suppress(OSError):
        connection.shutdown(socket.SHUT_WR)
        async with asyncio.timeout(_ENDING_SECONDS):
            while await asyncio.get_running_loop().sock_recv(connection, 1 << 16):
                pass


async def _receive(connection: socket.socket, length: int) -> bytearray:
    data, at = bytearray(length), 0
    while at < length:
        if not (count := await asyncio.get_running_loop().sock_recv_into(connection, memoryview(data)[at:])):
            raise EOFError
        at += count
    return data


class _Forker:
    """Starts the forker at the first job, and again if it has died. It ends when this process does."""

    def __init__(self) -> None:
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._lock = threading.Lock()
        atexit.register(self._stop)

    def request(self, module: str, descriptors: Sequence[int]) -> None:
        request = [module.encode().ljust(REQUEST_BYTES)]
        with self._lock:
            try:
                socket.send_fds(self._control(), request, descriptors)
            except ConnectionError:
                self._stop()
                socket.send_fds(self._control(), request, descriptors)

    def _control(self) -> socket.socket:
        if self._running is None:
            ours, theirs = socket.socketpair()
            with theirs:
                process = subprocess.Popen(
                    COMMAND,
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    # Ctrl-C in the terminal is for the server, which lets its jobs finish.
                    process_group=0,
                )
            self._running = process, ours
        return self._running[1]

    def _stop(self) -> None:
        if self._running:
            (process, control), self._running = self._running, None
            control.close()
            process.kill()
            process.wait()


_FORKER = _Forker()
