"""A pack that was written against the release still loads and does what it did. Do not edit the pack."""

import json

import pytest

from tests.release import surface
from tests.release.comparing import breaks
from tests.runtime.plans.playing import Cast, told, writes
from tests.support import forked
from tests.support.model import calls, says

RELEASED = json.loads((surface.PACK.parent / "interface.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.fixture(scope="module")
def server_settings():
    return {"DESKHAND_PACK": str(surface.PACK)}


@pytest.mark.parametrize(
    ("pack", "allowed"), [("pack", "DELETE /channels/1/rules/2"), ("connections", "POST /repos/a/b/search")]
)
def test_every_documented_key_passes_the_check(pack, allowed):
    for flags, code in (([], 0), (["--call", allowed], 0), (["--call", "DELETE /channels/1"], 1)):
        checked = forked.run(["pack", "check", surface.PACK.parent / pack, *flags], {})
        assert checked.returncode == code, checked.stdout + checked.stderr


def test_every_tool_keeps_its_name_and_arguments(user, model):
    now = surface.tools(user, model)
    assert RELEASED["tools"].keys() <= now.keys()
    assert [
        e for name, old in RELEASED["tools"].items() for e in breaks(old, now[name], name, taken=True)
    ] == []


def test_instructions_skills_playbooks_and_words_reach_the_model(user, model):
    model.script(
        calls("load_skill", name="wording"),
        calls("load_skill", name="polish"),
        calls("find_operations", query="환경설정"),
    )
    skill, playbook, operations = user.say(user.chat("1001"), "Help").results
    assert (
        "Give each rule one job." in skill and "Reviews a review." in playbook and "/settings" in operations
    )
    prompt = model.requests[0]["messages"][0]["content"]
    assert "${LIKE_THIS}" in prompt and "tone-review" in prompt and "second-look" not in prompt


def test_checks_and_validators_find_and_fix(user, box):
    box.create("1003", "rules", title="Draft", instruction="To do.")
    box.create("1003", "rules", title="LOUD", instruction="Shout.", team="nobody")
    (report,) = user.say(chat := user.chat("1003"), "/diagnose").activities("diagnosis")
    assert (report["name"], report["skipped"], report["unread"]) == ("Shop 1003", [], [])
    found = {each["message"]: each for each in report["findings"]}
    assert {message: each["severity"] for message, each in found.items() if "team" not in message} == {
        "There are 2 rules.": "critical",
        "Draft is unfinished.": "warning",
        "LOUD is in capitals.": "info",
    }
    draft, loud = found["Draft is unfinished."], found["LOUD is in capitals."]
    assert (draft["advice"], draft["evidence"][-6:], draft["fix"]["label"]) == (
        "Finish it.",
        "To do.",
        "Delete Draft",
    )
    assert (loud["check"], loud["fix"]["values"]) == ("shouting-rule", {"title": "Loud"})
    assert [each["advice"] for each in found.values() if each["check"] == "known-team"] == ["Choose another."]
    user.say(chat, f"/fix draft-rule {found['There are 2 rules.']['check']}")
    assert user.approve(chat)["status"] == "applied"
    assert [rule["title"] for rule in box.records("1003", "rules")] == ["LOUD", "Spare"]


def test_a_command_has_the_whole_context(user, box):
    chat, before = user.chat("1001", language="ko"), box.records("1001", "rules")
    assert user.say(chat, "/take-sheet")[-1]["result"]["refused"] == "no_sheet"
    events = user.say(chat, "/take-sheet nobody", files=[user.upload(chat, "new.csv", surface.SHEET)["id"]])
    assert events.activities("seen") == [
        {
            "file": ["new.csv", "sheet", len(surface.SHEET)],
            "rows": [[{"title": "Hours", "instruction": "9 to 6"}, True, 2, True]],
            "hidden": True,
            "read": len(before),
            "pending": 3,
            "proposed": ["Hours", before[0]["title"]],
            "words": ["ko", "네", r"\*a\*"],
        }
    ]
    change = user.approve(chat)
    assert (change["title"], "A note." in change["warnings"]) == ("가져오기", True)
    assert events.text.startswith("보았습니다.")
    assert events.of("TEXT_MESSAGE_START")[-1]["metadata"]["covers"] == change["id"]
    assert {name: n for name, n in change["counts"].items() if n} == {
        "done": 3,
        "skipped": 1,
        "quarantined": 1,
    }
    first, *rest, last = box.records("1001", "rules")
    assert (first["state"], rest, last["title"]) == ("paused", before[2:], "Hours")


def test_an_action_answers_and_refuses(user):
    assert user.ok("POST", "/v1/actions/shout-back", json={"word": "hi"}) == {"word": "HI"}
    refused = user.post("/v1/actions/shout-back", json={"word": ""})
    assert (refused.status_code, refused.json()["code"], refused.json()["detail"]) == (
        422,
        "no_word",
        "Give a word.",
    )


@pytest.mark.parametrize("message", ["/tone zzz", "Mind the tone, please"])
def test_a_scene_runs_with_its_tools_and_checks(user, model, message):
    cast, read = Cast(model), calls("call_api", method="GET", path="/channels/1004/rules")
    cast["Review the tone."] = [
        writes(review="Early."),
        read,
        writes(review="x" * 41),
        writes(review="Kind."),
    ]
    assert (user.say(user.chat("1004"), message).text, cast.count("default")) == ("Kind.", 0)
    last = cast.requests["Review the tone."][-1]
    assert "0 mention it." in told(last) and "Too long for: " in told(last) and last["temperature"] == 0


def test_a_scene_runs_without_a_model(user, model):
    assert ("0 mention it." in user.say(user.chat("1004"), "/tally zzz").text, model.requests) == (True, [])


def test_a_second_approver_is_needed_where_the_pack_says(user):
    chat = user.chat("1005", environment="guarded")
    user.say(chat, "/import rules", files=[user.upload(chat, "new.csv", surface.SHEET)["id"]])
    change = user.newest_change(chat)
    refused = user.post(f"/v1/changes/{change['id']}/approve", json={"digest": change["digest"]})
    assert (refused.status_code, refused.json()["code"]) == (403, "second_approver_required")


def test_its_eval_case_passes(server, model):
    model.script(
        calls("load_skill", name="wording"), says("Noted."), says("You are welcome, and have a good day.")
    )
    played = server.run("eval", "--only", "imp*", "--no-judge", "--threshold", "1")
    assert (played.returncode, len(model.requests)) == (0, 3), played.stdout + played.stderr
