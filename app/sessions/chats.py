"""Chat rows. Every function runs inside the caller's transaction."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from ..core.errors import Conflict, NotFound
from ..core.events import Usage
from ..core.phrases import Language, Phrase
from ..core.text import new_id, storable
from ..storage.tables import (
    USAGE_COLUMNS,
    chats,
    events,
    files,
    notifications,
    ratings,
    runs,
    schedules,
    workspace,
)

SELECTION_COLUMNS = ("channel", "channel_name", "more_channels", "also_read")


@dataclass(slots=True)
class Chat:
    id: str
    owner: str
    title: str
    environment: str
    channel: str | None
    channel_name: str | None
    more_channels: list[list[str]]
    also_read: list[str]
    language: Language
    notices: str
    told: str
    history_start: int
    run_id: str | None
    run_count: int
    usage: Usage
    created_at: float
    updated_at: float
    unread: bool = False

    @property
    def selection(self) -> dict[str, str]:
        """The name of each selected channel, by ID. `channel` is the first."""
        first = {self.channel: self.channel_name or self.channel} if self.channel else {}
        return first | {each[0]: each[1] for each in self.more_channels}

    @property
    def channels(self) -> list[str]:
        return list(self.selection)


def from_row(row: sa.Row[Any]) -> Chat:
    values = row._mapping
    usage = Usage(*(values[name] for name in USAGE_COLUMNS))
    return Chat(usage=usage, **{name: values[name] for name in Chat.__slots__ if name != "usage"})


_BY_ID = sa.select(chats).where(chats.c.id == sa.bindparam("id"))
_BY_ID_LOCKED = _BY_ID.with_for_update()


def get(connection: sa.Connection, chat_id: str, owner: str | None, *, lock: bool = False) -> Chat:
    """Returns the chat. Another user's chat is not found. `owner` is None only for the system itself."""
    row = connection.execute(_BY_ID_LOCKED if lock else _BY_ID, {"id": chat_id}).first()
    if row is None or owner not in (None, row.owner):
        raise NotFound("chat_not_found", Phrase("There is no such chat.", "대화를 찾을 수 없습니다."))
    return from_row(row)


def create(
    connection: sa.Connection,
    owner: str,
    environment: str,
    *,
    title: str = "",
    selection: Mapping[str, str] | None = None,
    language: Language = "en",
    thread: str | None = None,
) -> Chat:
    now = time.time()
    values: dict[str, Any] = {
        "id": new_id("chat"),
        "owner": owner,
        "thread": thread,
        "title": storable(title),
        "environment": environment,
        **_columns_of(selection or {}),
        "also_read": [],
        "language": language,
        "created_at": now,
        "updated_at": now,
    }
    return from_row(connection.execute(sa.insert(chats).returning(chats), values).one())


def by_thread(connection: sa.Connection, owner: str, thread: str) -> Chat | None:
    row = connection.execute(sa.select(chats).where(chats.c.owner == owner, chats.c.thread == thread)).first()
    return None if row is None else from_row(row)


def page(
    connection: sa.Connection,
    owner: str,
    limit: int,
    after: tuple[float, str] | None,
    search: str | None,
    unread: bool = False,
) -> list[Chat]:
    """Lists the owner's chats, the most recently used first. With `unread`, lists only those."""
    query = sa.select(chats).where(chats.c.owner == owner)
    if unread:
        query = query.where(chats.c.unread)
    if after:
        query = query.where(sa.tuple_(chats.c.updated_at, chats.c.id) < after)
    if search:
        columns = (chats.c.title, chats.c.channel, chats.c.channel_name)
        query = query.where(sa.or_(*(column.icontains(search, autoescape=True) for column in columns)))
    query = query.order_by(chats.c.updated_at.desc(), chats.c.id.desc()).limit(limit)
    return [from_row(row) for row in connection.execute(query)]


def update(connection: sa.Connection, chat_id: str, **values: Any) -> None:
    connection.execute(sa.update(chats).where(chats.c.id == chat_id).values(**values))


def add_notice(connection: sa.Connection, chat_id: str, text: str) -> None:
    """Tells the model something at the start of the chat's next run. Needs no lock."""
    update(connection, chat_id, notices=chats.c.notices + storable(text) + "\n")


def withdraw_notice(connection: sa.Connection, chat_id: str, text: str) -> None:
    update(connection, chat_id, notices=sa.func.replace(chats.c.notices, storable(text) + "\n", ""))


def require_idle(chat: Chat) -> None:
    if chat.run_id is not None:
        raise Conflict(
            "chat_busy",
            Phrase(
                "This chat is still working. Wait for it to finish, or stop it.",
                "이 대화는 아직 작업 중입니다. 끝날 때까지 기다리거나 중지하세요.",
            ),
        )


def delete(connection: sa.Connection, chat_id: str, owner: str | None) -> list[str]:
    """Deletes a chat, but not its audit trail or ledgers. Returns the files whose bodies are to go."""
    require_idle(get(connection, chat_id, owner, lock=True))
    for table in (events, notifications, ratings, workspace):
        connection.execute(sa.delete(table).where(table.c.chat_id == chat_id))
    connection.execute(sa.update(runs).where(runs.c.chat_id == chat_id).values(input={}))
    # A schedule goes on in a new chat. Its last result quotes this one.
    connection.execute(
        sa.update(schedules).where(schedules.c.chat_id == chat_id).values(chat_id=None, last=None)
    )
    connection.execute(sa.delete(chats).where(chats.c.id == chat_id))
    return list(connection.scalars(sa.delete(files).where(files.c.chat_id == chat_id).returning(files.c.id)))


def select(chat: Chat, selection: Mapping[str, str]) -> None:
    """Changes `chat` in memory. What it has read of its old channels stays in its history."""
    seen = [*chat.also_read, *chat.channels] if chat.run_count else chat.also_read
    chat.also_read = [each for each in dict.fromkeys(seen) if each not in selection]
    for name, value in _columns_of(selection).items():
        setattr(chat, name, value)


def save_selection(connection: sa.Connection, chat: Chat) -> None:
    update(connection, chat.id, **{name: getattr(chat, name) for name in SELECTION_COLUMNS})


def _columns_of(selection: Mapping[str, str]) -> dict[str, Any]:
    pairs = [[key, storable(name)] for key, name in selection.items()]
    channel, name = pairs[0] if pairs else (None, None)
    return {"channel": channel, "channel_name": name, "more_channels": pairs[1:]}
