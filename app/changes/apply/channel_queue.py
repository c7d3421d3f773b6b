"""One change set applies to a channel at a time, first come first served.

A place in the queue is a number on the set's row, so it holds across replicas and outlives a crash.
It counts for as long as the set's run has not ended.
"""

import asyncio

import sqlalchemy as sa

from ...core.identity import Caller
from ...storage.database import Database
from ...storage.ledger_tables import change_sets as sets
from .. import ledger
from ..model import ChangeSet

_FIRST_POLL, _LONGEST_POLL = 0.05, 0.5


def join(db: Database, connection: sa.Connection, caller: Caller, change: ChangeSet) -> None:
    if change.turn is None:
        db.serialize_on(connection, f"channel:{change.environment}:{change.channel}")
        last = connection.scalar(sa.select(sa.func.max(sets.c.turn)).where(_applying(caller)))
        change.turn = (last or 0) + 1
        ledger.save(connection, change)


async def wait(db: Database, caller: Caller, change: ChangeSet) -> None:
    ahead = (
        sa.select(sets.c.id).where(_applying(caller), sets.c.turn < change.turn, ledger.RUN_IS_LIVE).limit(1)
    )
    delay = _FIRST_POLL
    while await db.read(lambda connection: connection.scalar(ahead)):
        await asyncio.sleep(delay)
        delay = min(delay * 1.5, _LONGEST_POLL)


def _applying(caller: Caller) -> sa.ColumnElement[bool]:
    return sa.and_(ledger.in_channel(caller), sets.c.status == "applying")
