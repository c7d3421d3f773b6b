"""A process at its capacity refuses new work, and lets what is running go on."""

import threading
import time
from contextlib import ExitStack

import pytest

from deskhand.core.errors import Unavailable
from deskhand.runtime.capacity import Capacity
from tests.support.model import says


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.fixture(scope="module")
def server_settings():
    return {"DESKHAND_CAPACITY": "1"}


def test_new_work_is_refused_before_anything_is_stored(server, user, model):
    other = server.client()
    chat = other.chat("1001")
    other.say(chat, "/change UPDATE api.rules SET title = title || '!'")
    change, before = other.newest_change(chat), other.ok("GET", f"/v1/chats/{chat}")
    message = {"id": "m", "role": "user", "content": "Hello"}
    requests = {
        f"/v1/chats/{chat}/messages": {"json": {"text": "Hello", "id": "new"}},
        f"/v1/chats/{chat}/retry": {},
        f"/v1/chats/{chat}/files": {"files": {"file": ("a.csv", b"a,b\n1,2")}},
        f"/v1/changes/{change['id']}/approve": {"json": {"digest": change["digest"]}},
        "/v1/agui": {"json": {"threadId": "t", "runId": "r", "messages": [message]}},
        "/v1/inbound": {"json": {}},
    }
    model.script(says("Half", release := threading.Event(), " and the rest"))
    with user.sending(user.chat(), "Talk") as stream:
        stream.until(lambda events: events.text)
        for path, body in requests.items():
            reply = other.post(path, headers={"Accept-Language": "ko"}, **body)
            assert (reply.status_code, reply.json()["code"]) == (503, "overloaded"), path
            assert 1 <= int(reply.headers["Retry-After"]) <= 5 and "한도" in reply.json()["detail"]
        assert other.ok("GET", f"/v1/chats/{chat}") == before
        assert [each["id"] for each in other.ok("GET", "/v1/chats")["items"]] == [chat]
        assert other.ok("GET", f"/v1/chats/{chat}/files")["items"] == []
        assert other.newest_change(chat)["status"] == "proposed"
        release.set()
        assert stream.rest().text == "Half and the rest"
    assert other.say(chat, "Hello", id="new").ending == "success"


def test_following_repeating_stopping_and_probes_go_on(user, model):
    model.script(says("Half", threading.Event()))
    with user.sending(chat := user.chat(), "Talk", id="once") as stream:
        stream.until(lambda events: events.text)
        assert user.post(f"/v1/chats/{user.chat()}/messages", json={"text": "More"}).status_code == 503
        for again in (user.following(chat), user.sending(chat, "Talk", id="once")):
            with again as followed:
                assert followed.until(lambda events: events.text).text == "Half"
        assert [user.get(probe).status_code for probe in ("/healthz", "/readyz")] == [200, 200]
        user.ok("POST", f"/v1/chats/{chat}/cancel")
        assert stream.rest().ending == "cancelled"


@pytest.fixture
def clock(monkeypatch):
    """The time, and the CPU time of the event loop, as a test sets them."""
    now = {"wall": 0.0, "cpu": 0.0}
    monkeypatch.setattr(time, "monotonic", lambda: now["wall"])
    monkeypatch.setattr(time, "thread_time", lambda: now["cpu"])

    def advance(seconds, busy):
        now["wall"] += seconds
        now["cpu"] += seconds * busy

    return advance


def test_a_burst_gets_a_fifth_of_the_places(clock):
    capacity, taken = Capacity([], 300), 0
    with ExitStack() as stack, pytest.raises(Unavailable):
        while True:
            stack.enter_context(capacity.starting())
            taken += 1
    assert taken == 60


@pytest.mark.parametrize(
    ("running", "busy", "full"), [(59, 1, False), (60, 1, True), (299, 0.8, False), (300, 0, True)]
)
def test_the_other_places_need_a_loop_with_time_to_spare(clock, running, busy, full):
    capacity = Capacity(range(running), 300)
    clock(1, busy)
    assert capacity.is_full() is full


def test_a_lasting_rush_is_paced_until_calm_returns(clock):
    capacity = Capacity(running := list(range(100)), 300)
    clock(1, busy=1)
    with pytest.raises(Unavailable):
        capacity.require_room()
    del running[50:]
    clock(1, busy=1)
    assert capacity.is_full()
    clock(2, busy=1)
    assert not capacity.is_full()
