"""From a scenario to a saved task, through the task scene."""

import json

import pytest

from tests.packs.channel.tasks.scripts import delivered, fourteen_days, in_scene, returns
from tests.support.model import calls, last_output
from tests.support.sandbox import CHANNEL_PACK


def saved(box, channel, name):
    return next((task for task in box.records(channel, "tasks") if task["name"] == name), None)


def changes(user, chat):
    return user.ok("GET", f"/v1/chats/{chat}/changes")["items"]


def items(user, chat):
    return user.ok("GET", f"/v1/changes/{user.newest_change(chat)['id']}/items")["items"]


def dangling():
    arguments = returns()
    arguments["nodes"][0]["next"] = "nowhere"
    return calls("create_task", **arguments)


def test_a_task_is_corrected_tested_saved_as_a_draft_and_published_by_a_change_of_its_own(user, model, box):
    chat = user.chat("1001")
    wrong = calls("create_task", **returns(cases=[delivered(8, "ended")]))
    turns = [dangling(), wrong, calls("create_task", **returns()), calls("publish_task", name="Returns")]
    events, (unsound, failed, proposed, early) = in_scene(user, model, chat, *turns)
    assert '"nowhere", which does not exist' in unsound and "Corrections left: 3" in unsound
    assert "expects the outcome ended, but took ask → look → recent → person" in failed
    assert "No case covers: recent: default → person" in proposed and "change of its own" in early
    assert "support" in json.dumps(model.requests[1]), "the scene starts out knowing the teams"
    assert "create_task" not in json.dumps(model.requests[0]["tools"])

    [shown] = events.activities("task")
    assert [(case["path"][-1], case["outcome"]) for case in shown["cases"]] == [
        ("ok", "ended"),
        ("person", "handoff"),
    ]
    assert [(edge["node"], edge["label"]) for edge in shown["uncovered"]] == [("recent", "default")]
    assert "No case covers" in events.text and saved(box, 1001, "Returns") is None
    assert user.approve(chat)["counts"]["done"] == 1
    assert saved(box, 1001, "Returns")["state"] == "draft"

    in_scene(user, model, chat, calls("publish_task", name="returns"))
    assert [item["body"] for item in items(user, chat)] == [{"state": "published"}]
    user.approve(chat)
    assert saved(box, 1001, "Returns")["state"] == "published"


def test_after_three_corrections_even_a_sound_task_is_refused(user, model):
    chat = user.chat("1003")
    turns = [*(dangling() for _ in range(4)), calls("create_task", **returns())]
    events, outputs = in_scene(user, model, chat, *turns, blockers=["Which step follows the question?"])
    assert "Corrections left: 1" in outputs[2] and "No corrections are left" in outputs[3]
    assert "no_corrections_left" in outputs[4]
    assert changes(user, chat) == [] and not events.activities("task")
    assert "Which step follows the question?" in json.dumps(model.requests[-1])

    in_scene(user, model, chat, *(dangling() for _ in range(3)), calls("create_task", **returns()))
    assert len(items(user, chat)) == 1


def test_an_edit_shows_and_sends_only_its_difference(user, model, box):
    chat, before = user.chat("1001"), saved(box, 1001, "Refund")
    turns = [calls("read_task", name="refund"), fourteen_days(), fourteen_days()]
    events, (read, _, again) = in_scene(user, model, chat, *turns)
    assert json.loads(read) == before and "already_proposed" in again
    [shown] = events.activities("task")
    assert shown["changes"] == [{"node": "recent", "field": "case 1.value", "before": 7, "after": 14}]
    assert "Days since delivery: at most 7 → at most 14" in events.text and "order number" not in events.text
    [item] = items(user, chat)
    assert (item["method"], list(item["body"])) == ("PATCH", ["nodes"])
    assert "as soon as it is approved" in " ".join(user.newest_change(chat)["warnings"])

    user.approve(chat)
    before["nodes"][2]["cases"][0]["value"] = 14
    assert saved(box, 1001, "Refund") == before
    events, [output] = in_scene(user, model, chat, fourteen_days())
    assert "nothing is proposed" in output and len(changes(user, chat)) == 1


