"""Counts that describe the whole deployment, for its metrics."""

import sqlalchemy as sa

from .ledger_tables import change_items
from .tables import chats, runs

# Only a busy chat has unfinished runs, and busy chats have an index of their own.
_BUSY = chats.c.lease_until.is_not(None)
_FOR_WORKER = sa.select(sa.func.count()).where(_BUSY, chats.c.lease.is_(None))
_FOR_CHAT = (
    sa.select(sa.func.count())
    .select_from(chats.join(runs, runs.c.chat_id == chats.c.id))
    .where(_BUSY, runs.c.status == "queued", runs.c.id != chats.c.run_id)
)
_ITEMS = sa.select(change_items.c.status, sa.func.count()).group_by(change_items.c.status)


def waiting_runs(connection: sa.Connection) -> dict[str, int]:
    """By what they wait for: a worker, or the end of the run ahead of them in their chat."""
    return {"worker": connection.scalar(_FOR_WORKER) or 0, "chat": connection.scalar(_FOR_CHAT) or 0}


def items_by_status(connection: sa.Connection) -> dict[str, int]:
    return dict(connection.execute(_ITEMS).all())
