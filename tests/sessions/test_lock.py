"""The lock and the journal, on both databases."""

import asyncio

import pytest

from deskhand.core.errors import Conflict
from deskhand.core.events import Activity, Draft
from deskhand.core.identity import Principal
from deskhand.sessions import chats, log, runs
from deskhand.sessions.journal import Journal
from deskhand.sessions.lease import LeaseLost, Leases
from deskhand.sessions.runs import Run

ANNA = Principal(user="anna", channels=None)


class Card(Activity):
    type = "test"

    nul: str


@pytest.fixture
async def chat(db):
    return await db.write(lambda connection: chats.create(connection, "anna", "test"))


async def take(leases, chat):
    run = Run(chat.id, ANNA, "message", {})
    return await leases.db.write(lambda c: leases.take(c, chats.get(c, chat.id, "anna", lock=True), run))


async def test_of_ten_takers_at_once_one_gets_the_lock(db, chat):
    results = await asyncio.gather(*(take(Leases(db, 15), chat) for _ in range(10)), return_exceptions=True)
    assert sum(isinstance(result, Conflict) for result in results) == 9


async def test_a_live_lease_is_not_swept_or_claimed(db, chat):
    leases = Leases(db, 15)
    lease = await take(leases, chat)
    assert await db.write(leases.expire) == []
    assert await db.write(lambda c: leases.claim(c, lease.run.id)) is None


async def test_a_holder_that_was_taken_over_can_write_nothing(db, chat):
    lapsed, leases = Leases(db, -1), Leases(db, 15)
    stale = Journal(lapsed, await take(lapsed, chat))
    await stale.append(Draft("started", {}))
    await stale.stream("m", "seen by a reader, never stored")
    assert await db.write(leases.expire) == [stale.run.id]
    claims = await asyncio.gather(*(db.write(lambda c: leases.claim(c, stale.run.id)) for _ in range(5)))
    (lease,) = filter(None, claims)
    with pytest.raises(LeaseLost):
        await stale.transact(lambda c: chats.update(c, chat.id, title="stale"))
    assert lease.taken_over and stale.stop.is_set()
    await Journal(leases, lease).finish("failed", ("interrupted", "Gone."))
    assert [(e.seq, e.kind) for e in await db.read(lambda c: log.read(c, chat.id))] == [
        (1, "started"),
        (3, "finished"),
    ]
    assert (await db.read(lambda c: chats.get(c, chat.id, "anna"))).title == ""


async def test_queued_runs_take_the_lock_in_order_with_no_gap(db, chat):
    leases = Leases(db, 15)
    journal = Journal(leases, await take(leases, chat))
    queued = [Run(chat.id, ANNA, "inbound", {}) for _ in range(3)]
    for run in queued:
        await db.write(lambda c, run=run: leases.enqueue(c, run))
    assert await db.write(lambda c: leases.claim(c, queued[0].id)) is None
    for run in queued:
        assert await journal.finish("finished") == run.id
        with pytest.raises(Conflict):
            await take(leases, chat)
        journal = Journal(leases, await db.write(lambda c, run=run: leases.claim(c, run.id)))
    assert await journal.finish("finished") is None
    assert (await db.read(lambda c: runs.newest(c, chat.id))).status == "finished"


async def test_a_checkpoint_that_commits_late_undoes_nothing(db, chat):
    leases = Leases(db, 15)
    journal = Journal(leases, await take(leases, chat))
    await journal.stream("m", "하나")
    early = journal.checkpoint()
    await journal.stream("m", " 둘")
    await journal.finish("cancelled")
    await db.write(lambda c: log.store(c, chat.id, [early]))
    text, end, _ = await db.read(lambda c: log.read(c, chat.id))
    assert (text.data["text"], end.data["cut"]) == ("하나 둘", "stopped")


async def test_writers_side_by_side_leave_one_ordered_log(db, chat):
    leases = Leases(db, 15)
    journal = Journal(leases, await take(leases, chat))

    async def speak():
        for number in range(30):
            await journal.stream("m", f"{number} ")
            await asyncio.sleep(0)

    await asyncio.gather(speak(), *(journal.show(f"a{n}", Card(nul="\x00")) for n in range(10)))
    await journal.finish("finished")
    stored = await db.read(lambda c: log.read(c, chat.id))
    assert stored == journal.entries and [entry.seq for entry in stored] == list(range(1, len(stored) + 1))
    assert "".join(e.data["text"] for e in stored if e.kind == "text") == "".join(f"{n} " for n in range(30))
