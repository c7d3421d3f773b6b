"""Keeps what a model has answered for each row of a job, so that a chat pays for an answer once.

The answers share the workspace's table, and so are backed up and deleted with their chat.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from ..storage.tables import workspace

_KIND = "answer"
_KEYS_A_QUERY = 500


def find(connection: sa.Connection, chat_id: str, keys: Sequence[str]) -> dict[str, Any]:
    """Returns the answers that are stored under any of `keys`."""
    ours = sa.select(workspace.c.key, workspace.c.record).filter_by(chat_id=chat_id, kind=_KIND)
    return {
        row.key: row.record
        for at in range(0, len(keys), _KEYS_A_QUERY)
        for row in connection.execute(ours.where(workspace.c.key.in_(keys[at : at + _KEYS_A_QUERY])))
    }


def store(connection: sa.Connection, chat_id: str, answers: Mapping[str, Any]) -> None:
    """Stores answers by key. Two jobs of one run may answer the same row, and then the later one stands."""
    ours = sa.delete(workspace).filter_by(chat_id=chat_id, kind=_KIND)
    connection.execute(ours.where(workspace.c.key.in_(list(answers))))
    rows = [{"chat_id": chat_id, "kind": _KIND, "key": key, "record": each} for key, each in answers.items()]
    connection.execute(sa.insert(workspace), rows)


def forget(connection: sa.Connection, chat_id: str) -> None:
    connection.execute(sa.delete(workspace).filter_by(chat_id=chat_id, kind=_KIND))
