"""SQL over a chat's sheets."""

import asyncio
import json
import os
import sys
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from subprocess import PIPE
from tempfile import TemporaryDirectory
from typing import Any

from cachetools import LRUCache

from ..core.config import Limits
from ..core.errors import BadInput, NotFound
from ..core.phrases import Phrase
from ..core.text import storable
from ..files.store import File, FileStore
from . import prompt
from .catalog import Listed, catalog, named_in, relevant, strict
from .sheets import Table, make_table, quoted
from .worker import OUT_OF_TIME

MAX_SQL = 20_000
_CACHE_BYTES = 256 * 1024 * 1024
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
    file: File
    tables: list[Listed]


class Tables:
    def __init__(self, files: FileStore, limits: Limits) -> None:
        self._files = files
        self._limits = limits
        self._cache: LRUCache[tuple[str, int], Table] = LRUCache(_CACHE_BYTES, lambda t: len(t.image))
        self._making = asyncio.Semaphore(2)
        self._running = asyncio.Semaphore(2)
        files.watchers.append(self)

    async def describe(self, chat_id: str, owner: str, question: str) -> str:
        tables = await self._catalog(chat_id, owner)
        question = storable(question[:2_000])
        chosen = await asyncio.to_thread(relevant, tables, question)
        made = [(listed, await self._table(listed)) for listed in chosen]
        return prompt.describe(made, [table for table in tables if table not in chosen], question)

    async def query(self, chat_id: str, owner: str, sql: str) -> Answer:
        """Runs one SELECT. Raises `BadInput` with what a correction needs."""
        if len(sql) > MAX_SQL:
            raise BadInput(
                "sql_error",
                Phrase(
                    f"A query has at most {MAX_SQL:,} characters.",
                    f"쿼리는 {MAX_SQL:,}자까지 쓸 수 있습니다.",
                ),
            )
        sql = unicodedata.normalize("NFC", storable(sql))
        tables = await self._catalog(chat_id, owner)
        used, made = named_in(sql, tables), dict[str, Table]()
        async with self._running:
            for listed in used:
                made[listed.name] = await self._table(listed)
                if sum(len(table.image) for table in made.values()) > _QUERIED_BYTES:
                    raise BadInput(
                        "sql_memory",
                        Phrase(
                            "These tables are too large for one query. Use fewer.",
                            "한 쿼리에 쓰기에는 표가 너무 큽니다. 표의 수를 줄이세요.",
                        ),
                    )
            reply, workbook = await self._run(sql, made)
        if "code" in reply:
            raise BadInput(reply["code"], self._failure(reply, tables, made))
        file = await self._files.add(chat_id, owner, "query-result.xlsx", workbook, "report")
        return Answer(**reply, file=file, tables=used)

    def added(self, file: File) -> None:
        """A table is made when it is first asked for."""

    async def discarded(self, file_ids: Sequence[str]) -> None:
        gone = set(file_ids)
        for key in [key for key in self._cache if key[0] in gone]:
            del self._cache[key]

    async def _catalog(self, chat_id: str, owner: str) -> list[Listed]:
        tables = await asyncio.to_thread(catalog, await self._files.of_chat(chat_id, owner, "upload"))
        if not tables:
            raise NotFound(
                "no_tables", Phrase("No sheet is attached to this chat.", "이 대화에 첨부된 시트가 없습니다.")
            )
        return tables

    async def _table(self, listed: Listed) -> Table:
        key = listed.file.id, listed.index
        if table := self._cache.get(key):
            return table
        async with self._making:
            sheet = (await self._files.parsed(listed.file)).sheets[listed.index]
            table = self._cache.get(key) or await asyncio.to_thread(make_table, sheet)
        if len(table.image) <= _CACHE_BYTES:
            self._cache[key] = table
        return table

    async def _run(self, sql: str, tables: dict[str, Table]) -> tuple[dict[str, Any], bytes]:
        job = {
            "sql": strict(sql),
            "asked": sql,
            "tables": [(name, len(table.image)) for name, table in tables.items()],
            "seconds": self._limits.sql_seconds,
            "memory": self._limits.sql_megabytes << 20,
        }
        given = b"".join([json.dumps(job).encode(), b"\n", *(table.image for table in tables.values())])
        with TemporaryDirectory() as scratch:
            command = sys.executable, "-P", "-m", f"{__package__}.worker"
            process = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env={**os.environ, "TMPDIR": scratch}
            )
            try:
                output, errors = await process.communicate(given)
            finally:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
        if process.returncode == OUT_OF_TIME:
            detail = Phrase(
                f"The query ran for more than {job['seconds']:g} s. Check its joins, or ask for less.",
                f"쿼리가 {job['seconds']:g}초를 넘겼습니다. 조인을 확인하거나 범위를 줄이세요.",
            )
            raise BadInput("sql_timeout", detail)
        if process.returncode:
            raise RuntimeError(f"The SQL worker exited with {process.returncode}: {errors[-2000:]!r}")
        line, _, workbook = output.partition(b"\n")
        return json.loads(line), workbook

    def _failure(self, reply: dict[str, Any], tables: Sequence[Listed], used: dict[str, Table]) -> Phrase:
        if reply["code"] == "sql_memory":
            limit = self._limits.sql_megabytes
            return Phrase(
                f"The query needs more than {limit} MB.", f"쿼리가 메모리 한도 {limit}MB를 넘습니다."
            )
        if reply["code"] == "sql_refused":
            return Phrase(
                "Only one SELECT can run. The tables are read-only.",
                "SELECT 문 하나만 실행할 수 있습니다. 표는 읽기 전용입니다.",
            )
        if (error := reply["detail"]).startswith("no such table"):
            return Phrase(
                f"{error} The tables are: {prompt.names(tables)}.",
                f"없는 표입니다({error}) 있는 표: {prompt.names(tables)}.",
            )
        if error.startswith("no such column"):
            known = "".join(
                f" {n} has {', '.join(quoted(c.name) for c in t.columns)}." for n, t in used.items()
            )[:3_000]
            return Phrase(
                f"{error} A text goes in 'single quotes'.{known}",
                f"없는 열입니다({error}) 문자열은 '작은따옴표'로 감싸세요.{known}",
            )
        return Phrase(error, f"SQL 오류: {error}")
