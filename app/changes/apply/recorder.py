"""Commits what the senders of one change set claim and learn, many at a time."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import sqlalchemy as sa

from ...core.calls import CallOutcome, Record
from ...core.errors import Unavailable
from ...core.events import Draft
from ...core.identity import Caller
from ...core.phrases import reworded
from ...core.text import storable
from ...sessions.journal import Journal
from ...storage import audit, tables
from .. import ledger
from ..model import ChangeSet, Item, Status, Tally

_PROGRESS_SECONDS = 0.5
_RETRY_SECONDS = 0.5
_CANCELLED = sa.select(tables.runs.c.cancel).where(tables.runs.c.id == sa.bindparam("run"))


@dataclass
class Unsaved:
    """The results that a run's parts have yet to commit.

    Any part's commit takes them all, so no write is claimed while an earlier one's result is only in memory.
    """

    states: dict[tuple[str, int], Record] = field(default_factory=dict)
    sent: set[tuple[str, int]] = field(default_factory=set)
    """The keys of those states that tell what became of a request."""
    audit_rows: list[audit.Row] = field(default_factory=list)
    committing: asyncio.Lock = field(default_factory=asyncio.Lock)

    def forget(self, states: Mapping[tuple[str, int], Record], audit_rows: int) -> None:
        """Drops what a commit has stored. An item may have moved on since the commit began."""
        del self.audit_rows[:audit_rows]
        for key, state in states.items():
            if self.states[key] is state:
                del self.states[key]
                self.sent.discard(key)


class Recorder:
    """Batches commits: a sender's result and its next claim go with those of every sender that is ready."""

    def __init__(
        self,
        journal: Journal,
        caller: Caller,
        change: ChangeSet,
        tally: Tally,
        card: Callable[[Tally], Sequence[Draft]],
        unsaved: Unsaved,
    ) -> None:
        self.has_doubts = False
        """Whether a write is unknown, or was answered without its record."""
        self._journal = journal
        self._caller = caller
        self._change = change
        self._tally = tally
        self._card = card
        self._unsaved = unsaved
        self._claims: list[tuple[Item, asyncio.Future[bool]]] = []
        self._barriers: list[asyncio.Future[bool]] = []
        self._wake = asyncio.Event()
        self._shown_at = time.monotonic()
        self._unshown = False

    def record(
        self,
        item: Item,
        status: Status,
        code: str | None = None,
        reason: str | None = None,
    ) -> None:
        item.code, item.reason = code, reason and reworded(reason, storable)
        key = self._change.id, item.index
        if item.status == "sending":
            self._unsaved.sent.add(key)
        else:
            self._unsaved.sent.discard(key)
        self._move(item, status)
        is_bare = status == "done" and item.result is None and item.action in ("create", "update")
        self.has_doubts |= is_bare or status == "unknown"
        self._unsaved.states[key] = self._state(item)
        self._wake.set()

    def audit_call(self, call: CallOutcome) -> None:
        """Adds a request to the audit trail, in the commit that records its items."""
        self._unsaved.audit_rows.append(audit.row(self._caller, "call", call, self._change.whole_id))

    async def claim(self, items: Sequence[Item]) -> bool:
        """Commits `sending` and returns True. After a cancel or an outage, it returns False instead."""
        granted = asyncio.get_running_loop().create_future()
        self._claims += [(item, granted) for item in items]
        self._wake.set()
        return bool(await granted)

    async def flush(self) -> None:
        barrier = asyncio.get_running_loop().create_future()
        self._barriers.append(barrier)
        self._wake.set()
        await barrier

    async def serve(self) -> None:
        """Commits until it is cancelled or the lease is lost, which must end the senders too."""
        while True:
            # Progress that came too soon to be shown must not wait for a write that hangs.
            with suppress(TimeoutError):
                async with asyncio.timeout(_PROGRESS_SECONDS if self._unshown else None):
                    await self._wake.wait()
            async with self._unsaved.committing:
                self._wake.clear()
                await self._commit()

    async def _commit(self) -> None:
        claims, barriers, self._claims, self._barriers = self._claims, self._barriers, [], []
        claimed = {(self._change.id, item.index): self._state(item) for item, _ in claims}
        try:
            granted = await self._store(claimed)
        except Unavailable:
            granted = False
            await self._hold(claimed)
        for item, _ in claims if granted else ():
            self._move(item, "sending")
        for waiter in (*(future for _, future in claims), *barriers):
            if not waiter.done():
                waiter.set_result(granted)

    async def _store(self, claimed: Mapping[tuple[str, int], Record]) -> bool:
        """Commits the results so far, and the claims unless a cancel is stored. True if it claimed."""
        states, rows = dict(self._unsaved.states), list(self._unsaved.audit_rows)
        sending = {key: state | {"status": "sending"} for key, state in claimed.items()}

        def work(connection: sa.Connection) -> bool:
            # The lease's renewal has locked the chat's row, which a cancel needs as well.
            granted = bool(claimed) and not connection.scalar(_CANCELLED, {"run": self._journal.run.id})
            ledger.store(connection, list((states | sending if granted else states).values()))
            audit.record(connection, *rows)
            return granted

        progress: Sequence[Draft] = ()
        self._unshown = time.monotonic() - self._shown_at < _PROGRESS_SECONDS
        if not self._unshown:
            self._shown_at = time.monotonic()
            progress = self._card(self._tally)
        granted = False
        if states or rows or claimed or progress:
            granted = await self._journal.transact(work, *progress, durable=bool(claimed))
        self._unsaved.forget(states, len(rows))
        if claimed and not granted:
            self._journal.run.cancel = True
            self._journal.stop.set()
        return granted

    async def _hold(self, claimed: Mapping[tuple[str, int], Record]) -> None:
        """Keeps the results until the database takes them, and ends this attempt. Requests in flight go on.

        The failed commit may have happened all the same, so its claims are taken back. They are not made
        again: what was read to justify them may be old by then, and the next attempt reads it afresh.
        """
        self._journal.stop.set()

        def work(states: Sequence[Record], rows: Sequence[audit.Row], connection: sa.Connection) -> None:
            ledger.store(connection, states)
            audit.record_once(connection, *rows)

        while True:
            await asyncio.sleep(_RETRY_SECONDS)
            states, rows = dict(self._unsaved.states), list(self._unsaved.audit_rows)
            with suppress(Unavailable):
                await self._journal.transact(partial(work, [*{**claimed, **states}.values()], rows))
                self._unsaved.forget(states, len(rows))
                return

    def _state(self, item: Item) -> Record:
        return ledger.state_of(self._change.id, item, replan=bool(item.needs))

    def _move(self, item: Item, status: Status) -> None:
        self._tally.add(item.status, item.action, -1)
        self._tally.add(status, item.action)
        item.status = status
