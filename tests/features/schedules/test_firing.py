"""Two real replicas fire each due time once."""

import socket
import subprocess
import threading
import time
from contextlib import suppress

import pytest
import redis
import sqlalchemy as sa

from deskhand.storage import tables
from tests.features.schedules.keeping import Kept, sql
from tests.support.client import eventually
from tests.support.model import says
from tests.support.needs import program
from tests.support.server import serving


@pytest.fixture(scope="module")
def size():
    return "replicas"


@pytest.fixture(scope="module")
def queue(tmp_path_factory):
    """A Redis of this module's own, which a test may empty."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with (
        subprocess.Popen(command, cwd=tmp_path_factory.mktemp("redis"), stdout=subprocess.DEVNULL) as process,
        redis.Redis("127.0.0.1", port) as client,
    ):

        def answers():
            with suppress(redis.ConnectionError):
                return client.ping()

        try:
            eventually(answers)
            yield client, f"redis://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def server_settings(queue):
    return {"DESKHAND_LEASE_SECONDS": "3", "DESKHAND_REDIS_URL": queue[1]}


@pytest.fixture(scope="module")
def other(server):
    with serving(server.folder, server.env) as running:
        yield running
        assert "Traceback" not in running.log, running.log


def test_replicas_that_both_see_a_due_time_fire_it_once_however_many_were_missed(server, other, user):
    kept = [Kept(server, user, "/help", cron="0 9 * * *") for _ in range(3)]
    ours = tables.schedules.c.id.in_([each.id for each in kept])
    waiting = sa.text(
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
    )
    engine = sa.create_engine(sa.make_url(server.database_url).set(drivername="postgresql+psycopg"))
    with engine.begin() as holder:
        # Each replica finds them due, and stops at a locked chat until both have.
        holder.execute(sa.select(tables.chats).with_for_update())
        sql(server, sa.update(tables.schedules).where(ours).values(next_at=time.time() - 30 * 86400))
        eventually(lambda: len(sql(server, waiting)) == 2)
    engine.dispose()
    eventually(lambda: all(each.now["last"] and not each.now["run"] for each in kept))
    for each in kept:
        assert [run.status for run in each.runs] == ["finished"]
        assert (each.now["next"], each.now["last"]["status"]) == (each.made["next"], "succeeded")


def test_a_schedule_fires_after_redis_is_emptied(server, other, user, queue):
    kept, client = Kept(server, user, "/help"), queue[0]
    eventually(client.dbsize)
    client.flushall()
    assert (kept.come_due().last["status"], len(kept.runs)) == ("succeeded", 1)


def test_due_times_wait_for_a_busy_chat_as_one_run(server, other, user, model):
    kept, gate = Kept(server, user, "/help"), threading.Event()
    model.script(says("Wait", gate))
    with user.sending(kept.made["chat_id"], "Hello there") as stream:
        stream.until(lambda events: events.text)
        for _ in range(2):
            kept.store(next_at=1)
            eventually(lambda: kept.row.next_at > 1)
        assert [run.status for run in kept.runs] == ["queued"]
        gate.set()
    eventually(lambda: [run.status for run in kept.runs] == ["finished"])


def test_a_run_whose_replica_dies_is_finished_by_another_and_logged_once(server, other, user, model):
    kept, gate = Kept(server, user, "Tell me what is new"), threading.Event()
    model.script(says("Half", gate), says("Nothing is new."))
    other.kill()
    kept.store(next_at=1)
    eventually(lambda: model.requests)
    server.kill()
    kept.client = other.start().client(key=user.key)
    eventually(lambda: kept.now["last"] and not kept.now["run"])
    gate.set()
    messages = kept.client.ok("GET", f"/v1/chats/{kept.made['chat_id']}")["messages"]
    assert [each["content"] for each in messages if each["role"] == "user"] == ["Tell me what is new"]
    assert (len(kept.runs), kept.now["last"]["detail"]) == (1, "Nothing is new.")
    server.start()
