"""Budgets over days, cost, and `GET /v1/usage`. Each scripted call reports 100 tokens in and 10 out."""

import threading
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from deskhand.storage.database import Database
from deskhand.storage.tables import runs
from tests.support.model import says
from tests.support.sizes import SIZES

CALL_COST = (60 * 2 + 40 * 0.5 + 10 * 8) / 1e6


@pytest.fixture(scope="module", params=SIZES)
def size(request):
    return request.param


@pytest.fixture(scope="module")
def server_settings():
    return {"DESKHAND_PRICES": "2,0.5,8", "DESKHAND_DAY_TOKENS": "400"}


def move_back(server, chat, days):
    """To the last second of that day, which it returns."""
    midnight = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    moment = midnight - timedelta(days - 1, seconds=1)
    db = Database(server.database_url)
    with db.engine.begin() as connection:
        connection.execute(
            sa.update(runs).where(runs.c.chat_id == chat).values(created_at=moment.timestamp())
        )
    db.close()
    return str(moment.date())


def talk(user, channel, turns):
    chat = user.chat(channel)
    assert {user.say(chat, "Hello").ending for _ in range(turns)} == {"success"}
    return chat


def test_usage_is_reported_by_day_and_channel_with_its_cost(server, user, model):
    long_ago = move_back(server, talk(user, "1001", 1), 40)
    yesterday = move_back(server, talk(user, "1001", 2), 1)
    chat, today = talk(user, "1001", 1), str(datetime.now(UTC).date())
    talk(user, "1002", 2)

    def rows(query=""):
        items = user.ok("GET", f"/v1/usage?{query}")["items"]
        return [(row["day"], row["channel"], row["runs"], row["input_tokens"]) for row in items]

    assert rows() == [(yesterday, "1001", 2, 200), (today, "1001", 1, 100), (today, "1002", 2, 200)]
    assert rows("channel=1002") == [(today, "1002", 2, 200)]
    assert rows(f"since={long_ago}&until={long_ago}") == [(long_ago, "1001", 1, 100)]
    total = user.ok("GET", "/v1/usage")["total"]
    assert (total["cached_tokens"], total["cost"]) == (200, pytest.approx(5 * CALL_COST))
    assert user.ok("GET", f"/v1/chats/{chat}")["usage"]["cost"] == pytest.approx(CALL_COST)


@pytest.mark.parametrize("query", ["since=yesterday", "since=2025-02-02&until=2025-02-01", "day=2025-02-02"])
def test_a_bad_filter_is_refused(user, query):
    reply = user.get(f"/v1/usage?{query}")
    assert reply.json()["code"] == "invalid_request" and query.partition("=")[0] in reply.json()["detail"]


def test_a_days_budget_is_one_users_and_ends_at_midnight(server, user, model):
    chat = talk(user, "1001", 4)
    refusal = user.say(chat, "Hello")[-1]
    assert refusal["code"] == "day_budget" and "400 tokens" in refusal["message"]
    assert len(model.requests) == 4
    talk(server.client(), "1001", 1)
    move_back(server, chat, 1)
    assert user.say(chat, "Hello").ending == "success"


def test_a_stopped_answer_counts_against_the_budget_by_estimate(user, model):
    chat = user.chat("1001")
    model.script(says("word " * 400, threading.Event()))
    with user.sending(chat, "Hello") as stream:
        stream.until(lambda events: events.text)
        user.ok("POST", f"/v1/chats/{chat}/cancel")
    total = user.ok("GET", "/v1/usage")["total"]
    assert total["input_tokens"] == 0 and total["estimated_tokens"] > 500
    assert user.say(chat, "Hello").ending == "day_budget"
