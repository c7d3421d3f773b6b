"""A set's status, and the actions that it offers, stay true through Stop, undo and resume in any order."""

from tests.changes.job import counts, refusal, rules, titles
from tests.changes.test_applying import fail_rows, held, hold_from, stop


def offered(change):
    return {action for action, allowed in change["can"].items() if allowed}


def stopped_after(job, change, done):
    """Approves `change`, and stops it once the API has `done` of its writes."""
    first_held = len(job.desk.writes) + done - 3
    job.desk.release.clear()
    hold_from(job.desk, first_held)
    assert offered(job.start(change)) == {"stop"}
    held(job.desk, first_held)
    stop(job)
    job.desk.fault = lambda write: None
    return job.get(change)


def test_a_stopped_set_that_was_undone_cannot_be_resumed(stored_job):
    job = stored_job
    change = stopped_after(job, job.preview(rules(60)), 20)
    assert offered(change) == {"resume", "send_rest", "undo"}
    undo = job.do(change, "undo")
    assert "can no longer be resumed: 40" in " ".join(undo["warnings"])
    job.approve(undo)
    change = job.get(change)
    assert (change["status"], change["undone"], offered(change)) == ("undone", 20, set())
    assert (job.post(change, "resume", retry_failed=False).status_code, job.titles()) == (409, [])
    assert "is undone: 40 pending, 20 done. Of the done items, an undo has taken back 20." in job.told()


def test_a_resume_withdraws_the_undo_that_covers_only_part(job):
    change = stopped_after(job, job.preview(rules(12)), 6)
    undo = job.do(change, "undo")
    assert (counts(job.resume(change)), job.get(undo)["status"]) == ({"done": 12}, "rejected")
    job.approve(job.do(change, "undo"))
    assert (job.get(change)["status"], job.titles()) == ("undone", [])


def test_a_new_undo_takes_over_from_one_that_was_stopped(job):
    change = job.imported(rules(12))
    first = stopped_after(job, job.do(change, "undo"), 5)
    change = job.get(change)
    assert (change["status"], change["undone"], offered(change)) == ("applied", 5, {"undo"})
    assert "7 to delete" in job.say("/undo").text
    job.approve()
    assert (job.get(change)["status"], job.titles()) == ("undone", [])
    assert (offered(job.get(first)), job.get(first)["pause"]["code"]) == ({"undo"}, "undone")
    assert refusal(job.post(first, "resume", retry_failed=True)) == (409, "change_undone")


def test_an_unknown_write_keeps_a_set_from_being_called_undone(job, desk):
    fail_rows(desk, {1: "lose", 2: 422})
    change = job.imported(rules(3))
    assert offered(change) == {"resume", "send_rest", "retry", "decide", "undo"}
    job.approve(job.do(change, "undo"))
    change = job.get(change)
    assert (change["status"], change["undone"], offered(change)) == ("partial", 1, {"decide"})
    assert refusal(job.post(change, "decide", all=True, decision="resend")) == (409, "change_undone")
    assert job.do(change, "decide", all=True, decision="skip")["status"] == "undone"


def test_a_set_stands_again_once_its_undo_is_undone(job):
    change = job.imported(rules(2))
    undo = job.approve(job.do(change, "undo"))
    job.approve(job.do(undo, "undo"))
    assert [job.get(each)["status"] for each in (change, undo)] == ["applied", "undone"]
    assert (job.get(change)["undone"], job.titles()) == (0, titles(2))
