"""Keeps how a user has mapped a sheet's headers, so that any of their chats can offer it again.

The mappings share the workspace's table, and so are backed up and deleted with the chat that made them.
"""

import time

import sqlalchemy as sa

from ..storage.tables import chats, workspace

_KIND = "mapping"


def find(connection: sa.Connection, owner: str, key: str) -> str | None:
    """Returns the newest mapping that `owner` has stored under `key`."""
    theirs = sa.select(workspace.c.record).join(chats, chats.c.id == workspace.c.chat_id)
    found = connection.scalars(
        theirs.where(chats.c.owner == owner, workspace.c.kind == _KIND, workspace.c.key == key)
    )
    newest = max(found, key=lambda record: record["at"], default=None)
    return str(newest["arguments"]) if newest else None


def store(connection: sa.Connection, chat_id: str, key: str, arguments: str) -> None:
    place = {"chat_id": chat_id, "kind": _KIND, "key": key}
    connection.execute(sa.delete(workspace).filter_by(**place))
    connection.execute(
        sa.insert(workspace).values(**place, record={"arguments": arguments, "at": time.time()})
    )
