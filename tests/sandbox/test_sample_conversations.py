from datetime import UTC, datetime, timedelta

import pytest
from jsonschema import validate

from deskhand.sandbox.conversations import Conversations
from deskhand.sandbox.spec import Spec

LIST = "/channels/1004/conversations"


def test_conversations_reach_the_present_fit_the_spec_and_are_the_same_for_an_id(box):
    spec, listed = Spec(), box.http.get(LIST, params={"limit": 60}).json()["conversations"]
    age = datetime.now(UTC) - datetime.fromisoformat(listed[0]["started_at"])
    assert timedelta() <= age < timedelta(minutes=30)
    schema = {"type": "array", "items": {"$ref": "#/components/schemas/Conversation"}}
    validate(listed, schema | {"components": spec.document["components"]})
    afresh = Conversations(spec)
    assert [afresh.get("1004", each["id"]) for each in listed] == listed
    assert box.http.get(f"{LIST}/{listed[0]['id'] + 2}").status_code == 404
    assert box.http.post(LIST, json={}).status_code == 405


@pytest.mark.parametrize("name", ["since", "until", "outcome", "cursor"])
def test_a_bad_filter_is_named(box, name):
    reply = box.http.get(LIST, params={name: "soon"})
    assert reply.status_code == 400 and reply.json()["message"].startswith(name)
