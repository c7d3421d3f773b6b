"""What a run can do with change sets, which are the one way that anything is written upstream."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from weakref import WeakKeyDictionary

import sqlalchemy as sa

from ..core.calls import Call, Record
from ..core.errors import BadInput, Conflict
from ..core.identity import Caller
from ..core.phrases import Phrase, joined
from ..records.snapshot import Reader
from ..sessions.journal import Journal
from ..storage import audit
from ..storage.database import Database
from ..storage.ledger_tables import change_sets as sets
from ..upstream.gateway import Gateway
from . import ledger, wording
from .accepted import SENT_EARLIER, AcceptedWrites
from .apply.applier import Applier
from .apply.grounds import Derive
from .model import Basis, ChangeSet, DesiredRecord, Item, Kind, Tally
from .plan import new_ids, proposing, undoing
from .plan.calls import not_proposed, plan_call
from .plan.planner import Planner
from .plan.proposing import Overtaken, Proposal
from .plan.reading import read_for
from .views import change_view

Plan = Callable[[Reader, ChangeSet, list[Item]], Awaitable[list[Item]]]
_SUMMARISED = 10


@dataclass
class _ProposalState:
    """What one run keeps between its proposals. Its tools may be called side by side."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    readers: dict[str, Reader] = field(default_factory=dict)


