"""Thumbs, and the daily sample of live chats, on both sizes."""

import asyncio
import json
import time
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from deskhand.core.config import Limits
from deskhand.runtime.quality.sampling import Sampler
from deskhand.settings import load_settings
from deskhand.storage import tables
from deskhand.stores import open_database
from tests.support.model import says


def answered(client, channel, text="Hello"):
    chat = client.chat(channel)
    return chat, client.say(chat, text)[0]["runId"]


def rate(client, chat, run, thumb):
    return client.post(f"/v1/chats/{chat}/feedback", json={"run": run, "thumb": thumb}).status_code


def ratings(client, **query):
    return client.ok("GET", "/v1/ratings", params=query)


@pytest.fixture(scope="module")
def server_settings():
    return {"DESKHAND_JUDGED_CHATS": "2"}


def test_a_thumb_is_replaced_withdrawn_kept_to_its_grants_and_deleted_with_its_chat(server, user, model):
    admin = server.client(channels=["1001"], role="admin")
    (chat, run), (second, later), (far, other) = (answered(user, each) for each in ("1001", "1001", "1002"))
    assert [rate(user, chat, run, "up"), rate(user, chat, run, "down"), rate(user, far, other, "up")] == [
        204
    ] * 3
    assert [rate(user, chat, other, "up"), rate(admin, chat, run, "up")] == [404, 404]
    assert user.ok("GET", f"/v1/chats/{chat}/feedback")["items"] == [{"run": run, "thumb": "down"}]

    rate(user, second, later, "up")
    first = ratings(admin, limit=1)
    rest = ratings(admin, after=first["next"])
    assert [each["run"] for each in first["items"] + rest["items"]] == [later, run] and not rest["next"]
    assert [each["run"] for each in ratings(admin, thumb="down")["items"]] == [run]
    assert user.get("/v1/ratings").status_code == admin.get("/v1/ratings?channel=1002").status_code == 403

    rate(user, second, later, None)
    user.delete(f"/v1/chats/{chat}").raise_for_status()
    assert ratings(admin)["items"] == []


async def test_of_several_replicas_one_scores_yesterdays_sample(server, user, model, tmp_path):
    old = [answered(user, "1005", f"Secret {n}") for n in range(3)] + [answered(user, "1005", "/help")]
    answered(user, "1005", "Too recent")
    for chat, run in old[:3]:
        rate(user, chat, run, "down")
    model.reset()
    model.fallback = says(json.dumps({"rating": 2, "reason": "Secret"}))
    env = {"DESKHAND_DATA_DIR": str(tmp_path), "DESKHAND_SECRET_KEY": "k" * 32}
    settings = load_settings(model.env | env | {"DESKHAND_DATABASE_URL": server.database_url})
    async with open_database(settings) as db:
        forget = sa.delete(tables.judged_days)
        assert await db.write(lambda c: c.execute(forget).rowcount) == 1, (
            "the server took the day as it started"
        )
        aged = sa.update(tables.runs).where(tables.runs.c.id.in_([run for _, run in old]))
        await db.write(lambda c: c.execute(aged.values(created_at=time.time() - 86400)))
        sampler = Sampler(SimpleNamespace(db=db, limits=Limits()), settings.models[0], 2)
        await asyncio.gather(*(sampler.score_yesterday() for _ in range(3)))
    assert len(model.requests) == 4 and "Too recent" not in json.dumps(model.requests)
    items = ratings(server.client(channels=["1005"], role="admin"))["items"]
    scored = [(each["thumb"], each["scores"]) for each in items if each["judge"] == "scripted"]
    assert scored == [("down", {"faithfulness": None, "answer_relevancy": 0.5})] * 2
    assert len(items) == 3 and "Secret" not in json.dumps(items)
