"""Runs the tasks that must last as long as the process."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager

logger = logging.getLogger(__name__)


@asynccontextmanager
async def watched(job: Coroutine[None, None, None], stopping: asyncio.Event) -> AsyncIterator[None]:
    """Runs `job` for as long as the block. If it ends first, sets `stopping`, and raises after the block."""
    task = asyncio.create_task(job)
    message = f"The background task {getattr(job, '__qualname__', job)} ended"

    def ended(_: object) -> None:
        logger.error("%s, so this process stops", message, exc_info=not task.cancelled() and task.exception())
        stopping.set()

    task.add_done_callback(ended)
    try:
        yield
        if task.done():
            raise RuntimeError(message)
    finally:
        task.remove_done_callback(ended)
        task.cancel()
        await asyncio.wait([task], timeout=5)
