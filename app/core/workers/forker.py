"""The forker, which makes a worker for each request, and the life of that worker."""

import gc
import importlib
import os
import pickle
import resource
import signal
import socket
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

from .protocol import LENGTH, MOST_FILES, REQUEST_BYTES, Job, OutOfTime, passed_files

# A worker's socket takes the place of the forker's, which is its standard input.
_SOCKET = 0
_answering = threading.Lock()


def serve() -> None:
    """Forks until the server closes its end. That is safe, as this has one thread and no user's data."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # A job makes millions of objects that hold no cycles, and its process does not last.
    gc.set_threshold(50_000)
    control = socket.socket(fileno=_SOCKET)
    while True:
        request, descriptors, *_ = socket.recv_fds(control, REQUEST_BYTES, MOST_FILES + 1)
        if not request:
            return
        # If the import fails, the worker meets the same error and reports it.
        with suppress(Exception):
            importlib.import_module(request.decode().strip())
        # Otherwise each worker's first collection would copy all the memory that it shares.
        gc.freeze()
        with suppress(OSError):
            if os.fork() == 0:
                try:
                    _work(descriptors)
                finally:
                    os._exit(1)
        for descriptor in descriptors:
            os.close(descriptor)


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """In a worker, ends the job with `OutOfTime` if the block takes longer, even inside a call to C."""
    timer = threading.Timer(seconds, _answer, [None, OutOfTime()])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _work(descriptors: list[int]) -> NoReturn:
    failure: MemoryError | None = None
    os.dup2(descriptors[0], _SOCKET)
    try:
        for descriptor in descriptors[1:]:
            os.lseek(descriptor, 0, os.SEEK_SET)
            passed_files.append(os.fdopen(descriptor, "r+b"))
        job = _receive()
        _limit(job)
        result = job.function(*job.arguments)
        for file in passed_files:
            file.close()
    except MemoryError:
        result, failure = None, MemoryError()
    except Exception as error:
        error.add_note("".join(["In the worker:\n", *traceback.format_exception(error)]))
        _answer(None, error)
    # Here the traceback is gone, and with it whatever filled the memory.
    _answer(result, failure)


def _receive() -> Job:
    with open(_SOCKET, "rb", closefd=False) as stream:
        (length,) = LENGTH.unpack(stream.read(LENGTH.size))
        job: Job = pickle.loads(stream.read(length))
    return job


def _limit(job: Job) -> None:
    def end_with_caller() -> None:
        with suppress(OSError):
            os.read(_SOCKET, 1)
        os._exit(1)

    threading.Thread(target=end_with_caller, daemon=True).start()
    # That thread needs the GIL. This signal does not, and ends a worker that is stuck.
    signal.setitimer(signal.ITIMER_REAL, job.seconds + 1)
    if job.megabytes:
        # It fails only where a lower limit is already set, or on a system without this one.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (job.megabytes << 20, job.megabytes << 20))
    if job.background:
        os.nice(10)


def _answer(result: Any, error: BaseException | None) -> NoReturn:
    with _answering:
        try:
            message = pickle.dumps((result, error), pickle.HIGHEST_PROTOCOL)
            with open(_SOCKET, "wb", closefd=False) as stream:
                stream.write(LENGTH.pack(len(message)))
                stream.write(message)
        finally:
            os._exit(0)
