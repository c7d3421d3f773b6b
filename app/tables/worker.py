"""Runs one query, as a process of its own: SQLite's memory limit is per process, and a process can be ended.

It reads a line of JSON and then each table's image. It writes a line of JSON and then the workbook.
It opens no database file: its tables are copies in memory.
"""

import json
import marshal
import math
import os
import sqlite3
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

from ..files.formats.limits import MAX_CELLS, MAX_ROWS
from ..files.workbook import write_workbook

SHOWN_ROWS = 50
OUT_OF_TIME = 3
SHOWN_CHARACTERS = 300
_SHOWN_COLUMNS = 60
_LONGEST_VALUE = 10_000_000
_EXPORT_BYTES = 100_000_000
_EXPORT_SECONDS = 180
_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_REFUSED_FUNCTIONS = ("load_extension", "fts3_tokenizer")


def main() -> None:
    job = json.loads(sys.stdin.buffer.readline())
    db = _open(job["tables"], job["memory"])
    workbook = b""
    with TemporaryFile() as spool:
        try:
            with _deadline(job["seconds"]):
                reply = _run(db, job["sql"], spool)
        except MemoryError:
            reply = {"code": "sql_memory"}
        except sqlite3.Error as error:
            refused = "authoriz" in str(error) or "one statement" in str(error)
            reply = {"code": "sql_refused" if refused else "sql_error", "detail": f"{str(error)[:300]}."}
        else:
            spool.seek(0)
            rows = (map(_plain, marshal.load(spool)) for _ in range(reply["exported"]))
            with _deadline(_EXPORT_SECONDS):
                sheets: Any = {
                    "Result": (reply["columns"], map(list, rows)),
                    "Query": (["SQL"], [[job["asked"]]]),
                }
                workbook = write_workbook(sheets)
            reply["width"], reply["columns"] = len(reply["columns"]), reply["columns"][:_SHOWN_COLUMNS]
    sys.stdout.buffer.write(json.dumps(reply).encode() + b"\n" + workbook)


def _open(tables: list[tuple[str, int]], memory: int) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None)
    # A sort must not spill to a disk, where nothing would bound it.
    db.execute("PRAGMA temp_store = MEMORY")
    # The first use of these declares them, which the authorizer would take for a write.
    db.execute("SELECT * FROM json_each('[]'), json_tree('[]')")
    for name, size in tables:
        db.execute("ATTACH ':memory:' AS given")
        db.deserialize(sys.stdin.buffer.read(size), name="given")
        db.execute(f'CREATE TABLE main."{name}" AS SELECT * FROM given.data')
        db.execute("DETACH given")
    db.execute("PRAGMA query_only = ON")
    db.execute(f"PRAGMA hard_heap_limit = {memory + sum(size for _, size in tables) * 5 // 4}")
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
    db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    db.set_authorizer(_authorize)
    db.text_factory = lambda data: data.decode(errors="replace")
    return db


def _authorize(action: int, _: str | None, function: str | None, *__: str | None) -> int:
    refused = action == sqlite3.SQLITE_FUNCTION and function in _REFUSED_FUNCTIONS
    return sqlite3.SQLITE_OK if action in _ALLOWED and not refused else sqlite3.SQLITE_DENY


def _run(db: sqlite3.Connection, sql: str, spool: IO[bytes]) -> dict[str, Any]:
    cursor = db.execute(sql)
    if cursor.description is None:
        raise sqlite3.ProgrammingError("Give one statement")
    columns = [each[0][:SHOWN_CHARACTERS] for each in cursor.description]
    shown: list[list[Any]] = []
    exported = size = 0
    for row in cursor:
        if len(shown) < SHOWN_ROWS:
            shown.append([_clipped(_plain(value)) for value in row[:_SHOWN_COLUMNS]])
        size += spool.write(marshal.dumps(row))
        exported += 1
        if exported >= min(MAX_ROWS, MAX_CELLS // len(columns)) or size > _EXPORT_BYTES:
            break
    total = exported + sum(1 for _ in cursor)
    return {"columns": columns, "rows": shown, "total": total, "exported": exported}


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float):
        # A spreadsheet keeps 15 digits, and beyond them 0.1 + 0.2 is only noise.
        return float(f"{value:.15g}") if math.isfinite(value) and abs(value) < 1e308 else str(value)
    # JavaScript would round it.
    return str(value) if isinstance(value, int) and abs(value) > 2**53 else value


def _clipped(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return value[:SHOWN_CHARACTERS].replace("\0", "\ufffd") + ("…" if len(value) > SHOWN_CHARACTERS else "")


@contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    """Unlike SQLite's own interrupt, this ends a single long function call too, and needs no server."""
    timer = threading.Timer(seconds, os._exit, [OUT_OF_TIME])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


if __name__ == "__main__":
    main()
