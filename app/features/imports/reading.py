"""Turns the rows of a spreadsheet into the records that an import proposes."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...changes.model import DesiredRecord, Flaw, Source
from ...changes.report import CHANNELS_SHEET, OWN_COLUMNS, skip_reasons
from ...core.errors import BadInput
from ...core.phrases import Phrase, joined, localize
from ...files.parsed import Cell, Sheet
from ...files.sheets.cells import header_key
from ...files.store import File
from ...packs.pack import Pack
from ...records.cells import BLANK, cell_reader, is_marked_id, list_note, origin_mark
from ...records.reader import Reader
from ...records.shape import Shape, shape_of
from ...records.values import as_text
from ...tables.names import CHANNEL
from ..context import RunContext
from ..resources import find_importable, why_not_importable
from . import mapping
from .destinations import Destinations
from .mapping import Match

HIDDEN_ROW = Phrase("The row is hidden.", "숨겨진 행입니다.")
STRUCK_ROW = Phrase("The row is struck through.", "취소선이 그어진 행입니다.")


@dataclass
class FileImport:
    """The records that a file gives, and what a person should know of how it was read."""

    file: File
    records: list[DesiredRecord] = field(default_factory=list)
    warnings: list[Phrase] = field(default_factory=list)
    destinations: Destinations = field(default_factory=Destinations)

    def choose(self, sheets: Sequence[Sheet], name: str | None) -> list[Sheet]:
        """Returns the named sheet, or else every visible one that has rows."""
        file = self.file.name
        if not sheets:
            detail = Phrase(f"{file} is not a spreadsheet.", f"{file} 파일은 스프레드시트가 아닙니다.")
            raise BadInput("not_a_sheet", detail)
        if name is not None:
            named = [each for each in sheets if each.name == name]
            chosen = named or [each for each in sheets if header_key(each.name) == header_key(name)]
            if not chosen:
                known = ", ".join(each.name for each in sheets)
                detail = Phrase(
                    f"{file} has no sheet {name[:80]!r}. It has: {known}.",
                    f"{file} 파일에 {name[:80]!r} 시트가 없습니다. 있는 시트: {known}.",
                )
                raise BadInput("sheet_not_found", detail)
        else:
            own = CHANNELS_SHEET, CHANNELS_SHEET.ko
            chosen = [each for each in sheets if not each.hidden and each.name not in own]
            if hidden := ", ".join(each.name for each in sheets if each.hidden):
                self.warnings.append(
                    Phrase(
                        f"Hidden sheets are not imported: {hidden}.",
                        f"숨겨진 시트는 가져오지 않았습니다: {hidden}.",
                    )
                )
        if not any(each.rows for each in chosen):
            empty = Phrase(f"{file} has no rows under a header.", f"{file} 에 데이터 행이 없습니다.")
            raise BadInput("no_rows", joined([empty, *self.warnings]))
        return [each for each in chosen if each.rows]

    async def read(
        self,
        pack: Pack,
        reader: Reader,
        sheets: Sequence[Sheet],
        resource: str | None,
        columns: Mapping[str, str | None] | None,
        only: bool = True,
        context: RunContext | None = None,
    ) -> None:
        """Adds the records of the sheets that fit a resource, and a warning for each other sheet.

        With a `context`, it also notes the channel that each row is for.
        """
        several = bool(context and context.journal.chat.more_channels)
        header = (columns[CHANNEL] or "") if columns and CHANNEL in columns else None
        columns = {name: each for name, each in (columns or {}).items() if name != CHANNEL}
        shapes = [find_importable(pack, resource)] if resource else importable(pack)
        unfit = []
        for sheet in sheets:
            try:
                found = (
                    mapping.match(shapes[0], sheet, columns, only=only)
                    if resource
                    else mapping.best(shapes, sheet, columns)
                )
                if found is None or not found.can_find_records:
                    raise _no_fit(sheet, shapes)
                if not (columns and only):
                    mapping.require_unambiguous(found, columns or ())
                records = await asyncio.to_thread(
                    _records, found, self.file.id, origin_mark(reader.caller, found.shape.name)
                )
                if found.missing and not await _may_update(reader, found, records, several):
                    raise _no_fit(sheet, shapes)
                used = {*found.columns.values(), found.id_column}
                if context:
                    at = await self.destinations.read(
                        context, self.file.id, sheet, header, used, found.id_column
                    )
                    used.add(at)
            except BadInput as problem:
                unfit.append((sheet, problem))
                continue
            self.records += records
            self.warnings += _notes_on_ids(found, records, several) + _notes_on_lists(found)
            unused = [header for at, header in enumerate(sheet.columns) if at not in used]
            self.note_left_out(sheet, [header for header in unused if header not in OWN_COLUMNS])
        if not self.records:
            raise BadInput(unfit[0][1].code, joined((problem.detail for _, problem in unfit[:3]), "\n\n"))
        for sheet, cause in unfit[:20]:
            why = cause.detail if cause.code == "ambiguous_column" else mapping.headers(sheet)[:200]
            self.warnings.append(
                Phrase(
                    f"Sheet {sheet.name} is not imported: its columns do not fit ({why}).",
                    f"{sheet.name} 시트는 열이 맞지 않아 가져오지 않았습니다 ({localize(why, 'ko')}).",
                )
            )

    def note_left_out(self, sheet: Sheet, columns: Sequence[str] = ()) -> None:
        """Warns of a sheet's own notes, its hidden rows, and the `columns` that are not imported."""
        notes = [*sheet.notes]
        if count := sum(row.hidden and not row.struck for row in sheet.rows):
            notes.append(Phrase(f"hidden rows are skipped: {count}.", f"숨겨진 행 {count}개는 제외했습니다."))
        if named := ", ".join(header[:40] for header in columns[:20]):
            notes.append(Phrase(f"columns not imported: {named}.", f"가져오지 않은 열: {named}."))
        self.warnings += [joined([sheet.name, note], ": ") for note in notes]


