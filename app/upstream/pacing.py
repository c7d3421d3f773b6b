"""Keeps calls within one rate limit: the pack's declared pace, and the pauses that the API asks for."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Mapping
from email.utils import mktime_tz, parsedate_tz

from ..packs.access import RateLimit

LONGEST_PAUSE = 3600.0
_FIRST_BACKOFF = 0.25
_LONGEST_BACKOFF = 30.0


class Pacer:
    def __init__(self, limit: RateLimit, shared: Callable[[float], Awaitable[float]] | None = None) -> None:
        """`shared` takes a turn among all replicas at an interval, and gives the seconds until it."""
        self._shared = shared
        self._limit = limit
        self._interval = 60 / limit.per_minute if limit.per_minute else 0.0
        self._queue = asyncio.Lock()
        self._next_turn = 0.0
        self._paused_until = 0.0
        self._backoff = _FIRST_BACKOFF

    @property
    def pause(self) -> float:
        """The seconds that are left of a pause that the API asked for."""
        return max(0.0, self._paused_until - time.monotonic())

    async def wait(self) -> None:
        """Waits until a call may go. Callers go in order, and one that is cancelled uses no turn."""
        async with self._queue:
            if self._shared and self._interval:
                await asyncio.sleep(await self._shared(self._interval))
            # A reply to a call in flight can lengthen the pause during the sleep.
            while (delay := max(self._paused_until, self._next_turn) - time.monotonic()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(delay)
            # Counting from the turn, not from the wake-up, keeps late timers from lowering the pace.
            self._next_turn = max(self._next_turn, time.monotonic() - self._interval / 10) + self._interval

    def observe(self, status: int, headers: Mapping[str, str]) -> None:
        if status == 429:
            asked = self._asked(headers)
            if not asked and not self.pause:
                asked, self._backoff = self._backoff, min(self._backoff * 2, _LONGEST_BACKOFF)
        elif headers.get(self._limit.remaining_header) == "0":
            asked = self._asked(headers)
        else:
            self._backoff = _FIRST_BACKOFF
            return
        self._paused_until = max(self._paused_until, time.monotonic() + min(asked, LONGEST_PAUSE))

    def _asked(self, headers: Mapping[str, str]) -> float:
        return seconds_until(headers, "Retry-After") or seconds_until(headers, self._limit.reset_header)


def seconds_until(headers: Mapping[str, str], name: str) -> float:
    """Reads seconds, epoch seconds, epoch milliseconds or an HTTP date. Anything else gives 0."""
    text = headers.get(name, "")
    try:
        number = float(text)
    except ValueError:
        number = _http_date(text)
    if not math.isfinite(number) or number < 1e9:
        return number if 0 < number < 1e9 else 0.0
    now, theirs = time.time(), _http_date(headers.get("Date", ""))
    if theirs and abs(theirs - now) > 2:
        now = theirs
    return max(0.0, (number / 1000 if number > 1e12 else number) - now)


def _http_date(text: str) -> float:
    parts = parsedate_tz(text)
    try:
        return float(mktime_tz(parts)) if parts else 0.0
    except (ValueError, OverflowError):
        return 0.0
