"""Changes a locked change set as a person has decided. Every function runs in the caller's transaction."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from ..core.errors import BadInput, Conflict
from ..core.identity import Principal
from ..core.phrases import Phrase
from ..sessions import chats, runs
from ..sessions.lease import Leases
from ..storage.ledger_tables import change_items as items
from ..storage.ledger_tables import change_sets as sets
from . import ledger, reasons, wording
from .apply import channel_queue
from .model import CLOSED, STOPPED, ChangeSet, Status

Decision = Literal["done", "resend", "skip"]

_DECIDED: dict[Decision, tuple[Status, Phrase | None]] = {
    "done": ("done", Phrase("A person said that it was written.", "반영되었다고 사용자가 확인했습니다.")),
    "resend": ("pending", None),
    "skip": (
        "skipped",
        Phrase(
            "Its outcome was unknown, and a person chose to leave it.",
            "결과를 알 수 없어 사용자가 제외했습니다.",
        ),
    ),
}


@dataclass(frozen=True)
class Choice:
    """Which unknown items a decision is for: those at `indexes`, those with `reason`, or else all."""

    decision: Decision
    indexes: Collection[int] | None = None
    reason: str | None = None


def start(leases: Leases, connection: sa.Connection, change: ChangeSet, actor: Principal) -> None:
    """Queues the run that applies the set."""
    _withdraw_undos(connection, change)
    if actor.user == change.proposer:
        change.principal = actor
    run = runs.Run(change.chat_id, change.principal, "apply", {"change": change.id}, resumable=True)
    has_chat = leases.enqueue(connection, run)
    change.status, change.apply_run, change.pause, change.turn = "applying", run.id, None, None
    if has_chat:
        channel_queue.join(leases.db, connection, change)
    if change.undo_of and (original := ledger.get(connection, change.undo_of)):
        # No run will take the original up again, so nothing else would settle these.
        ledger.give_up_on_sending(connection, original)


def reopen(connection: sa.Connection, change: ChangeSet, retry_failed: bool) -> None:
    """Prepares a partial set for another run."""
    _require_not_closed(change)
    if retry_failed:
        again = sa.or_(items.c.status == "failed", items.c.code == "dependency")
        cleared = {"code": None, "reason": None, "attempt": items.c.attempt + 1}
        ledger.move(connection, change, again, status="pending", **cleared)


def stop(connection: sa.Connection, change: ChangeSet) -> runs.Run | None:
    """Cancels the set's run, and returns it if the run has yet to record where the set stopped."""
    assert change.apply_run
    runs.request_cancel(connection, change.chat_id, change.apply_run)
    if chats.get(connection, change.chat_id, None).run_id == change.apply_run:
        return runs.get(connection, change.apply_run)
    # The run waits behind other work of its chat, which goes on.
    change.status, change.pause = "partial", STOPPED
    tell(connection, change, "")
    return None


def decide(connection: sa.Connection, change: ChangeSet, choice: Choice) -> None:
    """Settles unknown items by a person's word."""
    if choice.decision == "resend":
        _require_not_closed(change)
    if choice.indexes is None:
        chosen = reasons.with_reason(ledger.read(connection, change, status="unknown"), choice.reason)
    else:
        chosen = ledger.read(connection, change, ledger.at(choice.indexes), status="unknown")
        if len(chosen) != len(set(choice.indexes)):
            detail = Phrase(
                "Only items whose outcome is unknown can be decided.",
                "결과 불명인 항목만 결정할 수 있습니다.",
            )
            raise BadInput("not_unknown", detail)
    for item in chosen:
        item.status, item.reason = _DECIDED[choice.decision]
        item.code, item.result, item.inferred = None, None, choice.decision == "done"
    ledger.store(connection, [ledger.state_of(change.id, item) for item in chosen])
    if choice.decision == "done":
        _withdraw_undos(connection, change)
    if not ledger.tally(connection, change).unfinished:
        change.status, change.pause = "applied", None
    tell(connection, change, f"The user decided on unknown items: {choice.decision}.")


def tell(connection: sa.Connection, change: ChangeSet, what: str) -> None:
    """Tells the model, at its next message, how the set stands and what happened to it."""
    fact = wording.fact(change, ledger.tally(connection, change))
    chats.add_notice(connection, change.chat_id, f"{fact} {what}".strip())


def _require_not_closed(change: ChangeSet) -> None:
    if change.undo.closed:
        raise Conflict("change_undone", CLOSED.detail)


def _withdraw_undos(connection: sa.Connection, change: ChangeSet) -> None:
    """Rejects the open undos that were planned for what the set had written until now.

    If the set is itself an undo, that includes the other undos of its original.
    """
    theirs = sets.c.undo_of.in_(list(filter(None, [change.id, change.undo_of])))
    for undo in ledger.find(connection, sets.c.chat_id == change.chat_id, theirs, ledger.is_open()):
        if undo.id != change.id:
            undo.status = "rejected"
            ledger.save(connection, undo)
            tell(connection, undo, "It was withdrawn, because what it was to undo has changed.")
