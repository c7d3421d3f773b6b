"""Adds to the one change set that a run has open. In a chat with several channels, it has a part for each."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import sqlalchemy as sa

from ...core.errors import Conflict
from ...core.identity import Caller
from ...core.phrases import Phrase, reworded
from ...core.text import new_id, storable
from ...core.turns import Turns
from ...packs.pack import Pack
from ...records.across import Unread, read_each
from ...records.reader import Reader
from ...sessions.chats import Chat
from ...sessions.journal import Journal
from ...storage import audit
from ...storage.database import Database
from ...storage.ledger_tables import change_sets as sets
from ...upstream.gateway import Gateway
from .. import ledger
from ..model import RECORD_BYTES, ChangeSet, DesiredRecord, Item, Kind, Pause
from ..parts import whole as wholes
from ..parts.revising import leave_out
from ..parts.views import whole_view
from ..parts.whole import Whole
from . import proposing
from .proposing import Overtaken, PartDraft, Proposal

Plan = Callable[[Reader, ChangeSet, list[Item]], Awaitable[list[Item]]]
"""Returns the items to add to a part, which has the given ones already."""


@dataclass(frozen=True)
class Addition:
    """What one job adds. The mappings are by channel."""

    kind: Kind
    title: str
    plans: Mapping[str, Plan]
    readers: Mapping[str, Reader] = field(default_factory=dict)
    unread: Unread = field(default_factory=dict)
    replacing: Sequence[DesiredRecord] = ()
    """The rows of an import, which take the place of an earlier reading of the same sheets."""


class OpenSet:
    """What one run keeps between its proposals. Its tools may be called side by side."""

    def __init__(self, db: Database, gateway: Gateway, turns: Turns) -> None:
        self._db = db
        self._turns = turns
        self._gateway = gateway
        self._lock = asyncio.Lock()
        self._readers: dict[str, Reader] = {}

    async def extend(self, journal: Journal, caller: Caller, addition: Addition) -> Proposal:
        async with self._lock:
            for _ in range(3):
                try:
                    return await self._extend(journal, caller, addition)
                except Overtaken:
                    continue
        raise Conflict(
            "change_busy",
            Phrase(
                "The change set keeps being changed meanwhile. Try again.",
                "변경안이 계속 바뀌고 있습니다. 다시 시도해 주세요.",
            ),
        )

    async def withdraw(self, journal: Journal, caller: Caller) -> bool:
        async with self._lock:
            found = await self._db.read(partial(open_in_run, journal))
            for drafts in found:
                await journal.transact(partial(_withdraw, caller, drafts))
                await self._show_stored(journal, drafts)
        return bool(found)

    async def _extend(self, journal: Journal, caller: Caller, addition: Addition) -> Proposal:
        chat = journal.chat
        fresh = proposing.blank(chat, caller, addition.kind, addition.title)
        found = await self._db.read(partial(open_in_run, journal))
        stored = next((drafts for drafts in found if _takes_more(drafts, chat, caller)), [])
        superseded = stored if stored and _reads_again(stored, addition.replacing) else []
        if superseded or not stored:
            stored = []
            self._readers.clear()
        self._readers |= addition.readers
        drafts = {each.part.channel: each for each in stored}
        if chat.more_channels:
            fresh.part_of = new_id("chg")
            first, covered = stored[0].part if stored else fresh, {*addition.plans, *addition.unread}
            for channel, name in chat.selection.items():
                if channel in covered and channel not in drafts:
                    drafts[channel] = PartDraft(proposing.beside(first, channel, name, len(drafts)), [])
        elif not stored:
            drafts[fresh.channel] = PartDraft(fresh, [])
        grows = await self._plan(caller, drafts, addition)
        parts = list(drafts.values())
        async with self._turns.take(caller.principal.user, sum(len(p.items) for p in parts) * RECORD_BYTES):
            if grows:
                withdraw = partial(_withdraw, caller, superseded) if superseded else None
                parts = await proposing.store(journal.transact, chat, caller, parts, withdraw)
            if superseded:
                await self._show_stored(journal, superseded)
            proposal = await Proposal.of(self._gateway.pack, parts)
        if grows:
            await show(journal, self._gateway.pack, proposal.whole)
        return proposal

    async def _plan(self, caller: Caller, drafts: dict[str, PartDraft], addition: Addition) -> bool:
        """Adds the new items to `drafts`, and marks the unread channels. Returns whether there were any."""

        async def plan(channel: str) -> list[Item]:
            caller.principal.require_channel(channel)
            reader = Reader(self._db, self._gateway, caller.in_channel(channel))
            part, earlier = drafts[channel]
            return await addition.plans[channel](
                self._readers.setdefault(channel, reader), part, list(earlier)
            )

        planned, unread = await read_each(self._gateway, addition.plans, plan)
        for channel, items in planned.items():
            part, earlier = drafts[channel]
            if part.left_out in ("skipped", "unread"):
                leave_out(items)
            drafts[channel] = PartDraft(part, [*earlier, *items])
        unread |= addition.unread
        for channel, problem in unread.items():
            part = drafts[channel].part
            part.left_out, part.pause = "unread", Pause(problem.code, reworded(problem.detail, storable))
        return bool(unread) or any(planned.values())

    async def _show_stored(self, journal: Journal, drafts: Sequence[PartDraft]) -> None:
        if whole := await self._db.read(partial(wholes.load, change_id=drafts[0].part.whole_id)):
            await show(journal, self._gateway.pack, whole)


async def show(journal: Journal, pack: Pack, whole: Whole) -> None:
    await journal.show(whole.id, whole_view(pack, whole, whole.first.principal, journal.chat.language))


def open_in_run(journal: Journal, connection: sa.Connection) -> list[list[PartDraft]]:
    """Returns the parts, with their items, of each change set that the run has open."""
    ours = sets.c.chat_id == journal.chat.id, sets.c.run_id == journal.run.id
    return [
        [PartDraft(part, ledger.read(connection, part) if part.size else []) for part in whole.parts]
        for whole in wholes.find(connection, *ours, ledger.is_open())
    ]


def row_of(wanted: DesiredRecord) -> tuple[object, ...]:
    return wanted.file_id, wanted.resource, *wanted.source


def _takes_more(drafts: Sequence[PartDraft], chat: Chat, caller: Caller) -> bool:
    """Whether a set was made for the channels that the chat has now."""
    first, channels = drafts[0].part, {each.part.channel for each in drafts}
    if first.environment != caller.environment or bool(first.part_of) != bool(chat.more_channels):
        return False
    return channels <= chat.selection.keys() if first.part_of else first.channel == caller.channel


def _reads_again(drafts: Sequence[PartDraft], records: Sequence[DesiredRecord]) -> bool:
    """Whether `records` read the same sheets again, say with a better mapping, and so replace the set."""
    sheets = {(each.file_id, each.resource, each.source[0].sheet) for each in records if each.source}
    rows = (item.wanted for each in drafts for item in each.items if not item.wanted.implied)
    return bool(sheets) and all(
        each.source and (each.file_id, each.resource, each.source[0].sheet) in sheets for each in rows
    )


def _withdraw(caller: Caller, drafts: Sequence[PartDraft], connection: sa.Connection) -> None:
    if ledger.reject_open(connection, sets.c.id.in_([part.id for part, _ in drafts])):
        rows = (
            audit.row(caller.in_channel(part.channel), "withdrew", change_id=part.whole_id)
            for part, _ in drafts
        )
        audit.record(connection, *rows)
