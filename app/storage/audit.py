"""The audit trail: who asked, who decided, and each upstream call. It outlives the chats."""

import asyncio
import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from ..core.calls import CallOutcome
from ..core.errors import Unavailable
from ..core.identity import Caller, Principal
from ..core.text import storable
from .database import Database
from .tables import audit

logger = logging.getLogger(__name__)

Row = dict[str, Any]
_INSERT = sa.insert(audit)


def row(caller: Caller, action: str, call: CallOutcome | None = None, change_id: str | None = None) -> Row:
    """Builds an audit row. `action` is "call" for an upstream call, or what a person did, as "approved"."""
    return {
        "at": time.time(),
        "actor": caller.principal.user,
        "action": action,
        "environment": caller.environment,
        "channel": caller.channel,
        "chat_id": caller.chat_id,
        "run_id": caller.run_id,
        "change_id": change_id,
        "method": call and storable(call.method[:20]),
        "path": call and storable(call.path[:2000]),
        "outcome": call and call.outcome,
        "status": call and call.status,
        "reason": call and call.reason and storable(call.reason[:1000]),
    }


def record(connection: sa.Connection, *rows: Row) -> None:
    """Stores the rows of writes and decisions, in the transaction that makes them true."""
    if rows:
        connection.execute(_INSERT, rows)


def record_once(connection: sa.Connection, *rows: Row) -> None:
    """Stores those of the rows that an earlier commit, whose outcome was never heard, did not store."""
    if rows:
        times = [each["at"] for each in rows]
        stored = sa.select(audit.c.at, audit.c.run_id).where(audit.c.at.between(min(times), max(times)))
        found = set(map(tuple, connection.execute(stored)))
        record(connection, *(each for each in rows if (each["at"], each["run_id"]) not in found))


@dataclass(frozen=True)
class Search:
    """A filter on the audit trail. `equal` maps columns to the values wanted."""

    reader: Principal
    since: float | None
    until: float | None
    equal: Mapping[str, str]


def page(connection: sa.Connection, search: Search, before: int | None, limit: int) -> list[Row]:
    """Lists rows, the newest first. Others' rows that name no channel are for readers of every channel."""
    reader = search.reader
    query = sa.select(audit).where(*(audit.c[name] == value for name, value in search.equal.items()))
    if reader.channels is not None:
        own = sa.and_(audit.c.channel.is_(None), audit.c.actor == reader.user)
        # The `||` hides the channel's index, by which each page would have to sort every match.
        query = query.where(sa.or_((audit.c.channel + "").in_(reader.channels), own))
    if search.since is not None:
        query = query.where(audit.c.at >= search.since)
    if search.until is not None:
        query = query.where(audit.c.at < search.until)
    if before is not None:
        query = query.where(audit.c.id < before)
    return [row._asdict() for row in connection.execute(query.order_by(audit.c.id.desc()).limit(limit))]


class AuditBuffer:
    """Gathers reads and blocked calls, which have no transaction of their own, for one commit together.

    The heartbeat commits them every second, and so does an orderly stop. A kill loses the rows since the last
    commit: one second's worth or, while the database is away, all that wait for it.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        self._rows: list[Row] = []
        self._flushing = asyncio.Lock()
        self._in_doubt = False

    def add(self, caller: Caller, call: CallOutcome) -> None:
        self._rows.append(row(caller, "call", call))

    async def close(self) -> None:
        try:
            await self.flush()
        except Unavailable as error:
            logger.warning("%d reads go unaudited: %s", len(self._rows), error.detail)

    async def flush(self) -> None:
        """Stores all that was added before the call, waiting also for rows that an earlier flush took."""
        async with self._flushing:
            rows, self._rows = self._rows, []
            if not rows:
                return
            store = record_once if self._in_doubt else record
            try:
                await self._db.write(lambda connection: store(connection, *rows))
            except BaseException:
                self._rows[:0], self._in_doubt = rows, True
                raise
            self._in_doubt = False
