"""Keeps Python's memory management from pausing every stream while a large job holds many objects."""

import asyncio
import gc
import math
import sys
import time
import weakref
from collections.abc import Iterable
from contextlib import suppress

_YOUNG, _MIDDLE, _FULL, _NEVER = 10_000, 3, 3, 2**30
# A full collection looks at this many of Python's allocations in about 40 ms.
_LARGE_BLOCKS = 300_000
_LONGEST_WAIT_SECONDS = 300
_SWITCH_SECONDS = 0.001
_FREED_AT_ONCE = 2000


class FullCollections:
    """Puts off full garbage collections while the heap is large. It is a callback for `gc.callbacks`.

    A full collection stops all threads for as long as it takes to look at every object, and a job's records
    are freed without one when the job ends. A heap that stays large is collected after `longest_wait`, and
    its size then counts as the usual one until it shrinks.
    """

    def __init__(self, longest_wait: float = _LONGEST_WAIT_SECONDS) -> None:
        self._longest_wait = longest_wait
        self._usual = sys.getallocatedblocks()
        self._waits_until = math.inf

    def __call__(self, phase: str, info: dict[str, int]) -> None:
        if phase != "stop" or info["generation"] == 0:
            return
        now, blocks = time.monotonic(), sys.getallocatedblocks()
        if blocks < self._usual or (info["generation"] == 2 and now >= self._waits_until):
            self._usual = blocks
        is_large = blocks > self._usual + _LARGE_BLOCKS
        self._waits_until = min(self._waits_until, now + self._longest_wait) if is_large else math.inf
        gc.set_threshold(_YOUNG, _MIDDLE, _NEVER if is_large and now < self._waits_until else _FULL)


def tune_for_serving() -> None:
    """Sets the interpreter up for a server. Call it once, when start-up is over."""
    # Start-up's objects live for good, and a turn frees most of its own.
    gc.freeze()
    gc.set_threshold(_YOUNG, _MIDDLE, _FULL)
    gc.callbacks.append(FullCollections())
    # After each system call, the event loop waits this long for a busy thread. The default is 5 ms.
    sys.setswitchinterval(_SWITCH_SECONDS)


def free_gradually(owner: object, objects: Iterable[object]) -> None:
    """Has `objects` freed a few at a time once `owner` is gone. Freeing them at once holds the event loop."""
    loop, kept = asyncio.get_running_loop(), list(objects)

    def free_some() -> None:
        del kept[-_FREED_AT_ONCE:]
        if kept:
            loop.call_later(_SWITCH_SECONDS, free_some)

    def begin() -> None:
        # The loop may have closed, and this may be any thread.
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(free_some)

    if len(kept) > _FREED_AT_ONCE:
        weakref.finalize(owner, begin)
