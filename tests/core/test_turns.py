import asyncio

from deskhand.core import turns as module
from deskhand.core.turns import SMALL_BYTES, Turns, telling

LARGE = SMALL_BYTES + 1


class Jobs:
    """Jobs that hold their places until they are told to end."""

    def __init__(self):
        self.turns, self.started, self.tasks = Turns(), [], {}

    async def add(self, name, user, size):
        async def job():
            async with self.turns.take(user, size):
                self.started.append(name)
                await asyncio.Event().wait()

        self.tasks[name] = asyncio.create_task(job())
        await asyncio.sleep(0)

    async def end(self, *names):
        for name in names or list(self.tasks):
            self.tasks[name].cancel()
            await asyncio.wait([self.tasks.pop(name)])
            await asyncio.sleep(0)


async def test_one_users_large_jobs_hold_up_neither_a_small_job_nor_another_user():
    jobs = Jobs()
    for number in range(4):
        await jobs.add(f"wide {number}", "anna", LARGE)
    await jobs.add("small", "anna", 18)
    await jobs.add("other", "ben", LARGE)
    assert jobs.started == ["wide 0", "small", "other"]
    await jobs.end()


async def test_users_take_turns_and_each_ones_smallest_job_goes_first():
    jobs = Jobs()
    await jobs.add("a1", "anna", LARGE)
    await jobs.add("b1", "ben", LARGE)
    await jobs.add("a3", "anna", 3 * LARGE)
    await jobs.add("a2", "anna", 2 * LARGE)
    await jobs.add("gives up", "dana", LARGE)
    await jobs.add("c1", "chul", 9 * LARGE)
    await jobs.end("gives up", "a1", "b1", "c1")
    assert jobs.started == ["a1", "b1", "c1", "a2"]
    await jobs.end("a2")
    assert jobs.started[4:] == ["a3"]
    await jobs.end()


async def test_a_turn_inside_a_turn_does_not_wait_for_itself():
    jobs = Jobs()
    turns = jobs.turns
    async with (
        asyncio.timeout(5),
        turns.take("anna", 1),
        turns.take("anna", LARGE),
        turns.take("anna", LARGE),
    ):
        await jobs.add("inside", "anna", LARGE)
    assert jobs.started == ["inside"]
    await jobs.end()


async def test_a_small_job_that_turns_out_large_gives_its_small_place_up():
    jobs = Jobs()

    async def growing():
        async with jobs.turns.take("anna", 1), jobs.turns.take("anna", LARGE):
            await asyncio.Event().wait()

    jobs.tasks |= {number: asyncio.create_task(growing()) for number in (1, 2)}
    await asyncio.sleep(0)
    await jobs.add("small", "anna", 1)
    assert jobs.started == ["small"]
    await jobs.end()


async def test_only_a_job_that_waits_is_told_so(monkeypatch):
    monkeypatch.setattr(module, "_UNTOLD_SECONDS", 0)
    jobs, told = Jobs(), asyncio.Queue()
    with telling(told.put):
        await jobs.add("first", "anna", LARGE)
        assert told.empty()
        await jobs.add("second", "anna", LARGE)
        assert await told.get() is True
        await jobs.end("first")
        assert await told.get() is False
    await jobs.end()
