"""A schedule tells what is new, once."""

from deskhand.features.schedules.ending import FAILURES
from tests.changes.job import Job
from tests.features.notifications.receiver import CONSOLE, unread
from tests.support.client import eventually


class Watch:
    """A schedule in a job's channel, which runs only when it is told to."""

    def __init__(self, job, text, **fields):
        self.user = job.user
        body = {"text": text, "channels": [job.channel], "cron": "0 9 29 2 *", "timezone": "UTC", **fields}
        made = self.user.ok("POST", "/v1/schedules", json=body)
        self.id, self.chat = made["id"], made["chat_id"]

    def run(self):
        """Returns the run's last message, and whether the run left the chat unread."""
        self.user.ok("POST", f"/v1/chats/{self.chat}/read")
        self.user.ok("POST", f"/v1/schedules/{self.id}/run")
        chat = eventually(
            lambda: (each := self.user.ok("GET", f"/v1/chats/{self.chat}"))["run"] is None and each
        )
        return [each["content"] for each in chat["messages"] if each["role"] == "assistant"][-1], chat[
            "unread"
        ]


def test_a_finding_is_told_once_until_it_is_fixed_and_comes_back(stored_job, desk, receiver):
    job = stored_job
    rule = job.add(title="Refunds for Mina", instruction="-", live=False)
    watch = Watch(job, "/diagnose")
    assert watch.run() == ("New findings: 1.\n\n- **Warning** Refunds for Mina is off.", True)
    assert unread(job.user) == [watch.chat]
    heading, *rest = receiver.wait(watch.chat).split("\n")
    assert heading.startswith("A /diagnose schedule of user-") and heading.endswith("found something new.")
    assert rest == [f"• {job.channel}: Warning 1 (rule-off)", f"{CONSOLE}/?chat={watch.chat}"]
    assert watch.run() == ("Nothing is new.", False)

    desk.unreadable.add(None)
    assert watch.run() == (f"Nothing is new. Not fully checked: {job.channel}.", False)
    desk.unreadable.clear()
    assert watch.run() == ("Nothing is new.", False)

    rule["live"] = True
    assert watch.run() == ("Nothing is new. Fixed since the last run: 1.", False)
    rule["live"] = False
    assert watch.run()[1]
    receiver.wait(watch.chat, 2)
    assert len(receiver.about(watch.chat)) == 2


def test_a_fix_in_another_chat_counts_although_the_schedule_never_saw_it(job):
    rule = job.add(title="Hours", instruction="-", live=False)
    watch = Watch(job, "/diagnose")
    assert watch.run()[1]
    job.say("/fix")
    assert job.approve()["status"] == "applied"
    job.records()[0]["live"] = rule["live"]
    assert watch.run()[1]


def test_a_query_is_told_in_korean_when_any_row_changes_but_not_their_order(job, desk, receiver):
    job.user.headers["Accept-Language"] = "ko"
    watch = Watch(job, "/query SELECT title, instruction FROM api.rules ORDER BY random()")
    assert watch.run() == ("새로운 내용이 없습니다.", False)
    rules = [job.add(title=f"고객 {number}", instruction="가" * 1500) for number in range(5)]
    assert watch.run() == ("조회 결과가 달라졌습니다: 0행 → 5행.", True)
    assert receiver.wait(watch.chat).split("\n")[1] == "조회 결과가 달라졌습니다: 0행 → 5행."
    assert "고객" not in receiver.wait(watch.chat)
    assert not watch.run()[1]
    rules[2]["instruction"] += "나"
    assert watch.run()[1]


def test_a_proposal_is_new_once_and_asks_a_second_approver_once(servers, desk, receiver):
    job = Job(servers("one-process")[0], desk, environment="production")
    job.add(title="Hours", instruction="Call 010-1234-5678")
    watch = Watch(job, '/replace "010-1234-5678" "us"', environment="production")
    assert watch.run() == ("A new proposal waits: 1 to update.", True)
    first = job.user.newest_change(watch.chat)["id"]
    assert "1234" not in receiver.wait(watch.chat) + receiver.wait(first)
    assert watch.run() == ("Nothing is new.", False)
    repeated = job.user.newest_change(watch.chat)["id"]
    job.add(title="Parking", instruction="Ask 010-1234-5678")
    assert watch.run() == ("A new proposal waits: 2 to update.", True)
    grown = job.user.newest_change(watch.chat)
    receiver.wait(grown["id"])
    assert repeated != first and receiver.about(repeated) == []

    before = [dict(each) for each in job.records()]
    job.server.client().ok("POST", f"/v1/changes/{grown['id']}/approve", json={"digest": grown["digest"]})
    job.user.events(watch.chat)
    for record, old in zip(job.records(), before, strict=True):
        record.update(old)
    assert watch.run()[1]


def test_a_schedule_that_stops_itself_says_so_without_its_error(job, receiver):
    watch = Watch(job, "/export mina")
    marks = [watch.run()[1] for _ in range(FAILURES)]
    assert marks == [False] * (FAILURES - 1) + [True]
    text = receiver.wait(watch.chat)
    assert "has stopped. It keeps failing." in text and "mina" not in text
