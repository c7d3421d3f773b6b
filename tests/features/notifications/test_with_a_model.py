"""A schedule's message, which a scripted model answers with a diagnosis of the sandbox's channels."""

import pytest

from tests.features.notifications.receiver import receiving
from tests.support.model import Turn, says


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.fixture(scope="module")
def receiver():
    with receiving() as running:
        yield running


@pytest.fixture(scope="module")
def server_settings(receiver):
    return {"DESKHAND_NOTIFY_URL": receiver.url}


def test_only_the_channel_with_a_new_finding_is_named_and_its_record_is_not(user, model, box, receiver):
    body = {"text": "Tell me what is new", "channels": ["1001", "1002"], "cron": "0 9 29 2 *"}
    schedule = user.ok("POST", "/v1/schedules", json=body | {"timezone": "UTC"})

    def run():
        model.script(Turn(calls=[("run_command", {"text": "/diagnose"})]), says("I looked."))
        user.ok("POST", f"/v1/schedules/{schedule['id']}/run")
        return user.events(schedule["chat_id"]).text

    run()
    assert "Harbor Books (1002): Critical" in receiver.wait(schedule["chat_id"])
    box.create("1001", "rules", title="Ask Mina Kim", instruction="Call her.", state="paused")
    assert "New findings: 1." in (said := run()) and "Ask Mina Kim" in said
    _, line, _ = receiver.wait(schedule["chat_id"], 2).split("\n")
    assert line.endswith("(1001): Note 1 (paused-rule)")
