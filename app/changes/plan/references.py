"""Keeps what a planner knows of references: which items make the records that later items point to."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ...core.calls import Record
from ...core.phrases import Phrase, joined
from ...files.notes import quote
from ...records.hidden import with_hidden
from ...records.names import Misnamed, Names, naming
from ...records.reader import Reader
from ...records.referrers import referrers
from ...records.shape import Shape
from ...records.snapshot import Naming, Snapshot, name_in
from ...records.values import as_text, loose
from ..model import DesiredRecord, Flaw, Item
from . import new_ids

WAITING = "reference"
"""The code of a row that is quarantined for a name. It is planned again when another row is corrected."""


class References:
    def __init__(self, reader: Reader, change_id: str, planned: Mapping[str, Snapshot]) -> None:
        self.names = Names(reader, planned)
        self._reader = reader
        self._change_id = change_id
        self._planned = planned
        self._made: dict[str, int] = {}
        self._restored: dict[tuple[str | None, str], str] = {}
        self._set_aside: dict[tuple[str | None, Naming, str], Item] = {}
        self._releases: dict[tuple[str | None, str], list[int]] = {}
        self._ways: dict[str | None, set[Naming]] = {}
        for name in planned:
            for field in reader.shape(name).references:
                way = naming(field, reader.shape(field.rule.ref or ""))
                self._ways.setdefault(field.rule.ref, set()).add(way)

    def key(self, shape: Shape, wanted: DesiredRecord) -> Record:
        """Returns the values to find the record by. Raises Misnamed."""
        return self.names.key(shape, wanted.values) if wanted.named else self.values(shape, wanted, None)

    def values(self, shape: Shape, wanted: DesiredRecord, before: Record | None) -> Record:
        """Returns the values to write, with IDs for names. Raises Misnamed."""
        if wanted.named:
            return self.names.stored(shape, wanted.values, before, by_key=wanted.record_id is None)
        values = wanted.values if wanted.reverses is not None else shape.undotted(wanted.values, before)
        # An undo puts back exactly what was read. Anyone else has written without seeing the hidden fields.
        if shape.hidden and before and wanted.reverses is None:
            values = {
                name: with_hidden(each, before.get(name), shape.hidden) for name, each in values.items()
            }
        for field in shape.references if self._restored else ():
            values = field.changed(values, partial(self._restored_id, field.rule.ref))
        return values

    def makers(self, shape: Shape, values: Record) -> list[int]:
        """Returns the items whose new IDs stand in `values`."""
        ids = (each for field in shape.references if self._made for each in field.listed(values))
        return [self._made[each] for each in ids if isinstance(each, str) and each in self._made]

    def releasers(self, shape: Shape, record: Record) -> list[int]:
        """Returns the items that take away a reference to `record`."""
        return self._releases.get((shape.name, as_text(record.get(shape.resource.id))), [])

    def holder(self, shape: Shape, record: Record) -> Phrase | None:
        """Names a record that will still refer to `record` after the earlier items, if there is one."""
        for other, _, each in referrers(self._reader, self._planned, shape, record):
            return still_referred(other, self._planned[other.name].records[each])
        return None

    def flaws(self, shape: Shape, misnamed: Misnamed) -> list[Flaw]:
        """Says what is wrong with each name. One that a row of this set would have created points there."""
        flaws = []
        for mistake in misnamed.mistakes:
            target = shape.field(mistake.field).rule.ref
            rows = (
                self._set_aside.get((target, way, loose(mistake.name))) for way in self._ways.get(target, ())
            )
            if giver := next(filter(None, rows), None):
                name, place = quote(mistake.name), giver.place
                reason = Phrase(
                    f"{name} would be created by {place}, which is set aside",
                    f"{name} 레코드를 만드는 {place.ko}이 보류 또는 제외되었습니다",
                )
                flaws.append(Flaw(reason, mistake.field))
            else:
                flaws.append(Flaw(mistake.reason, mistake.field, choices=mistake.choices))
        return flaws

    def label(self, shape: Shape, item: Item) -> str:
        """Names the record of an item that will not be written, with names for the IDs in its key."""
        if not shape.key_is_translated or (item.wanted.named and item.before is None):
            return item.label
        return shape.label(self.names.shown(shape, item.before or item.wanted.values))

    def describe(self, shape: Shape, item: Item) -> None:
        """Gives an item the names and labels that its preview shows, and the names that match nothing."""
        if shape.converted.isdisjoint(item.body or ()) and shape.converted.isdisjoint(item.before or ()):
            return
        shown = {}
        for side, record in (("before", item.before), ("after", item.after)):
            if record and (named := self.names.shown(shape, record)) is not record:
                shown[side] = {name: value for name, value in named.items() if value != record[name]}
        item.shown = {side: values for side, values in shown.items() if values} or None
        if item.shown:
            item.label = shape.label(item.shown_before or item.shown_after or {}) or item.label
        item.unmatched = [
            f"{field.path} {quote(as_text(each))}"
            for field in shape.references
            if field.rule.missing == "warn" and (item.action == "create" or field.steps[0] in item.changed)
            for each in field.listed(item.body)
            if (target := self._planned.get(field.rule.ref or ""))
            and not (target.cut_off or target.with_own_id(as_text(each)))
        ]

    def adopt(self, item: Item) -> None:
        if item.status == "pending" and item.resource and item.before:
            for field in self._reader.shape(item.resource).references:
                for each in {*map(as_text, field.listed(item.before))} - {
                    *map(as_text, field.listed(item.after))
                }:
                    self._releases.setdefault((field.rule.ref, each), []).append(item.index)
        if item.status in ("quarantined", "skipped"):
            for way in self._ways.get(item.resource, ()):
                self._set_aside.setdefault(
                    (item.resource, way, loose(name_in(item.wanted.values, way))), item
                )
        elif item.action == "create" and item.resource in self._ways:
            token = new_ids.token(self._change_id, item.index)
            self._made[token] = item.index
            if item.wanted.restores is not None:
                self._restored[item.resource, item.wanted.restores] = token

    def _restored_id(self, resource: str | None, old: Any) -> Any:
        return self._restored.get((resource, as_text(old)), old)


def still_referred(shape: Shape, referrer: Record) -> Phrase:
    """Says why an undo keeps a record that `referrer` points to."""
    own = {name: value for name, value in referrer.items() if name not in shape.parents}
    name = quote(shape.label(own))
    return Phrase(
        f"{name} in {shape.name} still refers to it, and might be deleted or changed with it",
        f"{shape.name}의 {name} 레코드가 아직 참조하고 있어, 삭제하면 함께 지워지거나 바뀔 수 있습니다",
    )


def unmatched_caution(writes: Sequence[Item]) -> Phrase | None:
    """Warns of the references that are written though they match no record."""
    if not (found := [(item.place, name) for item in writes for name in item.unmatched]):
        return None
    listed = joined((joined([place, name], ": ") for place, name in found[:5]), "; ")
    return Phrase(
        f"References that match no record, and are written as they are: {len(found):,} ({listed}).",
        f"일치하는 레코드가 없지만 그대로 반영되는 참조: {len(found):,}건 ({listed.ko}).",
    )
