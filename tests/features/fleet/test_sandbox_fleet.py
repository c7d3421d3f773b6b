"""Fixes, the whole fleet, comparing and copying, with the channel pack against the sandbox."""

import io
import json

import openpyxl
import pytest

from tests.support.model import calls, last_output
from tests.support.sandbox import sandbox


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    """Diagnosing every channel takes 250 reads, which an idle machine makes faster than this."""
    with sandbox(tmp_path_factory.mktemp("sandbox"), requests_per_second=80) as running:
        yield running


def checks(findings):
    return sorted(finding["check"] for finding in findings)


def items(user, chat):
    return user.ok("GET", f"/v1/changes/{user.newest_change(chat)['id']}/items")["items"]


def workbook(user, file):
    book = openpyxl.load_workbook(io.BytesIO(user.get(f"/v1/files/{file['id']}/content").content))
    return [list(sheet.values)[1:] for sheet in book]


def test_all_channels_are_ranked_within_the_rate_limit_and_the_model_gets_a_summary(user, model):
    chat = user.chat("1001")
    model.script(calls("run_command", text="/diagnose all"))
    events = user.say(chat, "How are all my channels?")
    [fleet] = events.activities("fleet")
    channels = fleet["channels"]
    assert len(channels) == 50 and all(each["complete"] and not each["unread"] for each in channels)
    counts = [tuple(each["counts"][name] for name in ("critical", "warning", "info")) for each in channels]
    assert counts == sorted(counts, reverse=True) and channels[0]["id"] == "1002"
    assert events.activities("fleet_progress")[0] == {"done": 0, "total": 50}

    ranking, findings = workbook(user, fleet["file"])
    assert [row[0] for row in ranking] == [each["id"] for each in channels]
    assert len(findings) == sum(map(sum, counts))
    alone = user.say(chat, "/diagnose 1002").activities("diagnosis")[0]
    assert sorted(row[3] for row in findings if row[0] == "1002") == checks(alone["findings"])

    told = last_output(model.requests[-1])
    assert "Channels: 50" in told and "1002" in told and len(told) < 2500
    assert channels[-1]["name"] not in json.dumps(model.requests[-1], ensure_ascii=False)
    assert user.ok("GET", f"/v1/chats/{chat}")["channel"] == "1001"


def test_all_means_the_users_own_channels_and_text_narrows_them(server, model):
    user = server.client(channels=["1001", "1003"], role="viewer")
    chat = user.chat()
    [fleet] = user.say(chat, "/diagnose all").activities("fleet")
    assert [each["id"] for each in fleet["channels"]] == ["1003", "1001"]
    [fleet] = user.say(chat, "/diagnose all maple").activities("fleet")
    assert [each["id"] for each in fleet["channels"]] == ["1001"]
    assert "no channel to diagnose" in user.say(chat, "/diagnose all harbor").text
    assert "no channel that matches" in user.say(chat, "/compare 1001 1002").text
    assert model.requests == []


def test_a_named_finding_then_all_are_fixed_and_the_diagnosis_shows_what_cleared(user, box, model):
    chat = user.chat("1002")
    before = user.say(chat, "/diagnose").activities("diagnosis")[0]["findings"]
    off = next(finding for finding in before if finding["check"] == "bot-off")
    [proposed] = user.say(chat, f"/fix {off['id']}").activities("change_set")
    assert (proposed["kind"], proposed["counts"]["pending"]) == ("fix", 1)
    assert box.http.get("/channels/1002/settings").json()["bot_enabled"] is False

    assert user.approve(chat)["status"] == "applied"
    [recheck] = user.events(chat).activities("recheck")
    assert checks(recheck["cleared"]) == ["bot-off"] and len(recheck["remaining"]) == len(before) - 1
    assert "does not find" in user.say(chat, f"/fix {off['id']}").text

    user.say(chat, "/fix")
    assert user.approve(chat)["status"] == "applied"
    events = user.events(chat)
    [recheck] = events.activities("recheck")
    fixed = {"duplicate-rule", "rule-team-missing", "unpublished-article", "unpublished-task"}
    assert set(checks(recheck["cleared"])) == fixed | {"no-way-to-a-person"}
    assert "unsound-task" in checks(recheck["remaining"]) and "Cleared: 6" in events.text
    assert "nothing to fix" in user.say(chat, "/fix all").text

    user.say(chat, "/undo")
    assert user.approve(chat)["status"] == "applied" and not user.events(chat).activities("recheck")
    assert fixed <= set(checks(user.say(chat, "/diagnose").activities("diagnosis")[0]["findings"]))
    assert model.requests == []


