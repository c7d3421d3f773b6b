"""What people do with a change set, outside any run: look, approve, reject, revise, stop, resume, undo."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Literal, Protocol

import sqlalchemy as sa

from ..core.errors import Conflict, Forbidden
from ..core.identity import Principal
from ..core.memory import free_gradually
from ..core.phrases import Language, Phrase, localize
from ..core.text import storable
from ..core.turns import Turns
from ..records.reader import Reader
from ..sessions import chats
from ..sessions.lease import Leases
from ..sessions.runs import Run
from ..storage import audit
from ..storage.ledger_tables import change_sets as sets
from ..upstream.gateway import Gateway
from . import access, decisions, ledger, reasons
from .model import RECORD_BYTES, ChangeSet, Item, SetStatus, Status
from .parts import whole as wholes
from .parts.pages import Page, read_page
from .parts.revising import ChannelChoice, revise_whole
from .parts.views import whole_view
from .parts.whole import Whole
from .plan import undoing
from .plan.revising import Revision
from .report import write_report
from .summary.finder import Finder, members_of
from .summary.groups import Group
from .summary.views import Summary, group_view
from .views import ChangeView, ItemPage, Reason, Started

Step = Callable[[sa.Connection, Whole], None]


class Workers(Protocol):
    """What starts and ends the runs that apply change sets."""

    async def dispatch(self, run_id: str) -> None: ...

    async def end(self, cancelled: Sequence[Run]) -> None: ...


@dataclass(frozen=True)
class Groups:
    """The groups of the summary to leave out, and those to take in again."""

    skip: Sequence[str]
    include: Sequence[str]

    def added_to(self, revision: Revision, groups: Sequence[Group], items: Sequence[Item]) -> Revision:
        """Returns `revision` with their items in it. One that it names itself keeps that decision."""
        named = {*revision.skip, *revision.include, *revision.correct}
        skip = (i for i in members_of(groups, self.skip) if i not in named)
        include = (
            i for i in members_of(groups, self.include) if i not in named and items[i].code == "left_out"
        )
        return replace(revision, skip=[*revision.skip, *skip], include=[*revision.include, *include])


@dataclass(frozen=True)
class Quarantined:
    """What to do with the quarantined items that have `reason`, or with all of them."""

    decision: Literal["skip", "include"]
    reason: str | None

    def added_to(self, revision: Revision, items: Sequence[Item]) -> Revision:
        """Returns `revision` with these items in it. One that it names itself keeps that decision."""
        named = {*revision.skip, *revision.include, *revision.correct}
        chosen = reasons.with_reason((item for item in items if item.status == "quarantined"), self.reason)
        rest = [item for item in chosen if item.index not in named]
        if self.decision == "skip":
            return replace(revision, skip=[*revision.skip, *(item.index for item in rest)])
        return replace(revision, include=[*revision.include, *(item.index for item in rest if item.resource)])


class Approvals:
    """The service behind the change set routes. It answers in `language`, or else in the chat's."""

    def __init__(self, leases: Leases, gateway: Gateway, workers: Workers, turns: Turns) -> None:
        self._turns = turns
        self._leases = leases
        self._db = leases.db
        self._gateway = gateway
        self._pack = gateway.pack
        self._workers = workers
        self._finder = Finder(self._pack)

    async def view(self, reader: Principal, change_id: str, language: Language | None = None) -> ChangeView:
        return await self._db.read(
            lambda c: self._view(c, access.visible(c, self._pack, reader, change_id), reader, language)
        )

    async def of_chat(
        self, reader: Principal, chat_id: str, language: Language | None = None
    ) -> list[ChangeView]:
        def work(c: sa.Connection) -> list[ChangeView]:
            chats.get(c, chat_id, reader.user)
            found = wholes.find(c, sets.c.chat_id == chat_id)
            return [self._view(c, each, reader, language) for each in found if each.is_within_reach(reader)]

        return await self._db.read(work)

    async def to_review(self, reader: Principal, language: Language | None = None) -> list[ChangeView]:
        def work(c: sa.Connection) -> list[ChangeView]:
            found = wholes.find(c, ledger.is_open(), access.reviewable(self._pack), ledger.HAS_PENDING)
            theirs = (each for each in found if access.may_review(self._pack, each, reader))
            return [self._view(c, each, reader, language) for each in theirs]

        return await self._db.read(work)

    async def page(
        self, reader: Principal, change_id: str, page: Page, language: Language | None = None
    ) -> ItemPage:
        def work(c: sa.Connection) -> ItemPage:
            whole = access.visible(c, self._pack, reader, change_id)
            return read_page(c, self._pack, self._finder, whole, page, _language(c, whole, language))

        return await self._db.read(work)

    async def summary(self, reader: Principal, change_id: str, language: Language | None = None) -> Summary:
        def work(c: sa.Connection) -> Summary:
            whole = access.visible(c, self._pack, reader, change_id)
            groups, spoken = self._finder.groups(c, whole), _language(c, whole, language)
            return Summary(digest=whole.first.digest, groups=[group_view(group, spoken) for group in groups])

        return await self._db.read(work)

    async def reasons(
        self, reader: Principal, change_id: str, status: Status, language: Language | None = None
    ) -> list[Reason]:
        """Returns why the items with `status` have it, the commonest reason first."""

        def work(c: sa.Connection) -> list[Reason]:
            whole = access.visible(c, self._pack, reader, change_id)
            parts = (part for part in whole.parts if whole.tallies[part.id].count(status))
            groups = reasons.grouped(item for part in parts for item in ledger.read(c, part, status=status))
            spoken = _language(c, whole, language)
            return [
                Reason(
                    id=key,
                    status=status,
                    reason=storable(localize(reasons.describe(group), spoken)),
                    count=len(group),
                )
                for key, group in sorted(groups.items(), key=lambda each: -len(each[1]))
            ]

        return await self._db.read(work)

    async def report(self, reader: Principal, change_id: str, language: Language | None = None) -> bytes:
        def load(c: sa.Connection) -> tuple[Whole, dict[str, list[Item]], Language]:
            whole = access.visible(c, self._pack, reader, change_id)
            return whole, _items(c, whole), _language(c, whole, language)

        seen = await self._db.read(lambda c: access.visible(c, self._pack, reader, change_id))
        async with self._turns.take(reader.user, sum(part.size for part in seen.parts) * RECORD_BYTES):
            whole, items, spoken = await self._db.read(load)
            free_gradually(whole, chain.from_iterable(items.values()))
            return await asyncio.to_thread(write_report, self._pack, whole, items, spoken)

    async def approve(
        self, approver: Principal, change_id: str, digest: str, language: Language | None = None
    ) -> Started:
        """Approves exactly what `digest` covers, and starts the run that applies it."""
        approver.require_approver()

        def step(connection: sa.Connection, whole: Whole) -> None:
            if access.needs_second_approver(self._pack, whole.first.environment):
                access.require_another_person(connection, whole.first, approver)
            _require_digest(whole, digest)
            decisions.approve(self._leases, connection, whole, approver)

        return await self._started(
            *await self._act(approver, change_id, language, "approved", step, own=False)
        )

    async def reject(
        self, principal: Principal, change_id: str, language: Language | None = None
    ) -> ChangeView:
        step = partial(decisions.reject, why="A person rejected it.")
        return (await self._act(principal, change_id, language, "rejected", step, own=False))[1]

    async def revise(
        self,
        principal: Principal,
        change_id: str,
        digest: str,
        revision: Revision,
        quarantined: Quarantined | None = None,
        language: Language | None = None,
        groups: Groups | None = None,
        channels: ChannelChoice | None = None,
    ) -> ChangeView:
        def load(connection: sa.Connection) -> tuple[Whole, dict[str, list[Item]], list[Item]]:
            whole = access.actionable(
                connection, self._pack, principal, change_id, ["proposed"], unless=access.may_revise
            )
            access.require_whole(whole)
            _require_digest(whole, digest)
            by_part = _items(connection, whole)
            return (
                whole,
                by_part,
                [item for part in whole.parts for item in whole.numbered(part, by_part[part.id])],
            )

        before, by_part, every = await self._db.read(load)
        free_gradually(before, every)
        if quarantined:
            left_out = {before.starts[p.id] + i for p in before.parts if p.left_out for i in range(p.size)}
            open_items = [item for item in every if item.index not in left_out]
            revision = await asyncio.to_thread(quarantined.added_to, revision, open_items)
        if groups:
            known = await self._db.read(partial(self._finder.groups, whole=before.seen_by(principal)))
            revision = await asyncio.to_thread(groups.added_to, revision, known, every)

        def reader_for(part: ChangeSet) -> Reader:
            return Reader(self._db, self._gateway, part.caller(principal))

        for channel in (channels := channels or ChannelChoice()).include:
            principal.require_channel(channel)
        async with self._turns.take(principal.user, len(every) * RECORD_BYTES):
            revised = await revise_whole(reader_for, before, by_part, revision, channels)

        def step(connection: sa.Connection, whole: Whole) -> None:
            _require_digest(whole, digest)
            revised.store(connection, whole)
            whole.recount(connection)
            decisions.tell(connection, whole, "The user revised it.")

        return (await self._act(principal, change_id, language, "revised", step))[1]

    async def decide(
        self, principal: Principal, change_id: str, choice: decisions.Choice, language: Language | None = None
    ) -> ChangeView:
        principal.require_approver()
        step, action = partial(decisions.decide, choice=choice), f"decided_{choice.decision}"
        await self._act(principal, change_id, language, action, step, "partial")
        return await self.view(principal, change_id, language)

    async def stop(
        self, principal: Principal, change_id: str, language: Language | None = None
    ) -> ChangeView:
        """Stops one set, for its proposer or approver. Returns it once its writes in flight are recorded."""
        cancelled: list[Run] = []

        def step(connection: sa.Connection, whole: Whole) -> None:
            involved = principal.user in (whole.first.proposer, whole.first.approver)
            if not (involved or access.stands_in(self._pack, whole.first, principal)):
                detail = Phrase(
                    "Only the person who proposed or approved this change set can stop it.",
                    "이 변경안을 제안했거나 승인한 사람만 중지할 수 있습니다.",
                )
                raise Forbidden("proposer_only", detail)
            cancelled.extend(filter(None, [decisions.stop(connection, whole)]))

        await self._act(principal, change_id, language, "stopped", step, "applying", own=False)
        await self._workers.end(cancelled)
        return await self.view(principal, change_id, language)

    async def resume(
        self, principal: Principal, change_id: str, retry_failed: bool, language: Language | None = None
    ) -> Started:
        principal.require_approver()
        step = partial(decisions.resume, self._leases, actor=principal, retry_failed=retry_failed)
        return await self._started(
            *await self._act(principal, change_id, language, "resumed", step, "partial")
        )

    async def undo(
        self, principal: Principal, change_id: str, language: Language | None = None
    ) -> ChangeView:
        """Proposes the change set that takes back what this one wrote."""
        proposal = await undoing.undo(self._db, self._gateway, principal, change_id)
        return await self.view(principal, proposal.whole.id, language)

    async def _act(
        self,
        principal: Principal,
        change_id: str,
        language: Language | None,
        action: str,
        step: Step,
        status: SetStatus = "proposed",
        own: bool = True,
    ) -> tuple[Whole, ChangeView]:
        """Runs `step` on the locked set if it has `status`, and audits that as `action` in each channel."""
        unless = access.may_revise if status == "proposed" else access.stands_in

        def work(c: sa.Connection) -> tuple[Whole, ChangeView]:
            whole = access.actionable(
                c, self._pack, principal, change_id, [status], own=own, unless=unless, lock=True
            )
            access.require_whole(whole)
            step(c, whole)
            ledger.save(c, *whole.parts)
            callers = (part.caller(principal) for part in whole.included or whole.parts[:1])
            audit.record(c, *(audit.row(caller, action, change_id=whole.id) for caller in callers))
            return whole, self._view(c, whole, principal, language)

        return await self._db.write(work, durable=True)

    async def _started(self, whole: Whole, view: ChangeView) -> Started:
        run = whole.first.apply_run
        assert run
        await self._workers.dispatch(run)
        return Started(run=run, **dict(view))

    def _view(
        self, c: sa.Connection, whole: Whole, reader: Principal, language: Language | None
    ) -> ChangeView:
        of_chat = access.chat_language(c, whole.first)
        spoken = language or of_chat or whole.first.language
        return whole_view(self._pack, whole, reader, spoken, has_chat=bool(of_chat))


def _items(connection: sa.Connection, whole: Whole) -> dict[str, list[Item]]:
    return {part.id: ledger.read(connection, part) if part.size else [] for part in whole.parts}


def _language(connection: sa.Connection, whole: Whole, asked: Language | None) -> Language:
    return asked or access.chat_language(connection, whole.first) or whole.first.language


def _require_digest(whole: Whole, digest: str) -> None:
    if digest != whole.first.digest:
        raise Conflict(
            "digest_mismatch",
            Phrase(
                "The change set is no longer what you saw. Look at it again.",
                "확인하신 뒤에 변경안이 바뀌었습니다. 다시 확인해 주세요.",
            ),
        )
