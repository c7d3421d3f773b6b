"""Sets wait for their turn in a channel without holding a worker, and the queue moves through a kill."""

import random

import pytest

from deskhand.storage import stats
from deskhand.storage.database import Database
from tests.changes.job import Job, counts, refusal, rules, table
from tests.changes.test_applying import held, hold_from
from tests.support.client import eventually

# More than a process has workers. Replicas park by the same code, and are slower, so there the queue need
# only be longer than the chats that one user may have running.
SETS, SETS_ON_REPLICAS = 105, 12


def one_rule(title):
    return table(["title", "instruction"], [title, "x"])


def waiting_for(job, what):
    db = Database(job.server.database_url)
    with db.engine.connect() as connection:
        waiting = stats.waiting_runs(connection)
    db.close()
    return waiting[what]


def blocked(job, desk):
    """Starts a set whose one write the API keeps waiting."""
    job.preview(one_rule("first"))
    desk.fault = lambda write: "hold" if write.body["title"] == "first" else None
    first = job.start()
    eventually(lambda: desk.writes)
    return first


@pytest.mark.timeout(400)
def test_many_waiting_sets_hold_up_nobody_and_go_in_order_after_a_kill(stored_job, desk):
    job = stored_job
    count = SETS if job.server.database_url.startswith("sqlite") else SETS_ON_REPLICAS
    others = [job.another(user=job.user) for _ in range(count)]
    queue = []
    for number, other in enumerate(others):
        other.use(other.api("POST", "rules", {"title": f"queued {number}", "instruction": "x"}))
        queue.append((other, other.newest(), f"queued {number}"))
    random.Random(1).shuffle(queue)
    blocked(job, desk)
    started = [other.start(change) for other, change, _ in queue]
    assert [change["waiting"]["ahead"] for change in started] == list(range(1, len(queue) + 1))
    eventually(lambda: waiting_for(job, "channel") == len(queue))

    # The same user's other chats are free too: waiting does not count as running.
    elsewhere = Job(job.server, desk, user=job.user)
    assert counts(elsewhere.imported(rules(2))) == {"done": 2}

    job.server.kill()
    desk.release.set()
    job.server.start()
    assert {other.ended(change)["status"] for other, change, _ in queue} == {"applied"}
    assert [record["title"] for record in job.records()] == ["first", *(title for *_, title in queue)]


def test_a_waiting_set_says_what_it_waits_for_and_can_be_stopped_alone(stored_job, desk):
    job, second, third = stored_job, stored_job.another(language="ko"), stored_job.another()
    changes = [second.preview(one_rule("second")), third.preview(one_rule("third"))]
    first = blocked(job, desk)
    assert first["waiting"] is None
    second.start()
    third.start()
    with second.user.following(second.chat) as stream:
        [card] = stream.until(lambda events: events.activities("change_set")).activities("change_set")
    assert (card["waiting"]["ahead"], "차례를 기다립니다" in card["waiting"]["detail"]) == (1, True)
    assert third.get(changes[1])["waiting"]["ahead"] == 2

    stopped = second.do(changes[0], "stop")
    assert (stopped["status"], stopped["pause"]["code"], stopped["waiting"]) == ("partial", "stopped", None)
    assert refusal(second.post(changes[0], "stop")) == (409, "wrong_status")
    assert third.get(changes[1])["waiting"]["ahead"] == 1
    desk.release.set()
    assert (counts(third.ended(changes[1])), job.titles()) == ({"done": 1}, ["first", "third"])


def test_a_set_behind_its_own_chat_takes_no_place_and_stops_without_stopping_the_chat(job, desk):
    later, stopped = job.preview(one_rule("later")), job.preview(one_rule("stopped"))
    first = job.preview(rules(6))
    hold_from(desk, 1)
    job.start(first)
    held(desk, 1)
    assert "its chat" in job.start(later)["waiting"]["detail"]
    assert job.do(job.start(stopped), "stop")["status"] == "partial"
    desk.release.set()
    assert [counts(job.ended(each)) for each in (first, later, stopped)] == [
        {"done": 6},
        {"done": 1},
        {"pending": 1},
    ]
    assert counts(job.resume(stopped)) == {"done": 1}
