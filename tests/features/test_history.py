"""A channel's history: colleagues see and undo each other's changes, and nothing of each other's chats."""

import json
import time
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from deskhand.storage.ledger_tables import change_sets
from tests.support.model import calls, last_output, says
from tests.support.sandbox import sandbox

# It stands in the chat's title, the file's name and the change set's title, and in no record.
PRIVATE = "zebrafinch"


@pytest.fixture(scope="module")
def server_settings():
    return {"DESKHAND_RETENTION_DAYS": "30"}


@pytest.fixture(scope="module")
def box(size, tmp_path_factory):
    """Each size makes the same changes, so each needs channels that lack them."""
    with sandbox(tmp_path_factory.mktemp("sandbox")) as running:
        yield running


def apply(user, channels, sql):
    chat = user.ok("POST", "/v1/chats", json={"channels": channels})["id"]
    user.say(chat, f"/change {sql}")
    return chat, user.approve(chat)


def add(title):
    return f"INSERT INTO api.rules (title, instruction) VALUES ('{title}', 'Closed.')"


def history(user, channel, /, **query):
    return user.ok("GET", f"/v1/channels/{channel}/history", params=query)


def titles(box, channel):
    return [each["title"] for each in box.records(channel, "rules")]


def test_a_colleague_sees_and_undoes_an_import_after_its_chat_is_deleted(server, box, model):
    anna, ben = server.client("anna", ["1003"]), server.client("ben", ["1003"])
    chat = anna.chat("1003", title=PRIVATE)
    file = anna.upload(chat, f"{PRIVATE}.csv", "title,instruction\n배송,내일 도착\nRefund,In 7 days\n")
    anna.say(chat, "/import rules", files=[file["id"]])
    assert history(ben, "1003")["items"] == []
    change = anna.approve(chat)
    assert PRIVATE in history(anna, "1003")["items"][0]["title"]
    anna.ok("DELETE", f"/v1/chats/{chat}")

    page = history(ben, "1003")
    [entry] = page["items"]
    assert (entry["id"], entry["proposer"], entry["approver"]) == (change["id"], "anna", "anna")
    assert (entry["summary"], entry["records"]) == ("rules: 2 created", ["배송", "Refund"])
    assert "only the changes that were made through Deskhand" in page["notice"]
    korean = ben.get("/v1/channels/1003/history", headers={"Accept-Language": "ko"}).json()
    assert korean["items"][0]["summary"] == "rules: 추가 2건"
    rows = ben.ok("GET", f"/v1/history/{entry['id']}/items", params={"limit": 1})
    assert (rows["total"], rows["next"], rows["items"][0]["after"]["instruction"]) == (2, "0", "내일 도착")
    assert ben.get(f"/v1/changes/{entry['id']}").status_code == 404

    own = ben.chat("1003")
    seen = [page, rows, *(ben.say(own, text) for text in ("/history", f"/history {entry['id']}"))]
    seen.append(ben.say(own, f"/undo {entry['id']}"))
    assert len(titles(box, "1003")) == 2
    undo = ben.approve(own)
    assert (undo["status"], titles(box, "1003")) == ("applied", [])
    ben.say(own, "What happened?")
    seen += [undo, ben.ok("GET", f"/v1/changes/{undo['id']}/items"), model.requests]
    assert PRIVATE not in json.dumps(seen) and chat not in json.dumps(seen)

    newer, older = history(anna, "1003")["items"]
    assert (newer["kind"], newer["proposer"], newer["undo_of"]) == ("undo", "ben", entry["id"])
    assert (older["status"], older["can_undo"]) == ("undone", False)
    assert "nothing_to_undo" in json.dumps(anna.say(anna.chat("1003"), f"/undo {entry['id']}")[-1])


def test_of_two_peoples_undos_only_the_newer_can_be_approved(server, box):
    anna, ben = server.client(), server.client()
    chat, change = apply(anna, ["1004"], add("Twice"))
    hers = anna.ok("POST", f"/v1/changes/{change['id']}/undo")
    ben.say(his := ben.chat("1004"), f"/undo {change['id']}")
    assert anna.post(f"/v1/changes/{hers['id']}/approve", json={"digest": hers["digest"]}).status_code == 409
    ben.approve(his)
    original = anna.ok("GET", f"/v1/changes/{change['id']}")
    assert (original["status"], original["can"]["undo"]) == ("undone", False)
    assert "nothing_to_undo" in json.dumps(anna.say(chat, "/undo")[-1]) and "Twice" not in titles(box, "1004")


