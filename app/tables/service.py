"""Runs SQL over a chat's sheets and, as the schema `api`, over copies of its channels' records."""

import asyncio
import json
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cachetools import LRUCache

from ..core.config import FILES_PER_CHAT, Limits
from ..core.errors import BadInput, NotFound, TooLarge
from ..core.phrases import Phrase
from ..core.text import storable
from ..files.readings.edition import edition
from ..files.readings.service import Source
from ..files.store import File, FileStore
from . import failures, process, prompt, stored
from .catalog import Listed, catalog, relevant
from .channels import Api, ChangedRow, ChannelTable
from .names import CHANNEL, HIDDEN, free_name
from .process import Loaded
from .sheets import RowSource, Table, make_table
from .statements import Sql, composed
from .stored import Rows
from .worker import Mode

MAX_SQL = 20_000
_QUERIED_BYTES = 512 * 1024 * 1024


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[list[Any]]
    """The first rows and columns, with long texts cut."""
    width: int
    total: int
    exported: int
    """How many rows `file` has: all, unless they are more than a file may hold."""
    digest: str
    """The same for two results that have the same total and the same exported rows, in any order."""
    file: File
    tables: list[Listed]


@dataclass(frozen=True)
class Difference:
    """What writing statements did to the copies."""

    rows: list[ChangedRow]
    statements: list[Sql]
    matched: list[int]
    """For each statement, how many rows it wrote, whether or not that changed them."""
    sources: list[list[RowSource]]
    """For each statement, the sheets that its `_row` may come from."""
    sheets: list[Listed]
    with_hidden_rows: set[str]


@dataclass(frozen=True)
class _Ran:
    sql: Sql
    reply: dict[str, Any]
    rest: bytes
    sheets: dict[str, Listed]
    loaded: Loaded


