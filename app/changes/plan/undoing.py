"""Proposes the change set that takes back what another one wrote."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import sqlalchemy as sa

from ...core.errors import Conflict
from ...core.identity import Caller, Principal
from ...core.phrases import Phrase
from ...records.snapshot import Reader
from ...records.values import as_text
from ...sessions import chats
from ...sessions.chats import Chat
from ...storage.database import Database
from ...storage.ledger_tables import change_sets as sets
from ...upstream.gateway import Gateway
from .. import access, ledger, wording
from ..model import ChangeSet, DesiredRecord, Flaw, Item, SetStatus, Tally, taken_by
from . import proposing
from .planner import Planner
from .proposing import Proposal, Transact
from .reading import read_for

_UNDOABLE: tuple[SetStatus, ...] = ("applied", "partial", "undone")


class _Target(NamedTuple):
    """A change set to undo, with its counts and the writes that no undo has taken yet."""

    change: ChangeSet
    outcome: Tally
    written: list[Item]


async def undo(db: Database, gateway: Gateway, principal: Principal, change_id: str) -> Proposal:
    def load(connection: sa.Connection) -> tuple[Chat, _Target]:
        original = access.actionable(connection, gateway.pack, principal, change_id, _UNDOABLE)
        return chats.get(connection, original.chat_id, None), _target(connection, original)

    chat, target = await db.read(load)
    return await _propose(db, gateway, db.write, chat, target.change.caller(principal), target)


async def newest(db: Database, gateway: Gateway, transact: Transact, chat: Chat, caller: Caller) -> Proposal:
    """Proposes to undo the newest set in the chat's channel that still has writes to take back."""

    def load(connection: sa.Connection) -> _Target:
        ours = (sets.c.chat_id == chat.id, sets.c.kind != "undo", ledger.in_channel(caller))
        for change in ledger.find(connection, *ours):
            if change.status in _UNDOABLE and (target := _target(connection, change)).written:
                refused = _refused(connection, change)
                if any(item.index not in refused for item in target.written):
                    return target
        raise Conflict("nothing_to_undo", Phrase("This chat has nothing to undo.", "되돌릴 변경이 없습니다."))

    return await _propose(db, gateway, transact, chat, caller, await db.read(load))


async def _propose(
    db: Database,
    gateway: Gateway,
    transact: Transact,
    chat: Chat,
    caller: Caller,
    target: _Target,
) -> Proposal:
    original, outcome, written = target
    if not written:
        raise Conflict(
            "nothing_to_undo",
            Phrase(
                "This change set wrote nothing, or an undo has already taken it up.",
                "이 변경안은 반영한 내용이 없거나 이미 되돌렸습니다.",
            ),
        )
    change = proposing.blank(
        chat, caller, "undo", Phrase(f"Undo: {original.title}", f"되돌리기: {original.title}")
    )
    change.run_id, change.undo_of, change.ordered = None, original.id, original.ordered
    change.channel_name = original.channel_name
    change.notes = _notes(written, outcome)
    reader = Reader(db, gateway, caller)
    records = await asyncio.to_thread(_inverses, reader, written)
    await read_for(reader, records)

    def plan() -> list[Item]:
        planner, items = Planner(reader, change.id, ()), []
        for index, (item, wanted) in enumerate(zip(reversed(written), records, strict=True)):
            items.append(planner.plan(index, wanted) if wanted.resource else _irreversible(index, wanted))
            items[-1].label = items[-1].label or item.label
        return items

    items = await asyncio.to_thread(plan)

    def close_others(connection: sa.Connection) -> None:
        """Closes the set's other open undos, or two approvals could restore a record twice."""
        access.actionable(connection, gateway.pack, caller.principal, original.id, _UNDOABLE, lock=True)
        if _reversed_by_undos(connection, original) & {item.index for item in written}:
            raise Conflict(
                "undo_under_way",
                Phrase(
                    "Another undo of this change set was approved meanwhile.",
                    "그사이에 이 변경안의 다른 되돌리기가 승인되었습니다.",
                ),
            )
        if ledger.tally(connection, original).count("done") != outcome.count("done"):
            detail = Phrase(
                "The change set wrote more meanwhile. Ask for the undo again.",
                "그사이에 변경안이 더 반영되었습니다. 되돌리기를 다시 요청해 주세요.",
            )
            raise Conflict("change_busy", detail)
        ledger.reject_open(connection, sets.c.chat_id == chat.id, sets.c.undo_of == original.id)
        chats.add_notice(connection, chat.id, wording.fact(change, Tally.of(items)))

    stored = await proposing.store(transact, chat, caller, change, items, close_others)
    return await asyncio.to_thread(Proposal.of, gateway.pack, stored, items)


