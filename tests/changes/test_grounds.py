"""A write is a conflict once the records that justified it have changed."""

import pytest

from tests.changes.job import Job, counts

CHANNEL = "1003"
RULE = {"title": "Twice", "instruction": "Say hello."}


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.fixture
def job(server, box, model):
    yield Job(server, model=model, channel=CHANNEL)
    for rule in box.records(CHANNEL, "rules"):
        change(box, "DELETE", rule)


def change(box, method, rule, **values):
    box.http.request(
        method, f"/channels/{CHANNEL}/rules/{rule['id']}", json=values or None
    ).raise_for_status()


def copies(box, count):
    return [box.create(CHANNEL, "rules", **RULE) for _ in range(count)]


def ids(box):
    return [rule["id"] for rule in box.records(CHANNEL, "rules")]


def outcomes(job):
    return [(item["status"], item["code"]) for item in job.items(job.approve())]


def test_a_fix_never_deletes_the_last_copy(job, box):
    first, second, _ = copies(box, 3)
    job.say("/fix duplicate-rule")
    change(box, "DELETE", first)
    assert (outcomes(job), ids(box)) == ([("failed", "conflict"), ("done", None)], [second["id"]])


def test_a_fix_is_a_conflict_while_its_check_no_longer_gives_it(job, box):
    first, _ = copies(box, 2)
    job.say("/fix duplicate-rule")
    change(box, "PATCH", first, instruction="Say something else.")
    assert outcomes(job) == [("failed", "conflict")]
    change(box, "PATCH", first, instruction=RULE["instruction"])
    assert (counts(job.resume(job.newest(), retry_failed=True)), ids(box)) == ({"done": 1}, [first["id"]])


def test_a_fix_that_someone_else_made_meanwhile_is_unchanged(job, box):
    _, second = copies(box, 2)
    job.say("/fix duplicate-rule")
    change(box, "DELETE", second)
    assert outcomes(job) == [("unchanged", None)]


def test_the_models_delete_of_a_copy_spares_the_last_one_unless_all_were_to_go(job, box):
    first, second = copies(box, 2)
    job.use(job.api("DELETE", f"rules/{second['id']}"))
    change(box, "DELETE", first)
    assert (outcomes(job), ids(box)) == ([("failed", "conflict")], [second["id"]])
    copies(box, 1)
    job.use(*(job.api("DELETE", f"rules/{each}") for each in ids(box)))
    assert (outcomes(job), ids(box)) == ([("done", None)] * 2, [])
