"""Proposes the change set that takes back what another one wrote."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

import sqlalchemy as sa

from ...core.errors import Conflict
from ...core.identity import Caller, Principal
from ...core.phrases import Phrase, joined, reworded
from ...core.text import new_id, storable
from ...records.across import read_each
from ...records.reader import Reader
from ...records.values import as_text
from ...sessions import chats
from ...sessions.chats import Chat
from ...storage.database import Database
from ...storage.ledger_tables import change_sets as sets
from ...upstream.gateway import Gateway
from .. import access, ledger, wording
from ..model import ChangeSet, DesiredRecord, Flaw, Item, Pause, SetStatus, Tally, taken_by
from ..parts import whole as wholes
from ..parts.whole import Whole
from . import proposing
from .planner import Planner
from .proposing import PartDraft, Proposal, Transact
from .reading import read_for

_UNDOABLE: tuple[SetStatus, ...] = ("applied", "partial", "undone")


class _Target(NamedTuple):
    """A change set to undo, with its counts and the writes that no undo has taken yet."""

    change: ChangeSet
    outcome: Tally
    written: list[Item]


async def undo(db: Database, gateway: Gateway, principal: Principal, change_id: str) -> Proposal:
    def load(connection: sa.Connection) -> tuple[Chat, Whole, list[_Target]]:
        original = access.actionable(connection, gateway.pack, principal, change_id, _UNDOABLE)
        targets = [_target(connection, part) for part in original.included]
        return chats.get(connection, original.first.chat_id, None), original, targets

    chat, original, targets = await db.read(load)
    return await _propose(db, gateway, db.write, chat, original.first.caller(principal), original, targets)


async def newest(db: Database, gateway: Gateway, transact: Transact, chat: Chat, caller: Caller) -> Proposal:
    """Proposes to undo, in the chat's channels, the newest set that still has writes to take back there."""

    def load(connection: sa.Connection) -> tuple[Whole, list[_Target]]:
        here = sets.c.environment == caller.environment, sets.c.channel.in_(chat.channels)
        for change in ledger.find(connection, sets.c.chat_id == chat.id, sets.c.kind != "undo", *here):
            if change.status not in _UNDOABLE or not (written := _target(connection, change).written):
                continue
            refused = _refused(connection, change)
            original = wholes.load(connection, change.whole_id if chat.more_channels else change.id)
            if original and original.status in _UNDOABLE and any(i.index not in refused for i in written):
                selection = chat.selection
                return original, [_target(connection, p) for p in original.included if p.channel in selection]
        raise Conflict("nothing_to_undo", Phrase("This chat has nothing to undo.", "되돌릴 변경이 없습니다."))

    return await _propose(db, gateway, transact, chat, caller, *await db.read(load))


async def of_parts(
    db: Database, gateway: Gateway, transact: Transact, chat: Chat, caller: Caller, parts: Sequence[ChangeSet]
) -> Proposal:
    """Proposes to undo some parts of one set. They may be a colleague's, and their chat may be deleted."""

    def load(connection: sa.Connection) -> tuple[Whole, list[_Target]]:
        current = _finished(connection, parts)
        original = Whole.of(current, ledger.tallies(connection, current).values(), alone=not current[1:])
        return original, [_target(connection, part) for part in current]

    return await _propose(db, gateway, transact, chat, caller, *await db.read(load))


def _finished(connection: sa.Connection, parts: Sequence[ChangeSet]) -> list[ChangeSet]:
    """Reads the parts again, and refuses them if one is being applied or has passed its retention."""
    current = ledger.find(connection, sets.c.id.in_([part.id for part in parts]))
    if len(current) < len(parts) or any(part.status not in _UNDOABLE for part in current):
        detail = Phrase(
            "This change set is still being applied, or is gone. It can be undone once it has ended.",
            "이 변경안은 아직 적용 중이거나 삭제되었습니다. 적용이 끝난 뒤에 되돌릴 수 있습니다.",
        )
        raise Conflict("wrong_status", detail)
    return sorted(current, key=lambda part: part.place)


