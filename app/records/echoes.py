"""Finds how the API has respelled the values that were written to it, so that they are not sent again."""

import sqlalchemy as sa

from ..core.calls import Record
from ..core.identity import Caller
from ..storage.ledger_tables import change_items as items
from ..storage.ledger_tables import change_sets as sets

_ECHOES = (
    sa.select(items.c.record_id, items.c.echo)
    .join(sets, sets.c.id == items.c.change_id)
    .where(sets.c.environment == sa.bindparam("environment"), sets.c.channel == sa.bindparam("channel"))
    .where(items.c.resource == sa.bindparam("resource"), items.c.echo.is_not(None))
    .order_by(sets.c.created_at, items.c.position)
)


def read_echoes(connection: sa.Connection, caller: Caller, resource: str) -> dict[str, Record]:
    """Returns, by record ID and field, the value that was sent and the one that the API stored."""
    where = {"environment": caller.environment, "channel": caller.channel, "resource": resource}
    found: dict[str, Record] = {}
    for record_id, echo in connection.execute(_ECHOES, where):
        found.setdefault(record_id, {}).update(echo)
    return found
