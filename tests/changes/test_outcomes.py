"""An outcome is true: a 2xx counts as `done` only when it shows that the write happened."""

import pytest
from aiohttp import web

from tests.changes.desk import running_desk, servers_of
from tests.changes.job import Job, counts, rules, table, titles
from tests.changes.quirks import Quirks
from tests.support.client import eventually
from tests.support.sizes import SIZES


@pytest.fixture(scope="module")
def running():
    with running_desk(kind=Quirks) as quirks:
        yield quirks


@pytest.fixture
def api(running):
    running.reset()
    yield running
    running.release.set()


@pytest.fixture(scope="module")
def servers(running, model_server, tmp_path_factory):
    yield from servers_of(running, model_server, tmp_path_factory)


@pytest.fixture
def job(servers, api):
    return Job(servers(SIZES[0]), api)


@pytest.fixture(params=SIZES)
def stored_job(request, servers, api):
    return Job(servers(request.param), api)


def applied(job, resource, sheet):
    return job.approve(job.preview(sheet, f"/import {resource}"))


def stored(job, resource):
    return sorted(record["title"] for record in job.records(resource))


def sent(api):
    bodies = (write.body if isinstance(write.body, list) else [write.body] for write in api.writes)
    return sorted(row["title"] for rows in bodies for row in rows)


def has_true_ids(job, change, resource):
    ids = {item["label"]: item["record_id"] for item in job.items(change, status="done")}
    return ids == {record["title"]: str(record["id"]) for record in job.records(resource)}


def test_a_job_is_followed_to_its_end_and_can_be_undone(job, api):
    api.answer = api.queue
    change = job.start(job.preview(rules(3), "/import queued"))
    eventually(lambda: api.polls >= 3)
    assert counts(job.get(change)) == {"unknown": 3}
    api.jobs[0]["reply"] = {"status": "error", "message": "Over quota."}
    api.finish()
    ended = job.ended(change)
    assert (ended["status"], counts(ended), sent(api)) == ("partial", {"done": 2, "failed": 1}, titles(3))
    assert "Over quota." in job.items(change, status="failed")[0]["reason"]
    assert has_true_ids(job, change, "queued")

    undo = job.start(job.do(change, "undo"))
    eventually(lambda: len(api.jobs) == 5)
    api.finish()
    assert (counts(job.ended(undo)), stored(job, "queued")) == ({"done": 2}, [])


def test_a_job_outlasts_a_stop_a_second_import_and_a_kill(stored_job, api):
    job, api.answer = stored_job, api.queue
    other = job.another()
    early = other.preview(rules(4), "/import queued")
    change = job.start(job.preview(rules(3), "/import queued"))
    eventually(lambda: api.polls >= 3)
    stopped = job.ended(job.do(change, "stop"))
    assert (stopped["pause"]["code"], counts(stopped)) == ("stopped", {"unknown": 3})

    again = job.another().preview(rules(3), "/import queued")
    assert counts(again) == {"skipped": 3}
    api.answer = lambda write, store: store()
    assert counts(other.approve(early)) == {"skipped": 3, "done": 1}

    api.polls = 0
    job.do(change, "resume")
    eventually(lambda: api.polls >= 3)
    job.server.kill()
    api.finish()
    job.server.start()
    ended = job.ended(change)
    assert (ended["status"], counts(ended)) == ("applied", {"done": 3})
    assert sent(api) == stored(job, "queued") == titles(4)


def test_without_a_job_a_queued_write_is_done_once_its_record_is_seen(job, api):
    api.answer = api.queue
    change = applied(job, "plain", rules(2))
    assert (change["status"], counts(change), api.polls) == ("partial", {"unknown": 2}, 0)
    second = job.another()
    [item, _] = second.items(second.preview(rules(2), "/import plain"))
    assert (item["status"], change["id"] in item["reason"]) == ("skipped", True)
    api.finish(0)
    assert counts(job.resume(change)) == {"done": 1, "unknown": 1}
    assert (sent(api), has_true_ids(job, change, "plain")) == (titles(2), True)

    job.do(change, "decide", decision="skip", all=True)
    assert counts(job.another().preview(rules(2), "/import plain")) == {"unchanged": 1, "pending": 1}


