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
        self._after_outage = False

    async def serve(self, *, sweep: bool) -> None:
        # Apart, so that nothing which waits, for Redis or for a row, delays a renewal.
        chores = [self.beat, self._trail.flush, *([self.sweep] if sweep else [])]
        await asyncio.gather(*(repeat(chore, self._interval) for chore in chores))

    async def beat(self) -> None:
        """One transaction for all runs, so SQL's work grows with neither tokens nor ticks."""
        journals = list(self._live.journals.values())
        if not journals:
            return
        texts = {journal: text for journal in journals if (text := journal.checkpoint())}

        def work(connection: sa.Connection) -> tuple[set[str], set[str], set[str]]:
            renewed, lost = self._locks.renew_all(connection, [journal.hold for journal in journals])
            log.store_all(
                connection, [(j.chat.id, text) for j, text in texts.items() if j.hold.lease in renewed]
            )
            return renewed, lost, runs.cancelled(connection, [journal.run.id for journal in journals])

        renewed, lost, cancelled = await self._locks.db.write(work, urgent=True)
        for journal in journals:
            if journal.hold.lease in lost:
                journal.lose()
            elif journal.hold.lease in renewed and journal in texts:
                journal.checkpointed(texts[journal])
            if journal.run.id in cancelled:
                self._live.cancel(journal.run.id)

    async def sweep(self) -> None:
        db = self._locks.db
        if self._after_outage:
            # Nobody could renew while the database was away, so the living get a few beats first.
            await db.read(lambda connection: connection.execute(sa.select(1)))
            await asyncio.sleep(3 * self._interval)
        self._after_outage = True
        orphans = await db.write(self._locks.expire)
        self._after_outage = False
        await asyncio.gather(*map(self._background.enqueue, orphans))


async def repeat(chore: Callable[[], Awaitable[None]], seconds: float) -> None:
    """Until it is cancelled, whatever fails."""
    while True:
        try:
            await chore()
        except Unavailable as error:
            logger.warning("%s: %s", chore.__qualname__, error.detail)
        except Exception:
            logger.exception("%s failed", chore.__qualname__)
        await asyncio.sleep(seconds)
