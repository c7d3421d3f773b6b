"""Schedules through the routes and the chat: who can start one, whose rights it has, and when it stops."""

import secrets
import threading
import time
from contextlib import closing

import pytest
import sqlalchemy as sa

from deskhand.features.schedules.ending import FAILURES
from deskhand.features.schedules.firing import RUNS_PER_CHAT
from deskhand.storage import tables
from tests.features.schedules.keeping import LEAP_DAY, Kept, revoke_keys, sql
from tests.support.client import eventually
from tests.support.model import Turn, calls, says
from tests.support.server import Server, serving

INSERT = "INSERT INTO api.rules (title, instruction) VALUES ('Rule ' || hex(randomblob(4)), 'Say hello')"


@pytest.fixture(scope="module")
def size():
    """The last test, and those of the console and the terminal, run on one process."""
    return "replicas"


@pytest.fixture(scope="module")
def server_settings():
    # The sweep comes four times in a lease.
    return {"DESKHAND_SCHEDULES": "3", "DESKHAND_LEASE_SECONDS": "3"}


@pytest.fixture
def name():
    return f"owner-{secrets.token_hex(4)}"


def listed(user):
    return user.ok("GET", "/v1/schedules")["items"]


def test_a_due_schedule_runs_in_its_own_chat_and_channels(server, user):
    kept = Kept(server, user, "/query SELECT DISTINCT _channel FROM api.settings", ["1001", "1002"])
    chat = kept.made["chat_id"]
    assert kept.made["next"].endswith("-02-29T00:00:00Z")
    user.say(chat, "/select 1003")
    kept.come_due()
    assert user.events(chat).activities("sql")[0]["rows"] == [["1001"], ["1002"]]
    assert (kept.now["last"]["status"], kept.now["next"]) == ("succeeded", kept.made["next"])


def test_pause_edit_resume_and_delete(server, user):
    kept = Kept(server, user, "/help")
    assert (kept.edit(paused=True)["next"], kept.row.next_at) == (None, None)
    edited = kept.edit(cron="0 10 29 2 *", timezone="utc", text="/channels", channels=["Harbor"])
    assert (edited["status"], edited["next"], edited["channels"]) == ("paused", None, ["1002"])
    assert "1002" in kept.run().text and kept.now["status"] == "paused"
    assert kept.edit(paused=False)["next"].endswith("-02-29T10:00:00Z")
    assert user.delete(kept.path).status_code == 204 and listed(user) == []
    assert user.ok("GET", f"/v1/chats/{kept.made['chat_id']}")["title"].endswith("/channels")


def test_what_cannot_run_is_refused_when_it_is_saved(server):
    user = server.client(channels=["1001"])
    kept = Kept(server, user)
    for fields, code in [
        ({"cron": "*/5 * * * *"}, "schedule_too_frequent"),
        ({"timezone": "Mars/Olympus"}, "bad_timezone"),
        ({"text": " "}, "empty_message"),
        ({"text": "x" * 10_001}, "message_too_large"),
        ({"text": "/nonsense"}, "unknown_command"),
        ({"text": f"/schedules resume {kept.id}"}, "user_only"),
        ({"channels": ["1002"]}, "channel_forbidden"),
    ]:
        created = user.post("/v1/schedules", json={"text": "/help", "cron": LEAP_DAY} | fields)
        assert created.json()["code"] == user.patch(kept.path, json=fields).json()["code"] == code
    assert listed(user) == [kept.made]
    for _ in range(2):
        Kept(server, user)
    refused = user.post("/v1/schedules", json={"text": "/help", "cron": LEAP_DAY}).json()
    assert refused["code"] == "too_many_schedules" and "3 schedules" in refused["detail"]


