"""An answer that the API gave is kept, however long Deskhand's own database is away."""

import secrets
import time
from contextlib import contextmanager

import psycopg
import pytest
import sqlalchemy as sa

from deskhand.core.calls import CallOutcome
from deskhand.core.errors import Unavailable
from deskhand.core.identity import Caller, Principal
from deskhand.storage import audit, tables
from deskhand.storage.database import Database
from tests.changes.job import counts, rules
from tests.changes.test_applying import AT_ONCE, held, hold_from
from tests.support.client import eventually


@pytest.fixture(autouse=True)
def unfindable(desk):
    """The API changes each record's key, so a write whose answer was lost could not be looked up."""
    desk.respell = lambda record: record | {"title": secrets.token_hex(4)}


def names(events):
    return [event["name"] for event in events.of("CUSTOM")]


@pytest.fixture
def store(stored_job):
    db = Database(stored_job.server.database_url)
    yield db
    db.close()


@contextmanager
def away(db):
    """Another program locks the SQLite file, or PostgreSQL drops its connections and takes no new ones."""
    if db.is_sqlite:
        with db.engine.connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield
        return
    name, url = db.engine.url.database, db.engine.url.set(drivername="postgresql", database="postgres")
    with psycopg.connect(url.render_as_string(hide_password=False), autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        try:
            admin.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])
            yield
        finally:
            admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


def audited(db, change):
    calls = tables.audit.c.change_id == change["id"], tables.audit.c.action == "call"
    with db.engine.connect() as connection:
        return connection.scalars(sa.select(tables.audit.c.outcome).where(*calls)).all()


def test_an_apply_waits_out_an_outage_that_is_longer_than_its_lease(stored_job, desk, store):
    job, change = stored_job, stored_job.preview(rules(20))
    hold_from(desk, 5)
    job.start()
    held(desk, 5)
    with job.user.following(job.chat) as stream:
        stream.until(lambda events: events.activities("change_set"))
        with away(store):
            desk.release.set()
            stream.until(lambda events: "waiting" in names(events))
            time.sleep(float(job.server.env["DESKHAND_LEASE_SECONDS"]))
            assert len(desk.writes) == 4 + AT_ONCE
        events = stream.rest()
    assert (events.ending, names(events)[-1]) == ("success", "continuing")
    assert (counts(job.get(change)), len(desk.writes)) == ({"done": 20}, 20)
    assert audited(store, change) == ["ok"] * 20


@pytest.mark.parametrize(("answer", "status"), [(None, "done"), (422, "failed")])
def test_an_answer_outlives_the_lease_of_the_run_that_got_it(stored_job, desk, store, answer, status):
    job, change = stored_job, stored_job.preview(rules(1))
    blocked = "SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
    revoke = sa.update(tables.chats).where(tables.chats.c.id == job.chat).values(lease=None, lease_until=0)
    desk.fault = lambda write: desk.release.wait(60) and answer
    job.start()
    eventually(lambda: desk.writes)
    with job.user.following(job.chat) as stream, store.engine.begin() as connection:
        if store.is_sqlite:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(sa.select(tables.chats).where(revoke.whereclause).with_for_update())
        desk.release.set()
        if store.is_sqlite:
            stream.until(lambda events: "waiting" in names(events))
        else:
            eventually(lambda: connection.exec_driver_sql(blocked).first())
        connection.execute(revoke)
    eventually(lambda: counts(job.get(change)) == {status: 1})
    assert (job.get(change)["status"], len(desk.writes)) == ("partial" if answer else "applied", 1)
    assert "were recovered" in job.told()


async def test_reads_are_audited_once_after_a_commit_that_was_never_confirmed(db, monkeypatch):
    buffer, write = audit.AuditBuffer(db), db.write

    async def breaking(work):
        monkeypatch.undo()
        await write(work)
        raise Unavailable("database_unavailable", "")

    caller = Caller(Principal(user="anna", channels=None), "test")
    buffer.add(caller, CallOutcome("GET", "/first", "ok"))
    monkeypatch.setattr(db, "write", breaking)
    with pytest.raises(Unavailable):
        await buffer.flush()
    buffer.add(caller, CallOutcome("GET", "/second", "ok"))
    await buffer.flush()
    paths = await db.read(lambda connection: connection.scalars(sa.select(tables.audit.c.path)).all())
    assert sorted(paths) == ["/first", "/second"]
