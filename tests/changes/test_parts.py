"""One change set over several channels: one preview, one approval, one Stop, one resume, one undo."""

import io
import secrets
import time
from concurrent.futures import ThreadPoolExecutor

import docx
import openpyxl
import pytest
import sqlalchemy as sa

from deskhand.storage.database import Database
from deskhand.storage.tables import credentials
from tests.changes.job import Job, counts, refusal, rules, saved, table, titles
from tests.support.client import eventually

AT_ONCE = 4
NOTICE = "INSERT INTO api.rules (title, instruction) VALUES ('Holiday', 'We are closed.')"


def names(count):
    prefix = secrets.token_hex(3)
    return [f"c{prefix}-{number:03}" for number in range(count)]


def over(job, channels, **options):
    """The job of a chat that has `channels` selected."""
    channels = names(channels) if isinstance(channels, int) else channels
    many = Job(job.server, job.desk, job.model, channels[0], channels=channels, **options)
    many.channels = channels
    return many


def proposed(job, sql=NOTICE):
    events = job.say(f"/change {sql}")
    assert events.activities("change_set"), events.text
    return job.newest()


def statuses(change):
    return [part["status"] for part in change["parts"]]


def grouped(change):
    return [(group["kind"], group["channels"]) for group in change["groups"]]


def channel_of(write):
    return write.path.split("/")[2]


def hold_from(desk, number):
    desk.fault = lambda write: "hold" if write.number >= number else None


@pytest.fixture
def unreadable(desk, monkeypatch):
    """The channels whose lists the API refuses."""
    closed, read = set(), desk._read
    monkeypatch.setattr(desk, "unreadable", {"closed"})
    monkeypatch.setattr(
        desk,
        "_read",
        lambda channel, *rest: (
            read(channel, "rules", "closed", {}) if channel in closed else read(channel, *rest)
        ),
    )
    return closed


def test_one_statement_is_one_set_with_one_approval_one_report_and_one_undo(stored_job, desk):
    job = over(stored_job, 6)
    first, *others = job.channels
    change = proposed(job)
    assert [each["id"] for each in job.user.ok("GET", f"/v1/chats/{job.chat}/changes")["items"]] == [
        change["id"]
    ]
    assert (counts(change), grouped(change), desk.writes) == ({"pending": 6}, [("same", job.channels)], [])
    assert [(item["index"], item["channel"]) for item in job.items(change)] == list(enumerate(job.channels))

    done = job.approve()
    assert (done["status"], counts(done), statuses(done)) == ("applied", {"done": 6}, ["applied"] * 6)
    assert (channel_of(desk.writes[0]), sorted(map(channel_of, desk.writes[1:]))) == (first, others)
    assert "Channels done: 6 of 6." in job.user.events(job.chat).text
    assert job.told().count("is applied: 6 done") == 1
    header, *rows = job.report(done)["rules"].values
    assert [row[header.index("Deskhand channel")] for row in rows] == job.channels
    assert counts(proposed(job)) == {"unchanged": 6}

    undo = job.do(done, "undo")
    assert (undo["undo_of"], undo["actions"]["delete"], grouped(undo)) == (
        done["id"],
        6,
        [("same", job.channels)],
    )
    assert job.approve(undo)["status"] == "applied"
    assert [desk.records(each) for each in job.channels] == [[]] * 6
    undone = job.get(done)
    assert (undone["status"], undone["undone"], undone["can"]["undo"]) == ("undone", 6, False)


