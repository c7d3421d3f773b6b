"""What people do with a change set, outside any run: look, approve, reject, revise, decide, resume, undo."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from typing import Literal

import sqlalchemy as sa

from ..core.errors import BadInput, Conflict
from ..core.identity import Principal
from ..core.phrases import Language, Phrase
from ..records.snapshot import Reader
from ..sessions import chats
from ..sessions.lease import Leases
from ..sessions.runs import Run
from ..storage import audit
from ..storage.ledger_tables import change_items as items
from ..storage.ledger_tables import change_sets as sets
from ..upstream.gateway import Gateway
from . import access, ledger, wording
from .model import ChangeSet, Item, SetStatus, Status
from .plan import undoing
from .plan.revising import Revision, revise
from .report import write_report
from .views import ChangeView, ItemPage, Started, change_view, item_view

Decision = Literal["done", "resend", "skip"]
Step = Callable[[sa.Connection, ChangeSet], None]

_SAID_DONE = Phrase("A person said that it was written.", "반영되었다고 사용자가 확인했습니다.")
_LEFT = Phrase(
    "Its outcome was unknown, and a person chose to leave it.", "결과를 알 수 없어 사용자가 제외했습니다."
)
_DECIDED: dict[Decision, dict[str, object]] = {
    "done": {"status": "done", "inferred": True, "reason": _SAID_DONE},
    "resend": {"status": "pending", "reason": None},
    "skip": {"status": "skipped", "reason": _LEFT},
}


class Approvals:
    """The service behind the change set routes. It answers in `language`, or else in the chat's."""

    def __init__(
        self, leases: Leases, gateway: Gateway, dispatch: Callable[[str], Awaitable[object]]
    ) -> None:
        self._leases = leases
        self._db = leases.db
        self._gateway = gateway
        self._pack = gateway.pack
        self._dispatch = dispatch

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
        self,
        reader: Principal,
        change_id: str,
        status: Status | None,
        after: int | None,
        offset: int,
        limit: int,
        language: Language | None = None,
    ) -> ItemPage:
        def work(c: sa.Connection) -> ItemPage:
            change = access.visible(c, self._pack, reader, change_id)
            start, spoken = -1 if after is None else after, _language(c, change, language)
            found = ledger.read(c, change, status=status, after=start, offset=offset, limit=limit + 1)
            return ItemPage(
                items=[item_view(self._pack, item, spoken) for item in found[:limit]],
                total=ledger.tally(c, change).counts[status] if status else change.size,
                next=str(found[limit - 1].index) if found[limit:] else None,
            )

        return await self._db.read(work)

    async def report(self, reader: Principal, change_id: str, language: Language | None = None) -> bytes:
        def load(connection: sa.Connection) -> tuple[list[Item], Language]:
            change = access.visible(connection, self._pack, reader, change_id)
            return ledger.read(connection, change), _language(connection, change, language)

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
            self._start(connection, change, approver)

        return await self._started(
            *await self._act(approver, change_id, language, "approved", step, own=False)
        )

    async def reject(
        self, principal: Principal, change_id: str, language: Language | None = None
    ) -> ChangeView:
        def step(connection: sa.Connection, change: ChangeSet) -> None:
            change.status = "rejected"
            _tell(connection, change, "A person rejected it.")

        return (await self._act(principal, change_id, language, "rejected", step, own=False))[1]

    async def revise(
        self,
        principal: Principal,
        change_id: str,
        digest: str,
        revision: Revision,
        language: Language | None = None,
    ) -> ChangeView:
        def load(connection: sa.Connection) -> tuple[ChangeSet, list[Item]]:
            change = access.actionable(connection, self._pack, principal, change_id, ["proposed"])
            _require_digest(change, digest)
            return change, ledger.read(connection, change)

        revised, all_items = await self._db.read(load)
        reader = Reader(self._db, self._gateway, revised.caller(principal))
        states = await revise(reader, revised, all_items, revision)

        def step(connection: sa.Connection, change: ChangeSet) -> None:
            _require_digest(change, digest)
            ledger.store(connection, states)
            change.digest, change.ordered, change.cautions = revised.digest, revised.ordered, revised.cautions
            _tell(connection, change, "The user revised it.")

        return (await self._act(principal, change_id, language, "revised", step))[1]

    async def decide(
        self,
        principal: Principal,
        change_id: str,
        indexes: Collection[int],
        decision: Decision,
        language: Language | None = None,
    ) -> ChangeView:
        def step(connection: sa.Connection, change: ChangeSet) -> None:
            chosen = (ledger.at(indexes), items.c.status == "unknown")
            if ledger.move(connection, change, *chosen, code=None, **_DECIDED[decision]) != len(set(indexes)):
                raise BadInput(
                    "not_unknown",
                    Phrase(
                        "Only items whose outcome is unknown can be decided.",
                        "결과 불명인 항목만 결정할 수 있습니다.",
                    ),
                )
            if not ledger.tally(connection, change).unfinished:
                change.status, change.pause = "applied", None
            _tell(connection, change, f"The user decided on unknown items: {decision}.")

        return (await self._act(principal, change_id, language, f"decided_{decision}", step, "partial"))[1]

    async def resume(
        self, principal: Principal, change_id: str, retry_failed: bool, language: Language | None = None
    ) -> Started:
        def step(connection: sa.Connection, change: ChangeSet) -> None:
            if retry_failed:
                again = sa.or_(items.c.status == "failed", items.c.code == "dependency")
                cleared = {"code": None, "reason": None, "attempt": items.c.attempt + 1}
                ledger.move(connection, change, again, status="pending", **cleared)
            self._start(connection, change, principal)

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
        await self._dispatch(change.apply_run)
        return Started(run=change.apply_run, **dict(view))

    def _start(self, connection: sa.Connection, change: ChangeSet, actor: Principal) -> None:
        if actor.user == change.proposer:
            change.principal = actor
        run = Run(change.chat_id, change.principal, "apply", {"change": change.id}, resumable=True)
        self._leases.enqueue(connection, run)
        change.status, change.apply_run, change.pause, change.turn = "applying", run.id, None, None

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


def _tell(connection: sa.Connection, change: ChangeSet, what: str) -> None:
    chats.add_notice(
        connection, change.chat_id, f"{wording.fact(change, ledger.tally(connection, change))} {what}"
    )
