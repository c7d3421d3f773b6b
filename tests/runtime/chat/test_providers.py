"""The Responses API, a fallback model, and the budgets."""

import threading

import pytest
from openai.types.responses import ResponseInputItemParam
from pydantic import TypeAdapter

from tests.support.model import Turn, calls, fails, says


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.fixture(scope="module")
def server_settings():
    return {
        "DESKHAND_MODEL_API": "responses",
        "DESKHAND_FALLBACK_MODEL": "spare",
        "DESKHAND_PRICES": "10,1,100",
        "DESKHAND_RUN_TOKENS": "300",
        "DESKHAND_DAY_TOKENS": "500",
        "DESKHAND_RUNNING_CHATS": "2",
        "DESKHAND_REQUESTS_PER_MINUTE": "40",
    }


def test_reasoning_goes_back_with_its_call_and_nothing_is_stored_at_the_provider(user, model):
    model.script(
        Turn(["Let me see."], [("load_skill", {"name": "rules"})], reasoning="sealed"), says("Do", "ne")
    )
    events = user.say(user.chat(), "hi")
    assert (events.text, events[-1]["usage"][0]["cachedInputTokens"]) == ("Let me see.Done", 80)
    request = model.requests[-1]
    assert request["store"] is False and request["include"] == ["reasoning.encrypted_content"]
    kinds = [item.get("type") or item["role"] for item in request["input"]]
    assert kinds == ["user", "reasoning", "assistant", "function_call", "function_call_output"]
    TypeAdapter(list[ResponseInputItemParam]).validate_python(request["input"])


@pytest.mark.parametrize("end", ["length", "eof"])
def test_a_cut_answer_is_reported_and_never_continued_by_the_fallback(user, model, end):
    model.script(says("half", end=end))
    events = user.say(user.chat(), "hi")
    assert (events.text, events.ending, len(model.requests)) == ("half", "model_incomplete", 1)


def test_the_fallback_answers_once_the_retries_are_spent(user, model):
    model.script(*[fails(503)] * 3, says("from the spare"))
    assert user.say(user.chat(), "hi").text == "from the spare"
    assert [request["model"] for request in model.requests] == ["scripted"] * 3 + ["spare"]


def test_a_run_and_a_day_have_budgets_that_deleting_a_chat_does_not_refund(user, model):
    chat = user.chat("1001")
    model.fallback = lambda _: calls("load_skill", name="rules")
    assert (user.say(chat, "loop").ending, len(model.requests)) == ("run_budget", 3)
    user.delete(f"/v1/chats/{chat}")
    chat = user.chat("1002")
    assert (user.say(chat, "loop").ending, len(model.requests)) == ("day_budget", 5)
    assert user.say(chat, "/help").ending == "success"
    report = user.ok("GET", "/v1/usage")
    assert [(row["channel"], row["input_tokens"]) for row in report["items"]] == [
        ("1001", 300),
        ("1002", 200),
    ]
    assert report["total"]["cost"] == pytest.approx(5 * (60 * 10 + 40 * 1 + 10 * 100) / 1e6)


def test_usage_is_private_except_to_an_admin_of_the_channel(server, model):
    spender = server.client("spender")
    spender.say(spender.chat("1003"), "hi")

    def seen_by(**who):
        return len(server.client(**who).ok("GET", "/v1/usage?user=spender")["items"])

    assert [seen_by(), seen_by(role="admin", channels={"1001"}), seen_by(role="admin")] == [0, 0, 1]


def test_a_user_runs_only_so_many_chats_at_once(user, model):
    gate = threading.Event()
    model.fallback = lambda _: says("wait", gate)
    with user.sending(user.chat(), "one") as one, user.sending(user.chat(), "two"):
        refusal = user.post(f"/v1/chats/{user.chat()}/messages", json={"text": "three"})
        assert (refusal.status_code, refusal.json()["code"]) == (429, "too_many_running")
        gate.set()
        one.rest()
    assert user.say(user.chat(), "four").ending == "success"


def test_requests_are_rate_limited_for_each_user(server, user):
    # Twice the limit and one more, in case a minute ends on the way.
    refusals = [reply for reply in (user.get("/v1/me") for _ in range(81)) if reply.status_code == 429]
    assert refusals[0].json()["code"] == "rate_limited" and 0 < int(refusals[0].headers["retry-after"]) <= 60
    assert server.client().get("/v1/me").status_code == 200
