"""A failure of the database is reported by its cause, and a wrong statement is not blamed on the database."""

import sqlite3

import pytest
import sqlalchemy as sa

from deskhand.core.errors import Unavailable
from deskhand.sessions import chats
from deskhand.storage.database import Database

sqlite_only = pytest.mark.parametrize("store_settings", ["one-process"], indirect=True)
postgres_only = pytest.mark.parametrize("store_settings", ["replicas"], indirect=True)


async def detail_of(db, *statements):
    def work(connection):
        for statement in statements:
            connection.exec_driver_sql(statement)
        chats.create(connection, "anna", "test", title="x" * 100_000)

    with pytest.raises(Unavailable) as raised:
        await db.write(work)
    assert raised.value.code == "database_unavailable"
    assert "데이터베이스" in raised.value.detail.ko
    return raised.value.detail


@sqlite_only
async def test_a_full_sqlite_file_says_so(db, caplog):
    assert "disk is full" in await detail_of(db, "PRAGMA max_page_count = 1")
    assert "SQLITE_FULL" in caplog.text


async def test_a_read_only_database_says_so(db):
    statement = "PRAGMA query_only = ON" if db.is_sqlite else "SET TRANSACTION READ ONLY"
    assert "read-only" in await detail_of(db, statement)


@postgres_only
@pytest.mark.parametrize(
    ("condition", "said"),
    [
        ("disk_full", "disk is full"),
        ("io_error", "failed"),
        ("data_corrupted", "failed"),
        ("out_of_memory", "failed"),
        ("deadlock_detected", "not answering"),
        ("admin_shutdown", "not answering"),
    ],
)
async def test_postgresql_conditions_are_told_apart(db, condition, said):
    assert said in await detail_of(db, f"DO $$ BEGIN RAISE {condition}; END $$")


@postgres_only
async def test_a_lost_connection_is_not_answering(db):
    assert "not answering" in await detail_of(db, "SELECT pg_terminate_backend(pg_backend_pid())")


async def test_a_file_that_another_program_has_locked_is_not_answering(tmp_path):
    db = Database(f"sqlite:///{tmp_path}/locked.db")
    await db.write(lambda connection: connection.exec_driver_sql("PRAGMA busy_timeout = 0").close())
    other = sqlite3.connect(tmp_path / "locked.db")
    other.execute("BEGIN IMMEDIATE")
    try:
        assert "not answering" in await detail_of(db)
    finally:
        other.close()
        db.close()


async def test_a_wrong_statement_keeps_its_own_error(db):
    # Both of these are an OperationalError to the driver.
    wrong = "SELECT * FROM absent" if db.is_sqlite else "DO $$ BEGIN RAISE program_limit_exceeded; END $$"
    with pytest.raises(sa.exc.OperationalError):
        await db.read(lambda connection: connection.exec_driver_sql(wrong))
