"""Takes a deleted file out of what a model can be sent: the chat's log and its claims."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from ..core.events import Entry
from ..core.phrases import Phrase, localize
from ..core.text import compact_json
from ..storage.tables import events
from . import answers, log
from .chats import Chat
from .workspace import UNKNOWN, Claim, Item, Workspace

_DELETED = Phrase("[The user has deleted a file.]", "[삭제한 파일입니다.]")


def forget(connection: sa.Connection, chat: Chat, file_id: str) -> None:
    """Rewrites the entries that name or quote the file. The chat must be locked and idle.

    What was said about the file, by the user or in an answer, is conversation and stays.
    """
    for entry, change in _changes(log.read(connection, chat.id), chat, file_id):
        row = sa.update(events).where(events.c.chat_id == chat.id, events.c.seq == entry.seq)
        connection.execute(row.values(data={**entry.data, **change}))
    answers.forget(connection, chat.id)
    workspace = Workspace.load(connection, chat.id)
    unsourced: list[Item] = [
        Claim(number=each.number, claim=each.claim, source=UNKNOWN)
        for each in workspace.all(Claim)
        if each.source == file_id
    ]
    workspace.store(connection, unsourced, [])


def _changes(entries: list[Entry], chat: Chat, file_id: str) -> Iterator[tuple[Entry, dict[str, Any]]]:
    def without(text: str) -> str:
        return "\n".join(_DELETED if file_id in line else line for line in text.split("\n"))

    open_calls: dict[str, bool] = {}  # whether each has used the file
    for entry in entries:
        named = file_id in compact_json(entry.data)
        if entry.kind == "started":
            open_calls.clear()
        elif entry.kind == "call":
            open_calls[entry.data["id"]] = named
        elif entry.kind == "result":
            if open_calls.pop(entry.data["id"], False) or named:
                yield entry, {"text": _DELETED}
        elif not named:
            continue
        elif entry.kind == "activity":
            # A query names its sources only in the card that it shows while its call is open.
            open_calls = dict.fromkeys(open_calls, True)
        elif entry.kind == "note":
            yield entry, {"text": without(entry.data["text"])}
        elif entry.kind == "compaction":
            yield entry, {"summary": without(entry.data["summary"])}
        elif entry.kind == "user" and entry.step:
            yield entry, {"text": _DELETED}
        elif entry.kind == "user":
            files = [each for each in entry.data.get("files", ()) if each["id"] != file_id]
            text = entry.data["text"] or ("" if files else localize(_DELETED, chat.language))
            yield entry, {"files": files, "text": text}
