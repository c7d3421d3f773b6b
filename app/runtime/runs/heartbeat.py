"""The process's heartbeat: renews its leases, checkpoints streaming text, and requeues orphaned runs."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

import sqlalchemy as sa

from ...core.errors import Unavailable
from ...sessions import log, runs
from ...sessions.follower import RunFollower
from ...sessions.lease import Leases
from ...storage.audit import AuditBuffer
from .background import Background

logger = logging.getLogger(__name__)


class Heartbeat:
    def __init__(
        self, leases: Leases, follower: RunFollower, background: Background, audit_buffer: AuditBuffer
    ) -> None:
        self._leases = leases
        self._follower = follower
        self._background = background
        self._audit_buffer = audit_buffer
        self._interval = min(1.0, leases.lease_seconds / 4)
        self._after_outage = False

    async def serve(self, *, sweep: bool) -> None:
        # Apart, so that nothing which waits, for Redis or for a row, delays a renewal.
        jobs = [self.beat, self._audit_buffer.flush, *([self.sweep] if sweep else [])]
        await asyncio.gather(*(repeat(job, self._interval) for job in jobs))

    async def beat(self) -> None:
        """Renews every lease and stores streaming text in one transaction, however many tokens came."""
        journals = list(self._follower.journals.values())
        if not journals:
            return
        texts = {journal: text for journal in journals if (text := journal.checkpoint())}

        def work(connection: sa.Connection) -> tuple[set[str], set[str], set[str]]:
            renewed, lost = self._leases.renew_all(connection, [journal.lease for journal in journals])
            log.store_all(connection, [(j.chat.id, t) for j, t in texts.items() if j.lease.token in renewed])
            return renewed, lost, runs.cancelled(connection, [journal.run.id for journal in journals])

        renewed, lost, cancelled = await self._leases.db.write(work, urgent=True)
        for journal in journals:
            if journal.lease.token in lost:
                journal.lose()
            elif journal.lease.token in renewed and journal in texts:
                journal.checkpointed(texts[journal])
            if journal.run.id in cancelled:
                self._follower.cancel(journal.run.id)

    async def sweep(self) -> None:
        db = self._leases.db
        if self._after_outage:
            # Nobody could renew while the database was away, so live processes get a few beats first.
            await db.read(lambda connection: connection.execute(sa.select(1)))
            await asyncio.sleep(3 * self._interval)
        self._after_outage = True
        orphans = await db.write(self._leases.expire)
        self._after_outage = False
        await asyncio.gather(*map(self._background.enqueue, orphans))


async def repeat(job: Callable[[], Awaitable[None]], seconds: float) -> None:
    """Runs `job` every `seconds` until it is cancelled, and logs its failures."""
    while True:
        try:
            await job()
        except Unavailable as error:
            logger.warning("%s: %s", job.__qualname__, error.detail)
        except Exception:
            logger.exception("%s failed", job.__qualname__)
        await asyncio.sleep(seconds)
