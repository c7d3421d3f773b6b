"""What a run can do with change sets, which are the one way that anything is written upstream."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from weakref import WeakKeyDictionary

import sqlalchemy as sa

from ..core.calls import Call, Record
from ..core.errors import BadInput, Conflict
from ..core.identity import Caller
from ..core.phrases import Phrase, joined
from ..core.turns import Turns
from ..records.across import Unread
from ..records.reader import Reader
from ..sessions.journal import Journal
from ..storage.database import Database
from ..storage.ledger_tables import change_sets as sets
from ..upstream.gateway import Gateway
from . import ledger
from .accepted import SENT_EARLIER, AcceptedWrites
from .apply.grounds import Derive
from .apply.run import ApplyRun
from .model import RECORD_BYTES, Basis, ChangeSet, DesiredRecord, Item, Kind
from .parts import whole as wholes
from .parts import wording
from .plan import new_ids, proposing, undoing
from .plan.calls import not_proposed, plan_call
from .plan.extending import Addition, OpenSet, open_in_run, row_of, show
from .plan.planner import Planner
from .plan.proposing import PartDraft, Proposal
from .plan.reading import read_for

_SUMMARISED = 10


@dataclass(frozen=True)
class ChannelJob:
    """The records that a job wants in one channel, which may be none, and what a reader should know of them.

    With a `basis`, a write is sent only if that check or statement still gives it when the set is applied.
    With a `reader`, the records are planned against the lists that it has read already.
    """

    records: Sequence[DesiredRecord]
    warnings: Sequence[str] = ()
    basis: Basis | None = None
    reader: Reader | None = None
    review: Callable[[Sequence[Item]], Iterable[str]] | None = None
    """Gives the warnings that depend on how the records were planned. It may block."""


class Changes:
    def __init__(self, db: Database, gateway: Gateway, turns: Turns) -> None:
        self._db = db
        self._turns = turns
        self._gateway = gateway
        self._open_sets: WeakKeyDictionary[Journal, OpenSet] = WeakKeyDictionary()

    async def propose_in(
        self,
        journal: Journal,
        caller: Caller,
        *,
        kind: Kind,
        title: str,
        jobs: Mapping[str, ChannelJob],
        unread: Unread,
        strict: bool = False,
    ) -> Proposal:
        """Adds each channel's records to the run's change set, and shows it.

        A record that is unfit is quarantined or, with `strict`, refuses them all as BadInput.
        """
        if not (count := sum(len(job.records) for job in jobs.values())):
            raise BadInput(
                "nothing_to_propose", Phrase("There are no records to propose.", "제안할 레코드가 없습니다.")
            )
        proposing.require_room(count)
        addition = Addition(
            kind,
            title,
            {channel: partial(_plan, self._turns, job, strict) for channel, job in jobs.items()},
            {channel: job.reader for channel, job in jobs.items() if job.reader},
            unread,
            [each for job in jobs.values() for each in job.records] if kind == "import" else (),
        )
        return await self._open(journal).extend(journal, caller, addition)

    async def proposed(self, journal: Journal) -> dict[str, PartDraft]:
        """Returns the parts of the run's open change sets, with their items, by channel."""
        found = await self._db.read(partial(open_in_run, journal))
        return {draft.part.channel: draft for drafts in found for draft in drafts}

    async def first_items(self, change_id: str, count: int) -> list[Item]:
        """Returns the first items of one channel's change set, as they are now."""

        def work(connection: sa.Connection) -> list[Item]:
            change = ledger.get(connection, change_id)
            return ledger.read(connection, change, limit=count) if change else []

        return await self._db.read(work)

    async def withdraw(self, journal: Journal, caller: Caller) -> bool:
        """Closes the change sets that the run has proposed. Returns False if it has none open."""
        return await self._open(journal).withdraw(journal, caller)

    async def add_call(self, journal: Journal, caller: Caller, call: Call) -> str:
        """Adds the model's write to the run's change set, and returns what to tell the model."""
        reply = ""

        async def plan(reader: Reader, change: ChangeSet, earlier: list[Item]) -> list[Item]:
            nonlocal reply
            of_chat = sa.select(sets.c.id).where(sets.c.chat_id == change.chat_id)
            chat_sets = await self._db.read(lambda connection: set(connection.scalars(of_chat)))
            item = await plan_call(reader, change, earlier, call, chat_sets)
            if item.status == "unchanged":
                found = f" (ID {item.record_id})" if item.record_id else ""
                reply = f"Nothing to propose: the record{found} is already so, or will be by an earlier item."
                return []
            if reason := (await AcceptedWrites.read(reader, change.id)).objection(item):
                raise Conflict(SENT_EARLIER, reason)
            is_new = item.index == len(earlier)
            verb = "Proposed" if is_new else "Already proposed"
            reply = f"{verb} as item {item.index} of change set {change.whole_id}."
            if change.part_of:
                reply += f" It is for channel {change.channel} alone: propose_changes covers them all."
            reply += " Nothing is written until the user approves it."
            if item.action == "create" or (item.action == "call" and item.method == "POST"):
                reply += (
                    f" In later writes of this turn, its new ID is {new_ids.token(change.id, item.index)}"
                )
            change.ordered = True
            return [item] if is_new else []

        title = Phrase("Proposed changes", "변경 제안")
        await self._open(journal).extend(
            journal, caller, Addition("edit", title, {caller.channel or "": plan})
        )
        return reply

    async def undo_newest(self, journal: Journal, caller: Caller) -> Proposal:
        proposal = await undoing.newest(self._db, self._gateway, journal.transact, journal.chat, caller)
        await show(journal, self._gateway.pack, proposal.whole)
        return proposal

    async def undo_parts(self, journal: Journal, caller: Caller, parts: Sequence[ChangeSet]) -> Proposal:
        """Proposes, in this chat, an undo of what a channel's history holds, whoever made it."""
        proposal = await undoing.of_parts(
            self._db, self._gateway, journal.transact, journal.chat, caller, parts
        )
        await show(journal, self._gateway.pack, proposal.whole)
        return proposal

    async def apply(self, journal: Journal, derivers: Mapping[str, Derive]) -> None:
        """Makes one attempt at the run's change set. `derivers` run each kind of `Basis` again."""
        await ApplyRun(self._db, self._gateway, journal, derivers).run()

    async def outcomes(self, chat_id: str) -> list[str]:
        """Returns a line for each of the chat's newest change sets, for the summary of a long chat."""

        def work(connection: sa.Connection) -> list[str]:
            found = wholes.find(connection, sets.c.chat_id == chat_id, limit=_SUMMARISED)
            return [wording.fact(whole) for whole in reversed(found)]

        return await self._db.read(work)

    def waiting(self, connection: sa.Connection, chat_ids: list[str]) -> set[str]:
        """Returns those of the chats that have a proposal open."""
        query = sa.select(sets.c.chat_id).where(
            sets.c.chat_id.in_(chat_ids), ledger.is_open(), ledger.HAS_PENDING
        )
        return set(connection.scalars(query))

    def forget_chat(self, connection: sa.Connection, chat_id: str) -> None:
        """Closes the open proposals of a chat that is being deleted. The ledger stays."""
        ledger.reject_open(connection, sets.c.chat_id == chat_id)

    def _open(self, journal: Journal) -> OpenSet:
        return self._open_sets.setdefault(journal, OpenSet(self._db, self._gateway, self._turns))


