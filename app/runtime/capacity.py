"""Refuses new work that this process cannot do in good time, so that the running chats keep their pace."""

import math
import time
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from typing import NamedTuple

from ..core.errors import Unavailable
from ..core.phrases import Phrase

OVERLOADED = "overloaded"
_REFUSAL = Phrase(
    "The server is at its capacity, and did not take this. Try again in a few seconds.",
    "서버가 처리할 수 있는 한도에 이르러 요청을 받지 않았습니다. 몇 초 뒤에 다시 시도하세요.",
)
_CALM_SECONDS = 2


class _Bounds(NamedTuple):
    always_taken: float
    """The share of the limit up to which work is taken, however busy the process is."""
    starting: int
    loop_share: float
    """How much of a core the event loop may take."""
    excess_seconds: float
    """How much CPU time it may lately have taken beyond that share."""


_CALM = _Bounds(always_taken=0.2, starting=15, loop_share=0.9, excess_seconds=0.06)
# A first token takes many rounds of the event loop, so it comes quickly only while the loop is often idle.
_RUSHED = _Bounds(always_taken=0.1, starting=3, loop_share=0.5, excess_seconds=0.02)


class Capacity:
    """A process holds at most `limit` runs. Past a fifth of that, it takes work only while it keeps up.

    Starting a run costs as much as a second or two of streaming, so a rush of messages can overwhelm a
    process that has room for their streams. A short rush is better served late than refused. One that lasts
    would keep everyone late, so from the first refusal until calm returns, the bounds are tighter.
    """

    def __init__(self, running: Sized, limit: int) -> None:
        self._running = running
        self._limit = limit
        self._starting = 0
        self._refused_at = -math.inf
        self._sampled = time.monotonic(), time.thread_time()
        self._excess = 0.0
        """The CPU time that the event loop has lately taken beyond its share."""

    def is_full(self) -> bool:
        held = len(self._running) + self._starting
        bounds = _CALM if time.monotonic() - self._refused_at > _CALM_SECONDS else _RUSHED
        if held < self._limit * bounds.always_taken:
            return False
        return held >= self._limit or self._is_busy(bounds) or self._starting >= bounds.starting

    def require_room(self) -> None:
        if self.is_full():
            self._refused_at = time.monotonic()
            raise Unavailable(OVERLOADED, _REFUSAL)

    @contextmanager
    def starting(self) -> Iterator[None]:
        """Holds a place for a run until the block ends, by when it must be among the running ones."""
        self.require_room()
        self._starting += 1
        try:
            yield
        finally:
            self._starting -= 1

    def _is_busy(self, bounds: _Bounds) -> bool:
        (then, cpu_then), (now, cpu) = self._sampled, (time.monotonic(), time.thread_time())
        excess = self._excess + cpu - cpu_then - bounds.loop_share * (now - then)
        self._sampled, self._excess = (now, cpu), min(max(excess, 0), 2.5 * bounds.excess_seconds)
        return self._excess > bounds.excess_seconds
