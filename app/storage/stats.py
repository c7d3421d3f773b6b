"""Counts that describe the whole deployment, for its metrics."""

import sqlalchemy as sa

from .ledger_tables import change_items
from .tables import PARKED, chats, runs

# Only a busy chat has unfinished runs, and busy chats have an index of their own.
_BUSY = chats.c.lease_until.is_not(None)
_FOR_WORKER = sa.select(sa.func.count()).where(chats.c.lease_until < PARKED, chats.c.lease.is_(None))
_FOR_CHANNEL = sa.select(sa.func.count()).where(chats.c.lease_until == PARKED)
_FOR_CHAT = (
    sa.select(sa.func.count())
    .select_from(chats.join(runs, runs.c.chat_id == chats.c.id))
    .where(_BUSY, runs.c.status == "queued", runs.c.id != chats.c.run_id)
)
_ITEMS = sa.select(change_items.c.status, sa.func.count()).group_by(change_items.c.status)


def waiting_runs(connection: sa.Connection) -> dict[str, int]:
    """Counts runs by what they wait for: a worker, the run ahead in their chat, or their channel's turn."""
    queries = {"worker": _FOR_WORKER, "chat": _FOR_CHAT, "channel": _FOR_CHANNEL}
    return {name: connection.scalar(query) or 0 for name, query in queries.items()}


def items_by_status(connection: sa.Connection) -> dict[str, int]:
    return dict(connection.execute(_ITEMS).all())
