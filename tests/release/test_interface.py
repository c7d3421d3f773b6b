"""The release's routes, events, errors, flags and imports still work. Additions pass, and losses fail."""

import json
from pathlib import Path

import pytest

from tests.release import surface
from tests.release.comparing import breaks, losses
from tests.support import forked

RELEASED = json.loads((Path(__file__).parent / "interface.json").read_text(encoding="utf-8"))
CHAT_COMMANDS = (
    "help channels channel diagnose fix import undo export compare copy sql workspace resume continue task "
    "import-tasks"
)


@pytest.fixture(scope="module")
def size():
    return "one-process"


def test_every_route_takes_and_gives_what_it_did(user):
    now, broken = surface.routes(user), []
    for route, sides in RELEASED["routes"].items():
        for side, schemas in sides.items():
            for name, old in schemas.items():
                new, where = now.get(route, {}).get(side, {}).get(name), f"{route} {side} {name}"
                broken += (
                    [f"{where} is gone"] if new is None else breaks(old, new, where, taken=side == "takes")
                )
    assert broken == []


def test_every_route_is_served_and_asks_for_a_key(server):
    stranger = server.client(key="dh_wrong")
    answers = {route: stranger.request(*route.replace("{id}", "x").split()) for route in RELEASED["routes"]}
    open_to_all = {route: reply.status_code for route, reply in answers.items() if reply.status_code != 401}
    assert open_to_all == {"GET /healthz": 200, "GET /readyz": 200}
    assert stranger.get("/v1/no-such-route").status_code == 404


def test_events_and_public_activities_keep_their_fields(user, model):
    assert sorted(set(RELEASED["events"]) - set(surface.events(user, model))) == []


def test_errors_keep_their_statuses_and_codes(server, user):
    chat, viewer = user.chat("1002"), server.client(channels=["1001"], role="viewer")
    user.say(chat, "/fix")
    change, empty = user.newest_change(chat), user.chat()
    path = f"/v1/changes/{change['id']}"
    refusals = [
        (401, "unauthenticated", server.client(key="dh_wrong").get("/v1/me")),
        (403, "channel_forbidden", viewer.post("/v1/chats", json={"channel": "1002"})),
        (403, "role_forbidden", viewer.get("/v1/audit")),
        (404, "chat_not_found", viewer.get(f"/v1/chats/{chat}")),
        (404, "file_not_found", user.get("/v1/files/x")),
        (404, "change_not_found", viewer.get(path)),
        (404, "run_not_found", user.get(f"/v1/chats/{chat}/events?run=x")),
        (409, "digest_mismatch", user.post(f"{path}/approve", json={"digest": "0" * 64})),
        (409, "wrong_status", user.post(f"{path}/resume", json={})),
        (409, "nothing_to_retry", user.post(f"/v1/chats/{empty}/retry")),
        (413, "message_too_large", user.post(f"/v1/chats/{chat}/messages", json={"text": "x" * 110_000})),
        (422, "invalid_request", user.post("/v1/chats", json={"tilte": "x"})),
        (422, "empty_message", user.post(f"/v1/chats/{chat}/messages", json={"text": ""})),
        (422, "unknown_environment", user.post("/v1/chats", json={"environment": "x"})),
        (422, "bad_event_id", user.get(f"/v1/chats/{chat}/events", headers={"Last-Event-ID": "x"})),
    ]
    assert user.ok("POST", f"{path}/reject")["status"] == "rejected"
    refusals += [(409, "already_decided", user.post(f"{path}/approve", json={"digest": change["digest"]}))]
    for status, code, reply in refusals:
        assert (reply.status_code, reply.json()["status"], reply.json()["code"]) == (status, status, code)
        assert {"type", "title", "detail"} <= reply.json().keys()


def test_the_chat_commands_are_all_there(user):
    assert set(CHAT_COMMANDS.split()) <= {each["name"] for each in user.ok("GET", "/v1/me")["commands"]}


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_a_command_keeps_its_flags_and_requires_no_more(command):
    was, now = RELEASED["commands"][command], surface.flags(command)
    assert list(losses(was["flags"], now["flags"])) == []
    assert now["required words"] <= was["required words"]


def test_jobs_keep_their_json_and_exit_codes(server, box, tmp_path):
    env, sheet = server.env | {"DESKHAND_API_KEY": server.key()}, tmp_path / "rules.csv"
    sheet.write_text(surface.SHEET)

    def job(*arguments):
        done = forked.run([*arguments, "--json", "--url", server.url], env)
        return done.returncode, json.loads(done.stdout)

    code, found = job("diagnose", "1002", "--fail-on", "critical", "--language", "ko")
    assert (code, found["channel"], "chat_id" in found) == (1, "1002", True)
    code, found = job("diagnose", "1001", "--environment", "nowhere")
    assert (code, found["error"]["code"]) == (2, "unknown_environment")
    importing = ("import", sheet, "--channel", "1003", "--resource", "rules")
    assert (job(*importing)[0], box.records("1003", "rules")) == (3, [])
    code, found = job(*importing, "--yes")
    assert (code, found["counts"]["done"], len(found["items"])) == (0, 1, 1)
    code, found = job("chat", "/export rules", "--channel", "1003", "--save", tmp_path)
    assert (code, found["status"], len(list(tmp_path.glob("*.xlsx")))) == (0, "finished", 1)
    assert {"chat_id", "text", "activities", "changes"} <= found.keys()


def test_what_pack_py_imports_is_called_as_it_was():
    for name, now in surface.signatures().items():
        was = RELEASED["imports"][name]
        assert now["async"] == was["async"], name
        by_place = [each for each in was["parameters"] if each[1] != "KEYWORD_ONLY"]
        assert now["parameters"][: len(by_place)] == by_place, name
        old, new = ({each[0]: each[2] for each in side["parameters"]} for side in (was, now))
        assert old.items() <= new.items(), name
        added = [each for each in now["parameters"] if each[0] not in old]
        assert all(default or kind.startswith("VAR_") for _, kind, default in added), name
