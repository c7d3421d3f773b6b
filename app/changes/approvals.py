"""What people do with a change set, outside any run: look, approve, reject, revise, stop, resume, undo."""

import asyncio
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Protocol

import sqlalchemy as sa

from ..core.errors import Conflict, Forbidden
from ..core.identity import Caller, Principal
from ..core.phrases import Language, Phrase, localize
from ..core.text import storable
from ..records.snapshot import Reader
from ..sessions import chats
from ..sessions.lease import Leases
from ..sessions.runs import Run
from ..storage import audit
from ..storage.ledger_tables import change_items as items
from ..storage.ledger_tables import change_sets as sets
from ..upstream.gateway import Gateway
from . import access, decisions, ledger, reasons, revisions
from .model import ChangeSet, Item, SetStatus, Status
from .plan import undoing
from .plan.revising import Revision, revise
from .report import write_report
from .summary.finder import Finder, members_of
from .summary.groups import Group
from .summary.views import Summary, group_view
from .views import ChangeView, ItemPage, Reason, Started, change_view, item_view

Step = Callable[[sa.Connection, ChangeSet], None]


class Workers(Protocol):
    """What starts and ends the runs that apply change sets."""

    async def dispatch(self, run_id: str) -> None: ...

    async def end(self, cancelled: Sequence[Run]) -> None: ...


