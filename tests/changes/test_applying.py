"""Each write goes at most once, and the ledger says truly what became of it."""

import time
from concurrent.futures import ThreadPoolExecutor

import sqlalchemy as sa

from deskhand.storage import tables
from deskhand.storage.database import Database
from tests.changes.job import counts, refusal, rules, table, titles
from tests.support.client import eventually

AT_ONCE = 4


def hold_from(desk, number):
    desk.fault = lambda write: "hold" if write.number >= number else None


def held(desk, number):
    eventually(lambda: len(desk.writes) == number + AT_ONCE - 1)


def fail_rows(desk, faults):
    """Each row meets its fault once."""
    left = {titles(row)[-1]: fault for row, fault in faults.items()}
    desk.fault = lambda write: left.pop((write.body or {}).get("title"), None)


def stop(job):
    """Lets the held writes go only once the cancel is stored."""
    db = Database(job.server.database_url)
    stored = sa.select(tables.runs.c.id).where(tables.runs.c.chat_id == job.chat, tables.runs.c.cancel)
    with ThreadPoolExecutor(1) as thread, db.engine.connect() as connection:
        stopping = thread.submit(job.user.post, f"/v1/chats/{job.chat}/cancel")
        eventually(lambda: connection.scalar(stored))
        job.desk.release.set()
        assert stopping.result().status_code == 204
    db.close()


def test_stop_starts_no_new_write_and_resume_sends_the_rest(stored_job, desk):
    job, change = stored_job, stored_job.preview(rules(50))
    hold_from(desk, 10)
    job.start()
    held(desk, 10)
    stop(job)
    stopped = job.get(change)
    assert (stopped["status"], stopped["pause"]["code"]) == ("partial", "stopped")
    assert (counts(stopped), len(desk.writes)) == ({"done": 13, "pending": 37}, 13)
    events = job.user.events(job.chat)
    assert (events.ending, "13 done, 37 not sent" in events.text) == ("cancelled", True)
    assert "is partial: 37 pending, 13 done" in job.told()
    assert len(desk.writes) == 13

    assert counts(job.resume(change)) == {"done": 50}
    assert job.titles() == titles(50)
    assert "is applied: 50 done" in job.told()


def test_after_a_kill_it_carries_on_by_itself_and_writes_nothing_twice(stored_job, desk):
    job, change = stored_job, stored_job.preview(rules(50))
    hold_from(desk, 20)
    job.start()
    held(desk, 20)
    job.server.kill()
    desk.release.set()
    job.server.start()
    ended = job.ended(change)
    assert (ended["status"], counts(ended)) == ("applied", {"done": 50})
    assert (job.titles(), len(desk.writes)) == (titles(50), 50)
    items = job.items(change)
    assert {item["record_id"] for item in items} == {str(record["id"]) for record in job.records()}
    assert sum(item["inferred"] for item in items) == AT_ONCE
    assert "is applied: 50 done" in job.told()


def test_two_approvals_at_once_start_one_run(stored_job, desk):
    job, change = stored_job, stored_job.preview(rules(6))
    with ThreadPoolExecutor(4) as threads:
        replies = threads.map(lambda _: job.post(change, "approve", digest=change["digest"]), range(4))
    assert sorted(reply.status_code for reply in replies) == [202, 409, 409, 409]
    assert (counts(job.ended(change)), len(desk.writes)) == ({"done": 6}, 6)


def test_two_chats_with_one_sheet_create_each_row_once(stored_job, desk):
    one, other = stored_job, stored_job.another()
    first, second = one.preview(rules(20)), other.preview(rules(25))
    hold_from(desk, 5)
    one.start()
    held(desk, 5)
    other.start()
    with other.user.following(other.chat) as stream:
        stream.until(lambda events: events.activities("change_set"))
    desk.release.set()
    assert counts(one.ended(first)) == {"done": 20}
    assert counts(other.ended(second)) == {"done": 5, "unchanged": 20}
    assert one.titles() == titles(25)


def test_a_set_that_waits_for_its_turn_can_be_stopped(job, desk):
    other = job.another()
    first, second = job.preview(rules(8)), other.preview(table(["title", "instruction"], ["late", "x"]))
    hold_from(desk, 1)
    job.start()
    held(desk, 1)
    other.start()
    other.user.ok("POST", f"/v1/chats/{other.chat}/cancel")
    assert counts(other.get(second)) == {"pending": 1}
    desk.release.set()
    assert (counts(job.ended(first)), job.titles()) == ({"done": 8}, titles(8))


def test_an_unknown_write_is_settled_by_key_or_left_to_a_person(stored_job, desk):
    job = stored_job
    fail_rows(desk, {1: "drop", 2: "lose", 3: 503, 4: "lose"})
    change = job.imported(rules(6))
    assert (change["status"], counts(change)) == ("partial", {"done": 3, "unknown": 3})
    assert [item["index"] for item in job.items(change) if item["inferred"]] == [0]
    assert "do not propose them again" in job.told()
    assert (counts(job.resume(change)), len(desk.writes)) == ({"done": 3, "unknown": 3}, 6)

    assert refusal(job.post(change, "decide", items=[1, 5], decision="resend")) == (422, "not_unknown")
    job.do(change, "decide", items=[1], decision="resend")
    job.do(change, "decide", items=[2], decision="skip")
    job.do(change, "decide", items=[3], decision="done")
    ended = job.resume(change)
    assert (ended["status"], counts(ended)) == ("applied", {"done": 5, "skipped": 1})
    assert job.titles() == [titles(row)[-1] for row in (1, 2, 5, 6)]


