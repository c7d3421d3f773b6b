"""Applies a change set's writes to one channel: takes its turn, looks up what is in doubt, and sends.

It may be any attempt: after a crash it starts from the top, and the ledger says what is left.
"""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from ...core.errors import Forbidden, UpstreamError
from ...core.events import Draft
from ...core.phrases import Phrase
from ...records.reader import Reader
from ...sessions.journal import Journal
from ...storage import audit
from ...storage.credentials import current_rights
from ...storage.database import Database
from ...storage.ledger_tables import change_items as items
from ...upstream.gateway import Gateway
from .. import ledger
from ..accepted import AcceptedWrites
from ..model import ChangeSet, Pause, Tally
from . import channel_queue
from .grounds import Derive, Grounds
from .recorder import Recorder, Unsaved
from .sender import Sender
from .settler import Settler


@dataclass(frozen=True)
class Shared:
    """What the parts of one run have in common."""

    db: Database
    gateway: Gateway
    journal: Journal
    derivers: Mapping[str, Derive]
    room: asyncio.Semaphore
    """A place for each request that may be in flight."""
    unsaved: Unsaved = field(default_factory=Unsaved)


class Applier:
    """Applies a set of one channel, or one part of a larger set. `card` is told each new tally."""

    def __init__(self, shared: Shared, change: ChangeSet, card: Callable[[Tally], Sequence[Draft]]) -> None:
        self._shared = shared
        self._db, self._gateway, self._journal = shared.db, shared.gateway, shared.journal
        self._change = change
        self._card = card
        self._has_doubts = False
        self._caller = replace(change.caller(self._journal.run.principal), run_id=self._journal.run.id)

    async def apply(self) -> bool:
        """Sends what it can. Returns False, having sent nothing, if other sets are ahead in the channel."""

        def begin(connection: sa.Connection) -> Tally:
            if self._change.part_of:
                self._require_rights(connection)
            channel_queue.join(self._db, connection, self._change)
            tally = ledger.tally(connection, self._change)
            return self._give_up_on_sending(connection) if tally.count("sending") else tally

        tally = await self._journal.transact(begin)
        if cards := self._card(tally):
            await self._journal.append(*cards)
        if self._change.ahead:
            return False
        grounds, deletes = Grounds(self._change), tally.actions["delete"] + tally.count("quarantined")
        known: Tally | None = tally
        if tally.count("done", "unknown"):
            known, self._has_doubts = None, True
            await self._settle(wait=False)
            if self._gateway.pack.config.writes.idempotency_header and not self._journal.stop.is_set():
                unknown = self._may_repeat()
                await self._journal.transact(
                    lambda c: ledger.move(c, self._change, unknown, status="pending")
                )
        if deletes or self._change.bases:
            await self._until_stopped(grounds.read(self._reader(), self._shared.derivers))
        while not self._journal.stop.is_set():
            error, known = await self._send(grounds, known), None
            settled = False
            if self._has_doubts and (error is None or isinstance(error, UpstreamError)):
                # The writes stand whether or not the channel can be read now.
                with suppress(UpstreamError):
                    settled = await self._settle(wait=error is None)
            if error:
                raise error
            # Only items that waited for an unknown one can be left to send.
            if not (settled and self._change.ordered):
                break
        return True

    def close(self, connection: sa.Connection, cause: Pause | None) -> Tally:
        """Records how the writes ended, and gives up the turn."""
        change, tally = self._change, ledger.tally(connection, self._change)
        if tally.count("sending", "pending"):
            # An unknown item that was queued to go again under its idempotency key is still unknown.
            again = items.c.status == "pending", items.c.code == "no_answer"
            ledger.move(connection, change, *again, status="unknown")
            tally = self._give_up_on_sending(connection)
        change.status, change.turn, change.ahead = "partial" if tally.unfinished else "applied", None, 0
        if cause and tally.count("pending", "unknown"):
            change.pause = cause
        ledger.save(connection, change)
        audit.record(connection, audit.row(self._caller, change.status, change_id=change.whole_id))
        return tally

    def _require_rights(self, connection: sa.Connection) -> None:
        """Refuses the part if its proposer or its approver has lost the channel since the approval."""
        change = self._change
        self._caller.principal.require_channel(change.channel)
        for user in dict.fromkeys(filter(None, (change.proposer, change.approver))):
            by_agent = user != change.approver and change.principal.propose_only
            rights = current_rights(connection, user, self._journal.run.input["at"], propose_only=by_agent)
            if rights is not None and not any(
                each.role != "viewer" and each.may_reach(change.channel) for each in rights
            ):
                detail = Phrase(
                    f"{user} may no longer change channel {change.channel}, so nothing more was sent to it.",
                    f"{user} 님에게 {change.channel} 채널 변경 권한이 없어져 더 보내지 않았습니다.",
                )
                raise Forbidden("channel_forbidden", detail)

    async def _send(self, grounds: Grounds, tally: Tally | None) -> Exception | None:
        tally = tally or await self._db.read(lambda connection: ledger.tally(connection, self._change))
        recorder = Recorder(
            self._journal, self._caller, self._change, tally, self._card, self._shared.unsaved
        )
        reader = self._reader()
        accepted = await AcceptedWrites.read(reader, self._change.id)
        sender = Sender(self._journal, self._change, reader, recorder, grounds, accepted, self._shared.room)
        try:
            async with asyncio.TaskGroup() as group:
                committing = group.create_task(recorder.serve())
                await sender.run()
                await recorder.flush()
                committing.cancel()
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        self._has_doubts |= recorder.has_doubts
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

    def _give_up_on_sending(self, connection: sa.Connection) -> Tally:
        lost = ledger.give_up_on_sending(connection, self._change)
        calls = (item.outcome("unknown", reason="No answer was recorded.") for item in lost)
        rows = (audit.row(self._caller, "call", call, self._change.whole_id) for call in calls)
        audit.record(connection, *rows)
        return ledger.tally(connection, self._change)