def test_the_preview_sets_apart_the_channels_that_differ_or_cannot_be_read(job, desk, unreadable):
    job = over(job, 5)
    a, own, b, empty, closed = job.channels
    for channel, text in ((a, "Call 1588"), (own, "Ring 1588 now"), (b, "Call 1588"), (closed, "Call 1588")):
        desk.add(channel, title="Phone", instruction=text)
    unreadable.add(closed)
    said = job.say('/replace "1588" "1600" rules').text
    change = job.newest()
    assert grouped(change) == [
        ("same", [a, b]),
        ("different", [own]),
        ("unchanged", [empty]),
        ("unread", [closed]),
    ]
    assert "403" in change["groups"][-1]["detail"] and closed in change["warnings"][0]
    assert all(
        text in said
        for text in ("The same in 2 channels", "Ring 1588 now → Ring 1600 now", "could not be read")
    )
    assert (
        refusal(job.post(change, "revise", digest=change["digest"], include_channels=[closed]))[1]
        == "channel_left_out"
    )
    [query] = job.say("/query SELECT _channel FROM api.rules WHERE instruction LIKE '%1588%'").activities(
        "sql"
    )
    assert (query["rows"], closed in query["warnings"][0]) == ([[a], [own], [b]], True)

    done = job.approve(change)
    assert statuses(done) == ["applied", "applied", "applied", "unchanged", "unread"]
    assert "could not be read" in job.user.events(job.chat).text
    assert desk.records(closed)[0]["instruction"] == "Call 1588"
    assert [row[2] for row in list(job.report(done)["Deskhand channels"].values)[1:]] == statuses(done)


def test_a_channel_or_a_row_can_be_left_out_and_taken_in_again(stored_job, desk):
    job = over(stored_job, 3)
    a, b, c = job.channels
    change = job.preview(rules(2))
    without = job.revise(change, skip_channels=[a, b], skip=[5])
    assert (counts(without), statuses(without)) == (
        {"pending": 1, "skipped": 5},
        ["skipped", "skipped", "proposed"],
    )
    assert refusal(job.post(change, "approve", digest=change["digest"])) == (409, "digest_mismatch")
    assert (
        refusal(job.post(without, "revise", digest=without["digest"], include=[0]))[1] == "channel_left_out"
    )
    assert (
        refusal(job.post(without, "revise", digest=without["digest"], skip_channels=["x"]))[1]
        == "no_such_part"
    )
    back = job.revise(without, include_channels=[b], correct=[{"index": 3, "values": {"instruction": "Own"}}])
    assert [(each["index"], each["was"]["status"]) for each in job.items(back, since=change["digest"])] == [
        (index, "pending") for index in (0, 1, 3, 5)
    ]
    assert job.approve(back)["status"] == "applied"
    assert [desk.titles(each) for each in (a, b, c)] == [[], titles(2), titles(1)]
    assert sorted(record["instruction"] for record in desk.records(b)) == ["Own", "안내"]


def test_items_are_paged_and_searched_through_all_the_parts(job):
    job = over(job, 4)
    change = job.revise(job.preview(rules(3)), skip=[1, 3, 4, 5, 9])
    path = f"/v1/changes/{change['id']}/items"
    for query, expected in (
        ({}, list(range(12))),
        ({"status": "pending"}, [0, 2, 6, 7, 8, 10, 11]),
        ({"channel": job.channels[2]}, [6, 7, 8]),
        ({"q": "002", "status": "pending"}, [7, 10]),
    ):
        seen, after = [], {}
        while after is not None:
            page = job.user.ok("GET", path, params={**query, **after, "limit": 2})
            seen += [item["index"] for item in page["items"]]
            after = page["next"] and {"after": page["next"]}
        assert (seen, page["total"]) == (expected, len(expected))
        for offset in range(len(expected) + 1):
            found = job.items(change, **query, offset=offset, limit=3)
            assert [item["index"] for item in found] == expected[offset : offset + 3]


def test_if_the_first_channel_ends_badly_the_others_wait_for_the_user(stored_job, desk):
    job = over(stored_job, 5)
    desk.fault = lambda write: 422 if write.number == 1 else None
    held = job.approve(proposed(job))
    assert (held["status"], held["pause"]["code"], len(desk.writes)) == ("partial", "first_part_failed", 1)
    rest = job.resume(held)
    assert (counts(rest), statuses(rest)) == ({"done": 4, "failed": 1}, ["partial", *["applied"] * 4])
    assert (rest["can"]["send_rest"], rest["can"]["retry"]) == (False, True)
    assert job.resume(rest, retry_failed=True)["status"] == "applied"
    assert [desk.titles(each) for each in job.channels] == [["Holiday"]] * 5


def test_it_pauses_when_one_channel_after_another_refuses(job, desk):
    job = over(job, 30)
    desk.fault = lambda write: 422 if write.number > 1 else None
    paused = job.approve(proposed(job))
    assert paused["pause"]["code"] == "repeated_failure"
    assert paused["counts"]["pending"] > 10 <= paused["counts"]["failed"]


