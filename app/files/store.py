"""A chat's files: their rows in SQL, their bodies in the blob store, and a cache of their readings."""

import asyncio
import logging
import time
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, Protocol

import sqlalchemy as sa
from cachetools import LRUCache

from ..core.config import FILES_PER_CHAT
from ..core.errors import Conflict, NotFound, Unavailable
from ..core.phrases import Phrase
from ..core.text import compact_json, new_id, storable
from ..core.turns import Turns
from ..sessions import chats
from ..storage.blobs import Blobs
from ..storage.database import Database
from ..storage.tables import files
from . import pictures
from .parsed import Parsed, Sheet
from .reading import parse

logger = logging.getLogger(__name__)

Origin = Literal["upload", "unsent", "draft", "output", "report", "workspace", "record", "table"]
UNSENT: tuple[Origin, ...] = ("unsent", "draft")
"""Uploads that no run may see yet. Each becomes an `upload` when a message takes it: `unsent` goes with the
chat's next message, and `draft` only with a message that names it."""
UPLOADS: tuple[Origin, ...] = ("upload", *UNSENT)
_CACHE_BYTES = 256 * 1024 * 1024


@dataclass(frozen=True)
class File:
    id: str
    chat_id: str
    owner: str
    name: str
    size: int
    kind: str
    origin: Origin
    sheets: list[dict[str, Any]] | None
    created_at: float
    encoding: str | None = None
    """What an uploaded text file is read as: the user's choice, or else what was detected at the upload."""

    def describe(self) -> str:
        """Says all that the model knows of a file until it reads it."""
        # A PDF with any text has at least the sheet of its sections.
        scanned = self.kind == "pdf" and self.sheets == []
        hint = ", use view_image to look at it" if scanned or self.kind == "image" else ""
        return f"{compact_json(self.name)} (file_id {self.id}, {self.kind}, {self.size} bytes{hint})"

    def summaries(self) -> list[dict[str, Any]]:
        """Gives what `Sheet.summary` gave for each sheet. The first release stored notes in English only."""
        return [
            sheet | {"notes": list(map(Phrase, sheet["notes"], sheet.get("notes_ko", sheet["notes"])))}
            for sheet in self.sheets or ()
        ]


class Watcher(Protocol):
    """Keeps something that is derived from files."""

    def added(self, file: File) -> None: ...

    async def discarded(self, file_ids: Sequence[str]) -> None: ...


class FileStore:
    def __init__(self, db: Database, blobs: Blobs, encodings: Sequence[str]) -> None:
        self.blobs = blobs
        self.turns = Turns()
        """Shared by all the heavy jobs of this process, most of which begin with a file."""
        self.watchers: list[Watcher] = []
        self._db = db
        self._encodings = encodings
        self._cache: LRUCache[str, Parsed] = LRUCache(_CACHE_BYTES, getsizeof=lambda parsed: parsed.weight)
        # Parsing holds the GIL and much memory, so more at once would only slow the streams.
        self._parsers = asyncio.Semaphore(2)

    async def add(
        self,
        chat_id: str,
        owner: str,
        name: str,
        data: bytes,
        origin: Origin = "upload",
        encoding: str | None = None,
        facts: dict[str, Any] | None = None,
    ) -> File:
        """Stores a file. An upload must be readable; what the product wrote itself is read when needed.

        `facts` are a stored table's notes and `made_from`, which take the place of a sheet's summary.
        """
        name = _file_name(name)
        parsed, kind = None, "sheet" if name.endswith(".xlsx") else "text"
        if origin in UPLOADS:
            await self._db.read(lambda connection: _require_room(connection, chat_id, owner))
            parsed = await self._parse(name, data, encoding)
            kind = parsed.kind
        sheets = (
            [_stored(sheet) for sheet in parsed.sheets] if parsed and kind not in ("text", "image") else None
        )
        file = File(
            new_id("file"),
            chat_id,
            owner,
            name,
            len(data),
            kind,
            origin,
            [facts] if facts else sheets,
            time.time(),
            parsed.encoding if parsed else None,
        )

        def work(connection: sa.Connection) -> None:
            chats.get(connection, chat_id, owner, lock=True)
            if origin in UPLOADS:
                _require_room(connection, chat_id, owner)
            if origin == "upload":
                chats.add_notice(connection, chat_id, notice(file))
            connection.execute(sa.insert(files), asdict(file))

        await asyncio.to_thread(self.blobs.put, file.id, data)
        try:
            await self._db.write(work)
        except (NotFound, Conflict):
            await self.discard([file.id])
            raise
        if parsed:
            self._remember(file.id, parsed)
        for watcher in self.watchers:
            watcher.added(file)
        return file

    async def check(self, name: str, data: bytes) -> None:
        """Refuses an upload that `add` could not read, and stores nothing."""
        await self._parse(_file_name(name), data)

    async def get(self, file_id: str, owner: str, chat_id: str | None = None) -> File:
        """Finds a file of this owner. This is the access check: the other methods trust a `File`."""
        query = sa.select(files).where(files.c.id == storable(file_id), files.c.owner == owner)
        row = await self._db.read(lambda connection: connection.execute(query).first())
        if row is None or chat_id not in (None, row.chat_id):
            missing = Phrase(
                f"There is no file {file_id[:80]}{' in this chat' if chat_id else ''}.",
                f"{'이 대화에 ' if chat_id else ''}{file_id[:80]} 파일이 없습니다.",
            )
            raise NotFound("file_not_found", missing)
        return File(**row._mapping)

    async def of_chat(self, chat_id: str, owner: str, *origins: Origin) -> list[File]:
        """Lists a chat's files, or those of some origins, the newest first."""
        query = sa.select(files).where(files.c.chat_id == chat_id, files.c.owner == owner)
        if origins:
            query = query.where(files.c.origin.in_(origins))
        rows = await self._db.read(lambda c: c.execute(query.order_by(files.c.created_at.desc())).all())
        return [File(**row._mapping) for row in rows]

    async def content(self, file: File) -> bytes:
        return await asyncio.to_thread(self.blobs.get, file.id)

    async def parsed(self, file: File) -> Parsed:
        parsed = self._cache.get(file.id)
        if parsed is None:
            # A file reads as it did when it was stored. A long tool output, or JSON from the first release,
            # keeps the lines that were cited, and that release's sheets have no note on their encoding.
            parsed = await self._parse(
                file.name,
                await self.content(file),
                file.encoding,
                as_text=file.kind == "text",
                note_encoding=file.encoding is not None or file.kind == "text",
            )
            self._remember(file.id, parsed)
        return parsed

    async def picture(self, file: File, page: int = 1, side: int = pictures.SIDE) -> pictures.Picture:
        """Draws an image file, or a page of a PDF, with no side longer than `side`."""
        data = await self.content(file)
        async with self._parsers:
            return await asyncio.to_thread(pictures.picture, file.name, data, page, side)

    async def remove(self, chat_id: str, file_ids: Sequence[str]) -> None:
        """Takes back uploads that no message came to name."""
        if file_ids:
            await self._db.write(lambda connection: delete_rows(connection, chat_id, file_ids))
            await self.discard(file_ids)

    async def discard(self, file_ids: Sequence[str]) -> None:
        """Removes bodies whose rows are gone."""
        for file_id in file_ids:
            self._cache.pop(file_id, None)
            try:
                await asyncio.to_thread(self.blobs.delete, file_id)
            except Unavailable:
                logger.exception("The body of %s was left in the file store", file_id)
        for watcher in self.watchers if file_ids else ():
            await watcher.discarded(file_ids)

    async def _parse(self, name: str, data: bytes, encoding: str | None = None, **options: bool) -> Parsed:
        async with self._parsers:
            return await asyncio.to_thread(parse, name, data, self._encodings, encoding=encoding, **options)

    def _remember(self, file_id: str, parsed: Parsed) -> None:
        if parsed.weight <= _CACHE_BYTES:
            self._cache[file_id] = parsed


