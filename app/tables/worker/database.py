"""The worker's database in memory: what it holds, what a statement may do in it, and for how long."""

import marshal
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from ..names import API, quoted
from . import OUT_OF_TIME, Declared, Job
from .functions import LONGEST_VALUE, Functions

Rows = list[tuple[Any, ...]]
TOUCHED = "_row_touched"
"""The function by which triggers report a written row. A statement that called it could feign a delete."""

_READS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
# The last three would tell a statement something of the channel that ran before it.
_REFUSED_FUNCTIONS = ("load_extension", "fts3_tokenizer", "changes", "total_changes", "last_insert_rowid")


class TooManyRows(Exception):
    """The job gives more rows than its `most_rows`."""


class Database:
    def __init__(self, job: Job, given: IO[bytes]) -> None:
        self.at = 0
        """The number of the statement that is running, from 0."""
        self.triggers: set[str] = set()
        self._job, self._given = job, given
        self._seconds_left = job["seconds"]
        self._channel: str | None = None
        self.connection = db = sqlite3.connect(":memory:", isolation_level=None)
        # A sort must not spill to a disk, where nothing would bound it.
        db.execute("PRAGMA temp_store = MEMORY")
        # The first use of these declares them, which the authorizer would take for a write.
        db.execute("SELECT * FROM json_each('[]'), json_tree('[]')")
        for name, size in job["sheets"]:
            db.execute("ATTACH ':memory:' AS given")
            db.deserialize(given.read(size), name="given")
            db.execute(f"CREATE TABLE main.{quoted(name)} AS SELECT * FROM given.data")
            db.execute("DETACH given")
        db.execute(f"ATTACH ':memory:' AS {API}")
        for table in job["tables"]:
            columns = ", ".join(f"{quoted(name)} {affinity}" for name, affinity in table["columns"])
            db.execute(f"CREATE TABLE {qualified(table)} ({columns})")
        sheets = sum(size for _, size in job["sheets"])
        # The rows are held twice while a statement that changes them can still be rolled back.
        self.room = job["memory"] + 3 * sum(sum(sizes) for _, sizes in job["channels"])
        db.execute(f"PRAGMA hard_heap_limit = {self.room + sheets * 5 // 4}")
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
        db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        db.text_factory = lambda data: data.decode(errors="replace")
        db.create_function("current_channel", 0, self._current_channel)
        self.functions = Functions(db)

    def load_all(self) -> None:
        """Puts every channel's rows in the tables together."""
        for channel, sizes in self._job["channels"]:
            self._load(sizes)
            self._channel = channel if len(self._job["channels"]) == 1 else None

    def each_channel(self) -> Iterator[tuple[str | None, list[Rows]]]:
        """Fills the tables with one channel's rows after another. No other channel's are there meanwhile."""
        for channel, sizes in self._job["channels"]:
            self._channel = channel
            self.connection.execute("BEGIN")
            yield channel, self._load(sizes)
            self.connection.execute("ROLLBACK")

    @contextmanager
    def restricted(self) -> Iterator[None]:
        """Lets the job's own SQL run, for what is left of its time."""
        started = time.monotonic()
        self.connection.set_authorizer(self._authorize)
        with deadline(self._seconds_left):
            yield
        self.connection.set_authorizer(None)
        self._seconds_left -= time.monotonic() - started

    def _load(self, sizes: list[int]) -> list[Rows]:
        loaded = []
        for table, size in zip(self._job["tables"], sizes, strict=True):
            loaded.append(rows := marshal.loads(self._given.read(size)))
            if rows:
                names = ", ".join(quoted(name) for name, _ in table["columns"][: len(rows[0])])
                marks = ", ".join("?" * len(rows[0]))
                self.connection.executemany(
                    f"INSERT INTO {qualified(table)} ({names}) VALUES ({marks})", rows
                )
        return loaded

    def _current_channel(self) -> str | None:
        if self._channel is None and len(self._job["channels"]) > 1:
            self.functions.failure = "a SELECT sees all the channels at once, so use the column _channel"
            raise ValueError
        return self._channel

    def _authorize(
        self, action: int, table: str | None, name: str | None, schema: str | None, trigger: str | None
    ) -> int:
        if action == sqlite3.SQLITE_FUNCTION and name == TOUCHED:
            allowed = trigger in self.triggers
        elif action in _WRITES:
            writing = self._job["mode"] == "change" and schema == API
            allowed = writing and name != "ROWID" and not str(table).startswith("sqlite_")
        else:
            allowed = action in _READS and not (
                action == sqlite3.SQLITE_FUNCTION and name in _REFUSED_FUNCTIONS
            )
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def qualified(table: Declared) -> str:
    return f"{table['schema']}.{quoted(table['name'])}"


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Unlike SQLite's own interrupt, this ends a single long function call too, and needs no server."""
    timer = threading.Timer(seconds, os._exit, [OUT_OF_TIME])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
