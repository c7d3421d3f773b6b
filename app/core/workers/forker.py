"""The forker, which makes a worker for each request, and sets its limits."""

import gc
import importlib
import os
import pickle
import resource
import signal
import socket
import threading
from contextlib import suppress
from typing import NoReturn

from .protocol import LENGTH, MOST_FILES, REQUEST_BYTES, Job, passed_files
from .working import work

# A worker's socket takes the place of the forker's, which is its standard input.
_SOCKET = 0


def serve() -> None:
    """Forks until the server closes its end. That is safe, as this has one thread and no user's data."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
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


def _work(descriptors: list[int]) -> NoReturn:
    def receive() -> Job:
        for descriptor in descriptors[1:]:
            os.lseek(descriptor, 0, os.SEEK_SET)
            passed_files.append(os.fdopen(descriptor, "r+b"))
        with open(_SOCKET, "rb", closefd=False) as stream:
            (length,) = LENGTH.unpack(stream.read(LENGTH.size))
            job: Job = pickle.loads(stream.read(length))
        _limit(job)
        return job

    os.dup2(descriptors[0], _SOCKET)
    work(receive, os.fdopen(_SOCKET, "wb", closefd=False))


def _limit(job: Job) -> None:
    def end_with_caller() -> None:
        with suppress(OSError):
            os.read(_SOCKET, 1)
        os._exit(1)

    threading.Thread(target=end_with_caller, daemon=True).start()
    # That thread needs the GIL. This signal does not, and ends a worker that is stuck.
    signal.setitimer(signal.ITIMER_REAL, job.seconds + 1)
    if job.megabytes:
        # It fails only where a lower limit is already set.
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (job.megabytes << 20, job.megabytes << 20))
    if job.background:
        os.nice(10)
