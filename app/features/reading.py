"""Opens a chat's files, and the parts of its log that no longer fit in the model's context."""

import asyncio
import re

from ..core.errors import NotFound
from ..core.events import Entry
from ..core.phrases import Phrase
from ..files import view
from ..files.parsed import Parsed
from ..files.reading import parse
from ..sessions import log
from .context import RunContext

_LOG_ID = re.compile(r"log_(\d{1,9})(?:-(\d{1,9}))?", re.ASCII)


async def open_file(context: RunContext, file_id: str) -> Parsed:
    """Returns a file's content, to be read in a thread.

    An ID such as `log_4-9` gives those entries of the log as a text file.
    """
    chat = context.journal.chat
    if found := _LOG_ID.fullmatch(file_id):
        first, last = int(found[1]), int(found[2] or found[1])
        entries = await context.services.db.read(
            lambda connection: log.read_range(connection, chat.id, first, last)
        )
        if text := transcript([entry for entry in entries if entry.step == context.step]).strip():
            return await asyncio.to_thread(parse, "log.md", text.encode())
        raise NotFound(
            "file_not_found",
            Phrase(f"There is nothing at {file_id} in this chat.", f"이 대화에는 {file_id} 기록이 없습니다."),
        )
    return await context.services.files.opened(await context.file(file_id))


async def grep(context: RunContext, file_id: str, pattern: str, around: int | None) -> str:
    if _LOG_ID.fullmatch(file_id):
        return await asyncio.to_thread(view.grep, await open_file(context, file_id), pattern, around)
    return await context.services.files.readings.scan(await context.file(file_id), view.grep, pattern, around)


def transcript(entries: list[Entry]) -> str:
    labels = {"user": "User", "note": "Note", "text": "Assistant", "result": "Tool result"}
    lines = []
    for entry in entries:
        if entry.kind == "call":
            lines.append(f"Tool call: {entry.data['name']} {entry.data['arguments']}")
        elif entry.kind in labels:
            lines.append(f"{labels[entry.kind]}: {entry.data.get('text')}")
        if entry.kind == "user":
            lines += [
                f"Attached: {file['name']} (file_id {file['id']})" for file in entry.data.get("files", ())
            ]
    return "\n".join(lines)
