"""Rows are decided together, and an approver sees what a revision changed."""

import os

import pytest

from tests.changes.job import Job, counts, refusal, rules, table, titles
from tests.changes.test_applying import fail_rows
from tests.cli.conftest import Terminal

HEADER = ["title", "instruction", "priority"]
ROWS = [["a", "x", "1"], ["b", "x", "high"], ["c", "x", "low"], ["a", "y", "1"], ["d", "x", "2"]]


def reasons(job, change, status):
    return job.user.ok("GET", f"/v1/changes/{change['id']}/reasons", params={"status": status})["items"]


def test_quarantined_rows_are_decided_by_reason_or_all_at_once(job):
    change = job.preview(table(HEADER, *ROWS))
    number, duplicate = reasons(job, change, "quarantined")
    assert (number["count"], number["reason"].startswith("For example: priority: ")) == (2, True)
    assert (duplicate["count"], "same key" in duplicate["reason"]) == (1, True)
    change = job.revise(change, skip=[0], quarantined={"decision": "include"})
    assert [item["status"] for item in job.items(change)][:4] == ["skipped", *["quarantined"] * 2, "pending"]
    gone = {"decision": "skip", "reason": duplicate["id"]}
    reply = job.post(change, "revise", digest=change["digest"], quarantined=gone)
    assert refusal(reply) == (409, "nothing_to_decide")
    corrected = [{"index": 1, "values": {"priority": "3"}}]
    change = job.revise(change, correct=corrected, quarantined={"decision": "skip", "reason": number["id"]})
    assert counts(job.approve(change)) == {"done": 3, "skipped": 2}


def test_unknown_rows_are_decided_by_reason_or_all_at_once(stored_job, desk):
    job = stored_job
    fail_rows(desk, {1: "lose", 2: 503, 3: "lose", 4: "lose"})
    change = job.imported(rules(5))
    lost, refused = reasons(job, change, "unknown")
    assert (lost["count"], refused["count"], "503" in refused["reason"]) == (3, 1, True)
    for body in ({}, {"all": True, "items": [0]}, {"items": [0], "reason": lost["id"]}):
        assert refusal(job.post(change, "decide", decision="skip", **body)) == (422, "invalid_request")
    job.do(change, "decide", all=True, reason=refused["id"], decision="skip")
    job.do(change, "decide", all=True, decision="resend")
    assert counts(job.resume(change)) == {"done": 4, "skipped": 1}
    assert titles(2)[-1] not in job.titles()


def test_a_second_approver_sees_what_changed_since_the_digest_they_saw(stored_job):
    job = Job(stored_job.server, stored_job.desk, environment="production")
    approver = job.another()
    first = job.preview(table(HEADER, *ROWS))
    second = job.revise(first, skip=[4], correct=[{"index": 0, "values": {"instruction": "new"}}])
    third = job.revise(second, include=[4], correct=[{"index": 1, "values": {"priority": "7"}}])
    assert [each["revision"] for each in (first, second, approver.get(third))] == [1, 2, 3]
    assert refusal(approver.post(first, "approve", digest=first["digest"])) == (409, "digest_mismatch")

    edited, corrected = approver.items(first, since=first["digest"])
    assert (edited["was"]["values"]["instruction"], edited["values"]["instruction"]) == ("x", "new")
    assert (corrected["was"]["status"], corrected["status"]) == ("quarantined", "pending")
    assert [item["index"] for item in approver.items(first, since=second["digest"])] == [1, 4]
    path = f"/v1/changes/{first['id']}/items"
    assert approver.user.ok("GET", path, params={"since": first["digest"], "limit": 1})["total"] == 2
    assert approver.items(first, since=third["digest"]) == []
    assert refusal(approver.user.get(path, params={"since": "other"})) == (422, "unknown_digest")


def test_items_that_the_model_added_since_a_digest_are_new(job):
    job.use(*(job.api("POST", "rules", {"title": title, "instruction": "x"}) for title in "ab"))
    first, _ = job.user.events(job.chat).activities("change_set")
    assert [(item["label"], item["was"]) for item in job.items(first, since=first["digest"])] == [("b", None)]


@pytest.fixture
def terminal(job, tmp_path):
    (tmp_path / "rules.csv").write_text(table(HEADER, *ROWS))
    arguments = ["import", tmp_path / "rules.csv", "--channel", job.channel, "--url", job.server.url]
    screen = Terminal([*arguments, "--language", "en"], os.environ | {"DESKHAND_API_KEY": job.user.key})
    yield screen
    screen.close()


def test_the_terminal_decides_rows_together_and_offers_only_what_is_allowed(job, desk, terminal):
    desk.fault = lambda write: "lose" if write.number <= 2 else None
    for question, answer in [
        ("d = decide on the rows set aside", "d"),
        ("a = all, Enter = later:", "1"),
        ("s = leave them out, Enter = later:", "s"),
        ("2 skipped, 1 set aside", None),
        ("set aside, Enter = later:", "y"),
        ("What next? r = resume, d = decide on the unknown rows, Enter = later:", "d"),
        ("r = send them again, s = leave them out, Enter = later:", "r"),
        ("What next? r = resume, Enter = later:", "r"),
    ]:
        terminal.expect(question)
        if answer:
            terminal.type(f"{answer}\n")
    assert (terminal.exit(), job.titles()) == (1, ["a", "d"])
