"""Follows a run's log as it grows, whichever process writes it.

A reader keeps only a position, so a slow one costs no buffer. A run of this process is read from its
journal. Any other is read from SQL, with hints from its writer to make that prompt.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field

import sqlalchemy as sa

from ..core.errors import Unavailable
from ..core.events import Entry, Logged, TextEntry
from ..storage.database import Database
from . import log, runs
from .journal import Journal
from .runs import Run
from .signals import Hint, Signals

_POLL_SECONDS = 0.5
_LISTEN_SECONDS = 3.0


@dataclass(eq=False)
class _Reader:
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    text: Hint | None = None


class RunFollower:
    def __init__(self, db: Database, signals: Signals) -> None:
        self.journals: dict[str, Journal] = {}
        self.closing = False
        self._stalled = self._unreadable = False
        self._db = db
        self._signals = signals
        self._readers: dict[str, set[_Reader]] = {}
        self._listeners: dict[str, dict[str, float]] = {}
        signals.on_hint = self._on_hint

    def add(self, journal: Journal) -> None:
        self.journals[journal.run.id] = journal
        self._wake(journal.run.id)

    def remove(self, journal: Journal) -> None:
        journal.close()
        if self.journals.get(journal.run.id) is journal:
            del self.journals[journal.run.id]
            self._listeners.pop(journal.run.id, None)

    def close(self) -> None:
        """Ends the readers of runs that go on elsewhere."""
        self.closing = True
        for run_id in self._readers:
            self._wake(run_id)

    def set_stalled(self, stalled: bool) -> None:
        """Notes whether the database keeps this process's runs from writing, and tells their readers."""
        if stalled != self._stalled:
            self._stalled = stalled
            for journal in self.journals.values():
                journal.wake_readers()

    def is_waiting(self, run_id: str) -> bool:
        """Says whether the run waits for the database. When that changes, `follow` yields a batch."""
        return self._stalled if run_id in self.journals else self._unreadable

    def cancel(self, run_id: str) -> None:
        """Tells the run's process of a cancel that is already stored."""
        if run_id in self.journals:
            self._on_hint({"cancel": run_id})
        else:
            self._signals.send({"cancel": run_id})

    def announce(self, journal: Journal) -> None:
        """Tells the replicas that listen, if there are any, that the journal has changed."""
        listeners = self._listeners.get(journal.run.id)
        if not listeners:
            return
        hint: Hint = {"run": journal.run.id}
        if entry := journal.unsaved:
            start = journal.saved_length
            tail = entry.data | {"text": entry.data["text"][start:]}
            hint["text"] = {"seq": entry.seq, "step": entry.step, "start": start, "data": tail}
        for replica, until in listeners.items():
            if until > time.monotonic():
                self._signals.send(hint, replica)

    async def follow(self, run: Run, since: int = 0) -> AsyncIterator[list[Entry]]:
        """Yields the run's entries from `since` on. The last of a batch comes again if it may have grown.

        Ends after `finished`, or without it when this server is stopping or the chat was deleted.
        """
        since = max(since, run.first_seq or 0)
        while True:
            journal = self.journals.get(run.id)
            source = self._from_memory(journal, since) if journal else self._from_sql(run, since)
            async for batch in source:
                if not batch:
                    return
                since, ended = batch[-1].seq, batch[-1].kind == "finished"
                yield batch
                if ended:
                    return

    async def wait(self, run: Run) -> None:
        """Returns when `follow` would end."""
        async for _ in self.follow(run):
            pass

    async def _from_memory(self, journal: Journal, since: int) -> AsyncIterator[list[Entry]]:
        entries = journal.entries
        index = next((i for i, entry in enumerate(entries) if entry.seq >= since), len(entries))
        while True:
            changed, closed = journal.changed(), journal.closed
            if batch := entries[index:]:
                index = len(entries) - 1
                yield batch
            if closed:
                return
            await changed

    async def _from_sql(self, run: Run, since: int) -> AsyncIterator[list[Entry]]:
        """Polls SQL until this process takes the run. An empty batch means that nothing more will come."""
        reader = _Reader()
        self._readers.setdefault(run.id, set()).add(reader)
        last: Entry | None = None
        polled, waiting = 0.0, False
        try:
            while run.id not in self.journals:
                reader.woken.clear()
                grown = _grow(last, reader.text, run.id, fresh=False)
                batch = [grown] if grown else []
                if not grown or time.monotonic() - polled > 2 * _POLL_SECONDS:
                    polled = time.monotonic()
                    self._signals.send({"listen": run.id, "replica": self._signals.replica})
                    ended, batch = await self._poll(run, since)
                    if ended and not batch:
                        yield []
                    since = batch[-1].seq if batch else since
                    if batch and (grown := _grow(batch[-1], reader.text, run.id, fresh=True)):
                        batch.append(grown)
                if waiting != self._unreadable and last:
                    batch, waiting = batch or [last], self._unreadable
                if batch:
                    last = batch[-1]
                    yield batch
                if self.closing:
                    yield []
                with suppress(TimeoutError):
                    await asyncio.wait_for(reader.woken.wait(), _POLL_SECONDS)
        finally:
            self._readers[run.id].discard(reader)
            if not self._readers[run.id]:
                del self._readers[run.id]

    async def _poll(self, run: Run, since: int) -> tuple[bool, list[Entry]]:
        def work(connection: sa.Connection) -> tuple[bool, list[Entry]]:
            stored = runs.get(connection, run.id)
            return stored is None or stored.ended, log.read_run(connection, run.chat_id, run.id, since)

        try:
            found = await self._db.read(work)
        except Unavailable:
            self._unreadable = True
            return False, []
        self._unreadable = False
        return found

    def _on_hint(self, hint: Hint) -> None:
        if "run" in hint:
            self._wake(hint["run"], hint.get("text"))
        elif journal := self.journals.get(hint.get("cancel") or hint.get("listen") or ""):
            if "cancel" in hint:
                journal.run.cancel = True
                journal.stop.set()
            else:
                until = time.monotonic() + _LISTEN_SECONDS
                self._listeners.setdefault(journal.run.id, {})[hint["replica"]] = until

    def _wake(self, run_id: str, text: Hint | None = None) -> None:
        for reader in self._readers.get(run_id, ()):
            reader.text = text
            reader.woken.set()


def _grow(last: Entry | None, hint: Hint | None, run_id: str, *, fresh: bool) -> Entry | None:
    """Returns the text entry that a hint describes, if it follows on from `last` with nothing missing.

    A hint may open a new entry only right after a `fresh` read, and never after text, which that read
    may have seen before its last characters.
    """
    if last is None or hint is None:
        return None
    if hint["seq"] == last.seq and last.kind == "text":
        known = last.data["text"]
    elif fresh and hint["seq"] == last.seq + 1 and last.kind != "text":
        known = ""
    else:
        return None
    text = known[: hint["start"]] + hint["data"]["text"]
    if hint["start"] > len(known) or len(text) <= len(known):
        return None
    grown: TextEntry = Logged(hint["seq"], run_id, hint["step"], "text", hint["data"] | {"text": text})
    return grown