def test_unknown_writes_are_decided_by_their_index_in_the_whole(job, desk):
    job = over(job, 3)
    desk.fault = lambda write: "lose" if write.number > 1 else None
    change = job.approve(proposed(job))
    [reason] = job.user.ok("GET", f"/v1/changes/{change['id']}/reasons?status=unknown")["items"]
    assert reason["count"] == 2
    assert refusal(job.post(change, "decide", items=[0], decision="skip"))[1] == "not_unknown"
    assert statuses(job.do(change, "decide", items=[2], decision="skip")) == ["applied", "partial", "applied"]
    desk.fault = lambda write: None
    assert counts(job.resume(job.do(change, "decide", all=True, decision="resend"))) == {
        "done": 2,
        "skipped": 1,
    }
    assert [len(desk.records(each)) for each in job.channels] == [1, 1, 0]


def stopped_after(job, desk, change, number):
    """Starts the set, and stops it while the API holds its answers from write `number` on."""
    hold_from(desk, number)
    job.start(change)
    eventually(lambda: len(desk.writes) == number + AT_ONCE - 1)
    db = Database(job.server.database_url)
    asked = sa.text("SELECT count(*) FROM runs WHERE cancel AND chat_id = :chat").bindparams(chat=job.chat)
    with ThreadPoolExecutor(1) as thread:
        stopping = thread.submit(job.do, change, "stop")
        eventually(lambda: db._transact(lambda c: c.scalar(asked), False, False))
        desk.release.set()
        db.close()
        return stopping.result()


def test_one_stop_ends_every_part_and_one_resume_sends_the_rest(stored_job, desk):
    job = over(stored_job, 20)
    stopped = stopped_after(job, desk, proposed(job), 4)
    assert (stopped["pause"]["code"], counts(stopped)) == ("stopped", {"done": 7, "pending": 13})
    assert counts(job.resume(stopped)) == {"done": 20}
    assert sorted(map(channel_of, desk.writes)) == job.channels


def test_an_undo_closes_the_channels_that_were_never_reached(job, desk):
    job = over(job, 20)
    stopped = stopped_after(job, desk, proposed(job), 2)
    job.say("/undo")
    assert job.approve()["counts"]["done"] == 5
    assert job.get(stopped)["status"] == "undone"
    assert job.post(stopped, "resume", retry_failed=False).status_code == 409
    assert not any(map(desk.records, job.channels))


def test_after_a_kill_a_set_over_20_channels_carries_on_and_writes_nothing_twice(stored_job, desk):
    job = over(stored_job, 20)
    change = job.preview(rules(3))
    hold_from(desk, 25)
    job.start()
    eventually(lambda: len(desk.writes) == 24 + AT_ONCE)
    job.server.kill()
    desk.release.set()
    job.server.start()
    ended = job.ended(change)
    assert (ended["status"], counts(ended), len(desk.writes)) == ("applied", {"done": 60}, 60)
    assert [desk.titles(each) for each in job.channels] == [titles(3)] * 20
    items = job.items(change)
    stored = {(each, str(record["id"])) for each in job.channels for record in desk.records(each)}
    assert {(item["channel"], item["record_id"]) for item in items} == stored
    assert sum(item["inferred"] for item in items) == AT_ONCE
    assert job.told().count("is applied: 60 done") == 1


@pytest.mark.parametrize("busy", [0, 1])
def test_a_part_waits_its_turn_and_holds_up_no_other_channel(stored_job, desk, busy):
    job = over(stored_job, 4)
    other = Job(job.server, desk, channel=job.channels[busy])
    desk.fault = lambda write: "hold" if write.number == 1 else None
    ahead = other.start(other.preview(rules(1)))
    eventually(lambda: desk.writes)
    change = job.start(proposed(job))
    expected = ["applied", "waiting", "applied", "applied"] if busy else ["waiting"] * 4
    eventually(lambda: statuses(now := job.get(change)) == expected and now["waiting"]["ahead"] == 1)
    # The set has taken no place in the last channel, or has left it already.
    third = Job(job.server, desk, channel=job.channels[-1])
    assert third.imported(rules(1))["status"] == "applied"
    desk.release.set()
    assert (other.ended(ahead)["status"], counts(job.ended(change))) == ("applied", {"done": 4})


