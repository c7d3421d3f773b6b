"""Gets queued runs and notifications to a worker, through Docket. Only an ID travels: SQL has the rest."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from datetime import timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from docket import Docket

logger = logging.getLogger(__name__)

Task = Callable[[str], Awaitable[None]]
RUN = "execute"
_CONCURRENT_CLAIMS = 100
# A new run wakes the worker at once. Polling more often would only burn an idle process's CPU.
_IDLE_POLL = timedelta(seconds=2)


class Background:
    def __init__(self, url: str, namespace: str) -> None:
        self._url = url
        self._namespace = namespace
        self._docket: Docket | None = None
        self._connected = asyncio.Event()
        self._wanted = asyncio.Event()

    async def enqueue(self, key: str, task: str = RUN) -> None:
        self._wanted.set()
        try:
            async with asyncio.timeout(3):
                await self._connected.wait()
                assert self._docket
                await self._docket.add(task)(key)
        except Exception as error:
            logger.warning("%s waits for the next sweep: %r", key, error)

    async def serve(self, tasks: Mapping[str, Task], *, work: bool) -> None:
        """Stays connected until it is cancelled, through any loss of Redis. With `work`, it takes tasks."""
        # Not on a thread: this import compiles syntax trees, which Python 3.11 can corrupt across threads.
        from docket import Docket, Worker

        if self._url.startswith("memory:"):
            # No other process can fill this queue, so nothing need poll it yet.
            await self._wanted.wait()

        while True:
            try:
                async with Docket(self._namespace, self._url, execution_ttl=timedelta(0)) as docket:
                    for name, task in tasks.items():
                        docket.register(task, [name])
                    self._docket = docket
                    self._connected.set()
                    if not work:
                        await asyncio.Event().wait()
                    retry = timedelta(seconds=1)
                    async with Worker(
                        docket,
                        concurrency=_CONCURRENT_CLAIMS,
                        reconnection_delay=retry,
                        minimum_check_interval=_IDLE_POLL,
                        scheduling_resolution=_IDLE_POLL,
                    ) as worker:
                        await worker.run_forever()
            except Exception as error:
                logger.warning("The background queue is unavailable: %r", error)
            finally:
                self._connected.clear()
            await asyncio.sleep(1)
