"""Refuses new work that this process cannot do in good time, so that the running chats keep their pace."""

from collections.abc import Iterator, Sized
from contextlib import contextmanager

from ..core.errors import Unavailable
from ..core.phrases import Phrase

OVERLOADED = "overloaded"
_MOST_STARTING = 3


class Capacity:
    """A process holds at most `limit` runs, and always takes a third of that number.

    Starting a run costs as much as a second or two of streaming, so a rush of messages can overwhelm a
    process that has room for their streams. Past that third, it takes work only while few runs wait to start.
    """

    def __init__(self, running: Sized, limit: int) -> None:
        self._running = running
        self._limit = limit
        self._starting = 0

    @property
    def is_full(self) -> bool:
        held = len(self._running) + self._starting
        return held >= self._limit or (3 * held >= self._limit and self._starting >= _MOST_STARTING)

    def require_room(self) -> None:
        if self.is_full:
            raise Unavailable(
                OVERLOADED,
                Phrase(
                    "The server is at its capacity, and did not take this. Try again in a few seconds.",
                    "서버가 처리할 수 있는 한도에 이르러 요청을 받지 않았습니다. 몇 초 뒤에 다시 시도하세요.",
                ),
            )

    @contextmanager
    def starting(self) -> Iterator[None]:
        """Holds a place for a run until the block ends, by when it must be among the running ones."""
        self.require_room()
        self._starting += 1
        try:
            yield
        finally:
            self._starting -= 1
