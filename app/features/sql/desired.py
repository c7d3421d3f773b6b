"""Turns the rows that a statement changed into desired records, and notes what may surprise a reader."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import groupby, product

from ...changes.model import DesiredRecord, Flaw, Source
from ...core.calls import Record
from ...core.errors import BadInput
from ...core.phrases import Phrase, joined
from ...records.reader import Reader
from ...records.values import as_text, is_empty, is_respaced
from ...tables.channels import ChangedRow
from ...tables.names import CHANNEL, HIDDEN, ROW
from ...tables.service import Difference
from ...tables.sheets import RowSource
from .api_tables import ResourceTable


def desired(table: ResourceTable, row: ChangedRow, sheets: Sequence[RowSource] = ()) -> DesiredRecord:
    """Returns the record for a changed row. `sheets` are those that its `_row` may come from."""
    shape, wanted = table.shape, DesiredRecord(table.shape.name, named=True)
    old: Record = {}
    if row.row is not None:
        wanted.record_id, old = table.records[row.channel][row.row]
    if row.values is None:
        wanted.delete = True
        return wanted
    flaws, texts = [], {}
    for name, value in row.values.items():
        if name == ROW:
            if sheets and isinstance(value, int):
                # With several sheets in a statement, nothing tells which of them gave the number.
                wanted.source = (Source(" / ".join(each.name(value) for each in sheets), value),)
                wanted.file_id = sheets[0].file_id
        elif name == CHANNEL:
            if value != row.channel:
                flaws.append(Flaw(_OTHER_CHANNEL))
        elif not is_writable(table, field := table.columns[name].field, is_new=row.row is None):
            flaws.append(Flaw(Phrase(f"{field} is read-only", f"{field} 필드는 읽기 전용입니다")))
        else:
            try:
                written = table.columns[name].from_sql(value, old.get(field))
                if row.row is not None:
                    table.columns[name].require_zone(written)
                elif written is None:
                    continue
                wanted.values[field] = written
                wanted.exact |= is_respaced(written, old.get(field))
            except BadInput as error:
                flaws.append(Flaw(joined([f"{field}:", error.detail]), field))
                texts[field] = as_text(value)
    wanted.flaws, wanted.texts = flaws or (), texts or None
    if flaws and old:
        # A quarantined item takes its label from these.
        wanted.values = {name: old[name] for name in shape.key if name in old} | wanted.values
    return wanted


def referrers_first(records: Sequence[DesiredRecord], reader: Reader) -> list[DesiredRecord]:
    """Orders one table's deletes so that a record goes before those that it refers to, as its parent."""
    ordered: list[DesiredRecord] = []
    for (name, delete), run in groupby(records, lambda each: (each.resource or "", each.delete)):
        snapshot = reader.snapshots[name]
        fields = [field for field in snapshot.shape.references if field.rule.ref == name]
        if not (delete and fields):
            ordered += run
            continue
        by_id = {each.record_id: each for each in run}
        graph = TopologicalSorter[str | None](dict.fromkeys(by_id, ()))
        for record_id, field in product(by_id, fields):
            for target in map(as_text, field.listed(snapshot.records.get(record_id or ""))):
                if target in by_id and target != record_id:
                    graph.add(target, record_id)
        try:
            ordered += [by_id[each] for each in graph.static_order()]
        except CycleError:
            ordered += by_id.values()
    return ordered


def is_writable(table: ResourceTable, field: str, *, is_new: bool) -> bool:
    shape = table.shape
    if field == shape.resource.id and not is_new:
        return False
    return field in shape.writable({field: ""}, "create" if is_new else "update")


def surprises(
    table: ResourceTable,
    rows: Sequence[ChangedRow],
    matched: Sequence[int],
    set_aside: Collection[str | None],
) -> Iterator[Phrase]:
    """Warns of cleared values, and of changes to every record.

    `matched` is each statement's count, and `set_aside` the IDs of the records that will not be written.
    """
    name, total = table.shape.name, sum(map(len, table.records.values()))
    existing = [row for row in rows if row.row is not None]
    written = [row for row in existing if table.records[row.channel][row.row or 0][0] not in set_aside]
    cleared = Counter(
        column
        for row in written
        for column, value in (row.values or {}).items()
        if value in (None, "", "[]", "{}") and column in table.columns
        if not is_empty(table.records[row.channel][row.row or 0][1].get(table.columns[column].field))
    )
    for column, count in cleared.items():
        yield Phrase(
            f"Values that are cleared in {name}.{column}: {count:,}.",
            f"{name}의 {column} 값 {count:,}건을 비웁니다.",
        )
    deleted, spared = sum(row.values is None for row in written), len(existing) - len(written)
    every = Phrase(f"every record of {name}: all {total:,}", f"{name} {total:,}건")
    if spared:
        every = Phrase(
            f"every record of {name} that is not set aside: {total - spared:,} of {total:,}",
            f"{name} {total:,}건 중 보류되지 않은 {total - spared:,}건",
        )
    if deleted and sum(row.values is None for row in existing) == total:
        yield Phrase(f"This deletes {every}.", f"{every.ko}을 전부 삭제합니다.")
    elif written and total > 1 and (len(existing) == total or _sets_all_alike(existing, matched, total)):
        yield Phrase(
            f"This applies to {every}.",
            f"{every.ko} 전체에 적용되는 변경입니다.",
        )
    # A change set itself warns of the deletes that can be undone.
    if deleted and "create" not in table.shape.allowed:
        yield Phrase(f"Records of {name} to delete: {deleted:,}.", f"삭제할 {name}: {deleted:,}건.")


def sheet_notes(difference: Difference) -> Iterator[Phrase]:
    """Gives what an import would say of the sheets that the statements read."""
    for listed in difference.sheets:
        yield from (joined([listed.sheet, note], ": ") for note in listed.notes)
        if listed.name in difference.with_hidden_rows and not any(
            HIDDEN in each.words for each in difference.statements
        ):
            yield Phrase(
                f"{listed.sheet}: hidden rows were read too. `WHERE NOT {HIDDEN}` leaves them out.",
                f"{listed.sheet}: 숨겨진 행도 함께 읽었습니다. 제외하려면 `WHERE NOT {HIDDEN}`을 쓰세요.",
            )


def _sets_all_alike(rows: Sequence[ChangedRow], matched: Sequence[int], total: int) -> bool:
    """Whether a statement gave one value to every record, though some had that value already."""
    values = defaultdict(list)
    for row in rows:
        if row.values and row.statement < len(matched) and matched[row.statement] >= total:
            values[row.statement].append(row.values)
    return any(len(each) > 1 and all(other == each[0] for other in each) for each in values.values())


_OTHER_CHANNEL = Phrase(
    "a record cannot move to another channel; choose each channel's rows with current_channel()",
    "레코드를 다른 채널로 옮길 수 없습니다. current_channel()로 채널별 행을 고르세요",
)
