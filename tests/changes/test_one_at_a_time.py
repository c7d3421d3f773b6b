"""A pack with a concurrency of 1, an idempotency header, a second approver and each user's own token."""

import pytest

from tests.changes.job import Job, counts, refusal, rules, titles
from tests.support.client import eventually
from tests.support.server import serving


@pytest.fixture(scope="module")
def server(desk_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    writes = {"concurrency": 1, "idempotency_header": "Idempotency-Key"}
    pack = desk_server.pack(
        folder / "pack", "authorization_code", writes=writes, second_approver=["production"]
    )
    with serving(folder, pack) as running:
        yield running
        assert "Traceback" not in running.log, running.log


def connected(server, name, environment="staging"):
    user = server.client(name)
    state = user.ok("POST", f"/v1/connections/{environment}/link")["state"]
    user.ok("POST", "/v1/connections", json={"state": state, "code": name})
    return user


@pytest.fixture
def job(server, desk):
    return Job(server, desk, user=connected(server, "mina"))


def test_the_sheets_order_is_kept(job):
    job.imported(rules(30))
    assert [record["title"] for record in job.records()] == titles(30)


def test_an_unanswered_write_goes_again_under_the_same_key(job, desk):
    desk.fault = lambda write: {1: "drop", 3: "lose"}.get(write.number)
    change = job.imported(rules(3))
    keys = [write.key for write in desk.writes]
    assert (counts(change), job.titles()) == ({"done": 3}, titles(3))
    assert keys[0] == keys[1] != keys[2] == keys[3] != keys[4]


def test_a_refused_repeat_leaves_the_first_request_unknown(job, desk):
    desk.fault = lambda write: "lose" if write.number == 1 else 409
    assert counts(job.imported(rules(1))) == {"unknown": 1}


def test_a_retry_after_a_refusal_has_a_new_key(job, desk):
    desk.fault = lambda write: 422 if write.number == 1 else None
    assert counts(job.resume(job.imported(rules(1)), retry_failed=True)) == {"done": 1}
    assert desk.writes[0].key != desk.writes[1].key


def test_a_second_approvers_set_is_written_with_the_proposers_token(server, desk):
    job = Job(server, desk, user=connected(server, "mina", "production"), environment="production")
    change = job.preview(rules(2))
    assert refusal(job.post(change, "approve", digest=change["digest"])) == (403, "second_approver_required")
    approver = connected(server, "joon", "production")
    approver.ok("POST", f"/v1/changes/{change['id']}/approve", json={"digest": change["digest"]})
    assert (job.ended(change)["approver"], [write.token for write in desk.writes]) == ("joon", ["mina"] * 2)


def test_a_server_that_is_stopped_records_what_was_in_flight_and_hands_over(job, desk):
    change = job.preview(rules(5))
    desk.fault = lambda write: "hold" if write.number == 2 else None
    job.start()
    eventually(lambda: len(desk.writes) == 2)
    job.server.process.terminate()
    eventually(lambda: job.user.get("/readyz").status_code == 503)
    desk.release.set()
    job.server.process.wait(60)
    assert len(desk.writes) == 2
    job.server.start()
    assert (counts(job.ended(change)), len(desk.writes)) == ({"done": 5}, 5)
    assert not any(item["inferred"] for item in job.items(change))


def test_stop_ends_the_wait_for_a_rate_limit(server, desk):
    job = Job(server, desk, user=connected(server, "throttled"))
    change = job.preview(rules(3))
    desk.fault = lambda write: (429, {"Retry-After": "3000"})
    job.start()
    eventually(lambda: desk.writes)
    job.user.ok("POST", f"/v1/chats/{job.chat}/cancel")
    assert (counts(job.get(change)), len(desk.writes)) == ({"pending": 3}, 1)
