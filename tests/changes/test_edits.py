"""Writes that the model spells out, and items that refer to what earlier ones make."""

from tests.changes.job import counts, refusal

RULE = {"title": "환불", "instruction": "안내"}


def new_id(result):
    return result.split()[-1]


def rule_with_note(job):
    job.use(
        job.api("POST", "rules", RULE),
        lambda result: job.api("POST", "notes", {"name": "about it", "rule_id": new_id(result)}),
    )
    return job.newest()


def test_a_runs_writes_join_one_set_and_a_repeat_joins_once(job, desk):
    same = job.add(title="same", instruction="x")
    results = job.use(
        job.api("POST", "rules", RULE),
        job.api("POST", "rules", RULE),
        job.api("PATCH", f"rules/{same['id']}", {"instruction": "x"}),
        job.api("POST", "publish", []),
    )
    assert [result.split()[0] for result in results] == ["Proposed", "Already", "Nothing", "Proposed"]
    [change] = job.user.ok("GET", f"/v1/chats/{job.chat}/changes")["items"]
    assert (desk.writes, change["warnings"]) == ([], ["Writes that cannot be undone: 1."])
    job.approve()
    assert [write.body for write in desk.writes] == [RULE, []]


def test_an_unfit_write_is_refused_with_its_cause(job):
    taken, other = job.add(**RULE), job.add(title="other", instruction="x")
    results = job.use(
        job.api("POST", "rules", RULE | {"instruction": "다른 안내"}),
        job.api("PATCH", f"rules/{other['id']}", {"title": "환불"}),
        job.api("DELETE", "rules/999999"),
        job.api("POST", "rules", {"title": "no reply"}),
    )
    codes = ["record_exists", "record_exists", "record_not_found", "invalid_request"]
    assert [result.split(":")[0] for result in results] == [f"Error ({code})" for code in codes]
    assert f"whose ID is {taken['id']}" in results[0]
    assert job.user.ok("GET", f"/v1/chats/{job.chat}/changes")["items"] == []


def test_a_later_item_gets_the_id_that_an_earlier_one_made(stored_job):
    job = stored_job
    change = job.approve(rule_with_note(job))
    assert job.records("notes")[0]["rule_id"] == job.records()[0]["id"]
    job.approve(job.do(change, "undo"))
    assert job.records() == job.records("notes") == []


def test_a_new_record_can_be_changed_in_the_same_set(job):
    job.use(
        job.api("POST", "rules", RULE),
        lambda result: job.api("PATCH", f"rules/{new_id(result)}", {"priority": 2}),
    )
    change = job.approve()
    assert (counts(change), job.records()[0]["priority"]) == ({"done": 2}, 2)
    assert counts(job.approve(job.do(change, "undo"))) == {"done": 1, "unchanged": 1}
    assert job.records() == []


def test_the_id_is_looked_up_when_the_reply_is_empty_or_lost(job, desk):
    for fault in ("bare", "drop"):
        desk.fault = lambda write, fault=fault: fault if write.path.endswith("rules") else None
        each = type(job)(job.server, desk, job.model)
        assert counts(each.approve(rule_with_note(each))) == {"done": 2}
        assert each.records("notes")[0]["rule_id"] == each.records()[0]["id"]


def test_an_item_is_not_sent_without_the_one_that_it_needs(job, desk):
    desk.fault = lambda write: {1: 422, 2: "lose"}.get(write.number)
    change = job.approve(rule_with_note(job))
    assert counts(change) == {"failed": 1, "skipped": 1}
    assert counts(job.resume(change, retry_failed=True)) == {"unknown": 1, "pending": 1}
    job.do(change, "decide", items=[0], decision="resend")
    assert (counts(job.resume(change)), len(desk.writes)) == ({"done": 2}, 4)


def test_leaving_an_item_out_leaves_out_those_that_need_it(job):
    change = job.revise(rule_with_note(job), skip=[0])
    assert [item["code"] for item in job.items(change)] == ["left_out", "dependency"]
    correct = [{"index": 0, "values": {"title": "x"}}]
    assert refusal(job.post(change, "revise", digest=change["digest"], correct=correct)) == (
        422,
        "not_correctable",
    )
    assert counts(job.approve(job.revise(change, include=[0]))) == {"done": 2}


def test_an_id_from_an_earlier_run_is_refused(job):
    [result] = job.use(job.api("POST", "rules", RULE))
    [refused] = job.use(job.api("POST", "notes", {"name": "n", "text": new_id(result)}))
    assert refused.startswith("Error (bad_reference)")


def test_the_preview_points_out_links(job):
    job.use(job.api("POST", "rules", RULE | {"instruction": "See https://shop.example@pay.example/x."}))
    change = job.newest()
    assert change["warnings"] == ["The requests hold links to: pay.example."]
    assert job.items(change)[0]["links"] == ["https://shop.example@pay.example/x"]


def test_a_row_that_waits_for_another_record_still_notices_a_field_that_was_set_meanwhile(job):
    note = job.add("notes", name="n", text="a")

    def link(result):
        return job.api(
            "PUT", f"notes/{note['id']}", {"name": "n", "rule_id": result[result.index("ref_") :][:22]}
        )

    job.use(job.api("POST", "rules", {"title": "t", "instruction": "i"}), link)
    note["secret"] = "set since"
    assert counts(job.approve()) == {"done": 1, "failed": 1}
    assert job.records("notes")[0]["secret"] == "set since"