@pytest.mark.parametrize("address", ["/admin/jobs/0", "/channels/other/jobs/0", "//127.0.0.1:{port}/jobs/0"])
def test_a_job_at_an_address_that_is_not_allowed_is_not_read(job, api, address):
    address = address.format(port=job.server.port)
    api.answer = lambda write, store: api.queue(write, store, address)
    change = applied(job, "queued", rules(1))
    assert (counts(change), api.polls) == ({"unknown": 1}, 0)
    api.finish()
    assert (counts(job.resume(change)), sent(api)) == ({"done": 1}, titles(1))


@pytest.mark.parametrize(
    ("resource", "refusal"),
    [("plain", {"ok": False, "error": "name_taken"}), ("guarded", {"code": "NO", "message": "name_taken"})],
)
def test_a_200_that_says_no_has_failed(job, api, resource, refusal):
    api.answer = lambda write, store: refusal if "002" in write.body["title"] else store() | {"code": "OK"}
    change = applied(job, resource, rules(3))
    assert counts(change) == {"done": 2, "failed": 1}
    assert "name_taken" in job.items(change, status="failed")[0]["reason"]


def test_a_record_with_a_false_flag_of_its_own_is_done(job, api):
    api.answer = lambda write, store: store() | {"success": False}
    assert counts(applied(job, "plain", rules(1))) == {"done": 1}


def test_a_web_page_is_unknown_and_pauses_the_set(job, api):
    api.answer = lambda write, store: web.Response(text="<html>Sign in</html>", content_type="text/html")
    change = applied(job, "plain", rules(20))
    assert (change["status"], change["pause"]["code"]) == ("partial", "web_page")
    assert counts(change) == {"unknown": len(api.writes), "pending": 20 - len(api.writes)}
    assert len(api.writes) <= 4
    api.answer = lambda write, store: web.Response(text=store() and "OK", content_type="text/html")
    assert (counts(job.resume(change)), stored(job, "plain")) == ({"done": 20}, titles(20))


def test_if_match_stops_a_write_over_a_change_made_after_the_last_read(job, api):
    records = [job.add("guarded", title=title, instruction="old") for title in titles(2)]
    change = job.preview(table(["title", "instruction"], *([t, "new"] for t in titles(2))), "/import guarded")
    api.answer = lambda write, store: {"code": "OK", "data": store()}
    api.after_read = lambda record: record is records[0] and record.update(instruction="theirs")
    assert counts(job.approve(change)) == {"done": 1, "failed": 1}
    assert job.items(change, status="failed")[0]["code"] == "conflict"
    assert [record["instruction"] for record in job.records("guarded")] == ["theirs", "new"]
    assert len(set(api.etags) - {None}) == 2


def test_a_bulk_route_gives_each_row_its_outcome(job, api):
    def answer(write, store):
        if not isinstance(write.body, list):
            return store()
        rows = [{"error": "Too rude."} if "002" in r["title"] else store([r])["items"][0] for r in write.body]
        return {"items": rows if "error" in rows[1] else rows[::-1]}

    api.answer = answer
    change = applied(job, "batched", rules(9))
    assert (counts(change), sent(api), len(api.writes)) == ({"done": 8, "failed": 1}, titles(9), 3)
    [failed] = job.items(change, status="failed")
    assert (failed["label"], "Too rude." in failed["reason"]) == (titles(2)[1], True)
    assert has_true_ids(job, change, "batched")
    assert not any(item["inferred"] for item in job.items(change))


