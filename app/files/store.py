"""A chat's files: their rows in SQL, their bodies in the blob store, and their readings beside them."""

import asyncio
import logging
import os
import time
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import IO, Any, Literal, Protocol

import sqlalchemy as sa
from cachetools import LRUCache

from ..core.config import FILES_PER_CHAT
from ..core.errors import Conflict, NotFound, Unavailable
from ..core.phrases import Phrase
from ..core.spool import spool
from ..core.text import compact_json, new_id, storable
from ..core.turns import SMALL_BYTES, Turns
from ..sessions import chats
from ..storage.blobs import Blobs
from ..storage.database import Database
from ..storage.tables import files
from . import pictures
from .parsed import Parsed, Sheet
from .readings import form, worker
from .readings.service import Readings, Source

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
        self.readings = Readings(blobs, self.turns, encodings, self._exists)
        self.watchers: list[Watcher] = []
        self._db = db
        self._cache: LRUCache[str, Parsed] = LRUCache(_CACHE_BYTES, getsizeof=lambda parsed: parsed.weight)

    async def add(
        self,
        chat_id: str,
        owner: str,
        name: str,
        data: bytes | IO[bytes],
        origin: Origin = "upload",
        encoding: str | None = None,
        facts: dict[str, Any] | None = None,
    ) -> File:
        """Stores a file. An upload must be readable; what the product wrote itself is read when needed.

        `facts` are a stored table's notes and `made_from`, which take the place of a sheet's summary.
        """
        name = _file_name(name)
        size = len(data) if isinstance(data, bytes) else data.seek(0, os.SEEK_END)
        kind = "sheet" if name.endswith(".xlsx") else "text"
        file = File(new_id("file"), chat_id, owner, name, size, kind, origin, None, time.time())
        if origin not in UPLOADS:
            return await self._keep(replace(file, sheets=[facts] if facts else None), {file.id: data})
        await self._db.read(lambda connection: _require_room(connection, chat_id, owner))
        with spool() as copy, spool() as reading:
            if isinstance(data, bytes):
                await asyncio.to_thread(copy.write, data)
                data = copy
            parsed = form.opened(await self.readings.read_upload(owner, name, data, size, encoding, reading))
            sheets = None if parsed.kind in ("text", "image") else list(map(_stored, parsed.sheets))
            file = replace(
                file, kind=parsed.kind, sheets=sheets, encoding=parsed.encoding, created_at=time.time()
            )
            return await self._keep(file, {file.id: data, self.readings.key(file.id): reading})

    async def copy(self, file: File, origin: Origin, encoding: str) -> File:
        """Uploads a file to its chat again, to be read in another encoding."""
        with spool() as body:
            await asyncio.to_thread(body.writelines, self.blobs.chunks(file.id))
            return await self.add(file.chat_id, file.owner, file.name, body, origin, encoding)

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

    async def opened(self, file: File) -> Parsed:
        """Gives a file's content, whose rows and lines are fetched as they are read. Read them in a thread.

        This suits a few rows. For a pass over all of them, use `readings.scan`.
        """
        return self._cache.get(file.id) or form.opened((await self.readings.of(file)).content)

    async def parsed(self, file: File) -> Parsed:
        """Gives a file's whole content in memory, for a job that turns all of it into something else."""
        if (parsed := self._cache.get(file.id)) is None:
            reading = (await self.readings.of(file)).content
            async with self.turns.take(file.owner, reading.head["bytes"]):
                parsed = self._cache.get(file.id) or await asyncio.to_thread(form.loaded, reading)
            if parsed.weight <= _CACHE_BYTES:
                self._cache[file.id] = parsed
        return parsed

    async def picture(self, file: File, page: int = 1, side: int = pictures.SIDE) -> pictures.Picture:
        """Draws an image file, or a page of a PDF, with no side longer than `side`."""
        # One page is quickly drawn, however long the file, and a thumbnail should not wait for an upload.
        body = Source(file.id, min(file.size, SMALL_BYTES))
        return await self.readings.work(file, body, worker.draw, file.name, page, side)

    async def remove(self, chat_id: str, file_ids: Sequence[str]) -> None:
        """Takes back uploads that no message came to name."""
        if file_ids:
            await self._db.write(lambda connection: delete_rows(connection, chat_id, file_ids))
            await self.discard(file_ids)

    async def discard(self, file_ids: Sequence[str]) -> None:
        """Removes the bodies and readings of files whose rows are gone."""
        for file_id in file_ids:
            self._cache.pop(file_id, None)
            try:
                await asyncio.to_thread(self.blobs.delete, file_id)
                await asyncio.to_thread(self.readings.delete, file_id)
            except Unavailable:
                logger.exception("The body of %s was left in the file store", file_id)
        for watcher in self.watchers if file_ids else ():
            await watcher.discarded(file_ids)

    async def _keep(self, file: File, blobs: dict[str, bytes | IO[bytes]]) -> File:
        """Outlasts a cancel, such as Stop, since nothing would delete a blob that has no row."""
        return await asyncio.shield(self._store(file, blobs))

    async def _store(self, file: File, blobs: dict[str, bytes | IO[bytes]]) -> File:
        """Stores the blobs and then the row. If either fails, none of them is left."""

        def work(connection: sa.Connection) -> None:
            chats.get(connection, file.chat_id, file.owner, lock=True)
            if file.origin in UPLOADS:
                _require_room(connection, file.chat_id, file.owner)
            if file.origin == "upload":
                chats.add_notice(connection, file.chat_id, notice(file))
            connection.execute(sa.insert(files), asdict(file))

        try:
            for key, data in blobs.items():
                await asyncio.to_thread(self.blobs.put, key, data)
            await self._db.write(work)
        except Exception:
            # A commit whose answer was lost may have gone through.
            with suppress(Unavailable):
                if not await self._exists(file.id):
                    await self.discard([file.id])
            raise
        for watcher in self.watchers:
            watcher.added(file)
        return file

    async def _exists(self, file_id: str) -> bool:
        query = sa.select(files.c.id).where(files.c.id == file_id)
        return await self._db.read(lambda connection: connection.scalar(query)) is not None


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
