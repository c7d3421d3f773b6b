"""Two users do everything to change sets in any order, while the API fails and the server is killed.

`DESKHAND_TEST_EXAMPLES=60 pytest tests/changes/test_any_order.py --timeout 0` is the long form, and
`DESKHAND_TEST_SEED` gives other orders.
"""

import itertools
import json
import os
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from tests.changes.job import Job, counts, table
from tests.support.client import eventually
from tests.support.server import serving
from tests.support.sizes import store_settings  # noqa: F401

FAULTS = [None, None, None, None, "drop", "lose", 422, 503]
MOST_SETS = 8
STEPS, TAKEN = [], Counter()


def request(method, path, body):
    return method, path, json.dumps(body, sort_keys=True)


def requests(items, *statuses):
    return Counter(request(i["method"], i["path"], i["body"]) for i in items if i["status"] in statuses)


@dataclass
class Tracked:
    """A change set, with what its approver last saw of it and how it stood after the last step."""

    owner: Job
    approver: Job
    view: dict
    seen: tuple = ()
    items: list = field(default_factory=list)
    approved: bool = False

    def refresh(self):
        self.view, self.items = self.owner.get(self.view), self.owner.items(self.view)

    def look(self):
        self.seen = self.approver.get(self.view)["digest"], self.approver.items(self.view)


def step(weight, condition):
    """Registers a step, with how often to take it and when it applies."""

    def register(function):
        STEPS.append((function, weight, condition))
        return function

    return register


def offered(action):
    return lambda self: self.allowing(action)


