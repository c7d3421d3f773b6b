"""The worker's database: what it holds, what a statement may do in it, and for how long."""

import marshal
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ...core.workers.working import deadline
from ..names import API, quoted
from . import Declared, Job
from .functions import LONGEST_VALUE, Functions

Rows = list[tuple[Any, ...]]
TOUCHED = "_row_touched"
"""The function by which triggers report a written row. A statement that called it could feign a delete."""

_PAGE_CACHE_BYTES = 4 * 1024 * 1024
_READS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
# The last three would tell a statement something of the channel that ran before it.
_REFUSED_FUNCTIONS = ("load_extension", "fts3_tokenizer", "changes", "total_changes", "last_insert_rowid")


class TooManyRows(Exception):
    """The job gives more rows than its `most_rows`."""


class Database:
    def __init__(self, job: Job) -> None:
        self.at = 0
        """The number of the statement that is running, from 0."""
        self.triggers: set[str] = set()
        self._job = job
        self._seconds_left = job["seconds"]
        self._channel: str | None = None
        self.connection = db = _with_sheets(job["sheets"])
        # A sort must not spill to a disk, where nothing would bound it.
        db.execute("PRAGMA temp_store = MEMORY")
        # The first use of these declares them, which the authorizer would take for a write.
        db.execute("SELECT * FROM json_each('[]'), json_tree('[]')")
        db.execute(f"ATTACH ':memory:' AS {API}")
        for table in job["tables"]:
            columns = ", ".join(f"{quoted(name)} {affinity}" for name, affinity in table["columns"])
            db.execute(f"CREATE TABLE {qualified(table)} ({columns})")
        # The rows are held twice while a statement that changes them can still be rolled back.
        self.room = job["memory"] + 3 * sum(len(rows) for _, tables in job["channels"] for rows in tables)
        db.execute(f"PRAGMA hard_heap_limit = {self.room + _PAGE_CACHE_BYTES}")
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
        db.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        db.text_factory = lambda data: data.decode(errors="replace")
        db.create_function("current_channel", 0, self._current_channel)
        self.functions = Functions(db)

    def load_all(self) -> None:
        """Puts every channel's rows in the tables together."""
        for channel, given in self._job["channels"]:
            self._load(given)
            self._channel = channel if len(self._job["channels"]) == 1 else None

    def each_channel(self) -> Iterator[tuple[str | None, list[Rows]]]:
        """Fills the tables with one channel's rows after another. No other channel's are there meanwhile."""
        for channel, given in self._job["channels"]:
            self._channel = channel
            self.connection.execute("BEGIN")
            yield channel, self._load(given)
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

    def _load(self, given: list[bytes]) -> list[Rows]:
        loaded = []
        for table, data in zip(self._job["tables"], given, strict=True):
            loaded.append(rows := marshal.loads(data))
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


def _with_sheets(sheets: list[tuple[str, str]]) -> sqlite3.Connection:
    """Opens the largest sheet's database, which is read as a statement needs it, and adds the others."""
    db = sqlite3.connect(sheets[0][1] if sheets else ":memory:", isolation_level=None)
    db.execute("PRAGMA journal_mode = MEMORY")
    db.execute("PRAGMA synchronous = OFF")
    if sheets and sheets[0][0] != "data":
        db.execute(f"ALTER TABLE data RENAME TO {quoted(sheets[0][0])}")
    for name, path in sheets[1:]:
        db.execute("ATTACH ? AS given", [path])
        db.execute(f"CREATE TABLE main.{quoted(name)} AS SELECT * FROM given.data")
        db.execute("DETACH given")
    return db