class Changes:
    def __init__(self, db: Database, gateway: Gateway) -> None:
        self._db = db
        self._gateway = gateway
        self._states: WeakKeyDictionary[Journal, _ProposalState] = WeakKeyDictionary()

    async def propose(
        self,
        journal: Journal,
        caller: Caller,
        *,
        kind: Kind,
        title: str,
        records: Sequence[DesiredRecord],
        warnings: Sequence[str] = (),
        strict: bool = False,
        basis: Basis | None = None,
        reader: Reader | None = None,
    ) -> Proposal:
        """Adds `records` to the run's change set for the caller's channel, and shows it.

        A record that is unfit is quarantined or, with `strict`, refuses them all as BadInput. With a
        `basis`, a write is sent only if that check or statement still gives it when the set is applied.
        With a `reader`, they are planned against the lists that it has read already.
        """
        if not records:
            raise BadInput(
                "nothing_to_propose", Phrase("There are no records to propose.", "제안할 레코드가 없습니다.")
            )

        async def plan(reader: Reader, change: ChangeSet, earlier: list[Item]) -> list[Item]:
            def work() -> list[Item]:
                seen: dict[object, list[Record]] = {}
                for wanted in (item.wanted for item in earlier if item.wanted.source):
                    seen.setdefault(_row_of(wanted), []).append(wanted.values)
                new = [each for each in records if not (seen and each.values in seen.get(_row_of(each), ()))]
                if basis and any(each.delete or not basis.deletes_only for each in new):
                    number, change.bases = len(change.bases), [*change.bases, basis]
                    new = [
                        replace(each, basis=number) if each.delete or not basis.deletes_only else each
                        for each in new
                    ]
                return Planner(reader, change.id, earlier).plan_all(len(earlier), new)

            await read_for(reader, records)
            items = await asyncio.to_thread(work)
            if strict and (unfit := [item for item in items if item.flaws]):
                reasons = (joined([f"{item.label}:", item.reason or ""]) for item in unfit[:20])
                raise BadInput("unsound_record", not_proposed(reasons))
            await (await AcceptedWrites.read(reader, change.id)).leave_out(items)
            change.notes = list(dict.fromkeys([*change.notes, *warnings]))
            return items

        replacing = records if kind == "import" else ()
        return await self._extend(journal, caller, kind, title, plan, replacing, reader)

    async def proposed(self, journal: Journal) -> dict[str, list[Item]]:
        """Returns the items of the run's open change sets, by channel."""
        found = await self._db.read(partial(_open_in_run, journal))
        return {change.channel: items for change, items in found}

    async def withdraw(self, journal: Journal, caller: Caller) -> bool:
        """Closes the change sets that the run has proposed. Returns False if it has none open."""
        async with self._states.setdefault(journal, _ProposalState()).lock:
            found = await self._db.read(partial(_open_in_run, journal))
            for change, items in found:
                await journal.transact(partial(_withdraw, caller, change))
                gone = await self._db.read(partial(ledger.get, change_id=change.id))
                await self._show(journal, gone or change, items)
        return bool(found)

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
            reply = f"{verb} as item {item.index} of change set {change.id}."
            reply += " Nothing is written until the user approves it."
            if item.action == "create" or (item.action == "call" and item.method == "POST"):
                reply += (
                    f" In later writes of this turn, its new ID is {new_ids.token(change.id, item.index)}"
                )
            change.ordered = True
            return [item] if is_new else []

        title = Phrase("Proposed changes", "변경 제안")
        await self._extend(journal, caller, "edit", title, plan)
        return reply

    async def undo_newest(self, journal: Journal, caller: Caller) -> Proposal:
        proposal = await undoing.newest(self._db, self._gateway, journal.transact, journal.chat, caller)
        await self._show(journal, proposal.change, proposal.items)
        return proposal

    async def apply(self, journal: Journal, derivers: Mapping[str, Derive]) -> None:
        """Makes one attempt at the run's change set. `derivers` run each kind of `Basis` again."""
        await Applier(self._db, self._gateway, journal, derivers).run()

    async def outcomes(self, chat_id: str) -> list[str]:
        """Returns a line for each of the chat's newest change sets, for the summary of a long chat."""

        def work(connection: sa.Connection) -> list[str]:
            found = ledger.find(connection, sets.c.chat_id == chat_id, limit=_SUMMARISED)
            return [wording.fact(change, ledger.tally(connection, change)) for change in reversed(found)]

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

    async def _extend(
        self,
        journal: Journal,
        caller: Caller,
        kind: Kind,
        title: str,
        plan: Plan,
        replacing: Sequence[DesiredRecord] = (),
        given: Reader | None = None,
    ) -> Proposal:
        def load(connection: sa.Connection) -> tuple[ChangeSet | None, list[Item]]:
            ours = (
                sets.c.chat_id == journal.chat.id,
                sets.c.run_id == journal.run.id,
                ledger.in_channel(caller),
            )
            found = ledger.find(connection, *ours, ledger.is_open(), limit=1)
            return (found[0], ledger.read(connection, found[0])) if found else (None, [])

        state = self._states.setdefault(journal, _ProposalState())
        async with state.lock:
            for _ in range(3):
                fresh = proposing.blank(journal.chat, caller, kind, title)
                change, earlier = await self._db.read(load)
                superseded = change if change and _reads_again(earlier, replacing) else None
                if change is None or superseded:
                    change, replaced, earlier = fresh, earlier, []
                    state.readers.pop(change.channel, None)
                if given:
                    state.readers[change.channel] = given
                reader = state.readers.setdefault(change.channel, Reader(self._db, self._gateway, caller))
                items = earlier + await plan(reader, change, earlier)
                if grows := len(items) > len(earlier):
                    withdraw = partial(_withdraw, caller, superseded) if superseded else None
                    try:
                        change = await proposing.store(
                            journal.transact, journal.chat, caller, change, items, withdraw
                        )
                    except Overtaken:
                        continue
                if superseded:
                    gone = await self._db.read(partial(ledger.get, change_id=superseded.id))
                    await self._show(journal, gone or superseded, replaced)
                if grows:
                    await self._show(journal, change, items)
                return await asyncio.to_thread(Proposal.of, self._gateway.pack, change, items)
        raise Conflict(
            "change_busy",
            Phrase(
                "The change set keeps being changed meanwhile. Try again.",
                "변경안이 계속 바뀌고 있습니다. 다시 시도해 주세요.",
            ),
        )

    async def _show(self, journal: Journal, change: ChangeSet, items: Sequence[Item]) -> None:
        view = change_view(
            self._gateway.pack, change, Tally.of(items), change.principal, journal.chat.language
        )
        await journal.show(change.id, view)


def _open_in_run(journal: Journal, connection: sa.Connection) -> list[tuple[ChangeSet, list[Item]]]:
    ours = sets.c.chat_id == journal.chat.id, sets.c.run_id == journal.run.id
    return [
        (each, ledger.read(connection, each)) for each in ledger.find(connection, *ours, ledger.is_open())
    ]


def _row_of(wanted: DesiredRecord) -> tuple[object, ...]:
    return wanted.file_id, wanted.resource, *wanted.source


def _reads_again(earlier: Sequence[Item], records: Sequence[DesiredRecord]) -> bool:
    """Whether `records` read the same sheets again, say with a better mapping, and so replace `earlier`."""
    sheets = {(each.file_id, each.resource, each.source[0].sheet) for each in records if each.source}
    rows = (item.wanted for item in earlier if not item.wanted.implied)
    return all(each.source and (each.file_id, each.resource, each.source[0].sheet) in sheets for each in rows)


def _withdraw(caller: Caller, change: ChangeSet, connection: sa.Connection) -> None:
    if ledger.reject_open(connection, sets.c.id == change.id):
        audit.record(connection, audit.row(caller, "withdrew", change_id=change.id))
