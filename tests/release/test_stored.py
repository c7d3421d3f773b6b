"""What the release stored opens whole, and its unfinished work can be finished.

`scripts/release-data` made `stored/`. If a test here fails, mend the code: users cannot make their data anew.
"""

import hashlib
import json
import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import boto3
import psycopg
import pytest

from tests.release.comparing import losses
from tests.runtime.plans.playing import Cast, answers, part_of, statuses, told, writes
from tests.support.client import Client
from tests.support.model import says
from tests.support.sandbox import Sandbox, sandbox
from tests.support.server import Server
from tests.support.sizes import stores

STORED = Path(__file__).parent / "stored"
SECRET_KEY = "the-secret-key-of-the-release-fixture"
FORMS = {
    "sqlite": ("sqlite", "one-process"),
    "postgresql": ("postgresql", "replicas"),
    "backup": ("sqlite", "one-process"),
    "backup-into-postgresql": ("sqlite", "replicas"),
}


@dataclass
class Opened:
    """Today's server on the release's data. `served` is what it gave before any test changed that data."""

    server: Server
    box: Sandbox
    user: Client
    record: dict
    served: dict

    def change(self, name):
        """A change set's chat, and the set and its items as the release served them."""
        chat, served = self.record["chats"][name], self.record["served"]
        (change,) = served[f"/v1/chats/{chat}/changes"]["items"]
        return chat, change, served[f"/v1/changes/{change['id']}/items"]["items"]


