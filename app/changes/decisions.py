"""Changes a locked change set as a person has decided. Every function runs in the caller's transaction."""

import time
from collections.abc import Collection, Sequence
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
from . import ledger, reasons
from .apply import channel_queue
from .model import CLOSED, FIRST_PART_FAILED, STOPPED, ChangeSet, Item, Status
from .parts import whole as wholes
from .parts import wording
from .parts.whole import Whole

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


def approve(leases: Leases, connection: sa.Connection, whole: Whole, approver: Principal) -> None:
    """Queues the run that applies the set. A part with nothing to send is closed at once."""
    now = time.time()
    for part in whole.parts:
        part.approver, part.approved_at = approver.user, now
        part.status = "rejected" if part.left_out in ("skipped", "unread") else "applied"
    due = [part for part in whole.included if whole.tallies[part.id].count("pending") or not whole.has_parts]
    _start(leases, connection, whole, due, approver, due[0] if due else None)


def resume(
    leases: Leases, connection: sa.Connection, whole: Whole, actor: Principal, retry_failed: bool
) -> None:
    """Queues another run for what is left of a partial set."""
    _require_not_closed(whole.change)
    unfinished = [part for part in whole.included if part.status == "partial" and not part.undo.closed]
    first = _still_first(whole)
    if retry_failed:
        again = sa.or_(items.c.status == "failed", items.c.code == "dependency")
        cleared = {"code": None, "reason": None, "attempt": items.c.attempt + 1}
        for part in unfinished:
            ledger.move(connection, part, again, status="pending", **cleared)
        whole.recount(connection)
    due = [part for part in unfinished if whole.tallies[part.id].has_rest or not whole.has_parts]
    _start(leases, connection, whole, due, actor, first)


def _still_first(whole: Whole) -> ChangeSet | None:
    """Returns the part that must go alone, unless others have gone or the user has seen it end badly."""
    writing = [part for part in whole.included if any(whole.tallies[part.id].actions.values())]
    for part in writing[1:]:
        was_held = part.pause is not None and part.pause.code == FIRST_PART_FAILED.code
        if was_held or whole.tallies[part.id].count("done", "sending", "failed", "unknown"):
            return None
    return next((part for part in writing[:1] if whole.tallies[part.id].count("pending")), None)


def _start(
    leases: Leases,
    connection: sa.Connection,
    whole: Whole,
    due: Sequence[ChangeSet],
    actor: Principal,
    first: ChangeSet | None,
) -> None:
    _withdraw_undos(connection, whole.parts)
    principal = actor if actor.user == whole.first.proposer else whole.first.principal
    given: dict[str, object] = {"change": whole.id}
    if whole.has_parts:
        given |= {"first": first and first.id, "at": time.time()}
    run = runs.Run(whole.first.chat_id, principal, "apply", given, resumable=True)
    has_chat = leases.enqueue(connection, run)
    for part in whole.parts:
        part.principal, part.apply_run = principal, run.id
    for part in due:
        part.status, part.pause, part.turn = "applying", None, None
        if part.undo_of and (original := ledger.get(connection, part.undo_of)):
            # No run will take the original up again, so nothing else would settle these.
            ledger.give_up_on_sending(connection, original)
    # The other parts take their places as they start, so that nobody waits for the whole set.
    if has_chat and due:
        channel_queue.join(leases.db, connection, due[0])


def stop(connection: sa.Connection, whole: Whole) -> runs.Run | None:
    """Cancels the set's run, and returns it if the run has yet to record where the set stopped."""
    chat_id, run_id = whole.first.chat_id, whole.first.apply_run
    assert run_id
    runs.request_cancel(connection, chat_id, run_id)
    if chats.get(connection, chat_id, None).run_id == run_id:
        return runs.get(connection, run_id)
    # The run waits behind other work of its chat, which goes on.
    for part in whole.parts:
        if part.status == "applying":
            part.status, part.pause = "partial", STOPPED
    tell(connection, whole, "")
    return None


def reject(connection: sa.Connection, whole: Whole, why: str) -> None:
    for part in whole.parts:
        part.status = "rejected"
    tell(connection, whole, why)


def decide(connection: sa.Connection, whole: Whole, choice: Choice) -> None:
    """Settles unknown items by a person's word."""
    if choice.decision == "resend":
        _require_not_closed(whole.change)
    chosen = _unknown(connection, whole, choice)
    parts = [part for part in whole.parts if part.id in chosen]
    for part in parts:
        if choice.decision == "resend":
            _require_not_closed(part)
        for item in chosen[part.id]:
            item.status, item.reason = _DECIDED[choice.decision]
            item.code, item.result, item.inferred = None, None, choice.decision == "done"
        ledger.store(connection, [ledger.state_of(part.id, item) for item in chosen[part.id]])
    account_for(connection, whole, parts, written=choice.decision == "done")
    tell(connection, whole, f"The user decided on unknown items: {choice.decision}.")


def account_for(
    connection: sa.Connection, whole: Whole, parts: Sequence[ChangeSet], *, written: bool
) -> None:
    """Brings `parts` up to date after some of their unknown items were settled, perhaps as `written`."""
    if written:
        _withdraw_undos(connection, parts)
    whole.recount(connection)
    for part in parts:
        if not whole.tallies[part.id].unfinished:
            part.status, part.pause = "applied", None


def _unknown(connection: sa.Connection, whole: Whole, choice: Choice) -> dict[str, list[Item]]:
    """Returns the items that the choice is for, by the ID of their part."""
    if choice.indexes is None:
        doubtful = (part for part in whole.parts if whole.tallies[part.id].count("unknown"))
        every = {part.id: ledger.read(connection, part, status="unknown") for part in doubtful}
        wanted = set(map(id, reasons.with_reason((i for own in every.values() for i in own), choice.reason)))
        found = {key: [item for item in own if id(item) in wanted] for key, own in every.items()}
    else:
        read = whole.read(connection, choice.indexes)
        found = {part.id: [item for item in own if item.status == "unknown"] for part, own in read}
        if sum(map(len, found.values())) != len(set(choice.indexes)):
            detail = Phrase(
                "Only items whose outcome is unknown can be decided.",
                "결과 불명인 항목만 결정할 수 있습니다.",
            )
            raise BadInput("not_unknown", detail)
    return {key: own for key, own in found.items() if own}


def tell(connection: sa.Connection, whole: Whole, what: str) -> None:
    """Tells the model, at its next message, how the set stands and what happened to it."""
    chats.add_notice(connection, whole.first.chat_id, f"{wording.fact(whole)} {what}".strip())


def _require_not_closed(change: ChangeSet) -> None:
    if change.undo.closed:
        raise Conflict("change_undone", CLOSED.detail)


def _withdraw_undos(connection: sa.Connection, parts: Sequence[ChangeSet]) -> None:
    """Rejects the open undos that were planned for what these parts had written until now.

    If the set is itself an undo, that includes the other undos of its original.
    """
    theirs = sets.c.undo_of.in_([each for part in parts for each in (part.id, part.undo_of) if each])
    for undo in wholes.find(connection, theirs, ledger.is_open()):
        if undo.id != parts[0].whole_id:
            reject(connection, undo, "It was withdrawn, because what it was to undo has changed.")
            ledger.save(connection, *undo.parts)
