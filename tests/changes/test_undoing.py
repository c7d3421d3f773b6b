"""An undo is a change set like any other, and takes back only what is still as it was left."""

import copy
import json

from tests.changes.job import counts, refusal, rules, table, titles


def test_it_takes_back_creates_updates_and_deletes(stored_job, desk):
    job = stored_job
    kept, gone = job.add(title="kept", instruction="old"), job.add(title="gone", instruction="x", priority=0)
    job.use(
        job.api("POST", "rules", {"title": "new", "instruction": "x"}),
        job.api("PATCH", f"rules/{kept['id']}", {"instruction": "new", "condition": "when", "code": "7"}),
        job.api("DELETE", f"rules/{gone['id']}"),
    )
    change = job.approve()
    reply = job.post(change, "undo")
    undo = reply.json()
    assert (reply.status_code, undo["status"], undo["undo_of"], len(desk.writes)) == (
        201,
        "proposed",
        change["id"],
        3,
    )
    assert counts(job.approve(undo)) == {"done": 3}
    restored, recreated = job.records()
    assert restored == kept | {"condition": None, "code": ""}
    assert (recreated == gone | {"id": recreated["id"]}, "id" in desk.writes[3].body) == (True, False)
    assert refusal(job.post(change, "undo")) == (409, "nothing_to_undo")


def test_it_refuses_records_that_changed_before_or_after_its_preview(stored_job, desk):
    job, change = stored_job, stored_job.imported(rules(4))
    early, late, removed, _ = sorted(job.records(), key=lambda record: record["title"])
    early["instruction"] = "edited"
    desk.remove(job.channel, removed)
    undo = job.do(change, "undo")
    assert counts(undo) == {"pending": 2, "unchanged": 1, "quarantined": 1}
    assert "changed since: instruction" in job.items(undo, status="quarantined")[0]["reason"]
    undo = job.revise(undo, include=[3])
    late["priority"] = 5
    assert counts(job.approve(undo)) == {"done": 1, "failed": 1, "unchanged": 1, "quarantined": 1}
    assert job.titles() == titles(2)


def test_it_spares_what_the_import_found_there(job):
    job.preview(rules(3))
    job.add(title=titles(1)[0], instruction="안내")
    job.approve(job.do(job.approve(), "undo"))
    assert job.titles() == titles(1)


def test_of_a_partial_set_it_names_what_was_inferred_and_what_is_unknown(job, desk):
    desk.fault = lambda write: {"규칙 001": "drop", "규칙 002": "lose"}.get((write.body or {}).get("title"))
    undo = job.do(job.imported(rules(3)), "undo")
    warnings = " ".join(undo["warnings"])
    assert "not confirmed by the API: 1 (규칙 001)" in warnings
    assert "unknown are not undone: 1" in warnings
    assert (counts(job.approve(undo)), job.titles()) == ({"done": 2}, [])


def test_only_the_newest_undo_of_a_set_stays_open(stored_job):
    job, change = stored_job, stored_job.imported(rules(2))
    first, second = job.do(change, "undo"), job.do(change, "undo")
    assert (job.get(first)["status"], job.get(second)["status"]) == ("rejected", "proposed")


def test_a_request_with_no_opposite_is_flagged(job):
    job.use(job.api("POST", "publish"), job.api("POST", "logs", {"line": "x"}))
    assert "Writes that cannot be undone: 2." in job.newest()["warnings"]
    undo = job.do(job.approve(), "undo")
    assert (counts(undo), undo["can"]["approve"]) == ({"quarantined": 2}, False)
    assert refusal(job.post(undo, "revise", digest=undo["digest"], include=[1])) == (422, "not_correctable")


def test_a_value_that_cannot_be_cleared_again_is_flagged(job):
    job.add(title="a", instruction="x")
    change = job.preview(table(["title", "priority"], ["a", "1"]))
    assert change["warnings"] == ["Writes that cannot be undone: 1."]
    [item] = job.items(job.do(job.approve(), "undo"))
    assert (item["status"], item["reason"]) == ("quarantined", "priority cannot be put back as it was")


def test_each_undo_command_goes_further_back_also_past_a_changed_record(job):
    job.imported(rules(1))
    job.imported(rules(3))
    job.records()[-1]["instruction"] = "edited"
    assert "1 to delete, 1 set aside" in job.say("/undo").text
    job.approve()
    assert "규칙 001" in job.say("/undo").text
    job.approve()
    assert [record["instruction"] for record in job.records()] == ["edited"]
    assert "nothing to undo" in job.say("/undo").text


def test_hidden_fields_are_kept_and_restored_but_never_shown(job):
    secret = "https://hooks.example/s3cr3t"
    job.add("notes", name="edited", text="old", secret=secret)
    gone = job.add("notes", name="gone", text="x", secret=secret)
    job.add("notes", name="rotated", text="x", secret=secret)
    before = copy.deepcopy(job.records("notes"))
    changes = [
        job.imported(table(["name", "text", "secret"], ["edited", "new", ""], ["rotated", "x", "typed"]))
    ]
    assert job.records("notes")[0]["secret"] == secret
    job.use(job.api("DELETE", f"notes/{gone['id']}"))
    changes.append(job.approve())
    for _ in range(2):
        job.say("/undo")
        changes.append(job.approve())
    assert [job.records("notes")[at] | {"id": 0} for at in (0, 2, 1)] == [each | {"id": 0} for each in before]
    cells = [list(sheet.values) for change in changes for sheet in job.report(change)]
    shown = [cells, [job.items(change) for change in changes], job.user.ok("GET", f"/v1/chats/{job.chat}")]
    assert "s3cr3t" not in json.dumps(shown) + job.told()
