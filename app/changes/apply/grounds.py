"""Checks, on fresh records, that what justified a write at its preview still holds.

A write can depend on records other than its own in four ways: a check or a statement gave it (its
`Basis`), one of the pack's validators read them, it deletes one of several records with the same key, or it
is an undo's delete of a record that nothing referred to.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace

import sqlalchemy as sa

from ...core.calls import Record
from ...core.identity import Caller
from ...core.phrases import Phrase, joined
from ...records.reader import Reader
from ...records.referrers import read_referrers, referrers, refers_to
from ...storage.ledger_tables import change_items as items
from .. import ledger
from ..model import ChangeSet, DesiredRecord, Item
from ..plan import new_ids, validation
from ..plan.references import still_referred
from .reconcile import Verdict

Derive = Callable[[Caller, Record], Awaitable[Sequence[DesiredRecord]]]
"""Returns the writes that a basis with this input gives now. It raises a Problem if it cannot tell."""

_NOT_GIVEN = Phrase(
    "The records that called for this write were changed after the preview.",
    "이 변경의 근거가 된 레코드가 미리보기 이후에 바뀌었습니다.",
)
_LAST_COPY = Phrase(
    "The copies of this record that were to stay are gone since the preview.",
    "남겨 두기로 한 같은 키의 레코드가 미리보기 이후에 없어졌습니다.",
)
_NOW_INVALID = Phrase(
    "Records that it depends on were changed after the preview:",
    "이 항목이 참조하는 레코드가 미리보기 이후에 바뀌었습니다:",
)


class Grounds:
    """The grounds of one attempt at applying a change set."""

    def __init__(self, change: ChangeSet) -> None:
        self._change = change
        self._given: dict[int, set[str]] = {}
        self._deleted: set[tuple[str | None, str | None]] = set()

    async def read(self, reader: Reader, derivers: Mapping[str, Derive]) -> None:
        """Runs each basis again. Call it before the first write, which could change what a basis gives."""

        def deletes(connection: sa.Connection) -> set[tuple[str | None, str | None]]:
            query = sa.select(items.c.resource, items.c.record_id).where(ledger.of(self._change))
            found = connection.execute(query.where(items.c.action == "delete", items.c.status != "skipped"))
            return {(row.resource, row.record_id) for row in found}

        self._deleted = await reader.db.read(deletes)
        for number, basis in enumerate(self._change.bases):
            records = await derivers[basis.kind](reader.caller, basis.input)
            self._given[number] = await asyncio.to_thread(_effects, records)

    async def objection(self, reader: Reader, item: Item) -> Verdict | None:
        """Returns a conflict if the item has lost its grounds."""
        reason = None
        if not self._is_given(item.wanted):
            reason = _NOT_GIVEN
        elif item.action == "delete" and await self._is_last_copy(reader, item):
            reason = _LAST_COPY
        elif item.action == "delete" and item.wanted.reverses is not None:
            reason = await _new_referrer(reader, item)
        elif flaws := await self._flaws(reader, item):
            reason = joined([_NOW_INVALID, joined(flaws, "; ")])
        return Verdict("failed", "conflict", reason) if reason else None

    def _is_given(self, wanted: DesiredRecord) -> bool:
        return wanted.basis is None or _effects([wanted]) <= self._given[wanted.basis]

    async def _is_last_copy(self, reader: Reader, item: Item) -> bool:
        """Whether the preview left copies of the record standing, and no copy would stand now."""
        if item.resource is None or item.before is None or item.wanted.reverses is not None:
            return False
        kept = self._staying(item, item.twins)
        # A copy that this set creates, or that was listed without an ID, cannot be looked up.
        if not kept or any(new_ids.is_token(twin) or twin.startswith("#") for twin in kept):
            return False
        snapshot = await reader.snapshot(item.resource)
        others = self._staying(item, snapshot.matching(item.before, but=[item.record_id]))
        for twin in dict.fromkeys([*others, *kept]):
            now = await reader.current(item.resource, twin)
            if now is not None and snapshot.shape.key_of(now) == snapshot.shape.key_of(item.before):
                return False
        return True

    def _staying(self, item: Item, copies: Sequence[str]) -> list[str]:
        """Returns those copies of the item's record that the set does not delete, or no longer may."""
        going = (each for each in copies if (item.resource, each) in self._deleted)
        gone = {each for each in going if self._is_given(replace(item.wanted, record_id=each))}
        return [each for each in copies if each not in gone]

    async def _flaws(self, reader: Reader, item: Item) -> list[str]:
        """Runs the validators again, if any of them reads other records."""
        validators = reader.gateway.pack.hooks.validators.get(item.resource or "", ())
        needs = {name for validator in validators for name in validator.needs}
        # Rows that go side by side have no order in which to show each what the others wrote.
        if not (needs and item.resource and item.after) or (
            item.resource in needs and not self._change.ordered
        ):
            return []
        for name in needs:
            (await reader.snapshot(name)).require_complete()
        defaults = reader.shape(item.resource).defaults if item.action == "create" else {}
        record = defaults | item.after
        found = await asyncio.to_thread(
            validation.record_flaws, reader, item.resource, record, reader.snapshots
        )
        return [flaw.text for flaw in found]


async def _new_referrer(reader: Reader, item: Item) -> Phrase | None:
    """Names a record that refers to the one which `item` deletes, if there is one now."""
    shape, record = reader.shape(item.resource or ""), item.before or {}
    await read_referrers(reader, shape, [record])
    for other, field, each in list(referrers(reader, reader.snapshots, shape, record)):
        # The list may have been read before an earlier item changed this record.
        is_readable = other.id_of(listed := reader.snapshots[other.name].records.get(each, {}))
        now = await reader.current(other.name, each) if is_readable else listed
        if now and refers_to(listed | now, field, shape, record):
            return joined([_NOW_INVALID, still_referred(other, now)])
    return None


def _effects(records: Sequence[DesiredRecord]) -> set[str]:
    """Returns each delete, each create and each field of an update, in a form that can be compared."""
    effects: list[object] = []
    for each in records:
        if each.delete or each.create_only:
            effects.append([each.resource, each.record_id, None if each.delete else each.values])
        else:
            effects += [[each.resource, each.record_id, *field] for field in each.values.items()]
    return {json.dumps(effect, sort_keys=True) for effect in effects}