def test_the_approver_needs_every_channel_and_sees_none_without_a_grant(job, desk):
    job = over(job, 3, environment="production")
    a, b, c = job.channels
    change = proposed(job, f"{NOTICE}; INSERT INTO api.notes (name) VALUES (current_channel())")
    path, approver = f"/v1/changes/{change['id']}", job.server.client(channels=[b, c])
    assert change["id"] not in approver.get("/v1/changes").text
    assert {approver.get(path + each).status_code for each in ("", "/items", "/summary", "/report.xlsx")} == {
        404
    }
    assert approver.post(f"{path}/approve", json={"digest": change["digest"]}).status_code == 404
    part = f"/v1/changes/{change['parts'][1]['id']}"
    assert refusal(approver.post(f"{part}/approve", json={"digest": change["digest"]})) == (
        409,
        "part_of_set",
    )

    change = job.revise(change, skip_channels=[a])
    assert approver.get("/v1/changes").text.count(f'"id":"{change["id"]}"') == 1
    seen = [approver.get(path + each).raise_for_status().text for each in ("", "/items", "/summary")]
    report = openpyxl.load_workbook(io.BytesIO(approver.get(f"{path}/report.xlsx").content))
    seen += [str(list(sheet.values)) for sheet in report]
    seen.append(str(approver.ok("POST", f"{path}/approve", json={"digest": change["digest"]})))
    assert a not in "".join(seen)
    assert statuses(job.ended(change)) == ["skipped", "applied", "applied"]


def test_approvers_who_see_different_parts_each_get_their_own_search(job):
    job = over(job, 3, environment="production")
    a, *left_out = job.channels
    path = f"/v1/changes/{job.revise(proposed(job), skip_channels=left_out)['id']}/items"
    for other in left_out:
        found = job.server.client(channels=[a, other]).ok("GET", path, params={"q": "holiday"})
        assert [item["channel"] for item in found["items"]] == [a, other]


def test_rights_are_checked_again_when_a_part_starts(stored_job, desk):
    channels, name = names(3), f"user-{secrets.token_hex(4)}"
    job = over(stored_job, channels, user=stored_job.server.client(name, channels))
    hold_from(desk, 1)
    change = job.start(proposed(job))
    eventually(lambda: desk.writes)
    db = Database(job.server.database_url)
    revoke = sa.update(credentials).where(credentials.c.owner == name).values(revoked_at=time.time())
    db._transact(lambda c: c.execute(revoke), True, False)
    db.close()
    job.user = job.server.client(name, channels[:2])
    desk.release.set()
    eventually(lambda: job.user.ok("GET", f"/v1/chats/{job.chat}")["status"] == "idle")
    assert sorted(map(channel_of, desk.writes)) == channels[:2]
    assert refusal(job.post(change, "resume", retry_failed=False)) == (403, "channel_forbidden")
    job.user = job.server.client(name, channels)
    assert job.get(change)["pause"]["code"] == "channel_forbidden"
    assert job.resume(change)["status"] == "applied"


def test_one_channels_part_can_be_read_and_undone_alone(job, desk):
    job = over(job, 3)
    done = job.approve(proposed(job))
    part = job.get(done["parts"][1])
    assert (part["channel"], part["parts"], counts(part)) == (job.channels[1], [], {"done": 1})
    job.approve(job.do(part, "undo"))
    assert [len(desk.records(each)) for each in job.channels] == [1, 0, 1]
    assert statuses(job.get(done)) == ["applied", "undone", "applied"]
    job.user.ok("PATCH", f"/v1/chats/{job.chat}", json={"channel": job.channels[2]})
    job.say("/undo")
    job.approve()
    assert [len(desk.records(each)) for each in job.channels] == [1, 0, 0]


