"""Two processes on one database: following, stopping, and what becomes of a dead one's run."""

import signal
import socket
import threading

import pytest

from tests.support.client import eventually
from tests.support.model import says
from tests.support.server import serving


@pytest.fixture(scope="module")
def server_settings():
    return {"DESKHAND_LEASE_SECONDS": "3", "DESKHAND_DRAIN_SECONDS": "2"}


@pytest.fixture(scope="module")
def peer_process(server):
    with serving(server.folder, server.env) as running:
        yield running


@pytest.fixture
def peer(peer_process):
    if peer_process.process.poll() is not None:
        peer_process.start()
    return peer_process


def test_a_run_is_followed_and_stopped_from_another_replica(user, peer, model):
    chat, gates = user.chat(), [threading.Event() for _ in range(3)]
    turn = says("하나 ", gates[0], "둘 ", gates[1], "셋", gates[2])
    model.script(turn)
    with peer.client(key=user.key).sending(chat, "count") as own:
        seen = own.until(lambda events: events.text)[-1]["_id"]
        assert user.post(f"/v1/chats/{chat}/messages", json={"text": "me too"}).status_code == 409
        with user.following(chat, seen) as stream:
            gates[0].set()
            stream.until(lambda events: events.text == "둘 ")
            gates[1].set()
            stream.until(lambda events: events.text == "둘 셋")
            user.ok("POST", f"/v1/chats/{chat}/cancel")
            assert user.ok("GET", f"/v1/chats/{chat}")["status"] == "idle"
            assert (stream.rest().text, stream.events.ending) == ("둘 셋", "cancelled")
    assert turn.hung_up.wait(10)


def test_a_killed_replicas_run_is_closed_with_its_text_kept(user, peer, model):
    chat = user.chat()
    model.script(says("so far", threading.Event()))
    with peer.client(key=user.key).sending(chat, "hi") as stream:
        seen = stream.until(lambda events: events.text)[-1]["_id"]
        eventually(lambda: "so far" in user.get(f"/v1/chats/{chat}").text)
        peer.kill()
    rest = user.events(chat, seen)
    assert ([event["type"] for event in rest], rest.ending) == (
        ["TEXT_MESSAGE_END", "RUN_ERROR"],
        "interrupted",
    )
    assert user.say(chat, "again").text == "OK"


def test_a_replica_frozen_past_its_lease_writes_nothing_more(size, user, peer, model):
    if size == "one-process":
        pytest.skip("a process frozen inside a transaction holds all of SQLite")
    chat, gate = user.chat(), threading.Event()
    model.script(says("early ", gate, "STALE"))
    with peer.client(key=user.key).sending(chat, "hi") as stream:
        stream.until(lambda events: events.text)
        peer.process.send_signal(signal.SIGSTOP)
        try:
            assert user.events(chat).ending == "interrupted"
            gate.set()
            assert user.say(chat, "again").text == "OK"
        finally:
            peer.process.send_signal(signal.SIGCONT)
        assert stream.rest().ending == "interrupted"
    assert "STALE" not in user.get(f"/v1/chats/{chat}").text


def test_sigterm_lets_short_runs_finish_and_tells_the_rest(user, peer, model):
    there, gate = peer.client(key=user.key), threading.Event()
    model.script(says("short", gate, " one"), says("endless", threading.Event()))
    with there.sending(user.chat(), "a") as short:
        short.until(lambda events: events.text)
        with there.sending(user.chat(), "b") as endless:
            endless.until(lambda events: events.text)
            idle = user.chat()
            peer.process.terminate()
            eventually(lambda: there.get("/readyz").status_code == 503)
            assert (
                there.post(f"/v1/chats/{idle}/messages", json={"text": "c"}).json()["code"]
                == "server_stopping"
            )
            gate.set()
            assert (short.rest().text, short.events.ending) == ("short one", "success")
            assert endless.rest().ending == "interrupted"
    assert peer.process.wait(30) == 0


def test_a_request_that_outlasts_the_drain_is_told_to_send_again(user, peer):
    with socket.create_connection(("127.0.0.1", peer.port), timeout=60) as connection:
        head = f"POST /v1/chats HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {user.key}\r\n"
        connection.sendall(f"{head}Expect: 100-continue\r\nContent-Length: 2\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 100")
        peer.stop()
        reply = connection.makefile().read()
    assert reply.startswith("HTTP/1.1 503") and "server_stopping" in reply