async def _plan(
    turns: Turns, job: ChannelJob, strict: bool, reader: Reader, change: ChangeSet, earlier: list[Item]
) -> list[Item]:
    def work() -> list[Item]:
        seen: dict[object, list[Record]] = {}
        for wanted in (item.wanted for item in earlier if item.wanted.source):
            seen.setdefault(row_of(wanted), []).append(wanted.values)
        new = [each for each in job.records if not (seen and each.values in seen.get(row_of(each), ()))]
        if (basis := job.basis) and any(each.delete or not basis.deletes_only for each in new):
            number, change.bases = len(change.bases), [*change.bases, basis]
            new = [
                replace(each, basis=number) if each.delete or not basis.deletes_only else each for each in new
            ]
        return Planner(reader, change.id, earlier).plan_all(len(earlier), new)

    if not job.records:
        return []
    await read_for(reader, job.records)
    async with turns.take(reader.caller.principal.user, len(job.records) * RECORD_BYTES):
        items = await asyncio.to_thread(work)
    if strict and (unfit := [item for item in items if item.flaws]):
        reasons = (joined([f"{item.label}:", item.reason or ""]) for item in unfit[:20])
        raise BadInput("unsound_record", not_proposed(reasons))
    await (await AcceptedWrites.read(reader, change.id)).leave_out(items)
    reviewed = await asyncio.to_thread(lambda: list(job.review(items)) if job.review else [])
    change.notes = list(dict.fromkeys([*change.notes, *job.warnings, *reviewed]))
    return items
