"""Races that faults open, each brought about on purpose."""

import asyncio

import pytest

from deskhand.core.errors import Unavailable
from deskhand.core.events import Draft
from deskhand.core.identity import Principal
from deskhand.sessions import chats, log
from deskhand.sessions.journal import Journal
from deskhand.sessions.lease import LeaseLost, Leases
from deskhand.sessions.runs import Run


async def begin(leases):
    def work(connection):
        chat = chats.create(connection, "anna", "test")
        return leases.take(
            connection, chat, Run(chat.id, Principal(user="anna", channels=None), "message", {})
        )

    return Journal(leases, await leases.db.write(work))


@pytest.mark.parametrize("committed", [True, False])
async def test_a_connection_that_breaks_at_the_commit_leaves_the_log_whole(db, monkeypatch, committed):
    journal, write = await begin(Leases(db, 15)), db.write
    await journal.stream("m", "so far")
    journal.defer(Draft("text_end", {"id": "m"}))

    async def breaking(work, **options):
        monkeypatch.undo()
        if committed:
            await write(work, **options)
        raise Unavailable("database_unavailable", "")

    monkeypatch.setattr(db, "write", breaking)
    with pytest.raises(Unavailable):
        await journal.append(Draft("call", {"id": "c", "name": "tool", "arguments": "{}" * 200}))
    await journal.finish("failed", ("database_unavailable", ""))
    stored = await db.read(lambda connection: log.read(connection, journal.chat.id))
    assert [entry.kind for entry in stored] == [
        "text",
        "text_end",
        *["call", "result"] * committed,
        "finished",
    ]
    assert stored == journal.entries


async def test_a_replica_that_froze_after_claiming_a_write_does_not_go_on_to_send_it(db, monkeypatch):
    leases, write = Leases(db, 0.2), db.write
    journal = await begin(leases)

    async def freezing(work, **options):
        monkeypatch.undo()
        result = await write(work, **options)
        while not await write(leases.expire):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        return result

    monkeypatch.setattr(db, "write", freezing)
    with pytest.raises(LeaseLost):
        await journal.transact(lambda connection: None, durable=True)


@pytest.mark.parametrize("store_settings", ["replicas"], indirect=True)
async def test_a_row_that_a_frozen_replica_holds_delays_no_other_lease(db):
    leases = Leases(db, 15)
    blocked, free, gone = [(await begin(leases)).lease for _ in range(3)]
    await db.write(lambda connection: leases.release(connection, gone))
    with db.engine.begin() as frozen:
        chats.get(frozen, blocked.chat.id, None, lock=True)
        # Enough waiters to take every ordinary connection.
        waiters = [
            asyncio.create_task(db.write(lambda c: chats.get(c, blocked.chat.id, None, lock=True)))
            for _ in range(12)
        ]
        await asyncio.sleep(0)
        renewal = await db.write(lambda c: leases.renew_all(c, [blocked, free, gone]), urgent=True)
        assert renewal == ({free.token}, {gone.token})
        assert not any(waiter.done() for waiter in waiters)
    await asyncio.gather(*waiters)
