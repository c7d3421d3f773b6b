"""Lets one change set apply to a channel at a time, first come first served.

A place in the queue is a number on the set's row, so it holds across replicas and outlives a crash. It
counts for as long as the set's run has not ended. A run that is not first parks, and holds no worker.

A set takes a place only once its run has its chat. Otherwise the first set of a channel could wait for a
chat that a later set holds, and neither would ever start.
"""

import sqlalchemy as sa

from ...storage.database import Database
from ...storage.ledger_tables import change_sets as sets
from ...storage.tables import chats
from .. import ledger
from ..model import ChangeSet

_OF_RUN = (
    sets.c.chat_id == chats.c.id,
    sets.c.apply_run == chats.c.run_id,
    sets.c.status == "applying",
    sets.c.turn.is_not(None),
)
MAY_GO_ON = sa.or_(
    sa.exists().where(*_OF_RUN, ~sa.exists().where(ledger.IS_AHEAD)), ~sa.exists().where(*_OF_RUN)
)
"""Whether a chat's parked run has something to do: a part of it is first in a channel, or none is queued."""


_LAST_TURN = sa.select(sa.func.max(sets.c.turn)).where(
    sets.c.channel == sa.bindparam("channel"),
    sets.c.environment == sa.bindparam("environment"),
    sets.c.status == "applying",
)
_AHEAD = sa.select(ledger.AHEAD).where(sets.c.id == sa.bindparam("change"))


def join(db: Database, connection: sa.Connection, change: ChangeSet) -> None:
    """Gives an applying set the last place, unless it has one, and counts the sets ahead of it."""
    if change.turn is None:
        db.serialize_on(connection, f"channel:{change.environment}:{change.channel}")
        last = connection.scalar(_LAST_TURN, {"channel": change.channel, "environment": change.environment})
        change.turn = (last or 0) + 1
        ledger.save(connection, change)
    change.ahead = 0 if change.turn == 1 else connection.scalar(_AHEAD, {"change": change.id}) or 0