def test_a_resend_does_not_double_a_write_that_landed_late(job, desk):
    fail_rows(desk, {1: "lose"})
    change = job.imported(rules(1))
    job.add(title=titles(1)[0], instruction="안내")
    job.do(change, "decide", items=[0], decision="resend")
    assert (counts(job.resume(change)), len(desk.writes)) == ({"unchanged": 1}, 1)


def test_a_record_that_another_set_made_does_not_settle_an_unknown_write(job, desk):
    fail_rows(desk, {1: "lose"})
    change = job.imported(rules(1))
    job.another().imported(rules(1))
    assert counts(job.resume(change)) == {"unknown": 1}


def test_unknown_updates_and_deletes_are_settled_by_reading_the_record(job, desk):
    ids = [job.add(title=title, instruction="old")["id"] for title in "abcd"]
    changes = [job.api("PATCH", f"rules/{each}", {"instruction": "new"}) for each in ids[:2]]
    job.use(*changes, *(job.api("DELETE", f"rules/{each}") for each in ids[2:]))
    desk.fault = lambda write: "drop" if write.number % 2 else "lose"
    assert [item["status"] for item in job.items(job.approve())] == ["done", "unknown", "done", "unknown"]


def test_a_record_that_changed_after_the_preview_is_a_conflict(stored_job, desk):
    job = stored_job
    edited, deleted, alike, _ = (job.add(title=title, instruction="old") for title in titles(4))
    job.preview(rules(5))
    edited["priority"], alike["instruction"] = 3, "안내"
    desk.remove(job.channel, deleted)
    job.add(title=titles(5)[-1], instruction="someone else's")
    items = job.items(job.approve())
    assert [item["status"] for item in items] == ["failed", "failed", "unchanged", "done", "failed"]
    assert {item["code"] for item in items if item["status"] == "failed"} == {"conflict"}
    assert ("priority" in items[0]["reason"], len(desk.writes)) == (True, 1)


def test_a_run_of_identical_failures_pauses_the_set(stored_job, desk):
    job, desk.fault = stored_job, lambda write: 403
    change = job.imported(rules(40))
    assert change["pause"]["code"] == "repeated_failure"
    assert 10 <= change["counts"]["failed"] == len(desk.writes) < 10 + AT_ONCE
    assert "Refused with 403" in job.told()
    desk.fault = lambda write: None
    assert counts(job.resume(change, retry_failed=True)) == {"done": 40}
    assert job.titles() == titles(40)


def test_scattered_failures_stop_nothing(job, desk):
    desk.fault = lambda write: None if write.number % 2 else 422
    change = job.imported(rules(30))
    assert (counts(change), change["pause"]) == ({"done": 15, "failed": 15}, None)


def test_one_record_that_cannot_be_read_holds_up_no_other(job, desk):
    first, *_ = [job.add(title=title, instruction="old") for title in titles(12)]
    job.preview(rules(12))
    desk.unreadable.add(str(first["id"]))
    change = job.approve()
    assert (counts(change), job.items(change)[0]["code"]) == ({"done": 11, "failed": 1}, "unreadable")


def test_a_token_that_expires_at_row_4_of_6_costs_one_refresh(job, desk):
    job.preview(rules(6))
    desk.grants, desk.fault = 0, lambda write: desk.tokens.clear() if write.number == 3 else None
    assert (counts(job.approve()), job.titles(), desk.grants) == ({"done": 6}, titles(6), 1)


def test_a_throttled_write_waits_as_asked_and_goes_again(job, desk):
    times = []

    def throttle_once(write):
        times.append(time.monotonic())
        return (429, {"Retry-After": "1"}) if write.number == 1 else None

    desk.fault = throttle_once
    assert (counts(job.imported(rules(1))), job.titles()) == ({"done": 1}, titles(1))
    assert times[1] - times[0] >= 1


def test_an_empty_success_is_done_and_can_be_undone(job, desk):
    desk.fault = lambda write: "bare"
    change = job.imported(rules(3))
    assert (counts(change), len(desk.writes)) == ({"done": 3}, 3)
    assert [(bool(item["record_id"]), item["inferred"]) for item in job.items(change)] == [(True, False)] * 3
    assert (counts(job.approve(job.do(change, "undo"))), job.titles()) == ({"done": 3}, [])


def test_a_records_id_cannot_change_the_route(job, desk):
    job.add("notes", id="가 1?b", name="odd", text="old")
    job.add("notes", id="..", name="dots", text="old")
    change = job.imported(table(["name", "text"], ["odd", "new"], ["dots", "new"]))
    assert [write.path for write in desk.writes] == [f"/channels/{job.channel}/notes/%EA%B0%80%201%3Fb"]
    assert [item["status"] for item in job.items(change)] == ["done", "quarantined"]


def test_progress_streams_while_it_applies(job, desk):
    job.preview(rules(12))
    desk.fault = lambda write: (
        "hold" if write.number >= 9 else (429, {"Retry-After": "1"}) if write.number == 1 else None
    )
    change = job.start()
    with job.user.following(job.chat) as stream:
        stream.until(lambda events: any(card["counts"]["done"] for card in events.activities("change_set")))
        assert stream.events.activities("change_set")[-1]["status"] == "applying"
        assert refusal(job.user.delete(f"/v1/chats/{job.chat}")) == (409, "chat_busy")
        desk.release.set()
        assert stream.rest().activities("change_set")[-1] == job.get(change)
