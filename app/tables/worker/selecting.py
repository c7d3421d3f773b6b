"""Runs a SELECT: for a person to see and download, or for its exact rows."""

import hashlib
import json
import marshal
import math
import sqlite3
from collections.abc import Iterator
from typing import IO, Any

from ...core.workers.working import deadline
from ...files.formats.limits import MAX_CELLS, MAX_ROWS
from ...files.workbook import write_workbook
from . import SHOWN_CHARACTERS, SHOWN_ROWS, Job
from .database import Database, TooManyRows

_SHOWN_COLUMNS = 60
_EXPORT_BYTES = 100_000_000
_EXPORT_SECONDS = 180


def query(db: Database, job: Job, spool: IO[bytes]) -> tuple[dict[str, Any], bytes]:
    """Runs it once, over all the channels. Gives the first rows, and a workbook of them all."""
    db.load_all()
    shown: list[list[Any]] = []
    exported = size = 0
    with db.restricted():
        cursor, columns = _select(db, job)
        for row in cursor:
            if len(shown) < SHOWN_ROWS:
                shown.append([_clipped(_plain(value)) for value in row[:_SHOWN_COLUMNS]])
            size += spool.write(marshal.dumps(row))
            exported += 1
            if exported >= min(MAX_ROWS, MAX_CELLS // len(columns)) or size > _EXPORT_BYTES:
                break
        total = exported + sum(1 for _ in cursor)

    def rows() -> Iterator[list[Any]]:
        spool.seek(0)
        return (list(map(_plain, marshal.load(spool))) for _ in range(exported))

    with deadline(_EXPORT_SECONDS):
        # A sum, so that the order of the rows does not count.
        digest = sum(int.from_bytes(hashlib.sha256(ascii(row).encode()).digest()) for row in rows())
        sheets: Any = {"Result": (columns, rows()), "Query": (["SQL"], [[job["asked"]]])}
        workbook = write_workbook(sheets)
    counts = {"width": len(columns), "total": total, "exported": exported, "digest": f"{total}:{digest:x}"}
    return {"columns": columns[:_SHOWN_COLUMNS], "rows": shown, **counts}, workbook


def rows(db: Database, job: Job, spool: IO[bytes]) -> tuple[dict[str, Any], bytes]:
    """Runs it once for each channel. Gives every row as a line of JSON, which ends with the channel."""
    count, columns = 0, list[str]()
    for channel, _ in db.each_channel():
        with db.restricted():
            cursor, columns = _select(db, job)
            for row in cursor:
                spool.write(json.dumps([*row, channel], default=bytes.hex).encode() + b"\n")
                if (count := count + 1) > job["most_rows"]:
                    raise TooManyRows
                if spool.tell() > db.room:
                    raise MemoryError
    spool.seek(0)
    return {"columns": columns}, spool.read()


def _select(db: Database, job: Job) -> tuple[sqlite3.Cursor, list[str]]:
    cursor = db.connection.execute(job["statements"][0])
    if cursor.description is None:
        raise sqlite3.ProgrammingError("Give one statement")
    return cursor, [each[0][:SHOWN_CHARACTERS] for each in cursor.description]


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 1e15:
            return int(value)
        # A spreadsheet keeps 15 digits, and beyond them 0.1 + 0.2 is only noise.
        return float(f"{value:.15g}") if math.isfinite(value) and abs(value) < 1e308 else str(value)
    # JavaScript would round it.
    return str(value) if isinstance(value, int) and abs(value) > 2**53 else value


def _clipped(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return value[:SHOWN_CHARACTERS].replace("\0", "\ufffd") + ("…" if len(value) > SHOWN_CHARACTERS else "")