@dataclass(frozen=True)
class Page:
    """Which items to list. With `since`, only those that differ from what that digest covered."""

    status: Status | None
    after: int | None
    offset: int
    limit: int
    since: str | None
    group: str | None = None
    q: str = ""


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

    def __init__(self, leases: Leases, gateway: Gateway, workers: Workers) -> None:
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
            found = ledger.find(c, sets.c.chat_id == chat_id)
            return [self._view(c, each, reader, language) for each in found if reader.may_reach(each.channel)]

        return await self._db.read(work)

    async def to_review(self, reader: Principal, language: Language | None = None) -> list[ChangeView]:
        def work(c: sa.Connection) -> list[ChangeView]:
            found = ledger.find(c, ledger.is_open(), ledger.HAS_PENDING)
            theirs = (each for each in found if access.may_review(self._pack, each, reader))
            return [self._view(c, each, reader, language) for each in theirs]

        return await self._db.read(work) if self._pack.config.second_approver else []

    async def page(
        self, reader: Principal, change_id: str, page: Page, language: Language | None = None
    ) -> ItemPage:
        def work(c: sa.Connection) -> ItemPage:
            change = access.visible(c, self._pack, reader, change_id)
            since = revisions.Since(change, page.since) if page.since else None
            where = [since.changed] if since else []
            where += [items.c.status == page.status] if page.status else []
            after, spoken = -1 if page.after is None else page.after, _language(c, change, language)
            if page.group or page.q.strip():
                indexes = self._finder.indexes(c, change, page.group, page.q)
                if where:
                    wanted = set(c.scalars(sa.select(items.c.position).where(ledger.of(change), *where)))
                    indexes = [index for index in indexes if index in wanted]
                start, total = bisect_right(indexes, after) + page.offset, len(indexes)
                found = ledger.read(c, change, ledger.at(indexes[start : start + page.limit + 1]))
            else:
                total = ledger.count(c, change, *where) if where else change.size
                found = ledger.read(c, change, *where, after=after, offset=page.offset, limit=page.limit + 1)
            shown = found[: page.limit]
            was = since.items(c, [item.index for item in shown]) if since else {}
            return ItemPage(
                items=[item_view(self._pack, item, spoken, was.get(item.index)) for item in shown],
                total=total,
                next=str(shown[-1].index) if found[page.limit :] else None,
            )

        return await self._db.read(work)

    async def summary(self, reader: Principal, change_id: str, language: Language | None = None) -> Summary:
        def work(c: sa.Connection) -> Summary:
            change = access.visible(c, self._pack, reader, change_id)
            groups, spoken = self._finder.groups(c, change), _language(c, change, language)
            return Summary(digest=change.digest, groups=[group_view(group, spoken) for group in groups])

        return await self._db.read(work)

    async def reasons(
        self, reader: Principal, change_id: str, status: Status, language: Language | None = None
    ) -> list[Reason]:
        """Returns why the items with `status` have it, the commonest reason first."""

        def work(c: sa.Connection) -> list[Reason]:
            change = access.visible(c, self._pack, reader, change_id)
            groups, spoken = (
                reasons.grouped(ledger.read(c, change, status=status)),
                _language(c, change, language),
            )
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
        def load(connection: sa.Connection) -> tuple[Caller, list[Item], Language]:
            change = access.visible(connection, self._pack, reader, change_id)
            return (
                change.caller(reader),
                ledger.read(connection, change),
                _language(connection, change, language),
            )

        return await asyncio.to_thread(write_report, self._pack, *await self._db.read(load))

    async def approve(
        self, approver: Principal, change_id: str, digest: str, language: Language | None = None
    ) -> Started:
        """Approves exactly what `digest` covers, and starts the run that applies it."""

        def step(connection: sa.Connection, change: ChangeSet) -> None:
            if access.needs_second_approver(self._pack, change.environment):
                access.require_another_person(connection, change, approver)
            _require_digest(change, digest)
            change.approver = approver.user
            decisions.start(self._leases, connection, change, approver)

        return await self._started(
            *await self._act(approver, change_id, language, "approved", step, own=False)
        )

    async def reject(
        self, principal: Principal, change_id: str, language: Language | None = None
    ) -> ChangeView:
        def step(connection: sa.Connection, change: ChangeSet) -> None:
            change.status = "rejected"
            decisions.tell(connection, change, "A person rejected it.")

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
    ) -> ChangeView:
        def load(connection: sa.Connection) -> tuple[ChangeSet, list[Item]]:
            change = access.actionable(connection, self._pack, principal, change_id, ["proposed"])
            _require_digest(change, digest)
            return change, ledger.read(connection, change)

        revised, all_items = await self._db.read(load)
        if quarantined:
            revision = await asyncio.to_thread(quarantined.added_to, revision, all_items)
        if groups:
            known = await self._db.read(partial(self._finder.groups, change=revised))
            revision = await asyncio.to_thread(groups.added_to, revision, known, all_items)
        reader = Reader(self._db, self._gateway, revised.caller(principal))
        states = await revise(reader, revised, all_items, revision)

        def step(connection: sa.Connection, change: ChangeSet) -> None:
            _require_digest(change, digest)
            revisions.keep(connection, change, (state["at"] for state in states))
            ledger.store(connection, states)
            change.digest, change.ordered, change.cautions = revised.digest, revised.ordered, revised.cautions
            decisions.tell(connection, change, "The user revised it.")

        return (await self._act(principal, change_id, language, "revised", step))[1]

    async def decide(
        self, principal: Principal, change_id: str, choice: decisions.Choice, language: Language | None = None
    ) -> ChangeView:
        step, action = partial(decisions.decide, choice=choice), f"decided_{choice.decision}"
        await self._act(principal, change_id, language, action, step, "partial")
        return await self.view(principal, change_id, language)

    async def stop(
        self, principal: Principal, change_id: str, language: Language | None = None
    ) -> ChangeView:
        """Stops one set, for its proposer or approver. Returns it once its writes in flight are recorded."""
        cancelled: list[Run] = []

        def step(connection: sa.Connection, change: ChangeSet) -> None:
            if principal.user not in (change.proposer, change.approver):
                detail = Phrase(
                    "Only the person who proposed or approved this change set can stop it.",
                    "이 변경안을 제안했거나 승인한 사람만 중지할 수 있습니다.",
                )
                raise Forbidden("proposer_only", detail)
            cancelled.extend(filter(None, [decisions.stop(connection, change)]))

        await self._act(principal, change_id, language, "stopped", step, "applying", own=False)
        await self._workers.end(cancelled)
        return await self.view(principal, change_id, language)

    async def resume(
        self, principal: Principal, change_id: str, retry_failed: bool, language: Language | None = None
    ) -> Started:
        def step(connection: sa.Connection, change: ChangeSet) -> None:
            decisions.reopen(connection, change, retry_failed)
            decisions.start(self._leases, connection, change, principal)

        return await self._started(
            *await self._act(principal, change_id, language, "resumed", step, "partial")
        )

    async def undo(
        self, principal: Principal, change_id: str, language: Language | None = None
    ) -> ChangeView:
        """Proposes the change set that takes back what this one wrote."""
        proposal = await undoing.undo(self._db, self._gateway, principal, change_id)
        return await self.view(principal, proposal.change.id, language)

    async def _act(
        self,
        principal: Principal,
        change_id: str,
        language: Language | None,
        action: str,
        step: Step,
        status: SetStatus = "proposed",
        own: bool = True,
    ) -> tuple[ChangeSet, ChangeView]:
        """Runs `step` on the locked set if it has `status`, and audits that as `action`."""

        def work(c: sa.Connection) -> tuple[ChangeSet, ChangeView]:
            change = access.actionable(c, self._pack, principal, change_id, [status], own=own, lock=True)
            step(c, change)
            ledger.save(c, change)
            audit.record(c, audit.row(change.caller(principal), action, change_id=change.id))
            return change, self._view(c, change, principal, language)

        return await self._db.write(work, durable=True)

    async def _started(self, change: ChangeSet, view: ChangeView) -> Started:
        assert change.apply_run
        await self._workers.dispatch(change.apply_run)
        return Started(run=change.apply_run, **dict(view))

    def _view(
        self, c: sa.Connection, change: ChangeSet, reader: Principal, language: Language | None
    ) -> ChangeView:
        of_chat = access.chat_language(c, change)
        spoken = language or of_chat or change.language
        return change_view(
            self._pack, change, ledger.tally(c, change), reader, spoken, has_chat=bool(of_chat)
        )


def _language(connection: sa.Connection, change: ChangeSet, asked: Language | None) -> Language:
    return asked or access.chat_language(connection, change) or change.language


def _require_digest(change: ChangeSet, digest: str) -> None:
    if digest != change.digest:
        raise Conflict(
            "digest_mismatch",
            Phrase(
                "The change set is no longer what you saw. Look at it again.",
                "확인하신 뒤에 변경안이 바뀌었습니다. 다시 확인해 주세요.",
            ),
        )
