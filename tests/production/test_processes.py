"""Replicas and workers on PostgreSQL, Redis and S3: what they share, and which may not run together."""

import asyncio
import secrets
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

from deskhand.core.errors import SetupError
from deskhand.packs.access import RateLimit
from deskhand.sessions.signals import RedisSignals
from deskhand.settings import load_settings
from deskhand.storage.replicas import Replicas
from deskhand.stores import member_of, open_database
from deskhand.upstream.pacing import Pacer
from tests.support.client import eventually
from tests.support.sandbox import sandbox
from tests.support.server import COMMAND, serving
from tests.support.sizes import stores

ROWS = 60
SHEET = "Inquiry type,Reply\n" + "".join(f"Rule {row},Yes\n" for row in range(ROWS))


@pytest.fixture
def shared():
    with stores("replicas") as settings:
        yield settings


@pytest.fixture
def closed_port():
    """Bound, so that nothing else takes it, but never listened on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@contextmanager
def working(server, *flags):
    with subprocess.Popen(
        [*COMMAND, "worker", *flags], env=server.env, stdout=subprocess.PIPE, text=True
    ) as worker:
        try:
            worker.banner = worker.stdout.readline()
            assert "running" in worker.banner
            yield worker
        finally:
            worker.kill()


def test_workers_apply_what_http_only_queues_and_hand_over_on_sigterm(shared, tmp_path):
    # So long a lease would outlast the test if the hand-over waited for it.
    own = {"DESKHAND_LEASE_SECONDS": "600"}
    with (
        sandbox(tmp_path, requests_per_second=10) as box,
        serving(tmp_path, shared, box.env, own, flags=["--no-worker"]) as server,
    ):
        user = server.client(role="admin")
        chat = user.chat("1003")
        user.upload(chat, "rules.csv", SHEET)
        user.say(chat, "/import rules")
        change = user.newest_change(chat)
        user.ok("POST", f"/v1/changes/{change['id']}/approve", json={"digest": change["digest"]})
        assert 'deskhand_queue_depth{waiting_for="worker"} 1.0' in user.get("/metrics").text
        with working(server) as first:
            eventually(lambda: user.newest_change(chat)["counts"]["done"])
            first.terminate()
            assert first.wait(60) == 0
        between = user.newest_change(chat)
        assert between["status"] == "applying" and between["counts"]["pending"]
        with working(server, "--port", "0") as second:
            assert user.events(chat).ending == "success"
            probes = f"http://127.0.0.1:{second.banner.split()[-1]}"
            statuses = [
                user.get(probes + path).status_code for path in ("/readyz", "/metrics", "/v1/chats", "/")
            ]
            assert statuses == [200, 200, 404, 404]
        counts = user.newest_change(chat)["counts"]
        assert (counts["done"], counts["unknown"]) == (ROWS, 0)
        time.sleep(1)  # for the sandbox's rate limit
        assert len(box.records("1003", "rules")) == ROWS


def test_readyz_names_each_store_that_fails_while_chats_go_on(shared, box, closed_port, tmp_path):
    broken = {
        "DESKHAND_REDIS_URL": f"redis://127.0.0.1:{closed_port}",
        "DESKHAND_S3_BUCKET": "no-such-bucket",
    }
    with serving(tmp_path, shared, box.env, broken) as server:
        user = server.client()
        assert user.get("/readyz").json()["detail"] == "Not answering: redis, files."
        assert user.get("/readyz?skip=redis").json()["detail"] == "Not answering: files."
        assert user.get("/readyz?skip=redis,files").status_code == 200
        assert user.get("/readyz?skip=nothing").status_code == 422
        assert user.say(user.chat(), "/help").ending == "success"


async def test_replicas_share_a_users_request_count(shared):
    namespace = secrets.token_hex(6)
    one, other = (RedisSignals(shared["DESKHAND_REDIS_URL"], namespace) for _ in range(2))
    for attempt in ("a", "b"):
        minute = time.time() // 60
        counts = [await replica.count_request(attempt) for replica in (one, other, one, other)]
        if minute == time.time() // 60:
            break
    assert counts == [1, 2, 3, 4]
    assert await one.count_request("someone else") == 1


async def test_replicas_share_the_pace_of_upstream_calls(shared):
    namespace = secrets.token_hex(6)
    replicas = [RedisSignals(shared["DESKHAND_REDIS_URL"], namespace) for _ in range(3)]
    pacers = [
        Pacer(RateLimit(per_minute=600), lambda interval, each=each: each.take_turn("api", interval))
        for each in replicas
    ]
    began = time.monotonic()
    await asyncio.gather(*(pacer.wait() for pacer in pacers for _ in range(4)))
    # Each alone would be done after three intervals. Together they need eleven.
    assert time.monotonic() - began > 1.05


async def test_without_redis_each_replica_keeps_its_own_limits(closed_port):
    replica = RedisSignals(f"redis://127.0.0.1:{closed_port}", "any")
    assert (await replica.count_request("anna"), await replica.take_turn("api", 1)) == (1, 0)


@pytest.mark.parametrize(
    ("mine", "theirs", "named"),
    [
        ({}, {"DESKHAND_SECRET_KEY": "another" * 5}, "DESKHAND_SECRET_KEY"),
        ({}, {"DESKHAND_S3_BUCKET": "another"}, "DESKHAND_S3_BUCKET"),
        ({"DESKHAND_S3_BUCKET": ""}, {"DESKHAND_S3_BUCKET": ""}, "DESKHAND_DATA_DIR"),
    ],
)
async def test_a_replica_that_disagrees_is_refused_until_the_others_are_gone(
    shared, tmp_path, mine, theirs, named
):
    first = load_settings(shared | mine | {"DESKHAND_DATA_DIR": str(tmp_path / "a")})
    second = load_settings(shared | theirs | {"DESKHAND_DATA_DIR": str(tmp_path / "b")})
    async with open_database(first) as db:
        running, twin, newcomer = (Replicas(db, member_of(each), 60) for each in (first, first, second))
        await running.join()
        await twin.join()
        with pytest.raises(SetupError, match=named):
            await newcomer.join()
        await twin.leave()
        running.seconds = -1
        await running.renew()
        await newcomer.join()
        await newcomer.leave()


@pytest.mark.parametrize(
    ("env", "named"),
    [
        ({"DESKHAND_DATABASE_URL": "postgresql://127.0.0.1/unused"}, "DESKHAND_SECRET_KEY"),
        ({"DESKHAND_LOG_LEVEL": "loud"}, "DESKHAND_LOG_LEVEL must be one of"),
        ({"DESKHAND_METRICS_TOKEN": "short"}, "DESKHAND_METRICS_TOKEN"),
        ({"DESKHAND_RETENTION_DAYS": "0"}, "DESKHAND_RETENTION_DAYS"),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "localhost:4318"}, "OTEL_EXPORTER_OTLP_ENDPOINT"),
        (
            {"OTEL_EXPORTER_OTLP_ENDPOINT": "http://localhost", "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"},
            "protobuf",
        ),
    ],
)
def test_settings_that_cannot_work_are_refused_with_the_reason(tmp_path, env, named):
    with pytest.raises(SetupError, match=named):
        load_settings(env | {"DESKHAND_DATA_DIR": str(tmp_path)})


def test_a_worker_needs_redis(tmp_path):
    env = {"DESKHAND_DATA_DIR": str(tmp_path)}
    result = subprocess.run([*COMMAND, "worker"], env=env, capture_output=True, text=True)
    assert result.returncode == 2 and "DESKHAND_REDIS_URL" in result.stderr
