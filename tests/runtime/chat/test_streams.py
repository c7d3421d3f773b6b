"""Streaming, resuming, stopping and the lock, against a real server."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from ag_ui.core import Event, Message
from pydantic import TypeAdapter

from tests.support.model import Turn, calls, fails, says


@pytest.fixture(scope="module")
def server_settings():
    return {"DESKHAND_PING_SECONDS": "0.2", "DESKHAND_MODEL_TIMEOUT": "4", "DESKHAND_TURNS": "4"}


def contents(user, chat, role):
    return [m.get("content") for m in user.ok("GET", f"/v1/chats/{chat}")["messages"] if m["role"] == role]


def test_a_plain_message_costs_one_model_call_and_its_usage_is_kept(user, model):
    chat = user.chat()
    model.script(says("안녕", "하세요"), says("again"))
    first = user.say(chat, "안녕")
    user.say(chat, "once more")
    assert (first[0]["type"], first.text, first.ending) == ("RUN_STARTED", "안녕하세요", "success")
    assert first[-1]["usage"] == [{"inputTokens": 100, "cachedInputTokens": 40, "outputTokens": 10}]
    usage = user.ok("GET", f"/v1/chats/{chat}")["usage"]
    assert (usage["model_calls"], usage["input_tokens"], usage["cached_tokens"]) == (2, 200, 80)
    assert model.requests[1]["messages"][:2] == model.requests[0]["messages"]


def test_events_and_messages_are_valid_ag_ui(user, model):
    chat = user.chat()
    model.script(Turn(["Looking."], [("run_command", {"text": "/diagnose 1002"})]), says("Done."))
    events = user.say(chat, "check 1002")
    assert len({event["_id"] for event in events}) == len(events)
    for event in events:
        TypeAdapter(Event).validate_python(event)
    messages = TypeAdapter(list[Message]).validate_python(user.ok("GET", f"/v1/chats/{chat}")["messages"])
    assert {message.role for message in messages} == {"user", "assistant", "tool", "activity"}


def test_deltas_arrive_apart_and_a_silent_stream_has_heartbeats(user, model):
    gate = threading.Event()
    model.script(says("first ", gate, "second"))
    with user.sending(user.chat(), "hi") as stream:
        assert stream.response.headers["x-accel-buffering"] == "no"
        assert stream.until(lambda events: events.text).text == "first "
        stream.until(lambda _: stream.comments >= 2)
        gate.set()
        assert stream.rest().text == "first second"


def test_a_dropped_connection_ends_nothing_and_resumes_mid_message(user, model):
    chat, gate = user.chat(), threading.Event()
    model.script(says("하나 😀 ", gate, "둘 ", "셋"))
    with user.sending(chat, "count") as stream:
        seen = stream.until(lambda events: events.text)
    with user.following(chat, seen[-1]["_id"]) as stream:
        gate.set()
        rest = stream.rest()
    assert (seen.text + rest.text, rest.ending) == ("하나 😀 둘 셋", "success")
    assert not rest.of("TEXT_MESSAGE_START")


def test_every_event_id_resumes_exactly_after_the_run_has_ended(user, model):
    chat = user.chat("1001")
    model.script(Turn(["one ", "two"], [("load_skill", {"name": "rules"})]), says("three"))
    events = user.say(chat, "go")
    for index, event in enumerate(events):
        rest, expected = user.events(chat, event["_id"]), type(events)(events[index + 1 :])
        assert rest.text == expected.text
        assert [e for e in rest if "delta" not in e] == [e for e in expected if "delta" not in e]


def test_stop_keeps_the_text_closes_the_model_and_frees_the_lock(user, model):
    chat, turn = user.chat(), says("첫째,", threading.Event(), "둘째")
    model.script(turn)
    with user.sending(chat, "list them") as stream:
        stream.until(lambda events: events.text)
        assert user.post(f"/v1/chats/{chat}/cancel").status_code == 204
        assert user.say(chat, "계속").ending == "success"
        events = stream.rest()
    assert (events.text, events.ending, len(events.of("TEXT_MESSAGE_END"))) == ("첫째,", "cancelled", 1)
    assert turn.hung_up.wait(10)
    stopped = user.ok("GET", f"/v1/chats/{chat}")["messages"][1]
    assert (stopped["content"], stopped["metadata"]["cut"]) == ("첫째,", "stopped")
    sent = model.requests[-1]["messages"]
    assert sent[-2]["content"] == "첫째," and "stopped" in sent[-1]["content"]


def test_a_second_send_is_refused_while_other_chats_go_on(user, model):
    busy, other, gate = user.chat(), user.chat(), threading.Event()
    model.script(says("wait", gate), says("elsewhere"))
    with user.sending(busy, "one") as stream:
        stream.until(lambda events: events.text)
        refusal = user.post(f"/v1/chats/{busy}/messages", json={"text": "two"})
        assert (refusal.status_code, refusal.json()["code"]) == (409, "chat_busy")
        assert user.delete(f"/v1/chats/{busy}").status_code == 409
        assert user.ok("GET", f"/v1/chats/{busy}")["status"] == "running"
        assert user.say(other, "three").text == "elsewhere"
        gate.set()
        stream.rest()
    assert contents(user, busy, "user") == ["one"]


def test_chats_that_run_at_once_share_nothing(user, model):
    model.fallback = lambda request: says(*request["messages"][-1]["content"].split()[-1])
    chats = [user.chat() for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda chat: user.say(chat, chat).text, chats)) == chats


def test_a_repeated_message_id_replays_its_run(user, model):
    chat = user.chat()
    model.script(says("once"))
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda _: user.say(chat, "hi", id="m1"), range(3)))
    user.say(chat, "later")
    assert [reply.text for reply in [*replies, user.say(chat, "hi", id="m1")]] == ["once"] * 4
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    ("turns", "code", "said"),
    [
        ([says("half", end="length")], "model_incomplete", "output limit"),
        ([says("half", end="eof")], "model_incomplete", "ended before"),
        ([says("half", end="reset")], "model_unreachable", "broke off"),
        ([Turn(calls=[("load_skill", '{"na')], end="length")], "model_incomplete", "output limit"),
        ([says()], "model_empty", "empty"),
        ([fails(500)] * 3, "model_error", "The model is down"),
        ([fails(401, "Bad key sk-abc")], "model_error", "refused the API key"),
        ([calls("load_skill", name="rules")] * 4, "turn_limit", "4 turns"),
    ],
)
def test_a_failing_model_is_reported_and_the_chat_goes_on(user, model, turns, code, said):
    chat = user.chat()
    model.script(*turns)
    events = user.say(chat, "hi")
    assert events.ending == code and said in events[-1]["message"]
    assert len(events.of("TEXT_MESSAGE_START")) == len(events.of("TEXT_MESSAGE_END"))
    assert not model.turns
    assert user.say(chat, "again").text == "OK"


def test_a_stalled_model_is_given_up_on(user, model):
    turn = says("thinking", threading.Event())
    model.script(turn)
    assert user.say(user.chat(), "hi").ending == "model_timeout"
    assert turn.hung_up.wait(10)


def test_a_passing_error_is_retried_unseen(user, model):
    model.script(fails(503), says("fine"))
    assert user.say(user.chat(), "hi").text == "fine"


def test_retry_answers_the_message_again_without_repeating_it(user, model):
    chat = user.chat()
    model.script(fails(400), says("better"))
    assert user.say(chat, "hello").ending == "model_error"
    assert '"better"' in user.post(f"/v1/chats/{chat}/retry").text
    assert (contents(user, chat, "user"), contents(user, chat, "assistant")) == (["hello"], ["better"])


def test_text_that_sql_or_sse_would_choke_on_stays_text(user, model):
    chat, text = user.chat(), "a\u2028b\x85\r\n\r\ndata: {}\n'; DROP TABLE chats; --"
    model.script(says(text))
    assert user.say(chat, text + "\x00").text == text
    assert contents(user, chat, "user") == [text + "\ufffd"]


def test_a_pasted_credential_is_never_stored_or_sent(user, model):
    chat = user.chat()
    user.say(chat, f"my key is {user.key}")
    assert user.key not in user.get(f"/v1/chats/{chat}").text + json.dumps(model.requests)
