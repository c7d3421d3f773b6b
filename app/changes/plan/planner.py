"""Turns desired records into items, by comparing each with the channel as earlier items will leave it."""

from collections.abc import Iterable, Sequence
from operator import is_

from ...core.calls import Record
from ...core.phrases import Phrase, joined, reworded
from ...core.text import storable
from ...records.names import Misnamed
from ...records.reader import Reader
from ...records.shape import SINGLE, Key, Shape, Write
from ...records.snapshot import Snapshot
from ...records.values import as_text, is_respaced
from ..model import SURE_ENOUGH, WORDS, DesiredRecord, Flaw, Item
from . import new_ids, ordering, risks, validation
from .references import WAITING, References


class _Unfit(Exception):
    """Says why a record is quarantined: in one reason, or in flaws that were already found."""

    def __init__(self, code: str, why: Phrase | Sequence[Flaw], field: str | None = None) -> None:
        self.code = code
        self.flaws = [Flaw(why, field)] if isinstance(why, str) else why


class Planner:
    """Plans one record after another. It blocks, so run it off the event loop."""

    def __init__(self, reader: Reader, change_id: str, earlier: Iterable[Item]) -> None:
        self._reader = reader
        self._change_id = change_id
        self._snapshots = {name: snapshot.copy() for name, snapshot in reader.snapshots.items()}
        self._claims: dict[tuple[str, str], Item] = {}
        self._incomplete: dict[tuple[str, Key | None], Item] = {}
        self._freed: dict[tuple[str, Key | None], int] = {}
        self._references = References(reader, change_id, self._snapshots)
        for item in earlier:
            self._adopt(item)

    def plan_all(self, start: int, records: Sequence[DesiredRecord]) -> list[Item]:
        """Plans rows in an order in which they can be written, and the records that their names call for."""
        ordered = ordering.in_order(self._reader, self._references.names, records)
        items = [self.plan(index, wanted) for index, wanted in enumerate(ordered, start)]
        ordering.skip_unneeded(items)
        return items

    def plan(self, index: int, wanted: DesiredRecord, refers_to: Sequence[int] = ()) -> Item:
        assert wanted.resource
        snapshot = self._snapshots[wanted.resource]
        item = Item(
            index, wanted, label=snapshot.shape.label(wanted.values), needs=refers_to, references=refers_to
        )
        if wanted.left_out:
            item.status, item.code, item.reason = "skipped", "left_out", wanted.left_out
            item.label = self._references.label(snapshot.shape, item)
            self._adopt(item)
            return item
        try:
            if wanted.flaws:
                raise _Unfit("invalid", wanted.flaws)
            if wanted.confidence is not None and wanted.confidence < SURE_ENOUGH:
                raise _Unfit(
                    "unsure",
                    Phrase(
                        f"the model is only {wanted.confidence:.0%} sure of this reading",
                        f"모델의 확신도가 {wanted.confidence:.0%}에 그칩니다",
                    ),
                )
            try:
                self._decide(item, snapshot)
            except Misnamed as misnamed:
                raise _Unfit(WAITING, self._references.flaws(snapshot.shape, misnamed)) from None
            self._references.describe(snapshot.shape, item)
            if item.status == "pending":
                risks.note_risk(self._reader, self._snapshots, item)
        except _Unfit as unfit:
            flaws = [_pointing_at_cell(flaw, wanted) for flaw in unfit.flaws]
            reason = reworded(joined((flaw.text for flaw in flaws), "; "), storable)
            label = self._references.label(snapshot.shape, item)
            item = Item(
                index, wanted, "quarantined", label=label, flaws=flaws, code=unfit.code, reason=reason
            )
        self._adopt(item)
        return item

    def _decide(self, item: Item, snapshot: Snapshot) -> None:
        wanted, shape = item.wanted, snapshot.shape
        by_key = wanted.record_id is None
        key = self._references.key(shape, wanted) if by_key else {}
        record_id = self._find(wanted, key, snapshot)
        if record_id is None:
            if wanted.delete:
                item.status = "unchanged"
                return
            if wanted.source and (first := self._incomplete.get((shape.name, shape.key_of(wanted.values)))):
                raise _duplicate(shape, first)
            self._write(item, snapshot, "create", self._references.values(shape, wanted, None))
            return
        item.before = before = snapshot.records[record_id]
        item.record_id, item.label = shape.id_of(before), shape.label(before)
        if (earlier := self._claims.get((shape.name, record_id))) and earlier.status == "pending":
            item.needs = sorted({*item.needs, earlier.index})
        if earlier and not by_key and wanted.named and wanted.source and wanted.file_id:
            place = earlier.place
            raise _Unfit("duplicate", Phrase(f"it has the same ID as {place}", f"{place.ko}과 ID가 같습니다"))
        values = {} if wanted.delete else self._references.values(shape, wanted, before)
        item.changed = snapshot.differences(values, record_id, by_key=by_key)
        if not by_key and not wanted.delete:
            item.changed = [
                *item.changed,
                *(n for n in values if shape.fields.get(n, {}).get("writeOnly")),
            ]
            if wanted.exact:
                item.changed += [n for n in values if is_respaced(values[n], before.get(n))]
        if not (wanted.delete or item.changed):
            item.status, item.needs = "unchanged", ()
            return
        if wanted.expected and (drift := shape.drift(wanted.expected, before)):
            raise _Unfit(
                "conflict",
                Phrase(
                    f"the record has been changed since: {', '.join(drift)}",
                    f"그 뒤에 레코드가 변경되었습니다: {', '.join(drift)}",
                ),
            )
        if wanted.create_only:
            taken = Phrase(
                f"{shape.name} already has a record with this key, whose ID is {record_id}",
                f"{shape.name}에 키가 같은 레코드(ID {record_id})가 이미 있습니다",
            )
            raise _Unfit("exists", taken)
        if fixed := [name for name in item.changed if name in shape.fixed]:
            why = Phrase(
                f"{fixed[0]} can be set only when the record is created",
                f"{fixed[0]} 값은 레코드를 만들 때만 정할 수 있습니다",
            )
            raise _Unfit("invalid", why, fixed[0])
        item.twins = snapshot.matching(before, but=[record_id])
        if wanted.delete:
            if wanted.reverses is not None and (held := self._references.holder(shape, before)):
                raise _Unfit("referred_to", held)
            item.needs = sorted({*item.needs, *self._references.releasers(shape, before)})
            self._write(item, snapshot, "delete", None)
            return
        kept = shape.writable(before, "update")
        if not shape.replaces:
            given = kept | values
            kept = {name: given[name] for name in shape.always_sent if name in given}
        self._write(item, snapshot, "update", kept | {name: values[name] for name in item.changed})

    def _find(self, wanted: DesiredRecord, key: Record, snapshot: Snapshot) -> str | None:
        shape = snapshot.shape
        if wanted.record_id is not None:
            record_id = SINGLE if shape.resource.single else wanted.record_id
            if record_id in snapshot.records:
                return record_id
            if not shape.resource.get:
                snapshot.require_complete()
            if wanted.delete and (wanted.expected or (shape.name, record_id) in self._claims):
                return None
            raise _Unfit(
                "not_found",
                Phrase(
                    f"{shape.name} has no record with the ID {record_id[:80]}",
                    f"{shape.name}에 ID가 {record_id[:80]}인 레코드가 없습니다",
                ),
            )
        if shape.resource.single:
            found = [SINGLE]
        elif orphan := [name for name in shape.parents if key.get(name) is None]:
            why = Phrase(
                f"{orphan[0]} is empty, and the record lies under it",
                f"상위 레코드를 가리키는 {orphan[0]} 값이 비어 있습니다",
            )
            raise _Unfit("invalid", why, orphan[0])
        elif shape.key_of(key):
            # No record can have a key that holds the ID of one which is yet to be made.
            snapshot.require_complete(None if self._references.makers(shape, key) else key)
            found = snapshot.matching(key, but=wanted.beside)
        elif wanted.create_only:
            return None
        else:
            first = next(iter(shape.resource.key), None)
            raise _Unfit(
                "invalid",
                Phrase(
                    f"{first or 'the ID'} is empty, so the record cannot be told apart",
                    f"{first or 'ID'} 값이 비어 있어 레코드를 구분할 수 없습니다",
                ),
                first,
            )
        if not found or (shape.resource.single and not wanted.source):
            return found[0] if found else None
        free = [each for each in found if (shape.name, each) not in self._claims]
        if not free:
            raise _duplicate(shape, self._claims[shape.name, found[0]])
        if len(found) == 1:
            return found[0]
        for each in () if wanted.delete else free:
            values = self._references.values(shape, wanted, snapshot.records[each])
            if not snapshot.differences(values, each, by_key=True):
                return each
        raise _Unfit(
            "ambiguous",
            Phrase(
                f"{len(found)} records already have this key: {', '.join(found[:5])}",
                f"키가 같은 레코드가 이미 {len(found)}개 있습니다: {', '.join(found[:5])}",
            ),
        )

    def _write(self, item: Item, snapshot: Snapshot, action: Write, body: Record | None) -> None:
        shape, reader = snapshot.shape, self._reader
        if not shape.allowed:
            raise _Unfit(
                "not_allowed", Phrase(f"{shape.name} is read-only", f"{shape.name} 항목은 읽기 전용입니다")
            )
        if action not in shape.allowed:
            raise _Unfit(
                "not_allowed",
                Phrase(
                    f"the pack does not allow Deskhand to {action} {shape.name}",
                    f"{shape.name} {WORDS[action].ko} 작업이 필요하지만 팩에서 허용하지 않습니다",
                ),
            )
        if action != "create" and item.record_id is None:
            raise _Unfit(
                "not_allowed",
                Phrase(
                    f"the API lists the record without its `{shape.resource.id}`",
                    f"API 목록의 레코드에 `{shape.resource.id}` 값이 없습니다",
                ),
            )
        if item.record_id in (".", ".."):
            raise _Unfit(
                "not_allowed",
                Phrase(
                    f"the record's ID, {item.record_id}, cannot stand in a path",
                    f"레코드의 ID({item.record_id})를 경로에 쓸 수 없습니다",
                ),
            )
        assert reader.caller.channel
        item.action, item.body = action, body
        item.method, item.path = shape.path(
            shape.routes[action], reader.caller.channel, item.record_id, item.after or item.before
        )
        if body is not None and (request := shape.request(body, item.before)) != body:
            item.request = request
        makers = self._references.makers(shape, body or {})
        if (maker := new_ids.maker_of(self._change_id, item.record_id)) is not None:
            makers.append(maker)
        if makers:
            item.references = sorted({*item.references, *makers})
            item.needs = sorted({*item.needs, *makers})
        inverse: Write = "delete" if action == "create" else "create" if action == "delete" else "update"
        item.reversible = inverse in shape.allowed and not shape.lost(item.changed, item.before or {})
        if flaws := validation.request_flaws(reader, self._change_id, item):
            raise _Unfit("invalid", flaws)
        if (after := item.after) is None:
            return
        renamed = item.before and _has_new_key(shape, item.before, after)
        if renamed and (taken := snapshot.matching(after, but=[item.record_id, *item.wanted.beside])):
            raise _Unfit(
                "exists",
                Phrase(
                    f"the record {taken[0]} already has that key",
                    f"다른 레코드(ID {taken[0]})가 이미 그 키를 쓰고 있습니다",
                ),
            )
        key = shape.key_of(after) if self._freed else None
        if key and (freed_by := self._freed.get((shape.name, key))) is not None:
            item.needs = sorted({*item.needs, freed_by})
        whole = shape.defaults | after if action == "create" else after
        if flaws := validation.record_flaws(reader, shape.name, whole, self._snapshots):
            raise _Unfit("unsound", flaws)

    def _adopt(self, item: Item) -> None:
        self._references.adopt(item)
        snapshot = self._snapshots.get(item.resource or "")
        if snapshot is None or item.status == "skipped":
            return
        shape, after, values = snapshot.shape, item.after, item.wanted.values
        if item.status == "quarantined":
            # If a later row created the record, the next import would take this one for an update of it.
            if not item.wanted.flaws and any(name not in values for name in shape.required):
                self._incomplete.setdefault((shape.name, shape.key_of(values)), item)
            return
        record_id = item.record_id
        if item.action == "create" and after is not None:
            record_id = new_ids.token(self._change_id, item.index)
            after = shape.defaults | after | {shape.resource.id: record_id}
            record_id = shape.id_of(after) or record_id
        elif record_id is None and item.before:
            record_id = next(
                (i for i in snapshot.matching(item.before) if (shape.name, i) not in self._claims), None
            )
        if record_id is None:
            return
        if item.status == "unchanged":
            self._claims.setdefault((shape.name, record_id), item)
            return
        self._claims[shape.name, record_id] = item
        if item.before and _has_new_key(shape, item.before, after or {}):
            self._freed[shape.name, shape.key_of(item.before)] = item.index
        if after is None:
            snapshot.remove(record_id)
        else:
            snapshot.put(record_id, after)


def _has_new_key(shape: Shape, before: Record, after: Record) -> bool:
    return not (
        all(map(is_, shape.key_values(before), shape.key_values(after)))
        or shape.key_of(before) == shape.key_of(after)
    )


def _duplicate(shape: Shape, first: Item) -> _Unfit:
    field = next(iter(shape.resource.key), None)
    return _Unfit(
        "duplicate",
        Phrase(f"it has the same key as {first.place}", f"{first.place.ko}과 키가 같습니다"),
        field,
    )


def _pointing_at_cell(flaw: Flaw, wanted: DesiredRecord) -> Flaw:
    column = (wanted.columns or {}).get(as_text(flaw.field))
    if column is None or not wanted.source:
        return flaw
    return flaw._replace(column=column[0], cell=f"{column[1]}{wanted.source[0].row}")
