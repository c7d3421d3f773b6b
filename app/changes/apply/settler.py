"""Finds out what became of the writes whose answer did not say. It reads, and never sends a write."""

import asyncio
import json
import time
from collections.abc import Callable, Sequence

import sqlalchemy as sa

from ...core.events import Draft
from ...core.phrases import Phrase
from ...records.listing import for_each
from ...records.reader import Reader
from ...sessions.journal import Journal
from ...storage import audit
from ...storage.ledger_tables import change_items as items
from .. import ledger
from ..accepted import ACCEPTED
from ..model import ChangeSet, Item, Tally
from . import jobs, reconcile
from .bulk import BATCH_REFUSED

_FIRST_DELAY = 0.2
_LONGEST_DELAY = 5.0
_JOBS_PER_COMMIT = 200
_UNKNOWN = items.c.status == "unknown"
_BARE = sa.and_(items.c.status == "done", items.c.result.is_(None), items.c.action.in_(("create", "update")))
_SEEN = Phrase(
    "The answer did not say so, but the channel shows this write.",
    "응답으로는 알 수 없었지만 채널에 반영된 것을 확인했습니다.",
)
_SEEN_UNANSWERED = Phrase(
    "No answer came, but the channel shows this write.", "응답은 없었지만 채널에 반영된 것을 확인했습니다."
)


class Settler:
    def __init__(
        self,
        journal: Journal,
        change: ChangeSet,
        new_reader: Callable[[], Reader],
        card: Callable[[Tally], Sequence[Draft]],
    ) -> None:
        self.settled = 0
        """How many unknown items it has found to be done or failed."""
        self._journal = journal
        self._change = change
        self._new_reader = new_reader
        self._card = card
        self._reader = new_reader()

    async def run(self, *, wait: bool) -> None:
        """Checks each write in doubt. With `wait`, it checks queued writes for as long as some finish."""
        which, delay, since = sa.or_(_UNKNOWN, _BARE), _FIRST_DELAY, time.monotonic()
        while True:
            before = self.settled
            patience = await self._check(which)
            if self.settled > before:
                since = time.monotonic()
                if patience:
                    await self._journal.append(*self._card(await self._reader.db.read(self._tally)))
            if not wait or (left := since + patience - time.monotonic()) <= 0:
                return
            await asyncio.sleep(min(delay, left))
            which, delay = sa.and_(_UNKNOWN, items.c.code == ACCEPTED), min(delay * 2, _LONGEST_DELAY)

    async def _check(self, which: sa.ColumnElement[bool]) -> float:
        """Checks the items once, and returns how many seconds those that are still queued may take."""
        doubtful = await self._reader.db.read(lambda c: ledger.read(c, self._change, which))
        running: dict[int, float] = {}
        for start in range(0, len(doubtful), _JOBS_PER_COMMIT):
            running |= await self._follow(doubtful[start : start + _JOBS_PER_COMMIT])
        # A record that shows while its job still runs proves nothing: the job may yet fail.
        unseen = [
            item
            for item in doubtful
            if item.index not in running
            and (item.status == "unknown" or (item.status == "done" and item.result is None))
        ]
        await self._look_up(unseen)
        queued = any(item.code == ACCEPTED and item.resource for item in unseen)
        return max([self._reader.gateway.pack.config.writes.accepted_wait * queued, *running.values()])

    async def _follow(self, doubtful: Sequence[Item]) -> dict[int, float]:
        """Reads each item's job. Returns, by index, how long to wait for the items whose job still runs."""
        reader = self._reader
        followed = [(item, job) for item in doubtful if (job := jobs.settings_of(reader, item))]
        addresses = {json.dumps(item.result): job for item, job in followed}
        progress: dict[str, jobs.Progress] = {}

        async def poll(address: str) -> None:
            progress[address] = await jobs.poll(reader, addresses[address], json.loads(address))

        await for_each(reader.gateway, addresses, poll)
        running, changed, rows, fresh = {}, [], [], self._new_reader()
        for item, job in followed:
            state, reason, made = progress[json.dumps(item.result)]
            if state == "running":
                running[item.index] = job.wait
            # The end of a batch's job says nothing of one row.
            elif state == "lost" or (item.result or {})["batch"]:
                if reason and reason != item.reason:
                    item.reason = reason
                    changed.append(item)
            else:
                item.status, item.code = ("done", None) if state == "done" else ("failed", "job_failed")
                item.result, item.reason = None, reason
                await jobs.learn_record(fresh, item, made)
                outcome = item.outcome("ok" if state == "done" else "error", reason=reason)
                rows.append(audit.row(reader.caller, "job_ended", outcome, self._change.whole_id))
                changed.append(item)
        await self._store(changed, rows)
        self.settled += len(rows)
        return running

    async def _look_up(self, doubtful: Sequence[Item]) -> None:
        seen = await reconcile.look_up(self._new_reader(), doubtful)
        rows = []
        for item in (each for each in seen if each.status == "unknown"):
            item.reason = _SEEN_UNANSWERED if item.code == "no_answer" else _SEEN
            item.status, item.inferred, item.code = "done", True, None
            if item.action == "delete":
                item.result = None
            rows.append(audit.row(self._reader.caller, "inferred", item.outcome("ok"), self._change.whole_id))
        refused = [item for item in doubtful if item.code == BATCH_REFUSED]
        for item in refused:
            item.status, item.code = "failed", "refused"
        await self._store([*seen, *refused], rows)
        self.settled += len(rows) + len(refused)

    async def _store(self, changed: Sequence[Item], rows: Sequence[audit.Row]) -> None:
        def work(connection: sa.Connection) -> None:
            ledger.store(connection, [ledger.state_of(self._change.id, item) for item in changed])
            audit.record(connection, *rows)

        if changed:
            await self._journal.transact(work)

    def _tally(self, connection: sa.Connection) -> Tally:
        return ledger.tally(connection, self._change)
