"""The one writer of a chat's log while a run holds the lock, and what live readers read from."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import TypeVar

import sqlalchemy as sa

from ..core.errors import Problem, Unavailable
from ..core.events import MAIN, Activity, Cut, Draft, Ending, Entry, Finished, Logged, Text, TextEntry
from ..core.phrases import localize
from ..core.text import new_id, storable
from ..storage import tables
from ..storage.database import Work
from . import log
from .lease import Lease, LeaseLost, Leases

T = TypeVar("T")

_UPDATE_RUN = sa.update(tables.runs).where(tables.runs.c.id == sa.bindparam("run"))
# Each tool call has a task of its own, so calls that run side by side do not get each other's messages.
_TO_MODEL: ContextVar[list[str] | None] = ContextVar("to_model", default=None)


class Journal:
    """Writes a run's entries. Each is stored before a reader sees it, except for streaming text."""

    def __init__(
        self, leases: Leases, lease: Lease, on_change: Callable[["Journal"], None] = lambda _: None
    ) -> None:
        self.lease = lease
        self.chat = lease.chat
        self.run = lease.run
        self.entries = lease.entries
        self.stop = asyncio.Event()
        """Set when the run should wind up: by a cancel, a lost lease, or a server that is stopping."""
        self.failure: Problem | None = None
        self.refusal: str | None = None
        self.parks = False
        """Set by a handler that must wait for something. Its run gives up its worker until it is woken."""
        self.lost = False
        self.hand_in: Callable[[], Awaitable[bool]] | None = None
        """Set by a handler whose findings must outlive a lost lease. Then called until it gives True."""
        self.closed = False
        self.unsaved: TextEntry | None = None
        """The newest text entry, until a later entry follows it."""
        self.saved_length = 0
        """How many of its characters SQL has."""
        self._leases = leases
        self._on_change = on_change
        self._growing = False
        self._deferred: list[Draft] = []
        self._in_doubt: int | None = None
        """After a write whose commit may or may not have happened: how many deferred drafts it carried."""
        self._begun: set[str] = set()
        self._usage_at_claim = replace(lease.run.usage)
        self._saved_usage = replace(lease.run.usage)
        self._writing = asyncio.Lock()
        self._waiters: list[asyncio.Future[None]] = []
        if lease.run.cancel:
            self.stop.set()

    async def append(self, *drafts: Draft) -> None:
        await self.transact(lambda _: None, *drafts)

    async def transact(self, work: Work[T], *drafts: Draft, durable: bool = False) -> T:
        """Commits `work` and `drafts` together, if the lease still holds. Raises `LeaseLost` otherwise."""

        async def locked() -> T:
            async with self._writing:
                await self._recover()
                return await self._flush(drafts, work, durable)

        # A cancel must not fall between the commit and the bookkeeping that follows it.
        task = asyncio.create_task(locked())
        # The caller may be gone by the time that it fails, and the journal has noted the failure itself.
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(task)

    def defer(self, *drafts: Draft) -> None:
        """Holds drafts for the next write, at the latest the run's end, which saves a transaction."""
        self._deferred += drafts

    async def say(self, text: str, *, covers: str | None = None, step: str = MAIN) -> None:
        """Adds a whole message, in the chat's language. `covers` names an activity that shows the same."""
        if (heard := _TO_MODEL.get()) is not None:
            heard.append(str(text))
            return
        message, text = new_id("msg"), localize(text, self.chat.language)
        data: Text = {"id": message, "text": storable(text), "first": True}
        if covers:
            data["covers"] = covers
        await self.append(Draft("text", data, step), Draft("text_end", {"id": message}, step))

    @contextmanager
    def saying_to_model(self) -> Iterator[list[str]]:
        """Collects, in English, what this task says, and does not log it. Cards still reach the user."""
        heard: list[str] = []
        token = _TO_MODEL.set(heard)
        try:
            yield heard
        finally:
            _TO_MODEL.reset(token)

    @property
    def says_to_model(self) -> bool:
        """Whether it is the model, and not the user, that runs the current command."""
        return _TO_MODEL.get() is not None

    async def refuse(self, problem: Problem) -> None:
        """Answers a command that cannot be done. The run still ends well, with the code in its result."""
        self.refusal = problem.code
        await self.say(problem.detail)

    async def show(self, activity_id: str, activity: Activity) -> None:
        """Adds a card, or replaces the one with the same ID."""
        await self.append(activity.draft(activity_id))

    async def stream(self, message_id: str, delta: str, step: str = MAIN) -> None:
        """Adds to a message that is being written. It reaches SQL with the next checkpoint or entry."""
        if self.unsaved and self._growing and self.unsaved.data["id"] == message_id:
            self.unsaved.data["text"] += storable(delta)
        else:
            while self.unsaved or self._deferred or self._writing.locked() or self._in_doubt is not None:
                await self.append()
            data: Text = {"id": message_id, "text": storable(delta), "first": message_id not in self._begun}
            self._begun.add(message_id)
            self.lease.last_seq += 1
            self.unsaved = Logged(self.lease.last_seq, self.run.id, step, "text", data)
            self.saved_length, self._growing = 0, True
            self.entries.append(self.unsaved)
        self._notify()

    async def finish(self, status: Ending, error: tuple[str, str] | None = None) -> str | None:
        """Logs the outcome and frees the lock in one transaction. Returns the chat's next queued run."""
        outcome: Finished = {"status": status, "usage": self.run.usage.as_dict()}
        if error:
            outcome |= {"code": error[0], "message": localize(error[1], self.chat.language)}
        elif self.refusal:
            outcome["code"] = self.refusal

        def work(connection: sa.Connection) -> str | None:
            ended = {"status": status, "ended_at": time.time(), "channel": self.chat.channel}
            connection.execute(_UPDATE_RUN, {"run": self.run.id, **ended, **outcome["usage"]})
            return self._leases.release(connection, self.lease)

        async with self._writing:
            await self._recover()
            drafts = (*self._closing_drafts(status), Draft("finished", outcome))
            following = await self._flush(drafts, work, durable=False, last=True)
        self.run.status = status
        return following

    async def hand_over(self) -> None:
        await self.transact(
            lambda connection: self._leases.hand_over(connection, self.lease, park=self.parks)
        )

    async def close_open_entries(self) -> None:
        """Ends the messages and calls that a dead process left open, before its run is carried on."""
        await self.append(*self._closing_drafts("failed"))

    async def make_resumable(self) -> None:
        await self.transact(lambda c: c.execute(_UPDATE_RUN, {"run": self.run.id, "resumable": True}))
        self.run.resumable = True

    def checkpoint(self) -> TextEntry | None:
        """Returns a copy of the streaming text, if SQL lacks some of it."""
        entry = self.unsaved
        if entry is None or len(entry.data["text"]) == self.saved_length:
            return None
        return replace(entry, data=entry.data.copy())

    def checkpointed(self, copy: TextEntry) -> None:
        if self.unsaved and self.unsaved.seq == copy.seq:
            self.saved_length = len(copy.data["text"])

    def fail(self, problem: Problem) -> None:
        """Ends the run with an error, from where an exception would be swallowed."""
        self.failure = self.failure or problem
        self.stop.set()

    def lose(self) -> None:
        self.lost = True
        self.stop.set()

    def close(self) -> None:
        self.closed = True
        self._notify()

    def wake_readers(self) -> None:
        waiters, self._waiters = self._waiters, []
        for waiter in waiters:
            if not waiter.done():
                waiter.set_result(None)

    def changed(self) -> asyncio.Future[None]:
        waiter = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        return waiter

    async def _flush(self, drafts: tuple[Draft, ...], work: Work[T], durable: bool, last: bool = False) -> T:
        self._growing = False
        deferred = len(self._deferred)
        placed = log.place([*self._deferred, *drafts], self.run.id, self.lease.last_seq)
        rows = [self.unsaved, *placed] if self.unsaved else placed
        usage = replace(self.run.usage)
        spent = usage != self._saved_usage

        def fenced(connection: sa.Connection) -> T:
            self._leases.renew(connection, self.lease, **(self._chat_usage(usage.as_dict()) if spent else {}))
            log.store(connection, self.chat.id, rows)
            if spent and not last:
                connection.execute(_UPDATE_RUN, {"run": self.run.id, **usage.as_dict()})
            return work(connection)

        began = time.monotonic()
        try:
            result = await self._commit(fenced, durable)
            if durable and not last and time.monotonic() - began > self._leases.lease_seconds / 2:
                # A write upstream follows a durable commit, and this process may have been frozen since.
                await self._commit(lambda connection: self._leases.renew(connection, self.lease))
        except Unavailable:
            self._in_doubt = deferred
            raise
        del self._deferred[:deferred]
        self.unsaved, self._saved_usage = None, usage
        self.lease.last_seq += len(placed)
        self.entries += placed
        if placed:
            self._notify()
        return result

    async def _commit(self, work: Work[T], durable: bool = False) -> T:
        try:
            return await self._leases.db.write(work, durable=durable)
        except LeaseLost:
            self.lose()
            raise

    async def _recover(self) -> None:
        """Finds out whether a write whose connection broke was committed, and keeps its entries if so."""
        if self._in_doubt is None:
            return

        def work(connection: sa.Connection) -> list[Entry]:
            self._leases.renew(connection, self.lease)
            return log.read_run(connection, self.chat.id, self.run.id, self.lease.last_seq + 1)

        if stored := await self._commit(work):
            del self._deferred[: self._in_doubt]
            self.unsaved, self.lease.last_seq = None, stored[-1].seq
            self.entries += stored
            self._notify()
        self._in_doubt = None

    def _chat_usage(self, usage: dict[str, int]) -> dict[str, int]:
        before, at_claim = self.chat.usage.as_dict(), self._usage_at_claim.as_dict()
        return {name: before[name] + count - at_claim[name] for name, count in usage.items()}

    def _closing_drafts(self, status: Ending) -> list[Draft]:
        """Closes each message and answers each call that the run leaves open."""
        cut: Cut = "stopped" if status == "cancelled" else "failed"
        unanswered = "Stopped by the user before it finished." if cut == "stopped" else "The run ended first."
        closers: dict[tuple[str, str], Draft] = {}
        for entry in [*self.entries, *log.place(self._deferred, self.run.id, self.lease.last_seq)]:
            if entry.kind == "text":
                key = entry.data["id"]
                closers["text_end", key] = Draft("text_end", {"id": key, "cut": cut}, entry.step)
            elif entry.kind == "call":
                key = entry.data["id"]
                closers["result", key] = Draft(
                    "result", {"id": key, "text": unanswered, "error": cut}, entry.step
                )
            elif entry.kind == "text_end" or entry.kind == "result":
                closers.pop((entry.kind, entry.data["id"]), None)
        return list(closers.values())

    def _notify(self) -> None:
        self.wake_readers()
        self._on_change(self)