def load_dump(source, env):
    with psycopg.connect(env["DESKHAND_DATABASE_URL"]) as db:
        db.execute((source / "dump.sql").read_text(encoding="utf-8"))
    bucket = boto3.client(
        "s3",
        endpoint_url=env["AWS_ENDPOINT_URL"],
        aws_access_key_id=env["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=env["AWS_SECRET_ACCESS_KEY"],
        region_name=env["AWS_DEFAULT_REGION"],
    )
    for file in (source / "data" / "files").iterdir():
        bucket.put_object(Bucket=env["DESKHAND_S3_BUCKET"], Key=file.name, Body=file.read_bytes())


def fetch(user, path):
    if path.endswith("/events"):
        return user.events(path.split("/")[3])
    reply = user.get(path)
    return hashlib.sha256(reply.content).hexdigest() if path.endswith("/content") else reply.json()


@pytest.fixture(scope="module", params=FORMS)
def opened(request, model_server, tmp_path_factory):
    form, folder = request.param, tmp_path_factory.mktemp("release")
    source, size = STORED / FORMS[form][0], FORMS[form][1]
    record = json.loads((source / "record.json").read_text(encoding="utf-8"))
    shutil.copy(source / "sandbox.db", folder)
    with stores(size) as settings, sandbox(folder) as box:
        server = Server(folder, settings | box.env | model_server.env)
        if form == "sqlite":
            shutil.copytree(source / "data", folder / "data")
        elif form == "postgresql":
            server.env["DESKHAND_SECRET_KEY"] = SECRET_KEY
            load_dump(source, server.env)
        else:
            server.env["DESKHAND_SECRET_KEY"] = (source / "data" / "secret.key").read_text()
            restored = server.run("restore", source / "backup.zip")
            assert restored.returncode == 0 and "DESKHAND_SECRET_KEY" not in restored.stderr, restored.stderr
        with closing(server.start()):
            user = server.client(key=record["keys"]["admin"])
            yield Opened(server, box, user, record, {path: fetch(user, path) for path in record["served"]})
            assert "Traceback" not in server.log, server.log


def test_chats_logs_files_rows_ledgers_and_the_audit_trail_are_served_as_they_were(opened):
    assert list(losses(opened.record["served"], opened.served)) == []


def test_keys_keep_their_grants_and_ended_ones_stay_ended(opened):
    keys = {name: opened.server.client(key=key) for name, key in opened.record["keys"].items()}
    answered = {name: client.get("/v1/me").status_code for name, client in keys.items()}
    assert answered == {"admin": 200, "viewer": 200, "expired": 401, "revoked": 401}
    viewer = keys["viewer"]
    assert viewer.ok("GET", "/v1/me")["role"] == "viewer"
    assert [each["id"] for each in viewer.ok("GET", "/v1/channels")["items"]] == ["1001"]
    assert viewer.get(f"/v1/chats/{opened.record['chats']['talk']}").status_code == 404
    listed = json.loads(opened.server.run("keys", "list", "--json").stdout)
    assert list(losses(opened.record["keys_listed"], listed)) == []


def test_a_chat_goes_on_with_its_history_and_its_files(opened, model):
    user, chat = opened.user, opened.record["chats"]["talk"]
    assert (user.say(chat, "How long do returns take?", id="first").text, model.requests) == (
        "Within 14 days.",
        [],
    )
    model.script(says("Still 14."))
    assert user.say(chat, "Are you sure?").text == "Still 14."
    history = told(model.requests[0])
    said = ["How long do returns take?", "반품 배송비는 무료입니다.", "Within 14 days.", "Are you sure?"]
    places = [history.index(each) for each in said]
    assert places == sorted(places)
    hits = user.ok("GET", f"/v1/chats/{chat}/search", params={"q": "반품 배송비"})["items"]
    assert "manual.md" in [hit["name"] for hit in hits]


def test_an_inbound_thread_keeps_its_chat_and_drops_a_repeat(opened):
    mail = {"id": "mail-1", "thread": "hello", "source": "email", "text": "Hello there.", "channel": "1001"}
    reply = opened.user.ok("POST", "/v1/inbound", json=mail)
    assert (reply["chat_id"], reply["repeated"]) == (opened.record["chats"]["inbound"], True)


def test_the_proposal_is_approved_by_its_old_digest(opened):
    user, (chat, change, items) = opened.user, opened.change("proposed")
    path = f"/v1/changes/{change['id']}"
    assert user.post(f"{path}/approve", json={"digest": "0" * 64}).json()["code"] == "digest_mismatch"
    assert user.post(f"{path}/approve", json={"digest": change["digest"]}).status_code == 202
    assert user.events(chat).ending == "success"
    now = user.ok("GET", path)
    assert (now["status"], now["counts"]["done"]) == ("applied", len(items))
    assert {item["action"] for item in items} == {"update", "delete"}
    for item in items:
        reply = opened.box.http.get(item["path"])
        if item["action"] == "delete":
            assert reply.status_code == 404
        else:
            assert list(losses(item["body"], reply.json())) == []


def test_an_expired_proposal_stays_expired(opened):
    _, change, _ = opened.change("expired")
    reply = opened.user.post(f"/v1/changes/{change['id']}/approve", json={"digest": change["digest"]})
    assert (reply.status_code, reply.json()["code"]) == (409, "change_expired")


def test_the_half_applied_set_resumes_and_writes_no_row_twice(opened):
    user, (chat, change, items) = opened.user, opened.change("partial")
    landed = opened.box.records("1003", "rules")
    assert len(landed) == change["counts"]["done"] + change["counts"]["unknown"] < len(items)
    assert user.post(f"/v1/changes/{change['id']}/resume", json={}).status_code == 202
    assert user.events(chat).ending == "success"
    now = user.ok("GET", f"/v1/changes/{change['id']}")
    assert (now["status"], now["counts"]["done"]) == ("applied", len(items))
    rules = opened.box.records("1003", "rules")
    assert rules[: len(landed)] == landed
    assert sorted((rule["title"], rule["instruction"]) for rule in rules) == sorted(
        (item["body"]["title"], item["body"]["instruction"]) for item in items
    )


def test_the_applied_set_is_undone(opened):
    user, (chat, change, _) = opened.user, opened.change("applied")
    assert opened.box.records("1001", "knowledge") != opened.record["knowledge_before"]
    assert user.ok("POST", f"/v1/changes/{change['id']}/undo")["undo_of"] == change["id"]
    undone = user.approve(chat)
    assert (undone["status"], undone["counts"]["done"]) == ("applied", 3)
    assert opened.box.records("1001", "knowledge") == opened.record["knowledge_before"]


def test_the_plan_resumes_with_only_what_was_left(opened, model):
    cast, report = Cast(model), "1001 is healthy [C1], and 1004 is not."
    cast["one channel's diagnosis"] = answers(writes={"audit": "1004 has faults."})
    cast["Write `report`"] = writes(report=report)
    events = opened.user.say(opened.record["chats"]["plan"], "/resume")
    assert (events.ending, statuses(events)) == ("success", ["done", "done"])
    assert report in events.text
    assert [part_of(request) for request in cast.requests["one channel's diagnosis"]] == ["1004"]
    assert "1001 is healthy." in told(cast.requests["Write `report`"][0])
    assert events.activities("claims")[0]["claims"][0]["quote"] == "1001"
