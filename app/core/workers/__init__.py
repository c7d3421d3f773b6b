"""Runs a function in a process of its own, with limits on its time and memory.

Work in a thread would share the GIL with every stream, and could be neither stopped nor bounded. Each job
gets a new process. On Linux, the forker (`forker.py`) makes it in a few milliseconds, with its imports done.
"""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

from .protocol import Crashed as Crashed
from .protocol import Job, dump_job, load_answer
from .protocol import OutOfTime as OutOfTime

T = TypeVar("T")

# Windows has no `fork`, and the system libraries of macOS may crash after one.
FORKS = sys.platform == "linux"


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
    That and `megabytes` hold only on Linux.

    Raises `OutOfTime`, `MemoryError` or `Crashed` if the job does not end well. Cancelling ends the worker.
    """
    # Every worker imports this package, and would otherwise hold asyncio and ssl for nothing.
    from . import forked, spawned

    message, files = dump_job(Job(function, arguments, seconds, megabytes, background))
    answer: bytes | bytearray
    try:
        if FORKS:
            answer = await forked.exchange(function.__module__, message, files, seconds)
        else:
            answer = await spawned.exchange(message, files, seconds)
    except (ConnectionError, EOFError):
        raise Crashed(f"The worker for {function.__qualname__} ended without an answer") from None
    result: T = load_answer(answer)
    return result
