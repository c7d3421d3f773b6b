"""What people do with a change set, outside any run: look, approve, reject, revise, decide, resume."""

import asyncio
from collections.abc import Callable, Collection
from typing import Literal

import sqlalchemy as sa

from ..core.errors import BadInput, Conflict, Forbidden, NotFound
from ..core.identity import Principal
from ..records.snapshot import Reader
from ..sessions import chats
from ..sessions.lease import Leases
from ..sessions.runs import Run
from ..storage import audit, tables
from ..storage.ledger_tables import change_items as items
from ..storage.ledger_tables import change_sets as sets
from ..upstream.gateway import Gateway
from . import ledger, wording
from .model import ChangeSet, Item, SetStatus, Status
from .plan.revising import Revision, revise
from .report import write_report
from .views import ChangeView, ItemView, change_view, item_view, may_review, needs_second_approver

Decision = Literal["done", "resend", "skip"]
Step = Callable[[sa.Connection, ChangeSet], None]


class Decisions:
    def __init__(self, leases: Leases, gateway: Gateway) -> None:
        self._leases = leases
        self._db = leases.db
        self._gateway = gateway
        self._pack = gateway.pack

    async def view(self, reader: Principal, change_id: str) -> ChangeView:
        return await self._db.read(lambda c: self._view(c, self._visible(c, reader, change_id), reader))

    async def of_chat(self, reader: Principal, chat_id: str) -> list[ChangeView]:
        def work(connection: sa.Connection) -> list[ChangeView]:
            chats.get(connection, chat_id, reader.user)
            found = ledger.find(connection, sets.c.chat_id == chat_id)
            return [self._view(connection, each, reader) for each in found if reader.may_reach(each.channel)]

        return await self._db.read(work)

    async def to_review(self, reader: Principal) -> list[ChangeView]:
        def work(connection: sa.Connection) -> list[ChangeView]:
            found = ledger.find(connection, ledger.is_open(), ledger.HAS_PENDING)
            return [
                self._view(connection, each, reader) for each in found if may_review(self._pack, each, reader)
            ]

        return await self._db.read(work) if self._pack.config.second_approver else []

    async def page(
        self, reader: Principal, change_id: str, status: Status | None, after: int, offset: int, limit: int
    ) -> tuple[list[ItemView], int]:
        """Some items, and how many there are with that status."""

        def work(connection: sa.Connection) -> tuple[list[ItemView], int]:
            change = self._visible(connection, reader, change_id)
            found = ledger.read(connection, change, status=status, after=after, offset=offset, limit=limit)
            total = ledger.tally(connection, change).counts[status] if status else change.size
            return [item_view(self._pack, item) for item in found], total

        return await self._db.read(work)

    async def report(self, reader: Principal, change_id: str) -> bytes:
        found = await self._db.read(lambda c: ledger.read(c, self._visible(c, reader, change_id)))
        return await asyncio.to_thread(write_report, self._pack, found)

    async def approve(self, approver: Principal, change_id: str, digest: str) -> tuple[ChangeView, str]:
        """Also gives the ID of the run that will apply it, which the caller hands to a worker."""

        def step(connection: sa.Connection, change: ChangeSet) -> None:
            if approver.user == change.proposer and needs_second_approver(self._pack, change.environment):
                raise Forbidden(
                    "second_approver_required", "Someone other than you must approve this change set."
                )
            _require_digest(change, digest)
            change.approver = approver.user
            self._start(connection, change, approver)

        return await self._started(approver, change_id, "approved", "proposed", step, own=False)

    async def reject(self, principal: Principal, change_id: str) -> ChangeView:
        def step(connection: sa.Connection, change: ChangeSet) -> None:
            change.status = "rejected"
            _tell(connection, change, "A person rejected it.")

        return (await self._act(principal, change_id, "rejected", "proposed", step, own=False))[1]

    async def revise(
        self, principal: Principal, change_id: str, digest: str, revision: Revision
    ) -> ChangeView:
        def load(connection: sa.Connection) -> tuple[ChangeSet, list[Item]]:
            change = self.actionable(connection, principal, change_id, ["proposed"])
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

        return (await self._act(principal, change_id, "revised", "proposed", step))[1]

    async def decide(
        self, principal: Principal, change_id: str, indexes: Collection[int], decision: Decision
    ) -> ChangeView:
        outcomes: dict[Decision, dict[str, object]] = {
            "done": {"status": "done", "inferred": True, "reason": "A person said that it was written."},
            "resend": {"status": "pending", "reason": None},
            "skip": {
                "status": "skipped",
                "reason": "Its outcome was unknown, and a person chose to leave it.",
            },
        }

        def step(connection: sa.Connection, change: ChangeSet) -> None:
            chosen = (ledger.at(indexes), items.c.status == "unknown")
            if ledger.move(connection, change, *chosen, code=None, **outcomes[decision]) != len(set(indexes)):
                raise BadInput("not_unknown", "Only items whose outcome is unknown can be decided.")
            if not ledger.tally(connection, change).unfinished:
                change.status, change.pause = "applied", None
            _tell(connection, change, f"The user decided on unknown items: {decision}.")

        return (await self._act(principal, change_id, f"decided_{decision}", "partial", step))[1]

    async def resume(
        self, principal: Principal, change_id: str, retry_failed: bool
    ) -> tuple[ChangeView, str]:
        def step(connection: sa.Connection, change: ChangeSet) -> None:
            if retry_failed:
                again = sa.or_(items.c.status == "failed", items.c.code == "dependency")
                cleared = {"code": None, "reason": None, "attempt": items.c.attempt + 1}
                ledger.move(connection, change, again, status="pending", **cleared)
            self._start(connection, change, principal)

        return await self._started(principal, change_id, "resumed", "partial", step, own=True)

    def actionable(
        self,
        connection: sa.Connection,
        principal: Principal,
        change_id: str,
        statuses: Collection[SetStatus],
        *,
        own: bool = True,
        lock: bool = False,
    ) -> ChangeSet:
        change = self._visible(connection, principal, change_id)
        principal.require_editor()
        if own and principal.user != change.proposer:
            raise Forbidden("proposer_only", "Only the person who proposed this change set can do that.")
        if not _has_chat(connection, change, lock=lock):
            raise Conflict(
                "chat_deleted", "This change set's chat was deleted. It can be read, but not acted on."
            )
        change = ledger.get(connection, change_id, lock=lock) or change
        if change.status == "expired":
            raise Conflict("change_expired", "This proposal is more than 24 hours old. Ask for it again.")
        if change.status not in statuses:
            code = "already_decided" if "proposed" in statuses else "wrong_status"
            raise Conflict(code, f"This change set is {change.status}, not {' or '.join(statuses)}.")
        return change

    async def _act(
        self,
        principal: Principal,
        change_id: str,
        action: str,
        status: SetStatus,
        step: Step,
        *,
        own: bool = True,
    ) -> tuple[ChangeSet, ChangeView]:
        def work(connection: sa.Connection) -> tuple[ChangeSet, ChangeView]:
            change = self.actionable(connection, principal, change_id, [status], own=own, lock=True)
            step(connection, change)
            ledger.save(connection, change)
            audit.record(connection, audit.row(change.caller(principal), action, change_id=change.id))
            return change, self._view(connection, change, principal)

        return await self._db.write(work, durable=True)

    async def _started(
        self, principal: Principal, change_id: str, action: str, status: SetStatus, step: Step, *, own: bool
    ) -> tuple[ChangeView, str]:
        change, view = await self._act(principal, change_id, action, status, step, own=own)
        assert change.apply_run
        return view, change.apply_run

    def _start(self, connection: sa.Connection, change: ChangeSet, actor: Principal) -> None:
        if actor.user == change.proposer:
            change.principal = actor
        run = Run(change.chat_id, change.principal, "apply", {"change": change.id}, resumable=True)
        self._leases.enqueue(connection, run)
        change.status, change.apply_run, change.pause, change.turn = "applying", run.id, None, None

    def _visible(self, connection: sa.Connection, reader: Principal, change_id: str) -> ChangeSet:
        change = ledger.get(connection, change_id)
        if change is None or not (change.proposer == reader.user or may_review(self._pack, change, reader)):
            raise NotFound("change_not_found", "There is no such change set.")
        reader.require_channel(change.channel)
        return change

    def _view(self, connection: sa.Connection, change: ChangeSet, reader: Principal) -> ChangeView:
        tally = ledger.tally(connection, change)
        return change_view(self._pack, change, tally, reader, has_chat=_has_chat(connection, change))


def _has_chat(connection: sa.Connection, change: ChangeSet, *, lock: bool = False) -> bool:
    query = sa.select(tables.chats.c.id).where(tables.chats.c.id == change.chat_id)
    return connection.scalar(query.with_for_update() if lock else query) is not None


def _require_digest(change: ChangeSet, digest: str) -> None:
    if digest != change.digest:
        raise Conflict("digest_mismatch", "The change set is no longer what you saw. Look at it again.")


def _tell(connection: sa.Connection, change: ChangeSet, what: str) -> None:
    chats.add_notice(
        connection, change.chat_id, f"{wording.fact(change, ledger.tally(connection, change))} {what}"
    )
