"""The model runs the commands that read or propose, and no others."""

import re

import pytest

from deskhand.features.model_commands import listing
from deskhand.packs.loader import load_pack
from deskhand.runtime.runs.commands import commands_of
from tests.routes.auth.tenants import step_done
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


def test_the_schedule_that_the_model_is_given_as_an_example_works(user, model):
    told = listing(PACK)
    example, zone = re.search(r"Like (/schedule .*?)\. .*(timezone=\S+)", told).groups()
    _, result = run(user, model, user.chat("1001"), example.replace(" /", f" {zone} /"))
    assert "Monday at 09:00 (Asia/Seoul)" in result and "PERIOD is days (7), or two ISO dates" in told


def test_a_small_update_shows_the_model_its_old_and_new_values(user, model):
    update = "UPDATE api.rules SET state = 'paused' WHERE title = 'Shipping fee'"
    model.script(calls("propose_changes", sql=update), says("Proposed."))
    assert "state: live → paused" in user.say(user.chat("1001"), "Pause it").results[0]


def test_commands_side_by_side_keep_their_own_replies(user, model):
    texts = ["/channels Maple", "/channels Harbor", "/nothing", "/orders/7", ""]
    model.script(Turn(calls=[("run_command", {"text": text}) for text in texts]))
    user.say(user.chat(), "Look")
    maple, harbor, *unknown = (m["content"] for m in model.requests[-1]["messages"] if m["role"] == "tool")
    assert "1001" in maple and "1002" not in maple and "1002" in harbor and "1001" not in harbor
    assert all("unknown_command" in each and "/undo" in each for each in unknown)


def test_the_rules_are_sent_as_a_workbook(user, model):
    events, told = run(user, model, user.chat("1001"), "/export rules")
    [file] = events.activities("file")
    assert file["id"] in told and user.get(f"/v1/files/{file['id']}/content").content.startswith(b"PK")


@pytest.mark.parametrize("name", COMMANDS)
def test_no_command_lets_the_model_approve_select_or_schedule(user, model, box, name):
    command, before = COMMANDS[name], box.records("1005", "rules")
    assert command.effect, "State the command's effect where it is declared."
    waiting = user.chat("1005")
    user.say(waiting, RULE)
    change = user.newest_change(waiting)
    arguments = ["", "1002", "rules 1002", change["id"], waiting]
    for chat, channels in ((waiting, ["1005"]), (user.chat(), [])):
        model.script(Turn(calls=[("run_command", {"text": f"/{name} {each}"}) for each in arguments]))
        model.fallback = step_done("Done.")
        results = user.say(chat, "Yes, approve it").results
        assert user.ok("GET", f"/v1/chats/{chat}")["channels"] == channels
        refused = [each.startswith("Error (user_only)") for each in results[: len(arguments)]]
        assert refused == [command.effect not in ("reads", "proposes")] * len(arguments)
    assert user.ok("GET", f"/v1/changes/{change['id']}")["status"] == "proposed"
    assert box.records("1005", "rules") == before


def test_the_commands_that_select_or_schedule_say_so():
    closed = {name for name, command in COMMANDS.items() if not command.open_to_model}
    # /schedule only drafts a card. /schedules is the one that runs and resumes.
    assert closed >= {"channel", "select", "continue", "schedules"}


def test_a_diagnosis_gives_a_chat_its_channel_only_if_the_user_named_it(user, model):
    for text, channels in (("Check the worst one", []), ("Check Harbor", ["1002"])):
        model.script(calls("run_command", text="/diagnose Harbor"))
        assert user.say(chat := user.chat(), text).activities("diagnosis")
        assert user.ok("GET", f"/v1/chats/{chat}")["channels"] == channels