def test_a_turns_proposals_join_one_set_and_the_model_is_told_no_more_for_more_channels(job, desk):
    told = []
    for count in (12, 60):
        many = over(job, count)
        for channel in many.channels:
            desk.add(channel, title="Link", instruction=f"https://{channel}.example")
        call = {"method": "POST", "path": f"/channels/{many.channels[3]}/logs", "body": {"line": "x"}}
        update = "UPDATE api.rules SET instruction = instruction || '/new' WHERE title = 'Link'"
        results = many.use(
            ("call_api", call), ("propose_changes", {"sql": NOTICE}), ("propose_changes", {"sql": update})
        )
        [change] = many.user.ok("GET", f"/v1/chats/{many.chat}/changes")["items"]
        assert (len(change["parts"]), counts(change)) == (count, {"pending": 2 * count + 1})
        assert counts(many.approve()) == {"done": 2 * count + 1}
        told.append(len(many.told()))
        assert f"for {count} channels" in results[1]
    assert told[1] <= told[0] * 1.01


def test_the_model_cannot_reach_past_the_selection(job, desk):
    job = over(job, 2)
    [result] = job.use(
        ("call_api", {"method": "POST", "path": "/channels/other/logs", "body": {"line": "x"}})
    )
    assert "Proposed" not in result and not job.user.ok("GET", f"/v1/chats/{job.chat}/changes")["items"]


@pytest.mark.parametrize("selected", [1, 2])
def test_a_channel_column_sends_each_row_to_its_own_channel(job, desk, selected):
    a, b, outside = names(3)
    job = over(job, [a, b][:selected])
    rows = [[outside, "One", "x"], [a, "One", "for a"], [b, "One", "for b"], ["", "Two", "x"]]
    change = job.preview(table(["채널", "title", "instruction"], *rows))
    assert counts(change) == {"pending": selected, "quarantined": 4 - selected}
    assert "not selected" in job.items(change, status="quarantined")[0]["reason"]
    assert not any("not imported" in each for each in change["warnings"])
    change = job.revise(change, quarantined={"decision": "include"})
    change = job.revise(change, correct=[{"index": 0, "values": {"title": "Other"}}])
    done = job.approve(change)
    written = [[record["instruction"] for record in desk.records(each)] for each in (a, b, outside)]
    assert written == [["for a"], ["for b"][: selected - 1], []]
    again = job.preview(saved(job.report(done)))
    assert counts(again) == {"unchanged": selected, "quarantined": 4 - selected}


def test_a_documents_table_can_have_a_channel_column(job, desk):
    job, document, saving = over(job, 2), docx.Document(), io.BytesIO()
    rows = [["Channel", "title", "instruction"], *([each, each, "x"] for each in job.channels)]
    for row, texts in zip(document.add_table(3, 3).rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    document.save(saving)
    job.upload(saving.getvalue(), "rules.docx")
    job.say("/import rules")
    assert [(item["channel"], item["label"]) for item in job.items(job.newest())] == [
        (c, c) for c in job.channels
    ]


def test_a_column_named_channel_can_mean_something_else(job):
    sheet = table(["channel", "title", "instruction"], ["mail", "One", "x"])
    assert counts(job.preview(sheet)) == {"pending": 1}
    many = over(job, 2)
    assert counts(many.preview(sheet)) == {"quarantined": 1}
    assert counts(many.preview(sheet, '/import rules _channel=""')) == {"pending": 2}


def test_an_export_of_several_channels_comes_back_to_each_record(job, desk):
    job = over(job, 3)
    for channel in job.channels:
        desk.add(channel, title="Old", instruction="x")
    book = openpyxl.load_workbook(io.BytesIO(job.export("rules")))
    assert [row[0] for row in book.active.values] == ["_channel", *job.channels]
    book.active["B3"] = "Renamed"
    change = job.preview(saved(book))
    assert (counts(change), change["actions"]["update"]) == ({"pending": 1, "unchanged": 2}, 1)
    job.approve()
    assert [desk.titles(each) for each in job.channels] == [["Old"], ["Renamed"], ["Old"]]


def test_a_copy_gives_each_channel_what_it_lacks_of_the_template(job, desk):
    job = over(job, 4)
    template, behind, *empty = job.channels
    desk.add(template, title="Hours", instruction="9 to 6")
    desk.add(behind, title="Hours", instruction="9 to 5")
    job.say(f"/copy rules {template}")
    assert grouped(job.newest()) == [("same", empty), ("different", [behind]), ("unchanged", [template])]
    job.approve()
    assert {record["instruction"] for each in job.channels for record in desk.records(each)} == {"9 to 6"}
    assert "nothing to copy" in job.say(f"/copy rules {template}").text
