"""Applies a change set: waits for its turn, looks up what is in doubt, sends, and reports.

It may be any attempt: after a crash it starts from the top, and the ledger says what is left.
"""

import asyncio
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from dataclasses import replace

import sqlalchemy as sa

from ...core.errors import Problem, UpstreamError
from ...core.events import Draft
from ...core.phrases import Phrase
from ...records.snapshot import Reader
from ...sessions import chats
from ...sessions.journal import Journal
from ...sessions.lease import LeaseLost
from ...storage import audit
from ...storage.database import Database
from ...storage.ledger_tables import change_items as items
from ...upstream.auth.tokens import ReconnectNeeded
from ...upstream.gateway import Gateway
from .. import ledger, wording
from ..accepted import AcceptedWrites
from ..model import STOPPED, ChangeSet, Item, Pause, Tally
from ..views import change_view
from . import channel_queue
from .grounds import Derive, Grounds
from .recorder import Recorder
from .sender import Sender
from .settler import Settler

_BROKEN = Pause(
    "internal",
    Phrase(
        "Something went wrong in the server. Resume to carry on.",
        "서버에서 문제가 생겼습니다. 재개하면 이어서 진행합니다.",
    ),
)


class Applier:
    _change: ChangeSet

    def __init__(
        self, db: Database, gateway: Gateway, journal: Journal, derivers: Mapping[str, Derive]
    ) -> None:
        self._db = db
        self._gateway = gateway
        self._journal = journal
        self._derivers = derivers

    async def run(self) -> None:
        journal = self._journal
        change = await self._db.read(lambda connection: ledger.get(connection, journal.run.input["change"]))
        if change is None or change.apply_run != journal.run.id:
            return
        self._change = change
        self._caller = replace(change.caller(journal.run.principal), run_id=journal.run.id)
        if change.status != "applying":
            if not any(entry.kind == "text" for entry in journal.entries):
                await self._announce(*await self._db.read(self._summary))
            return
        try:
            await self._apply()
        except LeaseLost:
            raise
        except Problem as problem:
            if problem.code == "database_unavailable":
                raise
            await self._close(Pause(problem.code, problem.detail))
            if isinstance(problem, ReconnectNeeded):
                raise
        except Exception:
            await self._close(_BROKEN)
            raise
        else:
            # A server that is stopping leaves the set, and its turn, to the next attempt.
            if not journal.parks and (journal.run.cancel or not journal.stop.is_set()):
                await self._close(STOPPED if journal.run.cancel else None)

    async def _apply(self) -> None:
        def begin(connection: sa.Connection) -> Tally:
            channel_queue.join(self._db, connection, self._change)
            self._give_up_on_sending(connection)
            return ledger.tally(connection, self._change)

        tally = await self._journal.transact(begin)
        await self._journal.append(self._card(tally))
        if self._change.ahead:
            self._journal.parks = not self._journal.stop.is_set()
            return
        await self._settle(wait=False)
        if self._gateway.pack.config.writes.idempotency_header and not self._journal.stop.is_set():
            unknown = self._may_repeat()
            await self._journal.transact(lambda c: ledger.move(c, self._change, unknown, status="pending"))
        grounds = Grounds(self._change)
        await self._until_stopped(grounds.read(self._reader(), self._derivers))
        while not self._journal.stop.is_set():
            error = await self._send(grounds)
            settled = False
            if error is None or isinstance(error, UpstreamError):
                # The writes stand whether or not the channel can be read now.
                with suppress(UpstreamError):
                    settled = await self._settle(wait=error is None)
            if error:
                raise error
            # Only items that waited for an unknown one can be left to send.
            if not (settled and self._change.ordered):
                return

    async def _send(self, grounds: Grounds) -> Exception | None:
        tally = await self._db.read(lambda connection: ledger.tally(connection, self._change))
        recorder = Recorder(self._journal, self._caller, self._change, tally, self._card)
        reader = self._reader()
        accepted = await AcceptedWrites.read(reader, self._change.id)
        sender = Sender(self._journal, self._change, reader, recorder, grounds, accepted)
        try:
            async with asyncio.TaskGroup() as group:
                committing = group.create_task(recorder.serve())
                await sender.run()
                await recorder.flush()
                committing.cancel()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return sender.error

    async def _settle(self, *, wait: bool) -> bool:
        """Finds out what became of the writes in doubt. Returns whether any of them is now known."""
        settler = Settler(self._journal, self._change, self._reader, self._card)
        await self._until_stopped(settler.run(wait=wait))
        return bool(settler.settled)

    def _may_repeat(self) -> sa.ColumnElement[bool]:
        """Selects the unknown items that their idempotency key makes safe to send again.

        A queued write needs no repeat, and a row of a batch was sent under the batch's key.
        """
        in_bulk = [name for name, each in self._gateway.pack.config.resources.items() if each.bulk]
        alone = sa.or_(items.c.action != "create", items.c.resource.not_in(in_bulk))
        return sa.and_(items.c.status == "unknown", items.c.code == "no_answer", alone)

    def _reader(self) -> Reader:
        return Reader(self._db, self._gateway, self._caller)

    async def _until_stopped(self, waiting: Awaitable[None]) -> None:
        work, stop = asyncio.ensure_future(waiting), asyncio.ensure_future(self._journal.stop.wait())
        try:
            await asyncio.wait([work, stop], return_when=asyncio.FIRST_COMPLETED)
        finally:
            stop.cancel()
            work.cancel()
        await asyncio.wait([work])
        if not work.cancelled():
            work.result()

    async def _close(self, cause: Pause | None) -> None:
        change = self._change

        def work(connection: sa.Connection) -> tuple[Tally, list[Item]]:
            self._give_up_on_sending(connection)
            # An unknown item that was queued to go again under its idempotency key is still unknown.
            ledger.move(
                connection, change, items.c.status == "pending", items.c.code == "no_answer", status="unknown"
            )
            tally, troubled = self._summary(connection)
            change.status, change.turn = "partial" if tally.unfinished else "applied", None
            if cause and (tally.counts["pending"] or tally.counts["unknown"]):
                change.pause = cause
            ledger.save(connection, change)
            self._change = ledger.get(connection, change.id) or change
            facts = [wording.fact(self._change, tally, troubled)]
            if change.undo_of and (original := ledger.get(connection, change.undo_of)):
                facts.append(wording.fact(original, ledger.tally(connection, original)))
            chats.add_notice(connection, change.chat_id, "\n".join(facts))
            audit.record(connection, audit.row(self._caller, change.status, change_id=change.id))
            return tally, troubled

        await self._announce(*await self._journal.transact(work, durable=True))

    def _give_up_on_sending(self, connection: sa.Connection) -> None:
        lost = ledger.give_up_on_sending(connection, self._change)
        calls = (item.outcome("unknown", reason="No answer was recorded.") for item in lost)
        audit.record(connection, *(audit.row(self._caller, "call", call, self._change.id) for call in calls))

    def _summary(self, connection: sa.Connection) -> tuple[Tally, list[Item]]:
        troubled = ledger.read(
            connection, self._change, items.c.status.in_(("failed", "unknown")), limit=wording.EXAMPLES
        )
        return ledger.tally(connection, self._change), troubled

    async def _announce(self, tally: Tally, troubled: list[Item]) -> None:
        self._journal.defer(self._card(tally))
        await self._journal.say(wording.outcome(self._change, tally, troubled), covers=self._change.id)

    def _card(self, tally: Tally) -> Draft:
        view = change_view(
            self._gateway.pack, self._change, tally, self._caller.principal, self._journal.chat.language
        )
        return view.draft(view.id)
