"""The audit trail: what it holds, who reads how much of it, and what outlives a chat."""

import csv
import io
from datetime import UTC, datetime, timedelta
from pathlib import Path

import boto3
import pytest
import sqlalchemy as sa

from deskhand.storage.database import Database
from tests.support.model import calls, says
from tests.support.sizes import SIZES


@pytest.fixture(scope="module", params=SIZES)
def size(request):
    return request.param


@pytest.fixture(scope="module")
def admin(server):
    return server.client("auditor", role="admin")


def trail(client, **filters):
    """Oldest first."""
    return client.ok("GET", "/v1/audit", params=filters | {"limit": 1000})["items"][::-1]


def exported(client, **filters):
    reply = client.get("/v1/audit/export.csv", params=filters).raise_for_status()
    assert reply.content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"), newline="")))[::-1]


def try_calls(client, chat, model, *routes):
    turns = [calls("call_api", method=route.split()[0], path=route.split()[1]) for route in routes]
    model.script(*turns, says("Done."))
    return client.say(chat, "Go on")


def import_rules(client, chat, *titles):
    rows = "".join(f"{title},안내합니다\n" for title in titles)
    file = client.upload(chat, "rules.csv", f"title,instruction\n{rows}")
    client.say(chat, "/import rules", files=[file["id"]])
    return file


def test_it_says_who_asked_who_approved_and_how_each_write_went(server, admin):
    editor = server.client("민아")
    chat = editor.chat("1003")
    import_rules(editor, chat, f"환불 {chat}", f"배송 {chat}")
    change = editor.approve(chat)
    rows = trail(admin, chat_id=chat)
    assert {(row["user"], row["channel"], row["environment"]) for row in rows} == {
        ("민아", "1003", "sandbox")
    }
    decisions = [row["action"] for row in rows if row["action"] != "call"]
    assert decisions == ["asked", "proposed", "approved", "applied"]
    writes = [row for row in trail(admin, change_id=change["id"]) if row["method"] == "POST"]
    assert [(row["path"], row["outcome"], row["status"]) for row in writes] == [
        ("/channels/1003/rules", "ok", 201)
    ] * 2


def test_reads_failures_and_blocked_calls_are_there_at_once(user, admin, model):
    chat = user.chat("1001")
    routes = ["GET /channels/1001/rules", "GET /channels/1001/rules/none", "DELETE /channels/1001"]
    run = try_calls(user, chat, model, *routes)[0]["runId"]
    rows = trail(admin, chat_id=chat, action="call")
    assert [f"{row['method']} {row['path']}" for row in rows] == routes
    assert [(row["outcome"], row["status"]) for row in rows] == [
        ("ok", 200),
        ("error", 404),
        ("blocked", None),
    ]
    assert {row["run_id"] for row in rows} == {run}
    [blocked] = trail(admin, chat_id=chat, outcome="blocked")
    assert "not an allowed operation" in blocked["reason"]


@pytest.mark.parametrize("role", ["viewer", "editor"])
def test_only_an_admin_reads_it(server, role):
    client = server.client(role=role)
    for path in ("/v1/audit", "/v1/audit/export.csv"):
        assert client.get(path).json()["code"] == "role_forbidden"


def test_a_channels_admin_is_not_told_where_else_staff_aimed_a_call(server, user, admin, model):
    chat = user.chat("1004")
    try_calls(user, chat, model, "DELETE /channels/1004", "DELETE /channels/1005", "GET /channels/1005/rules")
    user.say(chat, "/diagnose 1005")
    tenant = server.client(channels=["1004"], role="admin")
    assert "1005" in {row["channel"] for row in trail(admin, chat_id=chat)}
    assert {row["channel"] for row in trail(tenant)} == {"1004"}
    blocked = trail(tenant, chat_id=chat, outcome="blocked")
    assert [row["path"] for row in blocked] == ["/channels/1004", None, None]
    assert not any("1005" in row["path"] + row["reason"] for row in exported(tenant))
    assert trail(admin, chat_id=chat, outcome="blocked")[1]["path"] == "/channels/1005"
    assert tenant.get("/v1/audit", params={"channel": "1005"}).status_code == 403


