"""Checks that the process can work, and gathers its metrics."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import sqlalchemy as sa

from ..changes.model import Status
from ..core.errors import Unavailable
from ..core.phrases import Phrase, joined
from ..files.store import FileStore
from ..sessions.signals import Signals
from ..storage import stats
from ..storage.blobs import Blobs, FolderBlobs
from ..storage.database import Database
from ..telemetry.metrics import Metrics
from .runs.manager import Runs

_PROBE_SECONDS = 3
_PROBE_BYTES = 64 * 1024


class _Unwritable(Unavailable):
    """A store that answers, but can save nothing."""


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
            "database": lambda: self._db.read(_require_writable),
            "redis": self._signals.ping,
            "files": lambda: asyncio.to_thread(self._files.blobs.ping),
            "disk": lambda: asyncio.to_thread(_try_disk, self._db, self._files.blobs),
        }
        timed = {
            name: asyncio.wait_for(probes[name](), _PROBE_SECONDS) for name in probes if name not in skip
        }
        results = dict(zip(timed, await asyncio.gather(*timed.values(), return_exceptions=True), strict=True))
        failed = {name: result for name, result in results.items() if isinstance(result, Exception)}
        reasons = [each.detail for each in failed.values() if isinstance(each, _Unwritable)]
        if silent := ", ".join(name for name, each in failed.items() if not isinstance(each, _Unwritable)):
            reasons.insert(0, Phrase(f"Not answering: {silent}.", f"응답이 없습니다: {silent}."))
        if reasons:
            raise Unavailable("not_ready", joined(reasons))

    async def metrics(self) -> bytes:
        """Returns Prometheus text. The process's own figures come even when the database is down."""
        queue: dict[str, int] = {}
        items: dict[str, int] = {}
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout(_PROBE_SECONDS):
                queue = await self._db.read(stats.waiting_runs)
                items = dict.fromkeys(get_args(Status), 0) | await self._db.read(stats.items_by_status)
        self._metrics.tasks.set(len(asyncio.all_tasks()))
        self._metrics.database_up.set(bool(queue))
        return self._metrics.render(queue, items)


def _require_writable(connection: sa.Connection) -> None:
    """Refuses a PostgreSQL that is a standby, or that its host has made read-only because it is full."""
    is_sqlite = connection.dialect.name == "sqlite"
    if connection.scalar(sa.select(1) if is_sqlite else sa.text("SHOW transaction_read_only")) == "on":
        raise _Unwritable(
            "not_ready", Phrase("The database is read-only.", "데이터베이스가 읽기 전용입니다.")
        )


def _try_disk(db: Database, blobs: Blobs) -> None:
    """Writes a nameless file in each local folder, since free space would not tell of a quota."""
    folders = [Path(tempfile.gettempdir())]
    folders += [Path(db.engine.url.database or "").parent] if db.is_sqlite else []
    folders += [blobs.folder] if isinstance(blobs, FolderBlobs) else []
    try:
        for folder in folders:
            with tempfile.TemporaryFile(dir=folder) as file:
                file.write(bytes(_PROBE_BYTES))
    except OSError as error:
        detail = Phrase(
            f"The disk cannot be written to: {error.strerror}.", f"디스크에 쓸 수 없습니다: {error.strerror}."
        )
        raise _Unwritable("not_ready", detail) from error
