"""Who may approve what, and how a proposal is revised first."""

import time

import pytest
import sqlalchemy as sa

from deskhand.storage.database import Database
from deskhand.storage.ledger_tables import change_sets
from tests.changes.job import Job, counts, refusal, rules, table, titles

ACTIONS = {
    "approve": {"digest": "d"},
    "revise": {"digest": "d"},
    "decide": {"items": [0], "decision": "skip"},
    "reject": None,
    "resume": None,
    "undo": None,
}


def attempts(client, change, actions=ACTIONS):
    path = f"/v1/changes/{change['id']}"
    return {refusal(client.post(f"{path}/{action}", json=ACTIONS[action])) for action in actions}


def reads(client, change):
    return {
        client.get(f"/v1/changes/{change['id']}{part}").status_code for part in ("", "/items", "/report.xlsx")
    }


def test_only_the_route_with_the_digest_approves(job, desk):
    change = job.preview(rules(2))
    job.say("yes, I approve")
    assert refusal(job.post(change, "approve", digest="0" * 64)) == (409, "digest_mismatch")
    assert (job.get(change)["status"], desk.writes) == ("proposed", [])
    assert counts(job.approve(change)) == {"done": 2}


def test_a_rejected_set_cannot_be_approved_and_the_model_hears_of_it(job):
    change = job.preview(rules(2))
    assert job.do(change, "reject")["status"] == "rejected"
    assert refusal(job.post(change, "approve", digest=change["digest"])) == (409, "already_decided")
    assert attempts(job.user, change, ["resume", "undo", "decide"]) == {(409, "wrong_status")}
    assert "Nothing was written. A person rejected it." in job.told()


def test_a_proposal_expires_after_a_day(stored_job):
    job, change = stored_job, stored_job.preview(rules(2))
    db, ours = Database(job.server.database_url), change_sets.c.id == change["id"]
    with db.engine.begin() as connection:
        assert connection.scalar(sa.select(change_sets.c.expires_at).where(ours)) == pytest.approx(
            time.time() + 86400, abs=600
        )
        connection.execute(sa.update(change_sets).where(ours).values(expires_at=time.time()))
    db.close()
    assert (job.get(change)["status"], any(job.get(change)["can"].values())) == ("expired", False)
    assert refusal(job.post(change, "approve", digest=change["digest"])) == (409, "change_expired")


def test_leaving_out_and_correcting_rows_makes_a_new_digest(stored_job):
    job = stored_job
    rows = [["a", "x", "1"], ["b", "x", "high"], ["a", "second", "2"], ["c", "x", "3"]]
    change = job.preview(table(["title", "instruction", "priority"], *rows))
    revised = job.revise(change, skip=[0], include=[2], correct=[{"index": 1, "values": {"priority": "7"}}])
    assert (counts(revised), revised["digest"] != change["digest"]) == ({"pending": 3, "skipped": 1}, True)
    assert refusal(job.post(change, "approve", digest=change["digest"])) == (409, "digest_mismatch")
    assert refusal(job.post(change, "revise", digest=change["digest"], skip=[1])) == (409, "digest_mismatch")
    job.approve(revised)
    assert sorted((each["title"], each["priority"]) for each in job.records()) == [
        ("a", 2),
        ("b", 7),
        ("c", 3),
    ]


def test_a_correction_is_checked_like_a_cell(job):
    change = job.preview(
        table(["title", "instruction", "priority"], ["a", "x", "1"], ["b", "x", "2"], ["c", "x", "3"])
    )
    wrong = [{"index": 1, "values": {"title": "A"}}, {"index": 2, "values": {"priority": "-1"}}]
    change = job.revise(change, correct=wrong)
    assert [item["code"] for item in job.items(change)] == [None, "duplicate", "invalid"]
    for body, code in [
        ({"skip": [3]}, "no_such_item"),
        ({"skip": [0], "include": [0]}, "invalid_request"),
        ({"correct": [{"index": 0, "values": {"titel": "x"}}]}, "unknown_field"),
    ]:
        assert refusal(job.post(change, "revise", digest=change["digest"], **body)) == (422, code)
    assert job.get(change) == change