def test_the_second_diagnosis_is_of_the_fixed_channel_even_after_a_switch(user):
    chat = user.chat("1003")
    user.say(chat, "/fix no-way-to-a-person")
    user.say(chat, "/channel 1001")
    user.approve(chat)
    [recheck] = user.events(chat).activities("recheck")
    assert (recheck["channel"], checks(recheck["cleared"])) == ("1003", ["no-way-to-a-person"])


@pytest.mark.parametrize(
    ("channel", "role", "text", "reply"),
    [
        (None, "editor", "/fix", "no channel yet"),
        ("1002", "viewer", "/fix", "viewer"),
        ("1002", "editor", "/fix unsound-task", "nothing to fix"),
        ("1002", "viewer", "/copy rules 1001", "viewer"),
        ("1002", "editor", "/copy rules", "from where"),
        ("1002", "editor", "/copy rules 1002", "same channel"),
        ("1002", "editor", "/copy rules 1004", "no channel that matches"),
        ("1002", "editor", "/copy teams 1001", "no create or update"),
        ("1002", "editor", "/copy billing 1001", "no resource"),
        ("1002", "editor", "/compare", "Name two channels"),
    ],
)
def test_what_cannot_be_done_is_explained_and_proposes_nothing(server, channel, role, text, reply):
    user = server.client(channels=["1001", "1002"], role=role)
    chat = user.chat(channel)
    assert reply in user.say(chat, text).text
    assert user.ok("GET", f"/v1/chats/{chat}/changes")["items"] == []


def test_a_comparison_shows_the_smallest_difference_and_a_copy_closes_it(user, box):
    chat = user.chat("1005")
    for resource in ("rules", "tasks"):
        user.say(chat, f"/copy {resource} from Maple Outfitters")
        if (
            user.ok("GET", f"/v1/chats/{chat}/changes")["items"][:1]
            and user.newest_change(chat)["can"]["approve"]
        ):
            user.approve(chat)
    refund = next(task for task in box.records(1005, "tasks") if task["name"] == "Refund")
    refund["nodes"][2]["cases"][0]["value"] = 30
    box.http.patch(f"/channels/1005/tasks/{refund['id']}", json={"nodes": refund["nodes"]}).raise_for_status()
    hours = next(rule for rule in box.records(1005, "rules") if rule["title"] == "Opening hours")
    box.http.patch(f"/channels/1005/rules/{hours['id']}", json={"handoff": "Angry"}).raise_for_status()
    box.create(1001, "rules", title="=1+1", instruction="New")
    box.create(1005, "rules", title="Ours", instruction="Kept")

    [shown] = user.say(chat, '/compare "Maple Outfitters" 1005').activities("comparison")
    found = {each["name"]: each for each in shown["resources"]}
    detail = {"name": "Days since delivery", "a": "at most 7", "b": "at most 30"}
    assert found["tasks"]["changed"] == [{"label": "Refund", "fields": [detail], "more": 0}]
    assert found["rules"]["only_a"] == ["=1+1"] and "Ours" in found["rules"]["only_b"]
    assert ("tasks", "Refund", detail["name"], "at most 7", "at most 30") in workbook(user, shown["file"])[0]

    [proposed] = user.say(chat, "/copy 규칙 1001").activities("change_set")
    assert proposed["channel"] == "1005" and any("1001" in warning for warning in proposed["warnings"])
    update, create = items(user, chat)
    assert (
        update["body"] == {"handoff": None}
        and create["body"]["title"] == "=1+1"
        and "id" not in create["body"]
    )
    assert user.approve(chat)["status"] == "applied"
    assert "Ours" in [rule["title"] for rule in box.records(1005, "rules")]
    assert "nothing to copy" in user.say(chat, "/copy rules 1001").text


def test_an_unsound_task_is_not_copied(user):
    chat = user.chat("1003")
    user.say(chat, "/copy tasks 1002")
    statuses = {item["label"]: item["status"] for item in items(user, chat)}
    assert statuses == {
        "Refund": "pending",
        "Product advice": "quarantined",
        "Change of address": "quarantined",
    }