def _stored(sheet: Sheet) -> dict[str, Any]:
    return sheet.summary() | {"notes_ko": [note.ko for note in sheet.notes]}


def notice(file: File) -> str:
    return f"The user attached {file.describe()}."


def with_derived(connection: sa.Connection, file: File) -> list[str]:
    """Returns the IDs of a file and of the tables that were made from it, directly or from one another."""
    tables = sa.select(files.c.id, files.c.sheets).filter_by(chat_id=file.chat_id, origin="table")
    found = [file.id]
    for table in connection.execute(tables.order_by(files.c.created_at)):
        if any(each in found for facts in table.sheets or () for each in facts["made_from"]):
            found.append(table.id)
    return found


def delete_rows(connection: sa.Connection, chat_id: str, file_ids: Sequence[str]) -> list[File]:
    """Deletes files in the caller's transaction, and returns them. `discard` them after the commit."""
    ours = sa.delete(files).where(files.c.chat_id == chat_id, files.c.id.in_(file_ids))
    deleted = [File(**row._mapping) for row in connection.execute(ours.returning(files))]
    for file in deleted:
        chats.withdraw_notice(connection, chat_id, notice(file))
    return deleted


_FOR_MESSAGE = (
    sa.select(files)
    .where(files.c.chat_id == sa.bindparam("chat"))
    .where(sa.or_(files.c.origin == "unsent", files.c.id.in_(sa.bindparam("named", expanding=True))))
    .order_by(files.c.created_at)
)


def for_message(connection: sa.Connection, chat_id: str, named: Sequence[str]) -> list[File]:
    """Returns the files that go with a message: those that it names, and the chat's unsent ones."""
    return [
        File(**row._mapping) for row in connection.execute(_FOR_MESSAGE, {"chat": chat_id, "named": named})
    ]


def mark_sent(connection: sa.Connection, sent: Sequence[File]) -> None:
    if sent:
        ids = [file.id for file in sent]
        connection.execute(sa.update(files).where(files.c.id.in_(ids)).values(origin="upload"))


def _require_room(connection: sa.Connection, chat_id: str, owner: str) -> None:
    chats.get(connection, chat_id, owner)
    uploads = sa.select(sa.func.count()).where(files.c.chat_id == chat_id, files.c.origin.in_(UPLOADS))
    if (connection.scalar(uploads) or 0) >= FILES_PER_CHAT:
        raise Conflict(
            "too_many_files",
            Phrase(
                f"A chat holds up to {FILES_PER_CHAT} files. Start a new chat.",
                f"한 대화에는 파일을 {FILES_PER_CHAT}개까지 올릴 수 있습니다. 새 대화를 시작해 주세요.",
            ),
        )


def _file_name(given: str) -> str:
    """Cleans a name: no folder, composed letters (macOS splits them), one line, and its ending kept."""
    name = unicodedata.normalize("NFC", given.replace("\\", "/").rpartition("/")[2])
    return "".join(char if char.isprintable() else " " for char in name).strip()[-200:] or "file"
