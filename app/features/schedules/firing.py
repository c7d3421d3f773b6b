"""Turns a due time into one queued run, which Docket then carries to a worker like any other."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from zoneinfo import ZoneInfoNotFoundError

import sqlalchemy as sa

from ...core.config import Limits
from ...core.errors import NotFound
from ...core.identity import Principal
from ...core.text import new_id
from ...sessions import chats
from ...sessions.chats import Chat
from ...sessions.lease import Leases
from ...sessions.runs import Run
from ...storage.tables import schedules
from ..replies import shorten
from . import store
from .store import Schedule

RUNS_PER_CHAT = 100
# The sweep that finds them also rescues orphaned runs, which must not wait for a thousand schedules.
_DUE_PER_SWEEP = 50


@dataclass(frozen=True)
class Firing:
    _leases: Leases
    _limits: Limits
    dispatch: Callable[[str], Awaitable[None]]

    def due(self, connection: sa.Connection) -> Sequence[str]:
        """Returns the schedules whose time has come, by the database's clock."""
        # A subquery is read once, which lets PostgreSQL use the index although its clock is volatile.
        now = sa.select(self._leases.db.now).scalar_subquery()
        query = sa.select(schedules.c.id).where(schedules.c.next_at <= now).order_by(schedules.c.next_at)
        return connection.scalars(query.limit(_DUE_PER_SWEEP)).all()

    async def fire(self, schedule_ids: Sequence[str]) -> None:
        queued = [await self._leases.db.write(partial(self._fire, each)) for each in schedule_ids]
        await asyncio.gather(*map(self.dispatch, filter(None, queued)))

    def _fire(self, schedule_id: str, connection: sa.Connection) -> str | None:
        """Queues the run and moves the due time in one transaction, so of all replicas only one does it.

        The next time is counted from now, so the times that an outage missed add up to this one run.
        """
        try:
            schedule, chat = store.lock(connection, schedule_id, None)
        except NotFound:
            return None
        now = connection.execute(sa.select(self._leases.db.now)).scalar_one()
        if schedule.next_at is None or schedule.next_at > now:
            return None
        try:
            schedule.start(now)
        except ZoneInfoNotFoundError:
            # Its run checks the zone again, and stops the schedule with that reason.
            schedule.next_at = None
        return self.queue(connection, schedule, chat, schedule.principal)

    def queue(
        self, connection: sa.Connection, schedule: Schedule, chat: Chat | None, principal: Principal
    ) -> str:
        """Queues a run of a locked schedule, saves the schedule, and returns the run's ID.

        The run waits for whatever its chat is doing. If one waits already, no second joins it.
        """
        waiting = (
            key for key, status in store.unfinished_runs(connection, schedule).items() if status == "queued"
        )
        if (run_id := next(waiting, None)) is None:
            if chat is None or self._is_used_up(chat):
                chat = open_chat(connection, schedule)
            given = {"text": schedule.text, "files": [], "schedule": schedule.id}
            run = Run(chat.id, principal, store.RUN_KIND, given, new_id("msg"), resumable=True)
            self._leases.enqueue(connection, run)
            run_id = run.id
        store.save(connection, schedule)
        return run_id

    def _is_used_up(self, chat: Chat) -> bool:
        """A chat that never rested would grow without end, and retention would never delete its messages."""
        days = self._limits.retention_days
        old = days is not None and chat.created_at < time.time() - days * 86400
        return chat.run_id is None and (old or chat.run_count >= RUNS_PER_CHAT)


def open_chat(connection: sa.Connection, schedule: Schedule) -> Chat:
    """Creates a chat and makes it the schedule's. The caller saves the schedule."""
    chat = chats.create(
        connection,
        schedule.owner,
        schedule.environment,
        title=title_of(schedule),
        selection=schedule.selection,
        language=schedule.language,
    )
    schedule.chat_id = chat.id
    return chat


def title_of(schedule: Schedule) -> str:
    return shorten(f"↻ {schedule.text}", 60)