def test_a_set_over_several_channels_shows_and_is_undone_only_where_the_reader_is(server, box):
    wide, narrow = server.client(), server.client(channels=["1011"])
    _, change = apply(wide, ["1010", "1011", "1012"], add("Everywhere"))
    [entry] = history(narrow, "1011")["items"]
    assert (entry["channels"], entry["summary"]) == (["1011"], "rules: 1 created")
    assert narrow.get("/v1/channels/1010/history").status_code == 403
    assert narrow.get(f"/v1/history/{change['parts'][0]['id']}/items").status_code == 404
    chat = narrow.chat("1011")
    assert "change_not_found" in json.dumps(narrow.say(chat, f"/undo {change['parts'][0]['id']}")[-1])
    narrow.say(chat, f"/undo {entry['id']}")
    narrow.approve(chat)
    assert ["Everywhere" in titles(box, each) for each in ("1010", "1011", "1012")] == [True, False, True]

    wide.say(chat := wide.chat(), "/select 1010-1012")
    _, whole = wide.say(chat, "/history").activities("history")[0]["items"]
    assert (whole["channels"], whole["summary"]) == (["1010", "1011", "1012"], "rules: 3 created")
    wide.say(chat, f"/undo {whole['id']}")
    assert wide.approve(chat)["counts"]["done"] == 2
    assert not any("Everywhere" in titles(box, each) for each in ("1010", "1011", "1012"))


def test_filters_pages_and_retention(server):
    carl, dana = server.client("carl"), server.client("dana")
    made = [
        apply(carl, ["1020"], add("봄맞이 Sale"))[1]["id"],
        apply(dana, ["1020"], "UPDATE api.rules SET title = 'Summer' WHERE title = '봄맞이 Sale'")[1]["id"],
        apply(dana, ["1020"], "UPDATE api.rules SET state = 'paused' WHERE title = 'Summer'")[1]["id"],
        apply(carl, ["1020"], add("Other"))[1]["id"],
    ]

    def found(**query):
        return [made.index(each["id"]) for each in history(carl, "1020", **query)["items"]]

    record = carl.ok("GET", f"/v1/history/{made[0]}/items")["items"][0]["record_id"]
    assert found(record="봄맞이 sale") == found(record="summer") == found(record=record) == [2, 1, 0]
    assert found(record="Closed") == found(record="%") == found(user="dan") == []
    assert found(user="dana") == [2, 1]
    times = [datetime.fromisoformat(each["approved_at"]) for each in history(carl, "1020")["items"]]
    assert found(since=(times[1] + (times[2] - times[1]) / 2).isoformat()) == [3, 2]
    assert found(since=times[-1].date(), until=times[0].date()) == [3, 2, 1, 0]
    assert found(until=times[-1].date() - timedelta(days=1)) == []
    assert found(limit=3, after=history(carl, "1020", limit=3)["next"]) == [0]
    for query, code in (({"since": "Tuesday"}, "bad_date"), ({"after": "x"}, "bad_cursor")):
        assert carl.get("/v1/channels/1020/history", params=query).json()["code"] == code

    engine = sa.create_engine(server.database_url.replace("postgresql://", "postgresql+psycopg://"))
    with engine.begin() as connection:
        aging = sa.update(change_sets).where(change_sets.c.id == made[0])
        connection.execute(aging.values(created_at=time.time() - 31 * 86400))
    engine.dispose()
    assert found() == [3, 2, 1] and carl.get(f"/v1/history/{made[0]}/items").status_code == 404


def test_a_viewer_reads_the_history_and_cannot_undo(server):
    _, change = apply(server.client(), ["1021"], add("Seen"))
    viewer = server.client(role="viewer")
    assert [each["can_undo"] for each in history(viewer, "1021")["items"]] == [False]
    assert "role_forbidden" in json.dumps(viewer.say(viewer.chat("1021"), f"/undo {change['id']}")[-1])


def test_the_model_finds_who_changed_a_rule_and_proposes_the_undo(server, model, box):
    box.create("1022", "rules", title="Hours", instruction="Nine to five.")
    edit = "UPDATE api.rules SET instruction = 'Ten to six.' WHERE title = 'Hours'"
    _, change = apply(server.client("erin"), ["1022"], edit)
    user, today = server.client(), datetime.fromisoformat(change["created_at"]).astimezone(UTC).date()
    model.script(calls("run_command", text=f"/history since={today} Hours"), says("Erin did."))
    user.say(chat := user.chat("1022"), "이 규칙 누가 바꿨어?")
    told = last_output(model.requests[-1])
    assert all(each in told for each in (change["id"], "proposed by erin", "Nine to five", "Ten to six"))
    model.script(calls("run_command", text=f"/undo {change['id']}"))
    user.say(chat, "되돌려 줘")
    user.approve(chat)
    assert box.records("1022", "rules")[-1]["instruction"] == "Nine to five."