def test_pages_and_the_export_hold_the_same_records(user, admin):
    chat = user.chat("1002")
    user.say(chat, "/diagnose")
    whole, paged, after = trail(admin, chat_id=chat), [], ""
    while after is not None:
        page = admin.ok("GET", "/v1/audit", params={"chat_id": chat, "limit": 2, "after": after})
        paged, after = paged + page["items"], page["next"]
    assert len(whole) > 4
    assert paged[::-1] == whole
    texts = [{name: "" if value is None else str(value) for name, value in row.items()} for row in whole]
    assert exported(admin, chat_id=chat) == texts


def test_times_filter_it_and_bad_filters_are_named(user, admin):
    chat, before = user.chat(), datetime.now(UTC) - timedelta(seconds=1)
    user.say(chat, "/help")
    assert len(trail(admin, chat_id=chat, since=before.isoformat())) == 1
    assert trail(admin, chat_id=chat, until=before.replace(tzinfo=None).isoformat()) == []
    assert admin.get("/v1/audit", params={"after": "7"}).json()["code"] == "bad_cursor"
    assert "since" in admin.get("/v1/audit", params={"since": "yesterday"}).json()["detail"]


def test_the_export_keeps_text_from_running_as_a_formula(server, admin):
    client = server.client('=SUM(1,2);@"김"')
    chat = client.chat()
    client.say(chat, "/help")
    assert [row["user"] for row in exported(admin, chat_id=chat)] == ["'=SUM(1,2);'@\"김\""]


def stored_text(server):
    """Every row of every table."""
    db = Database(server.database_url)
    try:
        with db.engine.connect() as connection:
            names = sa.inspect(connection).get_table_names()
            return {name: repr(connection.exec_driver_sql(f'SELECT * FROM "{name}"').all()) for name in names}
    finally:
        db.close()


def has_body(server, file_id):
    env = server.env
    if "DESKHAND_S3_BUCKET" not in env:
        return any(Path(env["DESKHAND_DATA_DIR"], "files").rglob(f"*{file_id}*"))
    keys = {name: env[name.upper()] for name in ("aws_access_key_id", "aws_secret_access_key")}
    s3 = boto3.client("s3", env["AWS_DEFAULT_REGION"], endpoint_url=env["AWS_ENDPOINT_URL"], **keys)
    pages = s3.get_paginator("list_objects_v2").paginate(Bucket=env["DESKHAND_S3_BUCKET"])
    return any(file_id in key for key in pages.search("Contents[].Key") if key)


def test_deleting_a_chat_removes_its_words_and_files_and_keeps_the_record(server, user, admin, model):
    chat = user.chat("1006")
    note = user.upload(chat, "note.txt", "The wombat is in a file.")
    model.script(calls("read_file", file_id=note["id"]), says("The wombat is in an answer."))
    user.say(chat, "The wombat is in a message.")
    sheet = import_rules(user, chat, f"교환 {chat}")
    applied = user.approve(chat)
    import_rules(user, chat, "반품")
    proposal = user.newest_change(chat)
    before = trail(admin, chat_id=chat)
    assert "wombat" in stored_text(server)["events"]
    assert has_body(server, note["id"])

    user.ok("DELETE", f"/v1/chats/{chat}")
    assert [name for name, text in stored_text(server).items() if "wombat" in text] == []
    for file in (note, sheet):
        assert user.get(f"/v1/files/{file['id']}/content").status_code == 404
        assert not has_body(server, file["id"])
    *kept, last = trail(admin, chat_id=chat)
    assert (kept, last["action"]) == (before, "deleted_chat")
    [item] = user.ok("GET", f"/v1/changes/{applied['id']}/items")["items"]
    assert (item["status"], item["body"]["title"]) == ("done", f"교환 {chat}")
    assert user.get(f"/v1/changes/{applied['id']}/report.xlsx").is_success
    late = user.post(f"/v1/changes/{proposal['id']}/approve", json={"digest": proposal["digest"]})
    assert late.status_code == 409
