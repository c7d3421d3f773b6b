"""Checks that the process can work, and gathers its metrics."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import get_args

import sqlalchemy as sa

from ..changes.model import Status
from ..core.errors import Unavailable
from ..core.phrases import Phrase
from ..files.store import FileStore
from ..sessions.signals import Signals
from ..storage import stats
from ..storage.database import Database
from ..telemetry.metrics import Metrics
from .runs.manager import Runs

_PROBE_SECONDS = 3


@dataclass(frozen=True)
class Health:
    _db: Database
    _signals: Signals
    _files: FileStore
    _runs: Runs
    _metrics: Metrics

    async def require_ready(self, skip: Collection[str]) -> None:
        """Raises unless the process takes work, and each store that is not in `skip` answers."""
        self._runs.require_open()
        probes: dict[str, Callable[[], Awaitable[object]]] = {
            "database": lambda: self._db.read(lambda connection: connection.execute(sa.select(1))),
            "redis": self._signals.ping,
            "files": lambda: asyncio.to_thread(self._files.blobs.ping),
        }
        timed = {
            name: asyncio.wait_for(probes[name](), _PROBE_SECONDS) for name in probes if name not in skip
        }
        results = zip(timed, await asyncio.gather(*timed.values(), return_exceptions=True), strict=True)
        if failing := ", ".join(name for name, result in results if isinstance(result, Exception)):
            raise Unavailable(
                "not_ready", Phrase(f"Not answering: {failing}.", f"응답이 없습니다: {failing}.")
            )

    async def metrics(self) -> bytes:
        """Returns Prometheus text. The process's own figures come even when the database is down."""
        queue: dict[str, int] = {}
        items: dict[str, int] = {}
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout(_PROBE_SECONDS):
                queue = await self._db.read(stats.waiting_runs)
                items = dict.fromkeys(get_args(Status), 0) | await self._db.read(stats.items_by_status)
        self._metrics.database_up.set(bool(queue))
        return self._metrics.render(queue, items)
