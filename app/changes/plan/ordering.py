"""Orders rows so that a record is created before the rows that name it, whatever order they came in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...core.phrases import Phrase
from ...records.fields import Field
from ...records.names import Names, ends_in_id, naming
from ...records.reader import Reader
from ...records.snapshot import Naming, name_in
from ...records.values import loose
from ..model import DesiredRecord, Flaw, Item

UNNEEDED = "unneeded"
_CYCLE = Phrase(
    "it is part of a cycle of new records that refer to each other, so none of them can be created first",
    "새 레코드들이 서로를 참조하는 순환이 있어 어느 것도 먼저 만들 수 없습니다",
)


class _Need(NamedTuple):
    """A name that matches no record yet."""

    field: Field
    name: str
    resource: str
    way: Naming


def in_order(reader: Reader, names: Names, records: Sequence[DesiredRecord]) -> Sequence[DesiredRecord]:
    """Returns the rows, each after those that it needs, with a row for each `missing: create` name.

    Rows in a cycle get a flaw. Other rows keep their order as far as they can.
    """
    needs = {at: found for at, row in enumerate(records) if (found := list(_needs(reader, names, row)))}
    if not needs:
        return records
    rows, ways = list(records), {(need.resource, need.way) for each in needs.values() for need in each}
    givers: dict[tuple[str, Naming, str], int] = {}
    for at, row in enumerate(records):
        for resource, way in ways:
            if row.resource == resource and not row.delete:
                givers.setdefault((resource, way, loose(name_in(row.values, way))), at)
    after: dict[int, dict[int, str]] = {}
    stranded, resources = set(), {row.resource for row in records}
    for at, each in needs.items():
        for field, name, resource, way in each:
            place = (resource, way, loose(name))
            if place not in givers and field.rule.missing == "create" and not ends_in_id(name):
                givers[place] = len(rows)
                rows.append(
                    DesiredRecord(resource, {way[0]: name}, source=rows[at].source, named=True, implied=True)
                )
            if place in givers:
                after.setdefault(at, {})[givers[place]] = field.path
            elif resource in resources and field.rule.missing != "warn":
                stranded.add(at)
    order, cyclic = _depth_first(range(len(records)), after)
    # A row with an unknown name goes last, so that a correction can pick any row that does not need it.
    for at in order:
        if not stranded.isdisjoint(after.get(at, ())):
            stranded.add(at)
    order.sort(key=stranded.__contains__)
    for at, path in cyclic.items():
        rows[at] = replace(rows[at], flaws=[*rows[at].flaws, Flaw(_CYCLE, path)])
    return [rows[at] for at in order]


def skip_unneeded(items: Sequence[Item]) -> list[Item]:
    """Skips each record that was added for a name which no row will write after all, and returns those."""
    if not (implied := [item for item in items if item.wanted.implied and item.status == "pending"]):
        return []
    needed = {index for item in items if item.status == "pending" for index in item.needs}
    unneeded = [item for item in implied if item.index not in needed]
    for item in unneeded:
        item.status, item.code = "skipped", UNNEEDED
        item.reason = Phrase(
            "No row that will be written names it.", "반영할 행 중에 이 이름을 쓰는 행이 없습니다."
        )
    return unneeded


def _needs(reader: Reader, names: Names, row: DesiredRecord) -> Iterator[_Need]:
    shape = reader.shape(row.resource or "")
    for field in shape.references if row.named else ():
        for name in names.given(shape, field, row.values):
            if not names.find(field, name):
                target = reader.shape(field.rule.ref or "")
                yield _Need(field, name, target.name, naming(field, target))


def _depth_first(starts: Sequence[int], after: dict[int, dict[int, str]]) -> tuple[list[int], dict[int, str]]:
    """Returns the rows in order, and those in a cycle with the field that closes it."""
    order: dict[int, None] = {}
    cyclic: dict[int, str] = {}
    for start in starts:
        path = {} if start in order else {start: iter(after.get(start, ()))}
        while path:
            at = next(reversed(path))
            needed = next(path[at], None)
            if needed is None:
                order[path.popitem()[0]] = None
            elif needed in path:
                following = needed
                for each in reversed(path):
                    is_last = each == needed or each in cyclic
                    cyclic[each], following = after[each][following], each
                    if is_last:
                        break
            elif needed not in order:
                path[needed] = iter(after.get(needed, ()))
    return list(order), cyclic