def _target(connection: sa.Connection, change: ChangeSet) -> _Target:
    outcome, taken = ledger.tally(connection, change), _reversed_by_undos(connection, change)
    done = ledger.read(connection, change, status="done")
    return _Target(change, outcome, [item for item in done if item.index not in taken])


def _reversed_by_undos(connection: sa.Connection, change: ChangeSet) -> set[int | None]:
    """Returns the items that an approved undo has taken back, or still may."""
    return {
        item.wanted.reverses
        for undo in ledger.approved_undos(connection, change)
        for item in ledger.read(connection, undo)
        if item.status in taken_by(undo)
    }


def _refused(connection: sa.Connection, change: ChangeSet) -> set[int | None]:
    """Returns the items that a finished undo could not take back. They must not bar the way to older sets."""
    return {
        item.wanted.reverses
        for undo in _undos(connection, change)
        if undo.status in ("applied", "undone") or not any(ledger.tally(connection, undo).actions.values())
        for item in ledger.read(connection, undo, status="quarantined")
    }


def _undos(connection: sa.Connection, change: ChangeSet) -> list[ChangeSet]:
    return ledger.find(connection, sets.c.chat_id == change.chat_id, sets.c.undo_of == change.id)


def _inverses(reader: Reader, written: Sequence[Item]) -> list[DesiredRecord]:
    made = {(item.resource, item.record_id) for item in written if item.action == "create"}
    return [_inverse(reader, item, (item.resource, item.record_id) in made) for item in reversed(written)]


def _inverse(reader: Reader, item: Item, is_new: bool) -> DesiredRecord:
    """Returns the record that takes `item` back. One that the set created is deleted, whatever followed."""
    wanted = DesiredRecord(item.resource, source=item.wanted.source, reverses=item.index, beside=item.twins)
    if item.resource is None:
        return wanted
    shape, before, after = reader.shape(item.resource), item.before or {}, item.after
    if after is None and not is_new:
        old_id = as_text(before.get(shape.resource.id)) or None
        return replace(wanted, values=shape.writable(before, "create"), create_only=True, restores=old_id)
    wanted.record_id, wanted.expected = item.record_id, (after or before) | (item.result or {})
    if item.action == "create" and item.result and not item.inferred and set(item.body) <= set(item.result):
        # The API answered with the whole record, so a field that it lacks had no value.
        wanted.expected = {
            name: None for name in shape.fields if name not in shape.defaults
        } | wanted.expected
    if is_new:
        holders = {shape.field(path).steps[0] for path in shape.key}
        key = {name: value for name, value in (after or before).items() if name in holders}
        return replace(wanted, values=key, delete=True, beside=item.wanted.beside)
    values = {
        name: shape.emptied(name) if before.get(name) is None else before[name] for name in item.changed
    }
    lost = [
        Flaw(Phrase(f"{name} cannot be put back as it was", f"{name} 값은 원래대로 되돌릴 수 없습니다"), name)
        for name in shape.lost(item.changed, before)
    ]
    return replace(wanted, values=values, flaws=lost, exact=item.wanted.exact)


def _irreversible(index: int, wanted: DesiredRecord) -> Item:
    reason = Phrase(
        "This request has no known opposite, so it cannot be undone.",
        "이 요청은 반대되는 요청을 알 수 없어 되돌릴 수 없습니다.",
    )
    return Item(index, wanted, "quarantined", flaws=[Flaw(reason)], code="irreversible", reason=reason)


def _notes(written: Sequence[Item], outcome: Tally) -> list[str]:
    notes: list[str] = []
    if count := sum(item.inferred for item in written):
        labels = ", ".join([item.label[:40] for item in written if item.inferred][: wording.EXAMPLES])
        notes.append(
            Phrase(
                f"Writes that were inferred, not confirmed by the API: {count} ({labels}). "
                "Someone else may have made them.",
                f"API 응답 없이 추정한 변경: {count}건 ({labels}). 다른 사람이 만든 것일 수 있습니다.",
            )
        )
    if unsent := outcome.count("pending"):
        notes.append(
            Phrase(
                f"Once this is approved, the writes that were not sent can no longer be resumed: {unsent}.",
                f"승인하면 아직 보내지 않은 {unsent}건은 더 이상 재개할 수 없습니다.",
            )
        )
    if unknown := outcome.count("unknown", "sending"):
        notes.append(
            Phrase(
                f"Writes whose outcome is unknown are not undone: {unknown}.",
                f"결과 불명인 {unknown}건은 되돌리지 않습니다.",
            )
        )
    return notes
