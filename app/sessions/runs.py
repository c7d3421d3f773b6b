"""Run rows. Every function runs inside the caller's transaction."""

import time
from dataclasses import dataclass, field
from typing import Any, Literal

import sqlalchemy as sa

from ..core.events import Ending, Usage
from ..core.identity import Principal
from ..core.text import new_id
from ..storage.tables import USAGE_COLUMNS, runs
from .chats import Chat

Status = Literal["queued", "running"] | Ending


@dataclass(slots=True)
class Run:
    chat_id: str
    principal: Principal
    kind: str
    input: dict[str, Any]
    message_id: str | None = None
    resumable: bool = False
    """Whether another process carries on when this one dies. Otherwise the run is closed with an error."""
    id: str = field(default_factory=lambda: new_id("run"))
    status: Status = "queued"
    cancel: bool = False
    first_seq: int | None = None
    usage: Usage = field(default_factory=Usage)

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")


def _one(connection: sa.Connection, query: sa.Executable, values: dict[str, Any] | None = None) -> Run | None:
    row = connection.execute(query, values).first()
    if row is None:
        return None
    columns = row._mapping
    plain = {name: columns[name] for name in Run.__slots__ if name not in ("principal", "usage")}
    usage = Usage(*(columns[name] for name in USAGE_COLUMNS))
    return Run(principal=Principal.model_validate(row.principal), usage=usage, **plain)


_INSERT = sa.insert(runs)
_BY_ID = sa.select(runs).where(runs.c.id == sa.bindparam("id"))
_OF_CHAT = sa.select(runs).where(runs.c.chat_id == sa.bindparam("chat"))
_BY_MESSAGE = _OF_CHAT.where(runs.c.message_id == sa.bindparam("message"))
_NEXT = _OF_CHAT.where(runs.c.status == "queued").order_by(runs.c.number).limit(1)


def get(connection: sa.Connection, run_id: str) -> Run | None:
    return _one(connection, _BY_ID, {"id": run_id})


def by_message(connection: sa.Connection, chat_id: str, message_id: str) -> Run | None:
    return _one(connection, _BY_MESSAGE, {"chat": chat_id, "message": message_id})


def newest(connection: sa.Connection, chat_id: str) -> Run | None:
    return _one(connection, _OF_CHAT.order_by(runs.c.number.desc()).limit(1), {"chat": chat_id})


def next_queued(connection: sa.Connection, chat_id: str) -> Run | None:
    return _one(connection, _NEXT, {"chat": chat_id})


def insert(connection: sa.Connection, chat: Chat, run: Run) -> None:
    """Stores a new run. The caller holds the chat's row, and stores its new `run_count`."""
    chat.run_count += 1
    values = {name: getattr(run, name) for name in Run.__slots__ if name not in ("principal", "usage")}
    values |= {
        "number": chat.run_count,
        "owner": chat.owner,
        "channel": chat.channel,
        "created_at": time.time(),
    }
    connection.execute(_INSERT, values | {"principal": run.principal.model_dump(mode="json")})


def request_cancel(connection: sa.Connection, chat_id: str, only: str | None = None) -> list[str]:
    """Marks the chat's unfinished runs, or `only` one. Waiting inbound events stay: nobody has seen those."""
    waiting = sa.and_(runs.c.status == "queued", runs.c.kind != "inbound")
    query = sa.update(runs).where(runs.c.chat_id == chat_id, sa.or_(runs.c.status == "running", waiting))
    query = query.where(runs.c.id == only) if only else query
    return list(connection.scalars(query.values(cancel=True).returning(runs.c.id)))


def cancelled(connection: sa.Connection, run_ids: list[str]) -> set[str]:
    return set(connection.scalars(sa.select(runs.c.id).where(runs.c.id.in_(run_ids), runs.c.cancel)))


def tokens_since(connection: sa.Connection, owner: str, since: float) -> int:
    spent = sa.func.sum(runs.c.input_tokens + runs.c.output_tokens + runs.c.estimated_tokens)
    return int(
        connection.scalar(sa.select(spent).where(runs.c.owner == owner, runs.c.created_at >= since)) or 0
    )


def usage_by_day(
    connection: sa.Connection,
    reader: Principal,
    first_day: int,
    last_day: int,
    user: str | None,
    channel: str | None,
) -> list[tuple[int, str, str | None, int, Usage]]:
    """Returns the day, user, channel, runs and usage that `reader` may see. Days count from 1970."""
    seconds = sa.literal_column("86400", sa.Double)
    whole = sa.cast(runs.c.created_at / seconds, sa.Integer)
    day = whole if connection.dialect.name == "sqlite" else sa.func.floor(runs.c.created_at / seconds)
    sums = (sa.func.sum(runs.c[name]) for name in USAGE_COLUMNS)
    query = sa.select(day, runs.c.owner, runs.c.channel, sa.func.count(), *sums).where(
        runs.c.created_at >= first_day * 86400.0, runs.c.created_at < (last_day + 1) * 86400.0
    )
    if reader.role != "admin":
        query = query.where(runs.c.owner == reader.user)
    elif reader.channels is not None:
        query = query.where(sa.or_(runs.c.owner == reader.user, runs.c.channel.in_(reader.channels)))
    for column, wanted in ((runs.c.owner, user), (runs.c.channel, channel)):
        query = query.where(column == wanted) if wanted else query
    groups = (day, runs.c.owner, runs.c.channel)
    rows = connection.execute(query.group_by(*groups).order_by(*groups))
    return [(int(row[0]), row[1], row[2], row[3], Usage(*map(int, row[4:]))) for row in rows]