def test_the_model_drafts_and_only_the_user_confirms_once(server, user, model):
    chat = user.chat(channels=["1001", "1002"])
    user.headers["Time-Zone"] = "Asia/Seoul"
    model.script(calls("run_command", text="/schedule 0 9 * * 1 /diagnose"), says("Please confirm."))
    [card] = user.say(chat, "Every Monday at nine, diagnose my channels").activities("schedule_draft")
    assert (card["when"], card["timezone"]) == ("Every Monday at 09:00", "Asia/Seoul")
    assert card["channels"] == ["1001", "1002"] and card["upcoming"][0].endswith("T00:00:00Z")

    model.script(calls("run_command", text=card["command"]), says("I cannot."))
    assert "user_only" in user.say(chat, "Go ahead").results[0]
    assert "no such draft" in user.say(user.chat(), card["command"]).text and listed(user) == []

    confirmed = [
        user.say(chat, card["command"]).activities("schedule_draft")[0]["schedule"] for _ in range(2)
    ]
    [made] = listed(user)
    assert confirmed == [made["id"]] * 2 and made["chat_id"] != chat
    assert (made["text"], made["next"]) == ("/diagnose", card["upcoming"][0])


def test_commands_do_what_the_routes_do_in_korean(server, user):
    chat = user.chat("1001", language="ko")
    drafted = user.say(chat, "/schedule 매주 월요일 9시 /diagnose")
    assert "매주 월요일 9시 (UTC)" in drafted.text and "시간대를 알 수 없어" in drafted.text
    user.say(chat, drafted.activities("schedule_draft")[0]["command"])
    key = listed(user)[0]["id"]
    assert "일시 정지됨" in user.say(chat, f"/schedules pause {key}").text
    user.say(chat, f"/schedules edit {key} {LEAP_DAY} timezone=Asia/Seoul channels=1002-1003 /help")
    assert "-02-29(" in user.say(chat, f"/schedules resume {key}").text
    user.say(chat, f"/schedules run {key}")
    assert "명령어 목록" in user.events(listed(user)[0]["chat_id"]).text
    shown = user.say(chat, "/schedules").text
    assert all(each in shown for each in (key, "작업: /help", "(1003)", "Asia/Seoul", "성공"))
    user.say(chat, f"/schedules delete {key}")
    assert listed(user) == []


def test_a_scheduled_run_and_an_event_can_neither_touch_schedules_nor_widen_channels(server, user, model):
    kept = Kept(server, user, "Look at channel 1002 too")
    commands = ["/schedule 0 9 * * 1 /help", f"/schedules run {kept.id}", f"/schedules delete {kept.id}"]
    tries = [*(("run_command", {"text": each}) for each in commands), ("select_channel", {"query": "1002"})]
    event = {"id": "1", "thread": "mail", "channel": "1001", "text": commands[2]}
    for start in (kept.run, lambda: user.events(user.ok("POST", "/v1/inbound", json=event)["chat_id"])):
        model.script(Turn(calls=tries), says("No."))
        results = start().results
        assert sum("user_only" in each for each in results) == 3 and "channel_not_named" in str(results)
    assert (len(listed(user)), len(kept.runs)) == (1, 1)


def test_a_newer_proposal_replaces_only_its_own_that_still_waits(server, user, box, model):
    kept, before = Kept(server, user, "Add a rule", ["1005", "1006"]), box.records("1005", "rules")
    chat = kept.made["chat_id"]

    def status(change):
        return user.ok("GET", f"/v1/changes/{change}")["status"]

    def propose(*parts):
        model.script(calls("propose_changes", sql=INSERT), says(*parts))

    propose("One")
    kept.run()
    first = kept.now["change"]
    user.say(chat, f"/change {INSERT}")
    by_hand = user.newest_change(chat)["id"]
    kept.run()
    assert kept.now["change"] == first, "A run that proposes nothing replaces nothing."
    propose("Two")
    kept.run()
    second = user.ok("GET", f"/v1/changes/{kept.now['change']}")
    assert [status(each) for each in (first, by_hand, second["id"])] == ["rejected", "proposed", "proposed"]
    assert box.records("1005", "rules") == before

    propose("Three", gate := threading.Event())
    user.ok("POST", f"{kept.path}/run")
    with user.following(chat) as stream:
        stream.until(lambda events: events.text)
        user.ok("POST", f"/v1/changes/{second['id']}/approve", json={"digest": second["digest"]})
        gate.set()
    eventually(lambda: status(second["id"]) == "applied")
    assert status(kept.now["change"]) == "proposed" and len(box.records("1005", "rules")) == len(before) + 1