def test_items_come_in_pages(job):
    change = job.preview(rules(5) + "no reply,\n")
    path = f"/v1/changes/{change['id']}/items"
    first = job.user.ok("GET", path, params={"limit": 3, "status": "pending"})
    rest = job.user.ok("GET", path, params={"limit": 3, "status": "pending", "after": first["next"]})
    assert [item["label"] for item in first["items"] + rest["items"]] == titles(5)
    assert (first["total"], rest["next"]) == (5, None)


def test_a_stranger_finds_no_such_set(job):
    change, stranger = job.preview(rules(1)), job.server.client(role="admin")
    assert (reads(stranger, change), attempts(stranger, change)) == ({404}, {(404, "change_not_found")})


def test_a_viewer_can_export_but_neither_propose_nor_approve(job, desk):
    change = job.preview(rules(1))
    demoted = job.server.client(change["proposer"], role="viewer")
    assert (reads(demoted, change), attempts(demoted, change)) == ({200}, {(403, "role_forbidden")})
    viewer = job.another(user=job.server.client(role="viewer"))
    file = viewer.upload(rules(1))
    assert "viewer" in viewer.say("/import").text
    results = viewer.use(
        viewer.api("POST", "rules", {"title": "a", "instruction": "x"}),
        *(
            (name, {"file_id": file["id"], "resource": "rules"})
            for name in ("propose_import", "interpret_rows")
        ),
    )
    assert [result.split(":")[0] for result in results] == ["Error (role_forbidden)"] * 3
    assert viewer.export("rules")
    assert (viewer.user.ok("GET", f"/v1/chats/{viewer.chat}/changes")["items"], desk.writes) == ([], [])


def test_a_user_who_lost_the_channel_cannot_approve(job):
    change = job.preview(rules(1))
    moved = job.server.client(change["proposer"], channels=["elsewhere"])
    assert (reads(moved, change), attempts(moved, change)) == ({403}, {(403, "channel_forbidden")})


def test_a_second_approver_sees_the_set_and_never_the_chat(stored_job):
    server = stored_job.server
    job = Job(server, stored_job.desk, environment="production")
    file = job.upload(rules(2))
    assert "someone else approves" in job.say("/import").text
    change = job.newest()
    assert (change["needs_second_approver"], change["can"]["approve"]) == (True, False)
    for unfit in (
        server.client(channels=["elsewhere"]),
        server.client(channels=[job.channel], role="viewer"),
    ):
        assert (reads(unfit, change), attempts(unfit, change)) == ({404}, {(404, "change_not_found")})
        assert unfit.ok("GET", "/v1/changes")["items"] == []

    approver = server.client(channels=[job.channel])
    [seen] = approver.ok("GET", "/v1/changes")["items"]
    assert (seen["id"], seen["chat_id"], seen["can"]["approve"]) == (change["id"], None, True)
    assert reads(approver, change) == {200}
    paths = [f"/v1/chats/{job.chat}{part}" for part in ("", "/events", "/changes")] + [
        f"/v1/files/{file['id']}"
    ]
    assert {approver.get(path).status_code for path in paths} == {404}
    assert attempts(approver, change, ["revise", "resume", "undo", "decide"]) == {(403, "proposer_only")}
    started = approver.post(f"/v1/changes/{change['id']}/approve", json={"digest": seen["digest"]})
    assert (started.status_code, job.chat in started.text) == (202, False)
    assert counts(job.ended(change)) == {"done": 2}
    undo = job.do(change, "undo")
    assert refusal(job.post(undo, "approve", digest=undo["digest"])) == (403, "second_approver_required")


def test_the_ledger_outlives_its_chat(stored_job):
    job = stored_job
    applied, proposed = job.imported(rules(1)), job.preview(rules(2))
    job.user.ok("DELETE", f"/v1/chats/{job.chat}")
    assert (counts(job.get(applied)), job.get(proposed)["status"]) == ({"done": 1}, "rejected")
    assert attempts(job.user, applied) == {(409, "chat_deleted")}
