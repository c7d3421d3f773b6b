"""What a server and its workers say to each other.

The server sends the forker a request of a fixed size that names a module, with a new socket and the job's
open files. On that socket it sends the worker a `Job`, and gets back a result or an exception.
"""

import struct
from collections.abc import Callable
from typing import IO, Any, NamedTuple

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


def passed_file(index: int) -> IO[bytes]:
    return passed_files[index]