def test_a_new_key_keeps_it_running_and_no_key_stops_it(server, name):
    kept = Kept(server, server.client(name), "/help")
    revoke_keys(server, name)
    server.key(name, ["1001"], "viewer")
    assert kept.come_due().last["status"] == "succeeded"
    keys = sa.update(tables.credentials).where(tables.credentials.c.owner == name)
    sql(server, keys.values(expires_at=time.time()))
    assert kept.come_due().next_at is None
    kept.client = server.client(name)
    assert kept.now["reason"]["code"] == "rights_gone" and "expired" in kept.now["reason"]["detail"]
    events = kept.client.events(kept.made["chat_id"])
    assert (events.ending, "/diagnose" in events.text) == ("rights_gone", False)
    assert "This schedule has stopped" in events.text
    assert kept.edit(paused=False)["reason"] is None and kept.now["next"] == kept.made["next"]


@pytest.mark.parametrize(
    ("channels", "role", "cause"), [(["1001"], "editor", "channel 1002"), (None, "viewer", "viewer")]
)
def test_narrower_rights_stop_a_job_that_needs_more(server, name, channels, role, cause):
    kept = Kept(server, server.client(name), f"/change {INSERT}", ["1001", "1002"])
    revoke_keys(server, name)
    kept.client = server.client(name, channels, role)
    kept.come_due()
    assert (kept.now["status"], kept.now["change"]) == ("stopped", None) and cause in kept.now["reason"][
        "detail"
    ]


def test_it_never_has_more_rights_than_the_key_that_saved_it(server, name):
    wide, narrow = server.client(name), server.client(name, ["1001"])
    kept, theirs = Kept(server, narrow, "/channels", []), Kept(server, wide, "/help", ["1002"])
    kept.come_due()
    said = narrow.events(kept.made["chat_id"]).text
    assert "| 1001 |" in said and "| 1002 |" not in said
    assert narrow.patch(theirs.path, json={"text": "/export"}).status_code == 403
    assert narrow.post(f"{theirs.path}/run").status_code == 403
    theirs.run()
    assert narrow.post(f"/v1/chats/{theirs.made['chat_id']}/retry").status_code == 403


def test_a_key_that_can_only_propose_changes_no_schedule_and_keeps_none_alive(server, name):
    kept = Kept(server, server.client(name), "/help")
    agent = server.client(key=server.key(name, propose_only=True))
    kept.run()
    for refused in (
        agent.post("/v1/schedules", json={"text": "/help", "cron": LEAP_DAY}),
        agent.patch(kept.path, json={"paused": True}),
        agent.post(f"{kept.path}/run"),
        agent.post(f"/v1/chats/{kept.made['chat_id']}/retry"),
        agent.delete(kept.path),
    ):
        assert refused.json()["code"] == "propose_only"
    revoke_keys(server, name)
    server.key(name, propose_only=True)
    assert kept.come_due().status == "stopped"


def test_an_agents_key_does_not_stop_the_schedules_of_a_user_who_has_only_the_console(server, name):
    kept = Kept(server, server.client(name), "/help")
    sql(server, sa.delete(tables.credentials).where(tables.credentials.c.owner == name))
    server.key(name, propose_only=True)
    assert kept.come_due().last["status"] == "succeeded"


def test_an_operator_stops_one_users_schedules_and_the_run_under_way(server, user, name, model):
    leaver, staying = server.client(name), Kept(server, user, "/help")
    busy, idle = Kept(server, leaver, "Tell me\x1b[2J what is new"), Kept(server, leaver, "/help")
    model.script(says("Wait", gate := threading.Event()))
    leaver.ok("POST", f"{busy.path}/run")
    with leaver.following(busy.made["chat_id"]) as stream:
        stream.until(lambda events: events.text)
        assert server.run("schedules", "stop", "--user", name).stdout.count("is stopped") == 2
        assert stream.rest().ending == "cancelled"
    gate.set()
    assert [(each.row.next_at, each.now["reason"]["code"]) for each in (busy, idle)] == [
        (None, "stopped_by_operator")
    ] * 2
    shown = server.run("schedules", "list").stdout
    assert f"{busy.id}  {name}  stopped" in shown and staying.now["next"] and "\x1b" not in shown
    trail = server.client(role="admin").ok("GET", "/v1/audit?user=operator")["items"]
    assert [row["action"] for row in trail] == ["schedule_stopped"] * 2
    assert server.run("schedules", "stop", "sched_none").returncode == 2


