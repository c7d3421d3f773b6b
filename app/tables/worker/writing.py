"""Runs writing statements on each channel's copies, and finds the rows that differ afterwards."""

import json
import secrets
import sqlite3
from collections.abc import Iterator
from typing import IO, Any

from ..names import API, quoted
from . import Declared, Job
from .database import TOUCHED, Database, Rows, TooManyRows, qualified


def change(db: Database, job: Job, spool: IO[bytes]) -> tuple[dict[str, Any], bytes]:
    """Gives how many rows each statement matched, and a line of JSON for each row that differs.

    A line is `[channel, table, statement, row, values]`. `row` is the row's place among those given, or
    null for a new one. `values` has the columns that differ, or is null for a deleted row.
    """
    tracker, count = _Tracker(db, job), 0
    for channel, given in db.each_channel():
        tracker.start()
        with db.restricted():
            for db.at, statement in enumerate(job["statements"]):
                for _ in db.connection.execute(statement):
                    pass
        for number, table in enumerate(job["tables"]):
            for difference in tracker.differences(number, table, given[number]):
                line = json.dumps([channel, table["name"], *difference], ensure_ascii=False, default=_no_blob)
                spool.write(line.encode() + b"\n")
                if (count := count + 1) > job["most_rows"]:
                    raise TooManyRows
                if spool.tell() > db.room:
                    raise MemoryError
        tracker.running = False
    spool.seek(0)
    return {"matched": tracker.matched}, spool.read()


class _Tracker:
    """Learns from triggers which rows a statement touches. A `rowid` alone cannot tell: SQLite reuses one."""

    def __init__(self, db: Database, job: Job) -> None:
        self.matched = [0] * len(job["statements"])
        self.running = False
        self._db = db
        self._written: list[dict[int, int]] = [{} for _ in job["tables"]]
        self._deleted: list[dict[int, int]] = [{} for _ in job["tables"]]
        db.connection.create_function(TOUCHED, 3, self._touched)
        # Otherwise no trigger fires for the row that `INSERT OR REPLACE` deletes.
        db.connection.execute("PRAGMA recursive_triggers = ON")
        for number, table in enumerate(job["tables"]):
            for event, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old")):
                if table["schema"] == API:
                    db.triggers.add(trigger := f"on_{secrets.token_hex(8)}")
                    db.connection.execute(
                        f"CREATE TRIGGER {API}.{trigger} AFTER {event} ON {quoted(table['name'])} "
                        f"BEGIN SELECT {TOUCHED}({number}, {row}.rowid, {event == 'DELETE'}); END"
                    )

    def start(self) -> None:
        self.running = True
        for rows in (*self._written, *self._deleted):
            rows.clear()

    def differences(self, number: int, table: Declared, given: Rows) -> Iterator[tuple[int, int | None, Any]]:
        written, deleted = self._written[number], self._deleted[number]
        names = [name for name, _ in table["columns"]]
        for rowid, statement in sorted(deleted.items()):
            if 0 < rowid <= len(given):
                yield statement, rowid - 1, None
        if not written:
            return
        for rowid, *row in self._db.connection.execute(f"SELECT rowid, * FROM {qualified(table)}"):
            if rowid not in written:
                continue
            if rowid in deleted or not 0 < rowid <= len(given):
                yield written[rowid], None, _given(names, row)
                continue
            old = given[rowid - 1]
            cells = zip(table["columns"], row, old, strict=False)
            if values := {n: v for (n, kind), v, was in cells if v != was and v != self._loaded(was, kind)}:
                # The table may have one column more than was given: the row's source.
                yield written[rowid], rowid - 1, values | _given(names[len(old) :], row[len(old) :])

    def _loaded(self, value: Any, affinity: str) -> Any:
        """Returns a given value as its column held it: a NUMERIC column makes a number of "1200.50"."""
        if affinity not in ("NUMERIC", "REAL") or not isinstance(value, str):
            return value
        # The comparison applies the affinity, so it is true only for a text that is wholly a number.
        query = "SELECT CASE WHEN CAST(:v AS NUMERIC) = :v THEN CAST(:v AS NUMERIC) ELSE :v END"
        return self._db.connection.execute(query, {"v": value}).fetchone()[0]

    def _touched(self, number: int, rowid: int, deleted: int) -> None:
        if self.running:
            rows = (self._deleted if deleted else self._written)[number]
            if deleted:
                rows.setdefault(rowid, self._db.at)
            else:
                rows[rowid] = self._db.at
            self.matched[self._db.at] += 1


def _given(names: list[str], values: list[Any]) -> dict[str, Any]:
    return {name: value for name, value in zip(names, values, strict=True) if value is not None}


def _no_blob(_: bytes) -> None:
    raise sqlite3.DataError("a field cannot hold a BLOB: use hex() or CAST(… AS TEXT)")
