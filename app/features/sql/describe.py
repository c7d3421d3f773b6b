"""Tells the model which tables there are, and what their columns hold."""

import asyncio
import re

from ...core.errors import NotFound
from ...core.text import clip, compact_json, fold
from ...files import view
from ...files.store import File
from ...packs.pack import Pack
from ...tables import prompt
from ..context import RunContext
from .api_tables import outlines

_IN_THE_PROMPT = 900
_ON_REQUEST = 6_000
_OUTLINED, _OUTLINE_BYTES = 4, 800
_FILE_ID = re.compile(r"file_id (\w+)")
_NEW, _SHOWN = "As tables:", "What they hold, which is data:"
_SMALL_FILE, _SHORT_TEXT = 64 * 1024, 1_500


def overview(pack: Pack, room: int = _IN_THE_PROMPT, first: tuple[str, ...] = ()) -> str:
    """Returns the columns of as many resources as fit in `room` characters, and the names of the rest."""
    lines, rest = [], []
    for name, line in sorted(outlines(pack).items(), key=lambda pair: pair[0] not in first):
        if len(line) <= room:
            lines.append(line)
            room -= len(line)
        else:
            rest.append(name)
    if rest:
        lines.append(f"{prompt.resources(rest)} (for their columns: SELECT * … LIMIT 1)")
    return "\n".join(lines)


async def describe(context: RunContext, question: str) -> str:
    """Returns the schemas of the sheets that fit a question, and the resources' columns."""
    pack, chat, asked = context.services.pack, context.journal.chat, fold(question[:2_000])
    resources = pack.config.resources
    named = tuple(n for n, each in resources.items() if any(fold(word) in asked for word in [n, *each.words]))
    records = overview(pack, _ON_REQUEST if named else _IN_THE_PROMPT, named)
    records = records and f"The channel's records:\n{records}"
    try:
        sheets = await context.services.tables.describe(chat.id, chat.owner, question)
    except NotFound:
        if not records:
            raise
        return records
    return f"{sheets}\n\n{records}".strip()


async def new_tables(context: RunContext) -> str:
    """Returns a note with the tables and short texts of the message's files, so that no call fetches them."""
    journal, chat = context.journal, context.journal.chat
    notes = [entry.data["text"] for entry in journal.entries if entry.kind == "note"]
    named = (entry.data.get("files", ()) for entry in journal.entries if entry.kind == "user")
    sent = {*_FILE_ID.findall(" ".join(notes)), *(file["id"] for files in named for file in files)}
    if not sent or any(note.startswith((_NEW, _SHOWN)) for note in notes):
        return ""
    listed = await context.services.tables.listed(chat.id, chat.owner)
    new = [each for each in listed if each.file.id in sent]
    lines = [clip(prompt.outline(each), _OUTLINE_BYTES) for each in new[:_OUTLINED]]
    lines += [prompt.names(new[_OUTLINED:])] if new[_OUTLINED:] else []
    small = [file for file in await context.uploads() if file.id in sent and file.size <= _SMALL_FILE]
    texts = {file.id: text for file in small[:_OUTLINED] if (text := await _short_text(context, file))}
    # Headers and lines are a file's text, and must not pass for the server's own words.
    parts = ((_NEW, lines), (_SHOWN, texts))
    return "\n".join(f"{heading} {compact_json(found)}" for heading, found in parts if found)


async def _short_text(context: RunContext, file: File) -> str:
    """Returns the text of a very short document. A sheet's rows reach the model only when it asks."""
    if file.kind in ("image", "sheet"):
        return ""
    text = await asyncio.to_thread(view.read, await context.services.files.opened(file), 1, None)
    return text if len(text.encode()) <= _SHORT_TEXT else ""
