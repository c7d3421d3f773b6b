"""How a process takes and ends background runs, with handlers that the tests control."""

import asyncio
from types import SimpleNamespace

import pytest

from deskhand.core.config import Limits
from deskhand.core.errors import Unavailable
from deskhand.core.identity import Principal
from deskhand.runtime.runs import manager as runtime
from deskhand.sessions import chats, log
from deskhand.sessions.follower import RunFollower
from deskhand.sessions.lease import Leases
from deskhand.sessions.runs import Run
from deskhand.sessions.signals import Signals
from deskhand.telemetry.observer import Observer

pytestmark = pytest.mark.parametrize("store_settings", ["one-process"], indirect=True)


class Process:
    def __init__(self, db, handle):
        self.queue, self.leases, self.follower = [], Leases(db, 15), RunFollower(db, Signals())
        services = SimpleNamespace(db=db, limits=Limits(), observer=Observer())
        self.runs = runtime.Runs(services, self.leases, self.follower, self, {"job": runtime.RunKind(handle)})

    async def enqueue(self, run_id):
        self.queue.append(run_id)

    async def queued(self):
        def work(connection):
            run = Run(
                chats.create(connection, "anna", "test").id, Principal(user="anna", channels=None), "job", {}
            )
            self.leases.enqueue(connection, run)
            return run

        return await self.leases.db.write(work)


async def test_a_worker_that_is_full_or_draining_gives_a_run_back_to_the_queue(db, monkeypatch):
    monkeypatch.setattr(runtime, "_BACKGROUND_RUNS", 1)
    gate = asyncio.Event()
    process = Process(db, lambda context: gate.wait())
    first, second, third = [await process.queued() for _ in range(3)]
    # Each returns although the first run goes on, or Docket could not reconnect meanwhile.
    await process.runs.execute(first.id)
    await process.runs.execute(second.id)
    assert (list(process.follower.journals), process.queue) == ([first.id], [second.id])
    gate.set()
    await process.follower.wait(first)
    while second.id in process.queue:
        await process.runs.execute(process.queue.pop())
    await process.runs.drain()
    await process.runs.execute(third.id)
    assert process.queue == [third.id]
    assert (await db.read(lambda c: log.read(c, second.chat_id)))[-1].data["status"] == "finished"


async def test_an_outage_that_the_sdk_has_wrapped_keeps_its_code(db):
    async def handle(context):
        raise RuntimeError("Error running tool") from Unavailable("database_unavailable", "It is down.")

    process = Process(db, handle)
    run = await process.queued()
    await process.runs.execute(run.id)
    await process.follower.wait(run)
    assert (await db.read(lambda c: log.read(c, run.chat_id)))[-1].data["code"] == "database_unavailable"


@pytest.mark.parametrize("winding_up", [False, True])
async def test_cancelling_a_runs_own_task_ends_it_and_its_handler(db, winding_up):
    begun, cleaning, ended = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def handle(context):
        try:
            begun.set()
            await asyncio.Event().wait()
        except asyncio.CancelledError:
            if winding_up:
                cleaning.set()
                await asyncio.Event().wait()
            raise
        finally:
            ended.set()

    process = Process(db, handle)
    run = await process.queued()
    task = process.runs.start(await db.write(lambda c: process.leases.claim(c, run.id)))
    await begun.wait()
    if winding_up:
        process.runs.stop_all()
        await cleaning.wait()
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()
    await asyncio.wait_for(ended.wait(), 10)
    assert not process.follower.journals


async def test_a_handler_that_is_cancelled_by_accident_is_not_reported_as_finished(db):
    async def handle(context):
        raise asyncio.CancelledError

    process = Process(db, handle)
    run = await process.queued()
    await process.runs.execute(run.id)
    await process.follower.wait(run)
    ending = (await db.read(lambda c: log.read(c, run.chat_id)))[-1].data
    assert (ending["status"], ending["code"]) == ("failed", "internal")