@pytest.mark.parametrize(("status", "rest"), [(200, "unknown"), (400, "failed"), (502, "unknown")])
def test_a_batch_that_was_written_in_part_is_looked_up_and_not_sent_again(job, api, status, rest):
    api.answer = lambda write, store: web.json_response({"count": len(store(write.body[:1]))}, status=status)
    change = applied(job, "batched", rules(4))
    assert counts(change) == counts(job.resume(change)) == {"done": 1, rest: 3}
    assert (len(api.writes), has_true_ids(job, change, "batched")) == (1, True)
    if rest == "failed":
        api.answer = lambda write, store: store()
        assert counts(job.resume(change, retry_failed=True)) == {"done": 4}
        assert (len(api.writes), stored(job, "batched")) == (4, titles(4))


def test_a_queued_batch_is_done_row_by_row(job, api):
    api.answer = lambda write, store: api.queue(write, lambda: store(write.body[1:]))
    change = job.start(job.preview(rules(4), "/import batched"))
    eventually(lambda: api.polls)
    api.finish()
    assert (counts(job.ended(change)), len(api.writes)) == ({"done": 3, "unknown": 1}, 1)


def test_after_a_kill_no_row_of_a_batch_is_sent_twice(stored_job, api):
    job, api.hold = stored_job, lambda write: write.number > 1
    api.answer = lambda write, store: store() if write.number != 3 else {}
    change = job.start(job.preview(rules(32), "/import batched"))
    eventually(lambda: len(api.writes) == 5)
    job.server.kill()
    api.release.set()
    job.server.start()
    assert (counts(job.ended(change)), sent(api)) == ({"done": 28, "unknown": 4}, titles(32))
    assert has_true_ids(job, change, "batched")


@pytest.mark.parametrize("resource", ["queued", "batched"])
def test_a_row_gets_the_id_that_a_job_or_a_batch_gave_its_parent(job, api, resource):
    if resource == "queued":
        api.answer = lambda write, store: (api.queue(write, store), api.finish())[0]
    sheet = table(["title", "parent"], ["c", "a"], ["d", "b"], ["a", ""], ["b", ""])
    assert (counts(applied(job, resource, sheet)), sent(api)) == ({"done": 4}, list("abcd"))
    names = {record["id"]: record["title"] for record in job.records(resource)}
    parents = {record["title"]: names.get(record.get("parent")) for record in job.records(resource)}
    assert parents == {"a": None, "b": None, "c": "a", "d": "b"}


TREE = table(["title", "parent"], ["c", "b"], ["d", "b"], ["b", "a"], ["a", ""], ["e", ""])


def test_wrapped_rows_that_name_each_other_go_in_batches_and_are_undone(job, api):
    def answer(write, store):
        if isinstance(write.body, list):
            return {"items": [{"data": row} for row in store()["items"]]}
        write.body = write.body and write.body["data"]
        return {"data": store()}

    api.answer = answer
    change = applied(job, "wrapped", TREE)
    ids = {record["title"]: record["id"] for record in job.records("wrapped")}
    parents = {record["title"]: record.get("parent_id") for record in job.records("wrapped")}
    assert parents == {"a": None, "b": ids["a"], "c": ids["b"], "d": ids["b"], "e": None}
    assert (counts(change), len(api.writes), has_true_ids(job, change, "wrapped")) == ({"done": 5}, 3, True)
    assert counts(job.preview(TREE, "/import wrapped")) == {"unchanged": 5}
    assert (counts(job.approve(job.do(change, "undo"))), job.records("wrapped")) == ({"done": 5}, [])


def test_an_undo_keeps_a_parent_while_the_job_that_deletes_its_child_has_not_succeeded(job, api):
    change = applied(job, "queued", table(["title", "parent"], ["b", "a"], ["a", ""]))
    api.answer = api.queue
    undo = job.start(job.do(change, "undo"))
    eventually(lambda: api.polls >= 2)
    api.jobs[0]["reply"] = {"status": "error"}
    assert (counts(job.ended(undo)), len(api.jobs)) == ({"failed": 1, "skipped": 1}, 1)
    assert stored(job, "queued") == ["a", "b"]
