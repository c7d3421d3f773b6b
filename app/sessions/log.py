"""Reads and writes the rows of a chat's log. Every function runs inside the caller's transaction."""

from collections.abc import Iterable

import sqlalchemy as sa

from ..core.events import Draft, Entry, Logged
from ..storage.tables import events

_SINCE = (
    sa.select(events.c.seq, events.c.run_id, events.c.step, events.c.kind, events.c.data)
    .where(events.c.chat_id == sa.bindparam("chat"), events.c.seq >= sa.bindparam("seq"))
    .order_by(events.c.seq)
)
_OF_RUN = _SINCE.where(events.c.run_id == sa.bindparam("run"))
_OF_STEP = _SINCE.where(
    events.c.step == sa.bindparam("step"),
    *(events.c.kind != kind for kind in ("started", "activity", "finished")),
)
_LAST = sa.select(sa.func.max(events.c.seq)).where(events.c.chat_id == sa.bindparam("chat"))
# Text only grows, so the condition keeps a checkpoint that commits late from undoing a newer one.
_STORE = sa.text("""
    INSERT INTO events (chat_id, seq, run_id, step, kind, data)
    VALUES (:chat_id, :seq, :run_id, :step, :kind, :data)
    ON CONFLICT (chat_id, seq) DO UPDATE SET data = excluded.data
    WHERE length(CAST(events.data AS TEXT)) < length(CAST(excluded.data AS TEXT))
""").bindparams(sa.bindparam("data", type_=sa.JSON))


def read(connection: sa.Connection, chat_id: str, since: int = 0) -> list[Entry]:
    return [Logged(*row) for row in connection.execute(_SINCE, {"chat": chat_id, "seq": since}).all()]


def read_run(connection: sa.Connection, chat_id: str, run_id: str, since: int) -> list[Entry]:
    rows = connection.execute(_OF_RUN, {"chat": chat_id, "seq": since, "run": run_id})
    return [Logged(*row) for row in rows.all()]


def read_step(connection: sa.Connection, chat_id: str, step: str, since: int) -> list[Entry]:
    """Reads the entries that a model's history is made of."""
    rows = connection.execute(_OF_STEP, {"chat": chat_id, "seq": since, "step": step})
    return [Logged(*row) for row in rows.all()]


def read_range(connection: sa.Connection, chat_id: str, first: int, last: int) -> list[Entry]:
    rows = connection.execute(_SINCE.where(events.c.seq <= last), {"chat": chat_id, "seq": first})
    return [Logged(*row) for row in rows.all()]


def read_runs(
    connection: sa.Connection, chat_id: str, count: int | None, since: int, before: int | None
) -> list[Entry]:
    """Reads the entries from `since` to just `before`, or of those only the last `count` runs."""
    query = _SINCE if before is None else _SINCE.where(events.c.seq < before)
    if count:
        starts = query.with_only_columns(events.c.seq).where(events.c.kind == "started")
        oldest = starts.order_by(None).order_by(events.c.seq.desc()).offset(count - 1).limit(1)
        since = connection.scalar(oldest, {"chat": chat_id, "seq": since}) or since
    return [Logged(*row) for row in connection.execute(query, {"chat": chat_id, "seq": since})]


def newest_activity(
    connection: sa.Connection, chat_id: str, activity_type: str, activity_id: str | None = None
) -> Entry | None:
    """Returns the chat's newest activity of that type, and with that ID if one is given."""
    data = events.c.data
    query = _SINCE.where(events.c.kind == "activity", data["type"].as_string() == activity_type)
    if activity_id:
        query = query.where(data["id"].as_string() == activity_id)
    query = query.order_by(None).order_by(events.c.seq.desc()).limit(1)
    row = connection.execute(query, {"chat": chat_id, "seq": 0}).first()
    return None if row is None else Logged(*row)


def last_seq(connection: sa.Connection, chat_id: str) -> int:
    return connection.scalar(_LAST, {"chat": chat_id}) or 0


def place(drafts: Iterable[Draft], run_id: str, after: int) -> list[Entry]:
    return [
        Logged(seq, run_id, draft.step, draft.kind, draft.data) for seq, draft in enumerate(drafts, after + 1)
    ]


def store(connection: sa.Connection, chat_id: str, entries: Iterable[Entry]) -> None:
    store_all(connection, ((chat_id, entry) for entry in entries))


def store_all(connection: sa.Connection, entries: Iterable[tuple[str, Entry]]) -> None:
    """Stores entries, each given with the ID of its chat."""
    rows = [
        {"chat_id": chat_id, "seq": e.seq, "run_id": e.run_id, "step": e.step, "kind": e.kind, "data": e.data}
        for chat_id, e in entries
    ]
    if rows:
        connection.execute(_STORE, rows)