def test_an_edit_adds_and_removes_steps_and_drops_their_variables(user, model):
    chat = user.chat("1003")
    in_scene(user, model, chat, calls("create_task", **returns("Shrinking")))
    user.approve(chat)
    nodes = [
        {"id": "ask", "next": "bye"},
        {"id": "bye", "type": "message", "text": "Thanks", "next": "person"},
    ]
    case = {"name": "Any", "answers": {"ask": "A1"}, "outcome": "handoff", "reaches": "bye"}
    edit = calls("edit_task", name="Shrinking", nodes=nodes, remove=["look", "recent", "ok"], cases=[case])
    [shown] = in_scene(user, model, chat, edit)[0].activities("task")
    assert {(each["node"], each["field"]) for each in shown["changes"]} == {
        (None, "memory.days"),
        ("ask", "next"),
        *((id, None) for id in ("bye", "look", "recent", "ok")),
    }


@pytest.mark.parametrize(
    ("channel", "turn", "error"),
    [
        ("1001", calls("create_task", **returns("refund")), "task_exists"),
        ("1001", calls("create_task", **returns("New", cases=[])), "bad_arguments"),
        ("1001", calls("create_task", **returns("New", state="published")), "bad_arguments"),
        (
            "1001",
            calls("create_task", **returns("New", cases=[{"name": "Mute", "outcome": "ended"}])),
            "waiting",
        ),
        ("1001", calls("edit_task", name="Refund", remove=["x"], cases=[delivered(1, "ended")]), "no node"),
        (
            "1001",
            calls("edit_task", name="Refund", nodes=[{"text": "?"}], cases=[delivered(1, "ended")]),
            "no id",
        ),
        (
            "1001",
            calls(
                "edit_task",
                name="Refund",
                nodes=[{"id": "person", "team": "x"}],
                cases=[delivered(1, "ended")],
            ),
            "The teams are: support",
        ),
        ("1001", fourteen_days("Nothing"), "task_not_found"),
    ],
)
def test_a_faulty_call_is_told_why_and_proposes_nothing(user, model, channel, turn, error):
    chat = user.chat(channel)
    _, [output] = in_scene(user, model, chat, turn, blockers=["What now?"])
    assert error in output and changes(user, chat) == []


def test_an_unsound_task_is_neither_published_nor_written_by_call_api_nor_restored_by_an_undo(
    user, model, box
):
    chat, broken = user.chat("1003"), dangling().calls[0][1]
    del broken["cases"]
    model.script(calls("call_api", method="POST", path="/channels/1003/tasks", body=broken))
    user.say(chat, "Save it")
    assert "nowhere" in last_output(model.requests[-1]) and changes(user, chat) == []

    box.create(1003, "tasks", **broken | {"name": "Broken"})
    _, [output] = in_scene(user, model, chat, calls("publish_task", name="Broken"), blockers=["Mend it?"])
    assert "unsound" in output and changes(user, chat) == []
    mend = calls(
        "edit_task", name="Broken", nodes=[{"id": "ask", "next": "look"}], cases=[delivered(1, "ended")]
    )
    in_scene(user, model, chat, mend)
    assert user.approve(chat)["status"] == "applied"
    user.say(chat, "/undo")
    assert [item["status"] for item in items(user, chat)] == ["quarantined"]


def test_the_scene_turns_a_sheet_into_tasks_without_its_rows_reaching_the_model(user, model):
    chat = user.chat("1006")
    file = user.upload(chat, "rules.xlsx", (CHANNEL_PACK / "examples/rules.en.xlsx").read_bytes())
    _, [output] = in_scene(user, model, chat, calls("tasks_from_sheet", file_id=file["id"]))
    assert "6 to create" in output and "courier" not in json.dumps(model.requests)
