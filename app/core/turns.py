"""Lets the heavy jobs of one process take turns, so that one user's work never holds up another's."""

import asyncio
import itertools
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from .phrases import Phrase

SMALL_BYTES = 1024 * 1024
"""A job that handles at most this much is small."""
SMALL_PLACES, LARGE_PLACES = 4, 2
WAITING = Phrase("Waiting for other jobs to finish…", "다른 작업이 끝나기를 기다리는 중…")

Listener = Callable[[bool], Awaitable[None]]
"""Is told True when a job has to wait, and False when that wait is over."""

# A shorter wait is over before anyone could read of it.
_UNTOLD_SECONDS = 0.5


@dataclass(eq=False)
class _Job:
    user: str
    size: int
    started: asyncio.Event = field(default_factory=asyncio.Event)
    ended: bool = False


_HELD: ContextVar[_Job | None] = ContextVar("turn", default=None)
# A list, so that emptying it also silences the tasks that have inherited it.
_LISTENERS: ContextVar[list[Listener]] = ContextVar("turn_listeners")


class _Lane:
    """Runs a fixed number of jobs at once, of which one user may have half."""

    def __init__(self, places: int) -> None:
        self._places = places
        self._waiting: list[_Job] = []
        self._running: list[_Job] = []
        self._served: dict[str, int] = {}
        """When each user who still has a job here last got a place."""
        self._clock = itertools.count(1)

    def join(self, job: _Job) -> None:
        self._waiting.append(job)
        self._start_next()

    def leave(self, job: _Job) -> None:
        if job.ended:
            return
        job.ended = True
        (self._running if job.started.is_set() else self._waiting).remove(job)
        if all(other.user != job.user for other in (*self._running, *self._waiting)):
            self._served.pop(job.user, None)
        self._start_next()

    def _start_next(self) -> None:
        while len(self._running) < self._places:
            users = [job.user for job in self._running]
            allowed = [job for job in self._waiting if 2 * users.count(job.user) < self._places]
            if not allowed:
                return
            job = min(allowed, key=lambda job: (self._served.get(job.user, 0), job.size))
            self._waiting.remove(job)
            self._running.append(job)
            self._served[job.user] = next(self._clock)
            job.started.set()


class Turns:
    """Small jobs have places of their own, and so never wait for a large one.

    A free place goes to the user who was served longest ago, and then to the smallest job.
    """

    def __init__(self) -> None:
        self._small, self._large = _Lane(SMALL_PLACES), _Lane(LARGE_PLACES)

    @asynccontextmanager
    async def take(self, user: str, size: int) -> AsyncIterator[None]:
        """Waits for a place, and holds it during the block. `size` is about how many bytes the job handles.

        A job may take a turn inside its own. It keeps its place, unless a small job turns out to be large.
        That one gives its place up, or other small jobs would wait for as long as it does.
        """
        held, large = _HELD.get(), size > SMALL_BYTES
        if held and not held.ended and (held.size > SMALL_BYTES or not large):
            yield
            return
        if held:
            self._small.leave(held)
        lane, job = self._large if large else self._small, _Job(user, size)
        lane.join(job)
        token = _HELD.set(job)
        try:
            if not job.started.is_set():
                await _wait(job)
            yield
        finally:
            lane.leave(job)
            _HELD.reset(token)


@contextmanager
def telling(listener: Listener) -> Iterator[None]:
    """Tells `listener` of the waits of the jobs that begin in this block, also in tasks that it starts."""
    listeners = [listener]
    token = _LISTENERS.set(listeners)
    try:
        yield
    finally:
        listeners.clear()
        _LISTENERS.reset(token)


async def _wait(job: _Job) -> None:
    try:
        async with asyncio.timeout(_UNTOLD_SECONDS):
            await job.started.wait()
    except TimeoutError:
        await _tell(True)
        await job.started.wait()
        await _tell(False)


async def _tell(waiting: bool) -> None:
    for listener in _LISTENERS.get([]):
        await listener(waiting)
