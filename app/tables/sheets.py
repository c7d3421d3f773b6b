"""Makes a typed SQLite table of a sheet, and notes what the model needs to know of each column."""

import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from typing import Literal

from ..core.errors import BadInput
from ..core.phrases import Phrase
from ..core.text import storable
from ..files.formats.shown import EXACT_BELOW, whole
from ..files.parsed import Cell, Parsed, Sheet, column_letter
from ..files.quotes import row_origins
from ..files.sheets.dates import date_orders, read_date
from ..files.sheets.numbers import decimal_marks, is_shortened, read_number
from ..files.store import File
from .names import HIDDEN, ROW, free_name, quoted

Value = int | float | str | None
Type = Literal["NUMERIC", "DATE", "TEXT"]

MAX_COLUMNS = 2_000
_SAMPLE = 100
_COMMON = 12
# A postcode, a telephone number or a long ID is not a quantity.
_CODE = re.compile(r"0\d+|\+\d{9,}|\d{16,}")
_DASHED = re.compile(r"\d+(-\d+)+")
_PLAIN = re.compile(r"-?[0-9]{1,15}")


@dataclass(frozen=True)
class Column:
    name: str
    type: Type
    distinct: int
    empty: int
    examples: list[Value]
    """The most common texts, or the least and the greatest of anything else."""
    note: str = ""


@dataclass(frozen=True)
class RowSource:
    """The sheet whose rows a table's `_row` counts."""

    file_id: str
    sheet: str
    origins: dict[str, str]
    """For a document's sections or table: the file, heading and page of each row, by the row's number."""

    @classmethod
    def of(cls, file: File, parsed: Parsed, sheet: Sheet) -> "RowSource":
        origins = row_origins(file.name, parsed, sheet)
        return cls(file.id, sheet.name, {str(number): each for number, each in origins.items()})

    def name(self, row: int) -> str:
        return self.origins.get(str(row), self.sheet)


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    image: bytes
    """A serialised database that holds it, as `data`."""
    source: RowSource | None = None

    def has(self, name: str) -> bool:
        return any(column.name == name for column in self.columns)


def column_names(headers: Sequence[str], first_column: int = 0) -> list[str]:
    taken = {ROW, HIDDEN}
    return [
        free_name(" ".join(storable(header).split())[:100] or f"Column {column_letter(at)}", taken)
        for at, header in enumerate(headers, first_column)
    ]


def make_table(file: File, parsed: Parsed, index: int) -> Table:
    sheet = parsed.sheets[index]
    names = column_names(sheet.columns, sheet.first_column)
    taken = {ROW, HIDDEN, *map(str.casefold, names)}
    made: list[tuple[str, Type, list[Value], str]] = [
        (ROW, "NUMERIC", [row.number for row in sheet.rows], "the row's number in the sheet")
    ]
    if any(row.hidden for row in sheet.rows):
        made.append((HIDDEN, "NUMERIC", [int(row.hidden) for row in sheet.rows], "1 if hidden in the sheet"))
    for at, name in enumerate(names):
        cells = [row.cells[at] for row in sheet.rows]
        texts: list[Value] = [storable(cell.text).strip() or None for cell in cells]
        kind, values = _typed(cells) or ("TEXT", texts)
        if lost := values.count(None) - texts.count(None):
            # Left among numbers, `N/A` would count as 0 in an average and as the greatest in a maximum.
            twin = free_name(f"{name}_text", taken)
            what = "dates" if kind == "DATE" else "numbers"
            made.append((name, kind, values, f"NULL for {lost:,} cells that are not {what}"))
            others = [text if value is None else None for text, value in zip(texts, values, strict=True)]
            made.append((twin, "TEXT", others, "what those cells say"))
        else:
            made.append((name, kind, values, ""))
    if len(made) > MAX_COLUMNS:
        raise BadInput(
            "too_many_columns",
            Phrase(
                f"The sheet has more columns than SQL's {MAX_COLUMNS:,}.",
                f"시트의 열이 SQL의 한도인 {MAX_COLUMNS:,}개를 넘습니다.",
            ),
        )
    declared = ", ".join(f"{quoted(name)} {'TEXT' if kind == 'DATE' else kind}" for name, kind, *_ in made)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE TABLE data ({declared})")
        rows = zip(*(values for _, _, values, _ in made), strict=True)
        db.executemany(f"INSERT INTO data VALUES ({', '.join('?' * len(made))})", rows)
        db.commit()
        return Table(
            [describe_column(*each) for each in made], db.serialize(), RowSource.of(file, parsed, sheet)
        )


def _typed(cells: Sequence[Cell]) -> tuple[Type, list[Value]] | None:
    """A column is of the type that most of its cells have."""
    filled = [cell for cell in cells if cell.text.strip() and not cell.error]
    if any(map(_is_code, filled)):
        return None
    sample = filled[:: len(filled) // _SAMPLE + 1]
    readers: dict[Type, Callable[[Sequence[Cell]], Callable[[Cell], Value]]]
    readers = {"NUMERIC": _number_reader, "DATE": _date_reader}
    for kind, reader in readers.items():
        if all(value is None for value in map(reader(sample), sample)):
            continue
        read = reader(filled)
        values = [None if cell.error or not cell.text.strip() else read(cell) for cell in cells]
        if 2 * (len(values) - values.count(None)) > len(filled):
            return kind, values
    return None


def _is_code(cell: Cell) -> bool:
    text = cell.text.strip()
    if isinstance(cell.value, int) and _DASHED.fullmatch(text):
        return True
    return bool(_CODE.fullmatch(text)) or (cell.value is None and is_shortened(text))


def _number_reader(cells: Sequence[Cell]) -> Callable[[Cell], Value]:
    marks = decimal_marks({cell.text for cell in cells if cell.value is None}) or {"."}

    @cache
    def spelled(text: str) -> Value:
        if _PLAIN.fullmatch(text):
            return int(text)
        try:
            number = float(read_number(text, marks))
        except BadInput:
            return None
        return whole(number) if abs(number) < float("inf") else None

    def read(cell: Cell) -> Value:
        if isinstance(cell.value, int | float) and not isinstance(cell.value, bool):
            return cell.value if abs(cell.value) < EXACT_BELOW else float(cell.value)
        return spelled(cell.text) if cell.value is None or isinstance(cell.value, str) else None

    return read


def _date_reader(cells: Sequence[Cell]) -> Callable[[Cell], Value]:
    orders = date_orders(cell.text for cell in cells if cell.value is None and len(cell.text) < 60)

    @cache
    def spelled(text: str) -> date | None:
        try:
            return read_date(text, orders) if len(text) < 60 else None
        except BadInput:
            return None

    def read(cell: Cell) -> Value:
        value = cell.value if isinstance(cell.value, date) else spelled(cell.text.strip())
        if isinstance(value, datetime):
            # The time as written: SQLite would move one with a zone to UTC, and so to another day.
            return value.replace(tzinfo=None).isoformat(" ", "seconds")
        return value.isoformat() if value else None

    return read


def describe_column(name: str, kind: Type, values: list[Value], note: str) -> Column:
    counts = Counter(value for value in values if value is not None)
    examples: list[Value]
    if kind == "TEXT":
        common = counts.most_common(_COMMON if len(counts) <= _COMMON else 3)
        examples = [str(value)[:200] for value, _ in common]
    else:
        examples = [min(counts), max(counts)] if counts else []
    return Column(name, kind, len(counts), values.count(None), examples, note)
