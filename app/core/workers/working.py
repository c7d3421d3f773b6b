"""What a worker does, however it was started: one job, and one answer."""

import gc
import os
import pickle
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NoReturn

from .protocol import ANSWER, JOB, LENGTH, Job, OutOfTime, passed_files

_answering = threading.Lock()
_output: IO[bytes]


def work(receive: Callable[[], Job], output: IO[bytes]) -> NoReturn:
    global _output
    _output = output
    # A job makes millions of objects that hold no cycles, and its process does not last.
    gc.set_threshold(50_000)
    failure: MemoryError | None = None
    try:
        job = receive()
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


def work_in(name: str) -> None:
    """Does the job that `spawned.py` put in a folder."""
    folder = Path(name)

    def receive() -> Job:
        while (path := folder / str(len(passed_files))).exists():
            passed_files.append(path.open("r+b"))
        job: Job = pickle.loads((folder / JOB).read_bytes())
        # The server stops a job at its limit, unless the server was killed.
        threading.Timer(job.seconds + 1, os._exit, [1]).start()
        return job

    work(receive, (folder / ANSWER).open("wb"))


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """In a worker, ends the job with `OutOfTime` if the block takes longer, even inside a call to C."""
    timer = threading.Timer(seconds, _answer, [None, OutOfTime()])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _answer(result: Any, error: BaseException | None) -> NoReturn:
    with _answering:
        try:
            message = pickle.dumps((result, error), pickle.HIGHEST_PROTOCOL)
            with _output:
                _output.write(LENGTH.pack(len(message)))
                _output.write(message)
        finally:
            os._exit(0)