async def _propose(
    db: Database,
    gateway: Gateway,
    transact: Transact,
    chat: Chat,
    caller: Caller,
    original: Whole,
    targets: Sequence[_Target],
) -> Proposal:
    """Proposes a part for each target. One that wrote nothing gets an empty part, which closes it too."""
    if not any(target.written for target in targets):
        raise Conflict(
            "nothing_to_undo",
            Phrase(
                "This change set wrote nothing, or an undo has already taken it up.",
                "이 변경안은 반영한 내용이 없거나 이미 되돌렸습니다.",
            ),
        )
    title = Phrase(f"Undo: {original.first.title}", f"되돌리기: {original.first.title}")
    if elsewhere := original.first.chat_id != chat.id:
        # The title, and the sheets that the items came from, belong to that other chat.
        when = f"{datetime.fromtimestamp(original.first.approved_at or 0, UTC):%Y-%m-%d %H:%M} UTC"
        who = original.first.proposer
        title = Phrase(f"Undo: {who}'s change of {when}", f"되돌리기: {who} 님의 {when} 변경")
        for item in (item for target in targets for item in target.written):
            item.wanted.source = ()
    if original.first.proposer == caller.principal.user and (
        rest := await db.read(partial(_standing_beside, targets))
    ):
        here = sum(bool(target.written) for target in targets)
        share = Phrase(
            f"Only {here:,} of {here + rest:,} channels.", f"채널 {here + rest:,}개 중 {here:,}개만."
        )
        title = joined([share, title])
    first = proposing.blank(chat, caller.in_channel(targets[0].change.channel), "undo", title)
    first.run_id, first.part_of = None, new_id("chg") if original.has_parts else None
    parts, by_channel = {}, {target.change.channel: target for target in targets}
    for place, (done, outcome, written) in enumerate(targets):
        part = parts[done.channel] = proposing.beside(first, done.channel, done.channel_name, place)
        part.undo_of, part.ordered, part.notes = done.id, done.ordered, _notes(written, outcome)

    async def plan(channel: str) -> list[Item]:
        reader = Reader(db, gateway, caller.in_channel(channel))
        return await _plan(reader, parts[channel], by_channel[channel].written)

    planned, unread = await read_each(gateway, [c for c in parts if by_channel[c].written], plan)
    for channel, problem in unread.items():
        parts[channel].left_out = "unread"
        parts[channel].pause = Pause(problem.code, reworded(problem.detail, storable))
    drafts = [PartDraft(part, planned.get(channel, [])) for channel, part in parts.items()]

    def close_others(connection: sa.Connection) -> None:
        """Closes the set's other open undos, or two approvals could restore a record twice."""
        if elsewhere:
            wholes.lock_parts(connection, [part.id for part in original.parts])
            _finished(connection, original.parts)
        else:
            access.actionable(connection, gateway.pack, caller.principal, original.id, _UNDOABLE, lock=True)
        for target in targets:
            _require_as_it_was(connection, target)
        theirs = sets.c.undo_of.in_([target.change.id for target in targets])
        for other in wholes.find(connection, theirs, ledger.is_open()):
            ledger.reject_open(connection, sets.c.id.in_([part.id for part in other.parts]))
        proposed = Whole.of(list(parts.values()), (Tally.of(each.items) for each in drafts))
        chats.add_notice(connection, chat.id, wording.fact(proposed.change, proposed.tally))

    stored = await proposing.store(transact, chat, caller, drafts, close_others)
    return await Proposal.of(gateway.pack, stored, original.id)


def _standing_beside(targets: Sequence[_Target], connection: sa.Connection) -> int:
    """Counts the set's other channels that have writes to take back, which this undo leaves as they are."""
    if not (whole_id := targets[0].change.part_of):
        return 0
    others = ledger.find(
        connection, sets.c.part_of == whole_id, sets.c.id.not_in([t.change.id for t in targets])
    )
    counted = ledger.tallies(connection, others)
    return sum(counted[part.id].count("done") > part.undo.taken for part in others)


async def _plan(reader: Reader, change: ChangeSet, written: Sequence[Item]) -> list[Item]:
    records = await asyncio.to_thread(_inverses, reader, written)
    await read_for(reader, records)

    def plan() -> list[Item]:
        planner, items = Planner(reader, change.id, ()), []
        for index, (item, wanted) in enumerate(zip(reversed(written), records, strict=True)):
            items.append(planner.plan(index, wanted) if wanted.resource else _irreversible(index, wanted))
            items[-1].label = items[-1].label or item.label
        return items

    return await asyncio.to_thread(plan)


def _require_as_it_was(connection: sa.Connection, target: _Target) -> None:
    if _reversed_by_undos(connection, target.change) & {item.index for item in target.written}:
        raise Conflict(
            "undo_under_way",
            Phrase(
                "Another undo of this change set was approved meanwhile.",
                "그사이에 이 변경안의 다른 되돌리기가 승인되었습니다.",
            ),
        )
    if ledger.tally(connection, target.change).count("done") != target.outcome.count("done"):
        detail = Phrase(
            "The change set wrote more meanwhile. Ask for the undo again.",
            "그사이에 변경안이 더 반영되었습니다. 되돌리기를 다시 요청해 주세요.",
        )
        raise Conflict("change_busy", detail)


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
    return ledger.find(connection, sets.c.undo_of == change.id)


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
