"""Reads a file's rows as wanted records, and writes a channel's records as a file."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ..core.errors import BadInput
from ..core.identity import Caller
from ..core.phrases import Language
from ..files.parsed import Row, Sheet
from ..files.sheets.cells import column_converter, header_key
from ..files.store import File, FileStore
from ..files.workbook import write_workbook
from ..guardrails.redaction import hide_fields
from ..records.listing import Listing, list_records
from ..records.shape import Shape
from ..records.snapshot import Reader
from ..sessions.chats import Chat
from ..storage.database import Database
from ..upstream.gateway import Gateway
from . import mapping
from .mapping import Match
from .model import DesiredRecord, Flaw, Source
from .report import OUTCOME, OWN_COLUMNS

HIDDEN_ROW = "The row is hidden."


@dataclass
class Reading:
    """What a file gives an import, and what a person should know of how it was read."""

    file: File
    language: Language
    records: list[DesiredRecord] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        into = ", ".join(dict.fromkeys(each.resource or "" for each in self.records))
        return self.words(f"Import {self.file.name} into {into}", f"{self.file.name} → {into} 가져오기")

    def words(self, english: str, korean: str) -> str:
        return korean if self.language == "ko" else english

    def warn(self, english: str, korean: str) -> None:
        self.warnings.append(self.words(english, korean))

    def note_what_is_left_out(self, sheet: Sheet) -> None:
        self.warnings += [f"{sheet.name}: {note}" for note in sheet.notes]
        if count := sum(row.hidden for row in sheet.rows):
            self.warn(
                f"{sheet.name}: hidden rows are skipped: {count}.",
                f"{sheet.name}: 숨겨진 행 {count}개는 제외했습니다.",
            )


class Sheets:
    def __init__(self, db: Database, gateway: Gateway, files: FileStore) -> None:
        self._db = db
        self._gateway = gateway
        self._pack = gateway.pack
        self._files = files

    def shape(self, resource: str) -> Shape:
        """Of a resource that can be imported, named as a person may type it."""
        shape = Shape(self._pack, self._named(resource))
        if refusal := _why_not(shape):
            raise BadInput("not_importable", f"Nothing can be imported into {shape.name}: {refusal}.")
        return shape

    async def choose(self, reading: Reading, name: str | None) -> list[Sheet]:
        """The named sheet, or else every visible one that has rows."""
        file = reading.file
        sheets = (await self._files.parsed(file)).sheets
        if not sheets:
            raise BadInput("not_a_sheet", f"{file.name} is not a spreadsheet.")
        if name is not None:
            named = [each for each in sheets if each.name == name]
            chosen = named or [each for each in sheets if header_key(each.name) == header_key(name)]
            if not chosen:
                known = ", ".join(each.name for each in sheets)
                raise BadInput("sheet_not_found", f"{file.name} has no sheet {name[:80]!r}. It has: {known}.")
        else:
            chosen = [each for each in sheets if not each.hidden]
            if hidden := ", ".join(each.name for each in sheets if each.hidden):
                reading.warn(
                    f"Hidden sheets are not imported: {hidden}.",
                    f"숨겨진 시트는 가져오지 않았습니다: {hidden}.",
                )
        if not any(each.rows for each in chosen):
            empty = reading.words(
                f"{file.name} has no rows under a header.", f"{file.name} 에 데이터 행이 없습니다."
            )
            raise BadInput("no_rows", " ".join([empty, *reading.warnings]))
        return [each for each in chosen if each.rows]

    async def read(
        self,
        caller: Caller,
        reading: Reading,
        resource: str | None = None,
        columns: Mapping[str, str | None] | None = None,
        sheet_name: str | None = None,
    ) -> None:
        """Fills `reading` from the sheets that fit, and names the rest."""
        every = (Shape(self._pack, name) for name in self._pack.config.resources)
        shapes = [self.shape(resource)] if resource else [each for each in every if not _why_not(each)]
        if not shapes:
            raise BadInput("not_importable", "This pack has no resource that can be imported into.")
        reader, unfit = Reader(self._db, self._gateway, caller), []
        for sheet in await self.choose(reading, sheet_name):
            try:
                found = mapping.match(shapes[0], sheet, columns) if resource else mapping.best(shapes, sheet)
                if found is None or not found.can_find_records:
                    raise _no_fit(reading, sheet, shapes)
                if not columns:
                    mapping.require_unambiguous(found)
                records = await asyncio.to_thread(_records, found, reading.file.id)
                if found.missing:
                    # Too few columns to create a record may be enough to update one.
                    snapshot = await reader.snapshot(found.shape.name)
                    if len(found.columns) < 2 or not any(snapshot.matching(each.values) for each in records):
                        raise _no_fit(reading, sheet, shapes)
            except BadInput as problem:
                unfit.append((sheet, problem))
                continue
            reading.records += records
            reading.note_what_is_left_out(sheet)
            left = [
                h
                for at, h in enumerate(sheet.columns)
                if at not in found.columns.values() and h not in OWN_COLUMNS
            ]
            if named := ", ".join(header[:40] for header in left[:20]):
                reading.warn(
                    f"{sheet.name}: columns not imported: {named}.",
                    f"{sheet.name}: 가져오지 않은 열: {named}.",
                )
        if not reading.records:
            raise BadInput(unfit[0][1].code, "\n\n".join(problem.detail for _, problem in unfit[:3]))
        for sheet, cause in unfit[:20]:
            why = cause.detail if cause.code == "ambiguous_column" else mapping.headers(sheet)[:200]
            reading.warn(
                f"Sheet {sheet.name} is not imported: its columns do not fit ({why}).",
                f"{sheet.name} 시트는 열이 맞지 않아 가져오지 않았습니다 ({why}).",
            )

    async def export(self, chat: Chat, caller: Caller, resource: str) -> tuple[File, Listing]:
        shape = Shape(self._pack, self._named(resource))
        listing = await list_records(self._gateway, caller, shape.name)
        if (
            shape.resource.get
            and shape.described
            and any(name not in each for each in listing.records for name in shape.required)
        ):
            reader = Reader(self._db, self._gateway, caller)
            await reader.fill_in(shape.name, filter(None, map(shape.id_of, listing.records)))
            listing = Listing(
                list(reader.snapshots[shape.name].records.values()), listing.complete, listing.reason
            )

        def write() -> bytes:
            records = hide_fields(listing.records, self._pack.config.hide)
            present = dict.fromkeys(name for record in records for name in record)
            names = [name for name in shape.fields if name in present or not records]
            if _why_not(shape) or not shape.described:
                names = list(dict.fromkeys([*names, *present]))
            return write_workbook(
                {shape.name: (names, ([record.get(name) for name in names] for record in records))}
            )

        name = f"{shape.name}-{caller.channel}.xlsx".replace("/", "-")
        return await self._files.add(
            chat.id, chat.owner, name, await asyncio.to_thread(write), "report"
        ), listing

    def _named(self, text: str) -> str:
        resources = self._pack.config.resources
        alike = (
            name
            for name, each in resources.items()
            if header_key(text) in map(header_key, [name, *each.words])
        )
        return text if text in resources else next(alike, text)


def _why_not(shape: Shape) -> str | None:
    if not shape.allowed & {"create", "update"}:
        return "the pack allows no create or update"
    if not (shape.resource.key or shape.resource.single):
        return "the pack gives it no `key`, so a second import would double every record"
    return None


def _no_fit(reading: Reading, sheet: Sheet, shapes: Sequence[Shape]) -> BadInput:
    needs = "; ".join(f"{shape.name}: {mapping.needs(shape)}" for shape in shapes[:10])
    detail = reading.words(
        f"The columns of sheet {sheet.name} do not give the fields that are needed. "
        f"It has: {mapping.headers(sheet)}. Needed, for {needs}.",
        f"{sheet.name} 시트에서 필요한 열을 찾지 못했습니다. "
        f"시트의 열: {mapping.headers(sheet)}. 필요한 필드 — {needs}.",
    )
    return BadInput("bad_mapping", detail)


def _records(found: Match, file_id: str) -> list[DesiredRecord]:
    sheet, shape = found.sheet, found.shape
    visible = [row for row in sheet.rows if not row.hidden]
    converters = [
        (name, at, column_converter([row.cells[at] for row in visible], shape.fields.get(name, {})))
        for name, at in found.columns.items()
    ]
    places = {name: (sheet.columns[at], mapping.letter(sheet, at)) for name, at in found.columns.items()}
    left_out, records = _reason_to_skip(sheet), []
    for row in sheet.rows:
        values, texts, flaws = {}, {}, []
        for name, at, convert in converters:
            try:
                if (value := convert(row.cells[at])) is None:
                    texts[name] = ""
                else:
                    values[name] = value
            except BadInput as error:
                texts[name] = row.cells[at].text
                flaws.append(Flaw(error.detail, name))
        wanted = DesiredRecord(shape.name, values, source=(Source(sheet.name, row.number),), file_id=file_id)
        wanted.flaws, wanted.texts, wanted.columns, wanted.left_out = (
            flaws or (),
            texts or None,
            places,
            left_out(row),
        )
        records.append(wanted)
    return records


def _reason_to_skip(sheet: Sheet) -> Callable[[Row], str | None]:
    """Importing a report does not bring back the rows that were left out the first time."""
    outcome = sheet.columns.index(OUTCOME) if OUTCOME in sheet.columns else None

    def reason(row: Row) -> str | None:
        if outcome is not None and row.cells[outcome].text == "skipped":
            return f'The report marks it as skipped. Clear its "{OUTCOME}" cell to import it.'
        return HIDDEN_ROW if row.hidden else None

    return reason
