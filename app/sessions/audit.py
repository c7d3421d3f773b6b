"""The audit trail: who asked, who decided, and each upstream call. It outlives the chats."""

import time
from typing import Any

import sqlalchemy as sa

from ..core.calls import CallOutcome
from ..core.identity import Caller
from ..core.text import storable
from .database import Database
from .tables import audit

Row = dict[str, Any]
_INSERT = sa.insert(audit)


def row(caller: Caller, action: str, call: CallOutcome | None = None, change_id: str | None = None) -> Row:
    """`action` is "call" for an upstream call, or else what a person did, such as "approved"."""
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
    """For writes and decisions, in the transaction that makes them true."""
    if rows:
        connection.execute(_INSERT, rows)


class ReadTrail:
    """Gathers reads and blocked calls, which have no transaction of their own, for one commit together."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._rows: list[Row] = []

    def add(self, caller: Caller, call: CallOutcome) -> None:
        self._rows.append(row(caller, "call", call))

    async def flush(self) -> None:
        rows, self._rows = self._rows, []
        if not rows:
            return
        try:
            await self._db.write(lambda connection: record(connection, *rows))
        except Exception:
            self._rows[:0] = rows
            raise
