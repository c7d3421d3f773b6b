"""Runs a job's parts side by side."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


async def map_concurrently(work: Callable[[T], Awaitable[R]], parts: Iterable[T], at_once: int) -> list[R]:
    """Returns the result of `work` for each part, in order. The first error cancels the rest."""
    room = asyncio.Semaphore(at_once)

    async def limited(part: T) -> R:
        async with room:
            return await work(part)

    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(limited(part)) for part in parts]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [task.result() for task in tasks]
