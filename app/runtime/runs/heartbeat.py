"""The process's heartbeat: renews its leases, checkpoints streaming text, and sweeps for work."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence

import sqlalchemy as sa

from ...core.errors import Unavailable
from ...features.schedules.firing import Firing
from ...sessions import log, runs
from ...sessions.follower import RunFollower
from ...sessions.lease import Leases
from ...storage.audit import AuditBuffer
from .background import Background

logger = logging.getLogger(__name__)

_STALL_SECONDS = 3


class Heartbeat:
    def __init__(
        self,
        leases: Leases,
        follower: RunFollower,
        background: Background,
        audit_buffer: AuditBuffer,
        firing: Firing,
    ) -> None:
        self._leases = leases
        self._follower = follower
        self._background = background
        self._audit_buffer = audit_buffer
        self._firing = firing
        self._interval = min(1.0, leases.lease_seconds / 4)
        # A replica may start during an outage, or just after one.
        self._after_outage = not leases.db.is_sqlite

    async def serve(self, *, sweep: bool) -> None:
        # Apart, so that nothing which waits, for Redis or for a row, delays a renewal.
        jobs = [self.beat, self._audit_buffer.flush, *([self.sweep] if sweep else [])]
        await asyncio.gather(*(repeat(job, self._interval) for job in jobs))

    async def beat(self) -> None:
        """Renews every lease and stores streaming text in one transaction, however many tokens came."""
        journals = list(self._follower.journals.values())
        if not journals:
            self._follower.set_stalled(False)
            return
        texts = {journal: text for journal in journals if (text := journal.checkpoint())}

        def work(connection: sa.Connection) -> tuple[set[str], set[str], set[str]]:
            renewed, lost = self._leases.renew_all(connection, [journal.lease for journal in journals])
            log.store_all(connection, [(j.chat.id, t) for j, t in texts.items() if j.lease.token in renewed])
            return renewed, lost, runs.cancelled(connection, [journal.run.id for journal in journals])

        # A locked SQLite file gives no error for half a minute.
        slow = asyncio.get_running_loop().call_later(_STALL_SECONDS, self._follower.set_stalled, True)
        try:
            renewed, lost, cancelled = await self._leases.db.write(work, urgent=True)
        except Unavailable:
            self._follower.set_stalled(True)
            raise
        finally:
            slow.cancel()
        self._follower.set_stalled(False)
        for journal in journals:
            if journal.lease.token in lost:
                journal.lose()
            elif journal.lease.token in renewed and journal in texts:
                journal.checkpointed(texts[journal])
            if journal.run.id in cancelled:
                self._follower.cancel(journal.run.id)

    async def sweep(self) -> None:
        """Requeues orphaned runs and fires due schedules. One transaction looks for both."""
        db = self._leases.db
        if self._after_outage:
            # Nobody could renew while the database was away, so live processes get a few beats first.
            await db.read(lambda connection: connection.execute(sa.select(1)))
            await asyncio.sleep(3 * self._interval)
        self._after_outage = True
        alive = {journal.lease.token for journal in self._follower.journals.values() if not journal.lost}
        deadline = time.monotonic() + max(self._leases.lease_seconds / 2, 1)

        def work(connection: sa.Connection) -> tuple[list[str] | None, Sequence[str]]:
            # A long wait for the database is an outage too, although it raised nothing.
            late = self._leases.expire(connection, alive=alive) if time.monotonic() < deadline else None
            return late, self._firing.due(connection)

        orphans, due = await db.write(work)
        self._after_outage = orphans is None
        await asyncio.gather(*map(self._background.enqueue, orphans or ()))
        await self._firing.fire(due)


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