def importable(pack: Pack) -> list[Shape]:
    """Returns the resources that can be imported into. Having none is an error."""
    every = (shape_of(pack, name) for name in pack.config.resources)
    if shapes := [shape for shape in every if not why_not_importable(shape)]:
        return shapes
    detail = Phrase(
        "This pack has no resource that can be imported into.", "이 팩에는 가져올 수 있는 대상이 없습니다."
    )
    raise BadInput("not_importable", detail)


def _no_fit(sheet: Sheet, shapes: Sequence[Shape]) -> BadInput:
    needs = "; ".join(f"{shape.name}: {mapping.needs(shape)}" for shape in shapes[:10])
    detail = Phrase(
        f"The columns of sheet {sheet.name} do not give the fields that are needed. "
        f"It has: {mapping.headers(sheet)}. Needed, for {needs}.",
        f"{sheet.name} 시트에서 필요한 열을 찾지 못했습니다. "
        f"시트의 열: {mapping.headers(sheet)}. 필요한 필드 — {needs}.",
    )
    return BadInput("bad_mapping", detail)


async def _may_update(reader: Reader, found: Match, records: Sequence[DesiredRecord], several: bool) -> bool:
    """Whether columns that are too few to create a record are enough to update one."""
    shape = found.shape
    if any(each.record_id for each in records) or (several and found.id_column is not None):
        return True
    if len(found.columns) < 2:
        return False
    if several or shape.resource.find or shape.key_is_translated:
        # Only the planner can tell, and it quarantines each row that would have to be created.
        return True
    snapshot = await reader.snapshot(shape.name)
    return any(snapshot.matching(each.values) for each in records)


def _notes_on_lists(found: Match) -> list[Phrase]:
    sheet, notes = found.sheet, []
    for name, at in found.columns.items():
        if note := list_note(
            found.shape.field(name), [row.cells[at] for row in sheet.rows if not row.hidden]
        ):
            notes.append(joined([sheet.name, sheet.columns[at], note], ": "))
    return notes


def _notes_on_ids(found: Match, records: Sequence[DesiredRecord], several: bool) -> list[Phrase]:
    """Offers to use a column of IDs, or says that an export's IDs do not count here."""
    name, sheet, at = found.shape.name, found.sheet, found.id_column
    if header := mapping.unused_ids(found):
        command = f'/import {name} {mapping.id_field(found.shape)}="{header}"'
        offer = Phrase(
            f"Rows are matched by key, so a changed key makes a new record. If the column {header} holds "
            f"the records' IDs, match by ID instead: {command}",
            f"행을 키로 찾으므로 키를 바꾼 행은 새 레코드가 됩니다. {header} 열이 레코드의 ID라면 "
            f"다음 명령으로 ID를 기준으로 가져오세요: {command}",
        )
        return [offer]
    rows = zip(sheet.rows, records, strict=True)
    if (
        at is None
        or several
        or not (count := sum(bool(row.cells[at].text) and not each.record_id for row, each in rows))
    ):
        return []
    elsewhere = Phrase(
        f"Rows whose _id is not from this channel and environment are matched by key: {count:,}.",
        f"_id가 이 채널과 환경의 것이 아닌 {count:,}개 행은 키로 찾습니다.",
    )
    return [joined([sheet.name, elsewhere], ": ")]


def _record_id(found: Match, cell: Cell, mark: str) -> str | None:
    text = cell.text.strip()
    if text.endswith(mark):
        return text.removesuffix(mark)
    if not found.id_is_mapped or is_marked_id(text):
        return None
    is_number = isinstance(cell.value, int | float) and not text.startswith("0")
    return (as_text(cell.value) if is_number else text) or None


def _records(found: Match, file_id: str, mark: str) -> list[DesiredRecord]:
    sheet, shape = found.sheet, found.shape
    visible = [row for row in sheet.rows if not row.hidden]
    converters = [
        (name, at, cell_reader(shape.field(name), [row.cells[at] for row in visible]))
        for name, at in found.columns.items()
    ]
    places = {name: (sheet.columns[at], mapping.letter(sheet, at)) for name, at in found.columns.items()}
    left_out, records = skip_reasons(sheet), []
    for row in sheet.rows:
        values, texts, flaws = {}, {}, []
        for name, at, convert in converters:
            try:
                if (value := convert(row.cells[at])) is BLANK:
                    texts[name] = ""
                else:
                    values[name] = value
            except BadInput as error:
                texts[name] = row.cells[at].text
                flaws.append(Flaw(error.detail, name))
        wanted = DesiredRecord(shape.name, values, source=(Source(sheet.name, row.number),), file_id=file_id)
        wanted.named = True
        if found.id_column is not None:
            wanted.record_id = _record_id(found, row.cells[found.id_column], mark)
        wanted.flaws, wanted.texts, wanted.columns = flaws or (), texts or None, places
        wanted.left_out = left_out(row) or (STRUCK_ROW if row.struck else HIDDEN_ROW if row.hidden else None)
        records.append(wanted)
    return records
