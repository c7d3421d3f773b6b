"""The tools that read a chat's files, and the parts of its log that no longer fit in the context."""

import asyncio
import re
from dataclasses import replace

from pydantic import Field

from ..core.errors import NotFound
from ..core.events import Entry
from ..features.context import RunContext
from ..files import view
from ..files.parsed import Parsed
from ..files.reading import parse
from ..files.store import File
from ..sessions import log
from .tool import Arguments, tool

_LOG_ID = re.compile(r"log_(\d{1,9})(?:-(\d{1,9}))?", re.ASCII)
_CLAMPED_BYTES = 17 * 1024


class Read(Arguments):
    file_id: str
    start: int | None = Field(None, description="First line or row, from 1")
    limit: int | None = Field(None, description="At most 200")


class Grep(Arguments):
    file_id: str
    pattern: str = Field(description="Regular expression; case is ignored")
    context: int | None = Field(None, description="Lines around each match")


@tool
async def read_file(context: RunContext, arguments: Read) -> str:
    """Read part of a file: lines of text, or rows of a sheet with its headers."""
    parsed = await _open(context, arguments.file_id)
    return await asyncio.to_thread(view.read, parsed, arguments.start, arguments.limit)


@tool
async def grep_file(context: RunContext, arguments: Grep) -> str:
    """Find lines or rows in a file, on every sheet and page."""
    parsed = await _open(context, arguments.file_id)
    return await asyncio.to_thread(view.grep, parsed, arguments.pattern, arguments.context)


# These clamp their own output, and must never answer with yet another file to read.
TOOLS = [replace(each, output_bytes=_CLAMPED_BYTES) for each in (read_file, grep_file)]


async def _open(context: RunContext, file_id: str) -> Parsed:
    chat = context.journal.chat
    if found := _LOG_ID.fullmatch(file_id):
        first, last = int(found[1]), int(found[2] or found[1])
        entries = await context.services.db.read(
            lambda connection: log.read_range(connection, chat.id, first, last)
        )
        if text := transcript([entry for entry in entries if entry.step == context.step]).strip():
            return await asyncio.to_thread(parse, "log.md", text.encode())
        raise NotFound("file_not_found", f"There is nothing at {file_id} in this chat.")
    return await context.services.files.parsed(await file_of(context, file_id))


async def file_of(context: RunContext, file_id: str) -> File:
    """A wrong ID is answered with the right ones."""
    chat = context.journal.chat
    try:
        return await context.services.files.get(file_id, chat.owner, chat.id)
    except NotFound as error:
        attached = await context.services.files.of_chat(chat.id, chat.owner, "upload")
        hint = (
            f"Attached: {', '.join(each.describe() for each in attached[:10])}."
            if attached
            else "None is attached."
        )
        raise NotFound(error.code, f"{error.detail} {hint}") from None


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
