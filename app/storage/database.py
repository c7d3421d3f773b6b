"""Runs whole SQL transactions on threads: one hop from the event loop for each, whatever its length."""

import asyncio
import hashlib
import json
import logging
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from ..core.errors import Unavailable
from ..core.phrases import Phrase

logger = logging.getLogger(__name__)

T = TypeVar("T")
Work = Callable[[sa.Connection], T]

_POSTGRES_CONNECTIONS = 10
# After a failover the old server may never answer. The system's own defaults take minutes or hours to tell.
_POSTGRES_TIMEOUTS = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "keepalives_count": 3,
    "tcp_user_timeout": 20_000,
}
_NOT_ANSWERING = Phrase(
    "The database is not answering. Try again.", "데이터베이스가 응답하지 않습니다. 다시 시도하세요."
)
_FULL = Phrase(
    "The database's disk is full. An operator must free some space.",
    "데이터베이스의 디스크가 가득 찼습니다. 운영자가 공간을 확보해야 합니다.",
)
_READ_ONLY = Phrase(
    "The database is read-only, so nothing can be saved.", "데이터베이스가 읽기 전용이라 저장할 수 없습니다."
)
_BROKEN = Phrase(
    "The database failed. The server's log has the cause.",
    "데이터베이스에 장애가 발생했습니다. 원인은 서버 로그에 있습니다.",
)
# Each reason with the starts of SQLite's error names and of PostgreSQL's SQLSTATEs. The first match counts.
_REASONS = {
    _FULL: ("SQLITE_FULL", "53100"),
    _READ_ONLY: ("SQLITE_READONLY", "25006"),
    _NOT_ANSWERING: ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL", "08", "40", "53300", "55P03", "57"),
    _BROKEN: ("SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_CORRUPT", "SQLITE_NOTADB", "53", "58", "XX00"),
}


class Database:
    now: sa.ColumnElement[float]
    """Epoch seconds by the database's clock, the only one that all replicas share."""

    def __init__(self, url: str, *, stall_seconds: float = 15) -> None:
        parsed = sa.make_url(url)
        self.is_sqlite = parsed.get_backend_name() == "sqlite"
        # ASCII JSON round-trips NUL and lone surrogates, which PostgreSQL refuses as text.
        common: dict[str, Any] = {"json_serializer": _serialize, "hide_parameters": True}
        if self.is_sqlite:
            # The connection that was used last is used next: any other drops its page cache after a write.
            self.engine = sa.create_engine(
                parsed, connect_args={"timeout": 30}, pool_size=6, pool_use_lifo=True, **common
            )
            sa.event.listen(self.engine, "connect", _prepare_sqlite)
            self.now = sa.literal_column("((julianday('now') - 2440587.5) * 86400.0)", sa.Float)
            self._writers = self._urgent = ThreadPoolExecutor(1, "sql-write")
            self._readers = ThreadPoolExecutor(4, "sql-read")
        else:
            self.engine = sa.create_engine(
                parsed.set(drivername="postgresql+psycopg"),
                pool_size=_POSTGRES_CONNECTIONS + 1,
                pool_pre_ping=True,
                connect_args=_POSTGRES_TIMEOUTS,
                **common,
            )
            sa.event.listen(self.engine, "connect", lambda raw, _: _prepare_postgres(raw, stall_seconds))
            self.now = sa.literal_column("extract(epoch from clock_timestamp())::float8", sa.Float)
            self._writers = self._readers = ThreadPoolExecutor(_POSTGRES_CONNECTIONS, "sql")
            self._urgent = ThreadPoolExecutor(1, "sql-urgent")

    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """Returns an INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def serialize_on(self, connection: sa.Connection, name: str) -> None:
        """Holds off other write transactions that name the same thing. SQLite has one writer already."""
        if not self.is_sqlite:
            key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(key)))

    def allow_long(self, connection: sa.Connection) -> None:
        """Lifts the time limits from this transaction, as for a migration or a backup."""
        if not self.is_sqlite:
            lifted = "SELECT set_config(name, '0', true) FROM pg_settings WHERE name ~ 'transaction.*timeout'"
            connection.execute(sa.text(lifted))

    async def read(self, work: Work[T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(
            self._readers, self._transact, work, False, False
        )

    async def look_up(self, work: Work[T]) -> T:
        """Reads a few rows by index. SQLite's readers wait for no writer, so this needs no thread there."""
        return self._transact(work, False, False) if self.is_sqlite else await self.read(work)

    async def write(self, work: Work[T], *, durable: bool = False, urgent: bool = False) -> T:
        """Commits `work`, or rolls it back if it raises.

        Every commit survives a killed process. On SQLite only a `durable` one waits for the disk, and so
        survives a power cut as well. On PostgreSQL an `urgent` one queues behind no other kind.
        """
        future = asyncio.get_running_loop().run_in_executor(
            self._urgent if urgent else self._writers, self._transact, work, True, durable
        )
        try:
            return await asyncio.shield(future)
        except asyncio.CancelledError:
            # The thread cannot be stopped. Waiting keeps the caller's next write from overtaking it.
            await asyncio.gather(future, return_exceptions=True)
            raise

    def _transact(self, work: Work[T], writes: bool, durable: bool) -> T:
        try:
            with self.engine.begin() as connection:
                if self.is_sqlite:
                    _begin_sqlite(connection, writes, durable)
                return work(connection)
        except (sa.exc.DBAPIError, sqlite3.Error) as error:
            if reason := _reason(error):
                raise Unavailable("database_unavailable", reason) from error
            raise

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self._urgent.shutdown()
        self.engine.dispose()


def _reason(error: Exception) -> Phrase | None:
    """Says why the database failed. Returns None if the statement was at fault, which is a bug of ours."""
    cause = getattr(error, "orig", error)
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None) or ""
    reason = next((reason for reason, codes in _REASONS.items() if code.startswith(codes)), None)
    if reason not in (None, _NOT_ANSWERING):
        logger.error("The database failed with %s: %s", code, str(cause).partition("\n")[0])
    # A connection that could not be made has no SQLSTATE.
    unreachable = not code and isinstance(error, sa.exc.OperationalError)
    return reason or (
        _NOT_ANSWERING if unreachable or getattr(error, "connection_invalidated", False) else None
    )


def _serialize(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _prepare_sqlite(raw: sqlite3.Connection, _: object) -> None:
    raw.isolation_level = None
    raw.execute("PRAGMA journal_mode=WAL")


def _begin_sqlite(connection: sa.Connection, writes: bool, durable: bool) -> None:
    raw = connection.connection.driver_connection
    assert raw is not None
    if writes:
        raw.execute("PRAGMA synchronous=FULL" if durable else "PRAGMA synchronous=NORMAL")
    # A deferred transaction that reads and then writes fails at once if another process wrote in between.
    raw.execute("BEGIN IMMEDIATE" if writes else "BEGIN")


def _prepare_postgres(raw: Any, stall_seconds: float) -> None:
    # A replica that freezes inside a transaction would otherwise hold its chats' rows for ever.
    raw.execute(f"SET idle_in_transaction_session_timeout = {int(max(stall_seconds, 5) * 1000)}")
    if raw.info.server_version >= 170_000:
        # One that freezes halfway through sending a batch does not count as idle.
        raw.execute(f"SET transaction_timeout = {int(max(stall_seconds * 4, 30) * 1000)}")
    raw.commit()
