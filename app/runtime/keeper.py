"""The process's heartbeat: renews its leases, checkpoints streaming text, and sweeps up after the dead."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

import sqlalchemy as sa

from ..core.errors import Unavailable
from ..sessions import log, runs
from ..sessions.audit import ReadTrail
from ..sessions.live import Live
from ..sessions.lock import Locks
from .background import Background

logger = logging.getLogger(__name__)


class Keeper:
    def __init__(self, locks: Locks, live: Live, background: Background, trail: ReadTrail) -> None:
        self._locks = locks
        self._live = live
        self._background = background
        self._trail = trail
        self._interval = min(1.0, locks.lease_seconds / 4)

    async def serve(self, *, sweep: bool) -> None:
        # Apart, so that a sweep which waits for Redis never delays a renewal.
        await asyncio.gather(self._repeat(self.beat), *([self._repeat(self.sweep)] if sweep else []))

    async def beat(self) -> None:
        """One transaction for all runs, so SQL's work grows with neither tokens nor ticks."""
        await self._trail.flush()
        journals = sorted(self._live.journals.values(), key=lambda journal: journal.chat.id)
        if not journals:
            return
        texts = {journal: text for journal in journals if (text := journal.checkpoint())}

        def work(connection: sa.Connection) -> tuple[set[str], set[str]]:
            held = self._locks.renew_all(connection, [journal.hold for journal in journals])
            log.store_all(
                connection, [(j.chat.id, text) for j, text in texts.items() if j.hold.lease in held]
            )
            return held, runs.cancelled(connection, [journal.run.id for journal in journals])

        held, cancelled = await self._locks.db.write(work)
        for journal in journals:
            if journal.hold.lease not in held:
                journal.lose()
            elif journal in texts:
                journal.checkpointed(texts[journal])
            if journal.run.id in cancelled:
                self._live.cancel(journal.run.id)

    async def sweep(self) -> None:
        orphans = await self._locks.db.write(self._locks.expire)
        await asyncio.gather(*map(self._background.enqueue, orphans))

    async def _repeat(self, chore: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await chore()
            except Unavailable as error:
                logger.warning("%s", error.detail)
            except Exception:
                logger.exception("A heartbeat failed")
            await asyncio.sleep(self._interval)