class Tables:
    """Each method that runs SQL raises `BadInput` with what a correction needs."""

    def __init__(self, files: FileStore, limits: Limits) -> None:
        self._files = files
        self._limits = limits
        self._late: LRUCache[str, list[dict[str, Any]]] = LRUCache(2 * FILES_PER_CHAT)
        self._edition = edition("tables")
        files.watchers.append(self)

    async def listed(self, chat_id: str, owner: str) -> list[Listed]:
        files = await self._files.of_chat(chat_id, owner, "upload", "table")
        late = [file for file in files if file.kind in ("pdf", "docx") and file.sheets is None]
        return await asyncio.to_thread(
            catalog, files, {file.id: await self._read_late(file) for file in late}
        )

    async def describe(self, chat_id: str, owner: str, question: str) -> str:
        """Returns the schemas of the sheets that fit a question."""
        if not (tables := await self.listed(chat_id, owner)):
            raise _no_tables()
        question = storable(question[:2_000])
        chosen = await asyncio.to_thread(relevant, tables, question)
        made = [(listed, await self._table(listed)) for listed in chosen]
        return prompt.describe(made, [table for table in tables if table not in chosen], question)

    async def query(self, chat_id: str, owner: str, sql: str, api: Api | None = None) -> Answer:
        """Runs one SELECT, which sees all the channels' records in one table."""
        ran = await self._run("query", chat_id, owner, sql, api, 0)
        file = await self._files.add(chat_id, owner, "query-result.xlsx", ran.rest, "report")
        return Answer(**ran.reply, file=file, tables=list(ran.sheets.values()))

    async def rows(self, chat_id: str, owner: str, sql: str, api: Api | None, most: int) -> Rows:
        """Returns all that a SELECT gives. One over records runs once for each channel, and its rows end
        with `_channel`, so that a table that is stored from them cannot carry them to another channel."""
        ran = await self._run("rows", chat_id, owner, sql, api, most)
        columns = [*ran.reply["columns"], CHANNEL]
        if ran.loaded.is_by_channel(ran.sql):
            kept = [*(at for at, name in enumerate(columns) if name.lower() != CHANNEL), -1]
        else:
            # A sheet's own `_channel` is a user's text, so it stays as an ordinary channel column.
            columns = ["channel" if name.lower() == CHANNEL else name for name in columns[:-1]]
            kept = list(range(len(columns)))
        rows = await asyncio.to_thread(
            lambda: [[row[at] for at in kept] for row in map(json.loads, ran.rest.splitlines())]
        )
        sources = ran.loaded.sources(ran.sql)
        return Rows([columns[at] for at in kept], rows, sources[0] if len(sources) == 1 else None)

    async def change(self, chat_id: str, owner: str, sql: str, api: Api, most: int) -> Difference:
        """Runs INSERT, UPDATE and DELETE statements once for each channel, on its records alone."""
        ran = await self._run("change", chat_id, owner, sql, api, most)
        rows = await asyncio.to_thread(
            lambda: [ChangedRow(*json.loads(each)) for each in ran.rest.splitlines()]
        )
        statements = ran.sql.split()
        sources = list(map(ran.loaded.sources, statements))
        hiding = {name for name, table in ran.loaded.sheets.items() if table.has(HIDDEN)}
        return Difference(rows, statements, ran.reply["matched"], sources, list(ran.sheets.values()), hiding)

    async def store(
        self,
        chat_id: str,
        owner: str,
        name: str,
        rows: Rows,
        made_from: Sequence[str] = (),
        notes: Sequence[Phrase] = (),
    ) -> Listed:
        """Keeps `rows` as a table that later statements can join. Its name is `name`, or one like it.

        It is deleted with any of the files in `made_from`. A preview that draws on it shows its `notes`.
        """
        name = free_name(name, {each.name for each in await self.listed(chat_id, owner)})
        data = await asyncio.to_thread(rows.dump)
        facts: dict[str, Any] = {
            "notes": list(notes),
            "notes_ko": [note.ko for note in notes],
            "made_from": list(made_from),
        }
        facts["columns"] = rows.columns
        file = await self._files.add(chat_id, owner, f"{name}.json", data, "table", facts=facts)
        return next(each for each in await self.listed(chat_id, owner) if each.file.id == file.id)

    def added(self, file: File) -> None:
        """A table is made when it is first asked for."""

    async def discarded(self, file_ids: Sequence[str]) -> None:
        for file_id in file_ids:
            self._late.pop(file_id, None)

    async def _read_late(self, file: File) -> list[dict[str, Any]]:
        """Finds the sheets of a document from the first release, which stored none."""
        if file.id not in self._late:
            try:
                self._late[file.id] = [sheet.summary() for sheet in (await self._files.opened(file)).sheets]
            except (BadInput, NotFound, TooLarge):
                # One unreadable document must not stop the queries of the chat's other files.
                self._late[file.id] = []
        return self._late[file.id]

    async def _run(self, mode: Mode, chat_id: str, owner: str, text: str, api: Api | None, most: int) -> _Ran:
        if len(text) > MAX_SQL:
            detail = Phrase(
                f"A query has at most {MAX_SQL:,} characters.", f"쿼리는 {MAX_SQL:,}자까지 쓸 수 있습니다."
            )
            raise BadInput("sql_error", detail)
        sheets = {each.name: each for each in await self.listed(chat_id, owner)}
        if not sheets and not (api and api.names):
            raise _no_tables()
        sql = Sql(composed(storable(text)))
        if not (resources := sql.resources(api.names, sheets) if api else []):
            # Every sheet's text is in this form.
            sql = Sql(unicodedata.normalize("NFC", sql.text))
        refusal = failures.ONLY_WRITES if mode == "change" else failures.ONLY_SELECT
        if {each.writes for each in sql.split()} != {mode == "change"}:
            raise BadInput("sql_refused", refusal)
        used = {name: sheets[name] for name in sql.sheets(sheets)}
        loaded = Loaded(api.channels if api else ())
        if api and resources:
            loaded.records = await api.load(resources, sql)
        for listed in used.values():
            await self._load(listed, loaded)
        async with self._files.turns.take(owner, loaded.size):
            reply, rest = await process.run(mode, sql, loaded, self._files.blobs, self._limits, most)
        if (code := reply.get("code")) is None:
            return _Ran(sql, reply, rest, used, loaded)
        if code == "sql_error":
            raise BadInput(code, failures.of_sql(reply, list(sheets.values()), loaded, api))
        raise BadInput(
            code, refusal if code == "sql_refused" else failures.of_limit(code, self._limits, most)
        )

    async def _load(self, listed: Listed, loaded: Loaded) -> None:
        if isinstance(table := await self._table(listed), ChannelTable):
            loaded.stored[listed.name] = table
        else:
            loaded.sheets[listed.name] = table
        if sum(each.size for each in loaded.sheets.values()) > _QUERIED_BYTES:
            detail = Phrase(
                "These tables are too large for one query. Use fewer.",
                "한 쿼리에 쓰기에는 표가 너무 큽니다. 표의 수를 줄이세요.",
            )
            raise BadInput("sql_memory", detail)

    async def _table(self, listed: Listed) -> Table | ChannelTable:
        """Gives the table of a sheet or of stored rows, which is made when it is first asked for."""
        file, readings = listed.file, self._files.readings
        if file.origin == "table" and file.summaries()[0]["columns"][-1] == CHANNEL:
            return await asyncio.to_thread(stored.by_channel, listed.name, await self._files.content(file))
        name = f"table {listed.index} {self._edition}"
        if found := await readings.find(file, name):
            return Table.of(*found)
        if file.origin == "table":
            return Table.of(*await readings.make(file, name, Source(file.id, file.size), stored.make_table))
        source = await readings.source(file)
        return Table.of(
            *await readings.make(file, name, source, make_table, file.id, file.name, listed.index)
        )


def _no_tables() -> NotFound:
    detail = Phrase("No sheet is attached to this chat.", "이 대화에 첨부된 시트가 없습니다.")
    return NotFound("no_tables", detail)
