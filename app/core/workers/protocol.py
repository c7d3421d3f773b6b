"""What a server and its workers say to each other.

The server sends the forker a request of a fixed size that names a module, with a new socket and the job's
open files. On that socket it sends the worker a `Job`, and gets back a result or an exception.
Without a forker, these two messages are files in a folder, beside numbered copies of the open files.
"""

import io
import pickle
import struct
import sys
from collections.abc import Callable
from typing import IO, Any, NamedTuple

COMMAND = (sys.executable, "-P", "-m", __name__.rpartition(".")[0])
JOB, ANSWER = "job", "answer"
REQUEST_BYTES = 256
MOST_FILES = 250
LENGTH = struct.Struct("!Q")
"""Comes before each pickled message."""

passed_files: list[IO[bytes]] = []
"""In a worker, the open files that came with its job."""


class Job(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    seconds: float
    megabytes: int | None
    background: bool


class OutOfTime(Exception):
    """The job was stopped at its time limit."""


class Crashed(Exception):
    """The worker ended without an answer."""


class _Pickler(pickle.Pickler):
    def __init__(self, output: io.BytesIO) -> None:
        super().__init__(output, pickle.HIGHEST_PROTOCOL)
        self.files: list[IO[bytes]] = []

    def reducer_override(self, value: Any) -> Any:
        # On Windows, a temporary file is a wrapper, and not an `IOBase`.
        if isinstance(value, type) or not hasattr(value, "fileno"):
            return NotImplemented
        self.files.append(value)
        return _passed_file, (len(self.files) - 1,)


def dump_job(job: Job) -> tuple[bytes, list[IO[bytes]]]:
    """Returns the job's message, and the open files among its arguments, which travel beside it."""
    pickler = _Pickler(message := io.BytesIO())
    pickler.dump(job)
    return message.getvalue(), pickler.files


def load_answer(answer: bytes | bytearray) -> Any:
    result, error = pickle.loads(answer)
    if error:
        raise error
    return result


def _passed_file(index: int) -> IO[bytes]:
    return passed_files[index]
