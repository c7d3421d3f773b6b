"""The server's side: hands a job to a new worker, and waits for its answer."""

import asyncio
import atexit
import io
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from .protocol import LENGTH, REQUEST_BYTES, Crashed, Job, OutOfTime, passed_file

T = TypeVar("T")


async def run(
    function: Callable[..., T],
    *arguments: Any,
    seconds: float,
    megabytes: int | None = None,
    background: bool = False,
) -> T:
    """Returns what `function(*arguments)` returns in a worker, or raises what it raises.

    The function must be at the top of a module that imports little. The arguments and the result are pickled
    on the event loop, so they must be few objects: pass anything large as bytes or as an open file, which
    the worker gets at its start. A `background` job leaves the CPU to the server whenever both want it.

    Raises `OutOfTime`, `MemoryError` or `Crashed` if the job does not end well. Cancelling ends the worker.
    """
    message = io.BytesIO()
    pickler = _Pickler(message)
    pickler.dump(Job(function, arguments, seconds, megabytes, background))
    loop = asyncio.get_running_loop()
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            _FORKER.request(function.__module__, [theirs.fileno(), *pickler.descriptors])
        ours.setblocking(False)
        try:
            async with asyncio.timeout(seconds):
                await loop.sock_sendall(ours, LENGTH.pack(message.tell()))
                await loop.sock_sendall(ours, message.getbuffer())
                (length,) = LENGTH.unpack(await _receive(ours, LENGTH.size))
                answer = await _receive(ours, length)
        except TimeoutError:
            raise OutOfTime from None
        except (ConnectionError, EOFError):
            raise Crashed(f"The worker for {function.__qualname__} ended without an answer") from None
    result: T
    result, error = pickle.loads(answer)
    if error:
        raise error
    return result


async def _receive(connection: socket.socket, length: int) -> bytearray:
    data, at = bytearray(length), 0
    while at < length:
        if not (count := await asyncio.get_running_loop().sock_recv_into(connection, memoryview(data)[at:])):
            raise EOFError
        at += count
    return data


class _Pickler(pickle.Pickler):
    """Sends an open file as its descriptor."""

    def __init__(self, output: io.BytesIO) -> None:
        super().__init__(output, pickle.HIGHEST_PROTOCOL)
        self.descriptors: list[int] = []

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, io.IOBase):
            return NotImplemented
        value.flush()
        self.descriptors.append(value.fileno())
        return passed_file, (len(self.descriptors) - 1,)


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
                    [sys.executable, "-P", "-m", __package__],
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
