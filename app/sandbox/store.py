"""The sandbox's records, in one SQLite file that several processes may share."""

import json
import sqlite3
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

Record = dict[str, Any]
# The channels themselves are records of the resource "channels", in no channel.
NO_CHANNEL = ""

_ONE = "channel = ? AND resource = ? AND id = ?"
_INSERT = "INSERT INTO records (channel, resource, id, data) VALUES (?, ?, ?, ?)"
_TABLES = (
    """CREATE TABLE records (
        position INTEGER PRIMARY KEY AUTOINCREMENT,
        channel TEXT NOT NULL, resource TEXT NOT NULL, id TEXT NOT NULL, data TEXT NOT NULL,
        UNIQUE (channel, resource, id))""",
    "CREATE INDEX pages ON records (channel, resource, position)",
    "PRAGMA user_version = 1",
)


class Store:
    """Used from one event loop. Each call is one short transaction."""

    def __init__(self, file: Path, seed: Iterable[tuple[str, str, Record]]) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(file, timeout=30, isolation_level=None, check_same_thread=False)
        self._use_wal()
        self._db.execute("PRAGMA synchronous = NORMAL")
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            if self._db.execute("PRAGMA user_version").fetchone()[0] == 0:
                for statement in _TABLES:
                    self._db.execute(statement)
                self._db.executemany(_INSERT, (_row(*entry) for entry in seed))

    def _use_wal(self) -> None:
        # SQLite skips its busy timeout here, so of two processes that start together one must try again.
        for _ in range(100):
            with suppress(sqlite3.OperationalError):
                self._db.execute("PRAGMA journal_mode = WAL")
                return
            time.sleep(0.05)

    def close(self) -> None:
        self._db.close()

    def page(self, channel: str, resource: str, after: int, limit: int) -> tuple[list[Record], int | None]:
        rows = self._db.execute(
            "SELECT position, data FROM records WHERE channel = ? AND resource = ? AND position > ?"
            " ORDER BY position LIMIT ?",
            (channel, resource, after, limit + 1),
        ).fetchall()
        last = rows[limit - 1][0] if len(rows) > limit else None
        return [json.loads(data) for _, data in rows[:limit]], last

    def get(self, channel: str, resource: str, id: str) -> Record | None:
        row = self._db.execute(f"SELECT data FROM records WHERE {_ONE}", (channel, resource, id)).fetchone()
        return json.loads(row[0]) if row else None

    def add(self, channel: str, resource: str, record: Record) -> None:
        self._db.execute(_INSERT, _row(channel, resource, record))

    def change(self, channel: str, resource: str, id: str, values: Record) -> Record | None:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            record = self.get(channel, resource, id)
            if record is not None:
                record |= values
                self._db.execute(
                    f"UPDATE records SET data = ? WHERE {_ONE}", (json.dumps(record), channel, resource, id)
                )
        return record

    def delete(self, channel: str, resource: str, id: str) -> bool:
        return self._db.execute(f"DELETE FROM records WHERE {_ONE}", (channel, resource, id)).rowcount > 0

    def delete_channel(self, channel: str) -> None:
        self._db.execute(
            f"DELETE FROM records WHERE channel = ? OR ({_ONE})", (channel, NO_CHANNEL, "channels", channel)
        )


def _row(channel: str, resource: str, record: Record) -> tuple[str, str, str, str]:
    return channel, resource, record.get("id", ""), json.dumps(record)