class AnyOrder(RuleBasedStateMachine):
    def __init__(self, server, desk, users):
        super().__init__()
        self.server, self.desk, self.users = server, desk, users
        self.channel = Job(server, desk, user=users[0]).channel
        self.sets, self.numbers = [], itertools.count()
        self.allowed = Counter()  # Each request as often as it was approved, or a person asked for it again.
        self.arrived = []  # Each request with its fault.
        self.deleted_outside = set()
        self.faults, self.afterwards = [], "hold"
        self.kills, self.dice = 2, random.Random()
        desk.reset()
        desk.fault = self.fault

    def fault(self, write):
        fault = self.faults.pop(0) if self.faults else self.afterwards
        self.arrived.append((request(write.method, write.path, write.body), fault))
        return fault

    def answer_held(self):
        held, self.desk.release = self.desk.release, threading.Event()
        held.set()

    def landed(self):
        return Counter(each for each, fault in list(self.arrived) if fault in (None, "drop", "hold"))

    def allowing(self, action):
        return [each for each in self.sets if each.view["can"][action]]

    def picked(self, action):
        return self.dice.choice(self.allowing(action))

    def chance(self, share=0.5):
        return self.dice.random() < share

    def some_faults(self):
        return self.dice.choices(FAULTS, k=self.dice.randrange(5))

    def stopped(self):
        return [each for each in self.sets if each.view["status"] in ("partial", "undone")]

    def applying(self):
        return [each for each in self.sets if each.owner.get(each.view)["status"] == "applying"]

    def track(self, owner, approver, view):
        self.sets.append(Tracked(owner, approver, view))
        self.sets[-1].look()

    @initialize(number=st.integers(0, 2**32))
    def begin(self, number):
        self.dice.seed(number)
        self.desk.add(self.channel, "rules", title="rule 0", instruction="there before")
        self.propose()

    @rule(number=st.integers(0, 2**32))
    def take_a_step(self, number):
        """Takes one of the steps that apply now.

        Which ones do depends on a real server's timing, and what Hypothesis draws may not, so the steps
        are not rules with preconditions.
        """
        self.dice.seed(number + self.dice.getrandbits(32))
        if possible := [(function, weight) for function, weight, condition in STEPS if condition(self)]:
            [function] = self.dice.choices(*zip(*possible, strict=True))
            TAKEN[function.__name__] += 1
            function(self)

    @step(2, lambda self: len(self.sets) < MOST_SETS and len(self.allowing("reject")) < 2)
    def propose(self):
        user, rows = self.dice.randrange(2), self.dice.choices(range(14), k=self.dice.randint(3, 9))
        own = [each.owner for each in self.sets if each.owner.user is self.users[user]]
        idle = [job for job in own if job.user.ok("GET", f"/v1/chats/{job.chat}")["status"] == "idle"]
        owner, approver = (
            Job(self.server, self.desk, None, self.channel, self.users[each], environment="production")
            for each in (user, 1 - user)
        )
        owner = idle[0] if self.chance() and idle else owner
        cells = [[f"rule {row}", f"text {next(self.numbers)}", ""] for row in rows]
        cells[0][2] = "high" if self.chance(0.3) else ""
        self.track(owner, approver, owner.preview(table(["title", "instruction", "priority"], *cells)))

    @step(2, offered("revise"))
    def revise(self):
        change = self.picked("revise")
        index, how = self.dice.randrange(len(change.items)), self.dice.choice(["skip", "include", "correct"])
        values = {"instruction": f"text {next(self.numbers)}"}
        body = {how: [{"index": index, "values": values} if how == "correct" else index]}
        change.owner.revise(change.view, **body)

    @step(4, offered("reject"))
    def approve(self, change=None):
        change = change or self.picked("reject")
        if self.chance(0.6):
            differing = {item["index"] for item in change.approver.items(change.view, since=change.seen[0])}
            for then, now in zip(change.seen[1], change.items, strict=True):
                same = all(then[name] == now[name] for name in ("status", "method", "path", "body"))
                assert same or now["index"] in differing
            change.look()
        digest, items = change.seen
        assert change.owner.post(change.view, "approve", digest=digest).status_code == 403
        reply = change.approver.post(change.view, "approve", digest=digest)
        assert reply.status_code == (202 if digest == change.view["digest"] else 409), reply.text
        TAKEN[f"approve: {reply.status_code}"] += 1
        if reply.is_success:
            self.allowed += requests(items, "pending")
            change.approved = True

    @step(4, offered("stop"))
    def the_api_answers_some(self):
        faults = self.some_faults()
        self.faults, before = list(faults), len(self.arrived)
        self.answer_held()
        eventually(
            lambda: self.answer_held() or len(self.arrived) > before + len(faults) or not self.applying()
        )

    @step(2, offered("stop"))
    def the_api_answers_all(self):
        self.faults, self.afterwards = self.some_faults(), None
        eventually(lambda: self.answer_held() or not self.applying(), 60)
        self.faults, self.afterwards = [], "hold"

    @step(3, offered("stop"))
    def stop(self):
        change = self.picked("stop")
        whole_chat = self.chance()
        path = f"chats/{change.owner.chat}/cancel" if whole_chat else f"changes/{change.view['id']}/stop"
        with ThreadPoolExecutor(1) as thread:
            stopping = thread.submit(change.owner.user.post, f"/v1/{path}")
            while wait([stopping], 0.1).not_done:
                self.answer_held()
        assert stopping.result().status_code in (200, 204, 409)
        assert change.owner.get(change.view)["status"] != "applying"

    @step(3, lambda self: self.stopped())
    def resume(self):
        """Also where the set does not offer it."""
        change, retry = self.dice.choice(self.stopped()), self.chance()
        reply = change.owner.post(change.view, "resume", retry_failed=retry)
        assert reply.status_code == (202 if change.view["can"]["resume"] else 409), reply.text
        TAKEN[f"resume: {reply.status_code}"] += 1
        if reply.is_success and retry:
            self.allowed += requests([item for item in change.items if item["code"] == "refused"], "failed")

    @step(3, lambda self: len(self.sets) < MOST_SETS and self.allowing("undo"))
    def undo(self):
        change = self.picked("undo")
        self.track(change.owner, change.approver, change.owner.do(change.view, "undo"))
        TAKEN[f"undo of a set that is {change.view['status']}"] += 1
        if self.chance():
            self.the_ledger_agrees_with_the_api()
            self.approve(self.sets[-1])

    @step(3, offered("decide"))
    def decide(self):
        """The person looks at the product, and tells the truth."""
        change = self.picked("decide")
        item = next(each for each in change.items if each["status"] == "unknown")
        [sent] = requests([item], "unknown")
        resend = self.chance(0.7) and change.view["can"]["resume"]
        decision = "done" if self.landed()[sent] else "resend" if resend else "skip"
        change.owner.do(change.view, "decide", items=[item["index"]], decision=decision)
        TAKEN[f"decide: {decision}"] += 1
        self.allowed[sent] += decision == "resend"

    @step(1, lambda self: self.desk.records(self.channel))
    def someone_else_edits(self):
        for record in self.dice.choices(records, k=1) if (records := self.desk.records(self.channel)) else ():
            if self.chance():
                self.deleted_outside.add(str(record["id"]))
                self.desk.remove(self.channel, record)
            else:
                record["instruction"] = f"edited {next(self.numbers)}"

    @step(1, lambda self: self.kills and self.allowing("stop"))
    def kill(self):
        self.kills -= 1
        self.server.kill()
        self.answer_held()
        self.server.start()

    @invariant()
    def the_ledger_agrees_with_the_api(self):
        """Writes go on meanwhile, so the API is read on both sides of the ledger."""
        at_rest, landed_before = not self.applying(), self.landed()
        for change in self.sets:
            change.refresh()
        items = [item for change in self.sets for item in change.items]
        arrived = Counter(each for each, _ in list(self.arrived))
        assert set(arrived) <= set(+self.allowed), "a write was in no approved digest"
        assert not arrived - self.allowed, "a write came twice"
        answered = [item for item in items if not item["inferred"]]
        assert not requests(answered, "done") - self.landed(), "a write is done that the API does not have"
        # The API turns down a write whose record someone has just deleted.
        turned_down = requests([item for item in items if "404" in (item["reason"] or "")], "failed")
        accounted = requests(items, "done", "sending", "unknown") + turned_down
        assert not landed_before - accounted, "the API has a write that the ledger denies"
        assert max(Counter(self.desk.titles(self.channel)).values(), default=1) == 1, "a record is doubled"
        if at_rest:
            for change in self.sets:
                self.check_status(change)

    def check_status(self, change):
        view, found = change.view, Counter(item["status"] for item in change.items)
        assert (counts(view), found["sending"]) == (found, 0)
        assert change.approved == (view["status"] in ("applied", "partial", "undone"))
        unfinished = found["pending"] + found["failed"] + found["unknown"]
        assert view["status"] != "applied" or not unfinished
        assert view["status"] != "partial" or unfinished or view["can"]["send_rest"] or view["pause"]
        made = {i["record_id"] for i in change.items if (i["status"], i["action"]) == ("done", "create")}
        standing = made & {str(record["id"]) for record in self.desk.records(self.channel)}
        assert view["status"] != "undone" or not standing
        undos = [each for each in self.sets if each.view["undo_of"] == view["id"]]
        # An undone undo has brought records back under new IDs, and an unknown delete may have landed.
        excused = sum(each.view["undone"] + each.view["counts"]["unknown"] for each in undos)
        assert len(made - standing - self.deleted_outside - {None}) <= view["undone"] + excused
        assert 0 <= view["undone"] <= found["done"]

    def teardown(self):
        """Every approved set ends."""
        self.the_api_answers_all()
        self.the_ledger_agrees_with_the_api()


def test_in_any_order_only_what_was_approved_is_written_once_and_reported_truly(
    store_settings,  # noqa: F811
    desk,
    tmp_path,
):
    pack = desk.pack(tmp_path / "pack", second_approver=["production"], writes={"concurrency": 2})
    with serving(tmp_path, store_settings, pack, {"DESKHAND_LEASE_SECONDS": "2"}) as server:
        users = [server.client("mina"), server.client("joon")]
        # A real server's timing cannot be replayed, so a failure is reported as it was found.
        options = settings(
            max_examples=int(os.environ.get("DESKHAND_TEST_EXAMPLES", "2")),
            stateful_step_count=25,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
            deadline=None,
            database=None,
        )
        machine = seed(int(os.environ.get("DESKHAND_TEST_SEED", "1")))(lambda: AnyOrder(server, desk, users))
        run_state_machine_as_test(machine, settings=options)
        print(dict(TAKEN))
        assert "Traceback" not in server.log, server.log
