"""The same commands, and a pack's own, on an API that the engine has never heard of."""

import json

import pytest

from deskhand.packs.loader import read_pack
from tests.features.fleet.notes import notes_api
from tests.support.server import serving


@pytest.fixture(scope="module")
def api():
    with notes_api() as running:
        for desk in ("copy", "twins", "merge", "fading", "own", "shut", "stall", "nested"):
            running.desks["production", desk], running.desks["staging", desk] = [], []
        running.closed.add(("production", "shut"))
        yield running


@pytest.fixture(scope="module")
def server(api, tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    with serving(folder / "server", {"DESKHAND_PACK": str(api.pack(folder))}) as running:
        yield running
        assert "Traceback" not in running.log, running.log


def written(api, desk):
    return [(method, environment, body) for method, environment, each, body in api.writes if each == desk]


def test_staging_is_copied_to_production_whole_but_without_local_or_hidden_fields(user, api):
    for environment, body in (("staging", "New"), ("production", "Old")):
        api.add(environment, "copy", title="Same", body="Alike")
        api.add(environment, "copy", title="Edited", body=body)
    api.add("staging", "copy", title="Added", body="Long text")
    chat = user.chat("copy")
    events = user.say(chat, "/compare staging@staging")
    assert "no channel that matches" in events.text

    events = user.say(chat, "/compare staging")
    [notes] = events.activities("comparison")[0]["resources"]
    assert notes["counts"] == {"only_a": 0, "only_b": 1, "changed": 1, "same": 1}
    assert notes["changed"][0]["fields"] == [{"name": "body", "a": "Old", "b": "New"}]
    assert "code-" not in json.dumps(events)

    user.say(chat, "/copy notes copy@staging")
    assert user.approve(chat)["status"] == "applied"
    assert sorted(written(api, "copy"), key=lambda write: write[0]) == [
        ("PATCH", "production", {"body": "New"}),
        ("POST", "production", {"title": "Added", "body": "Long text", "pinned": True}),
    ]


def test_a_key_that_the_source_has_twice_overwrites_nothing(user, api):
    api.add("production", "twins", title="Twin", body="Second")
    api.add("staging", "twins", title="Twin", body="First")
    api.add("staging", "twins", title="Twin", body="Second")
    [proposed] = user.say(user.chat("twins"), "/copy notes staging").activities("change_set")
    assert (proposed["counts"]["pending"], proposed["counts"]["quarantined"]) == (0, 1)


def test_a_channel_that_cannot_be_read_is_never_taken_for_healthy_or_empty(server):
    user = server.client(channels=["own", "shut"])
    chat = user.chat("own")
    events = user.say(chat, "/diagnose all")
    shut, own = events.activities("fleet")[0]["channels"]
    assert (shut["id"], shut["unread"], shut["complete"]) == ("shut", ["notes"], False) and "403" in shut[
        "error"
    ]
    assert own["complete"] and "error" not in own and "Not fully checked: 1. No problems: 1" in events.text

    [shown] = user.say(chat, "/compare own shut").activities("comparison")
    assert shown["resources"] == [] and shown["unread"][0]["resource"] == "notes"
    assert not user.say(chat, "/copy notes shut").activities("change_set")
    assert "incomplete" in user.say(user.chat("shut"), "/fix").text


def test_two_fixes_of_one_record_are_one_write(user, api):
    api.add("production", "merge", title="Dull", colour="grey", pinned=False)
    chat = user.chat("merge")
    user.say(chat, "/fix")
    user.approve(chat)
    assert written(api, "merge") == [("PATCH", "production", {"pinned": True, "colour": "blue"})]
    assert len(user.events(chat).activities("recheck")[0]["cleared"]) == 2


def test_a_finding_that_could_not_be_checked_again_has_not_cleared(user, api):
    api.add("production", "fading", title="Last words", pinned=False)
    chat = user.chat("fading")
    user.say(chat, "/fix")
    assert user.approve(chat)["status"] == "applied"
    [recheck] = user.events(chat).activities("recheck")
    assert (recheck["cleared"], len(recheck["unchecked"])) == ([], 1)


def test_stop_ends_the_second_diagnosis_and_the_fix_stands(user, api):
    api.add("production", "stall", title="Stall", pinned=False)
    chat = user.chat("stall")
    [change] = user.say(chat, "/fix").activities("change_set")
    user.ok("POST", f"/v1/changes/{change['id']}/approve", json={"digest": change["digest"]})
    assert api.stalled.wait(60)
    user.ok("POST", f"/v1/chats/{chat}/cancel")
    api.released.set()
    events = user.events(chat)
    assert events.ending == "cancelled" and not events.activities("recheck")
    assert user.newest_change(chat)["status"] == "applied"


def test_long_texts_are_shown_where_they_part_and_a_hidden_value_is_not_erased(user, api):
    for environment, word in (("staging", "new"), ("production", "old")):
        api.add(environment, "nested", title="Long", body="Same words. " * 100 + word)
        api.add(environment, "nested", title="Door", lock={"kind": word, "pin_code": "1234"})
    chat = user.chat("nested")
    [notes] = user.say(chat, "/compare staging").activities("comparison")[0]["resources"]
    [field] = notes["changed"][0]["fields"]
    assert field["a"].endswith("words. old") and field["b"].endswith("words. new")
    [proposed] = user.say(chat, "/copy notes staging").activities("change_set")
    assert (proposed["counts"]["pending"], proposed["counts"]["skipped"]) == (1, 1)


def test_a_packs_command_reads_files_and_records_and_only_proposes(server, user, api):
    api.add("production", "own", title="First")
    chat = user.chat("own")
    assert "/note-file TITLE" in user.say(chat, "/help").text
    assert user.say(chat, "/note-file Memo").text == "Attach a file first."
    user.upload(chat, "memo.txt", "Call back on Monday.")
    [shown] = user.say(chat, "/note-file Memo").activities("notes")
    assert shown["new"] == [{"title": "Memo", "body": "Call back on Monday."}]
    assert shown["saved"][0]["title"] == "First" and "pin_code" not in shown["saved"][0]
    assert written(api, "own") == []
    user.approve(chat)
    assert written(api, "own") == [("POST", "production", shown["new"][0])]

    viewer = server.client(role="viewer")
    viewer.upload(chat := viewer.chat("own"), "memo.txt", "No.")
    assert "viewer" in viewer.say(chat, "/note-file Other").text


def test_a_packs_action_needs_a_key_and_a_body_that_fits(server, user):
    assert user.ok("POST", "/v1/actions/count-words", json={"text": "a b c"}) == {"words": 3}
    assert user.post("/v1/actions/count-words", json={}).json()["code"] == "invalid_request"
    assert user.post("/v1/actions/count-words", json=[]).status_code == 422
    assert user.post("/v1/actions/try-task", json={}).status_code == 404
    assert server.client(key="wrong").post("/v1/actions/count-words", json={"text": ""}).status_code == 401


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("@hooks.tool()\nasync def t(context, arguments):\n  'Doc.'", "Pydantic model"),
        ("@hooks.tool()\nasync def t(context, arguments): ...", "docstring"),
        ("@hooks.command('C')\ndef c(context, text): ...", "must be async"),
        ("@hooks.command('C')\nasync def c2(context, text): ...", "only letters"),
        ("@hooks.action()\nasync def a(arguments): ...", "cannot be async"),
    ],
)
def test_a_misdeclared_hook_is_a_fault_with_its_line(api, tmp_path, source, fault):
    (api.pack(tmp_path) / "pack.py").write_text(
        f"from deskhand.packs.hooks import Hooks\nhooks = Hooks()\n{source}"
    )
    [found] = read_pack(tmp_path, {}, need_variables=True).faults
    assert "pack.py:3" in str(found) and fault in str(found)
