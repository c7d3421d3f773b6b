"""The model runs the commands that read or propose, and no others."""

import pytest

from deskhand.packs.loader import load_pack
from deskhand.runtime.runs.commands import commands_of
from tests.support.model import Turn, calls, last_output, says
from tests.support.sandbox import CHANNEL_PACK

PACK = load_pack(CHANNEL_PACK, {"DESKHAND_SANDBOX_URL": "http://127.0.0.1", "DESKHAND_SANDBOX_SECRET": "x"})
COMMANDS = commands_of(PACK)
RULE = "/change INSERT INTO api.rules (title, instruction) VALUES ('Holiday', 'Closed.')"


@pytest.fixture(scope="module")
def size():
    return "one-process"


def run(user, model, chat, text):
    model.script(calls("run_command", text=text), says("There."))
    events = user.say(chat, "Do it")
    assert (events.ending, events.text) == ("success", "There.")
    assert model.requests[-1]["messages"][-1]["role"] == "tool"
    return events, last_output(model.requests[-1])


def test_undo_that_is_proposed_and_waits_for_approval(user, model, box):
    user.say(chat := user.chat("1003"), RULE)
    user.approve(chat)
    run(user, model, chat, "/undo")
    change = user.newest_change(chat)
    assert (change["kind"], change["status"], len(box.records("1003", "rules"))) == ("undo", "proposed", 1)
    user.approve(chat)
    assert box.records("1003", "rules") == []


def test_a_packs_own_command_is_listed_and_runs(user, model, box):
    events, _ = run(user, model, user.chat("1001"), f"task {box.records('1001', 'tasks')[0]['name']}")
    assert events.activities("task")
    [tool] = (
        each["function"] for each in model.requests[0]["tools"] if each["function"]["name"] == "run_command"
    )
    assert "/task NAME" in tool["description"] and "/undo" in tool["description"]
    assert "/select" not in tool["description"] and "/query" not in tool["description"]


def test_commands_side_by_side_keep_their_own_replies(user, model):
    texts = ["/channels Maple", "/channels Harbor", "/nothing", "/orders/7", ""]
    model.script(Turn(calls=[("run_command", {"text": text}) for text in texts]))
    user.say(user.chat(), "Look")
    maple, harbor, *unknown = (m["content"] for m in model.requests[-1]["messages"] if m["role"] == "tool")
    assert "1001" in maple and "1002" not in maple and "1002" in harbor and "1001" not in harbor
    assert all("unknown_command" in each and "/undo" in each for each in unknown)