def test_it_stops_after_failing_in_a_row(server, user):
    kept = Kept(server, user, "/export nothing")
    kept.store(failures=FAILURES - 2)
    kept.run()
    assert (kept.now["status"], kept.now["last"]["status"]) == ("active", "failed")
    assert "has stopped" in kept.run().text
    assert (kept.now["reason"]["code"], kept.now["next"]) == ("keeps_failing", None)
    assert "nothing" in kept.now["reason"]["detail"]
    kept.store(text="/help")
    kept.run()
    assert kept.row.failures == 0


def test_it_goes_on_in_a_new_chat_when_its_chat_is_deleted_or_full(server, user):
    kept = Kept(server, user, f"/change {INSERT}")
    kept.run()
    user.ok("DELETE", f"/v1/chats/{kept.made['chat_id']}")
    assert [kept.now[each] for each in ("chat_id", "last", "change")] == [None] * 3
    second, change = kept.come_due().chat_id, kept.now["change"]
    sql(server, sa.update(tables.chats).where(tables.chats.c.id == second).values(run_count=RUNS_PER_CHAT))
    kept.run()
    assert kept.now["chat_id"] not in (second, kept.made["chat_id"])
    assert user.ok("GET", f"/v1/changes/{change}")["status"] == "rejected"


def test_deleting_it_stops_its_run(server, user, model):
    kept = Kept(server, user, "Tell me what is new")
    model.script(says("Wait", gate := threading.Event()))
    user.ok("POST", f"{kept.path}/run")
    with user.following(kept.made["chat_id"]) as stream:
        stream.until(lambda events: events.text)
        user.ok("DELETE", kept.path)
        assert stream.rest().ending == "cancelled"
    gate.set()


def test_a_restored_backup_runs_once_and_follows_the_new_settings(tmp_path, box, model):
    """The second server has no model, and keeps chats for a week."""
    budget = {"DESKHAND_DAY_TOKENS": "50", "DESKHAND_LEASE_SECONDS": "3"}
    with serving(tmp_path / "old", box.env, model.env, budget) as old:
        user = old.client()
        message, command, given_up = (Kept(old, user, text) for text in ("Say hello", "/help", "/help"))
        assert [message.run().ending for _ in range(2)] == ["success", "day_budget"]
        assert (message.row.failures, message.now["last"]["status"]) == (0, "failed")
        old.stop()
        command.store(next_at=time.time() - 400 * 86400)
        given_up.store(status="stopped", next_at=None, updated_at=1)
        sql(old, sa.update(tables.chats).values(created_at=1))
        sql(
            old,
            sa.update(tables.chats).where(tables.chats.c.id == given_up.made["chat_id"]).values(updated_at=1),
        )
        assert old.run("backup", str(archive := tmp_path / "backup.zip")).returncode == 0
    new = Server(tmp_path / "new", box.env | {"DESKHAND_RETENTION_DAYS": "7"})
    assert (restored := new.run("restore", str(archive))).returncode == 0, restored.stderr
    with closing(new.start()):
        user = new.client(key=user.key)
        for each in (message, command):
            each.server, each.client = new, user
        eventually(lambda: command.now["last"] and len(listed(user)) == 2)
        assert len(command.runs) == 1 and command.now["chat_id"] != command.made["chat_id"]
        assert message.run().ending == "no_model"
        assert (
            user.post("/v1/schedules", json={"text": "Say hello", "cron": LEAP_DAY}).json()["code"]
            == "no_model"
        )
