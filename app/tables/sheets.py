"""Makes a typed SQLite table of a sheet, and notes what the model needs to know of each column."""

import errno
import marshal
import os
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from datetime import date, datetime
from functools import cache
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any, Literal

from ..core.errors import BadInput
from ..core.phrases import Phrase
from ..core.text import storable
from ..files.formats.shown import EXACT_BELOW, whole
from ..files.packing import dumped, load_cell
from ..files.parsed import Cell, Sheet, column_letter
from ..files.quotes import row_origins
from ..files.readings import container, form
from ..files.readings.container import Container
from ..files.sheets.dates import date_orders, read_date
from ..files.sheets.numbers import decimal_marks, is_shortened, read_number
from .names import HIDDEN, ROW, free_name, quoted

Value = int | float | str | None
Type = Literal["NUMERIC", "DATE", "TEXT"]

MAX_COLUMNS = 2_000
_SAMPLE = 100
_COMMON = 12
_CELLS_AT_ONCE = 100_000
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

    def name(self, row: int) -> str:
        return self.origins.get(str(row), self.sheet)


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    source: RowSource | None
    key: str
    start: int
    size: int
    """Which blob holds its database, from where, and in how many bytes. There the table is called `data`."""

    @classmethod
    def of(cls, key: str, stored: Container) -> "Table":
        head = stored.head
        columns = [Column(**each) for each in head["columns"]]
        return cls(
            columns, head["source"] and RowSource(**head["source"]), key, stored.body_start, head["size"]
        )

    def has(self, name: str) -> bool:
        return any(column.name == name for column in self.columns)


class _Columns:
    """Keeps columns on the disk in runs, so that only the one that is being typed is in memory."""

    def __init__(self, file: IO[bytes], width: int) -> None:
        self.run_length = _CELLS_AT_ONCE // (width + 1)
        self._file = file
        self._runs: dict[int | str, list[tuple[int, int]]] = defaultdict(list)

    def extend(self, column: int | str, values: list[Any] | tuple[Any, ...]) -> None:
        for at in range(0, len(values), self.run_length):
            data = marshal.dumps(values[at : at + self.run_length])
            self._runs[column].append((self._file.seek(0, os.SEEK_END), self._file.write(data)))

    def values(self, column: int | str) -> Iterator[Any]:
        for start, length in self._runs[column]:
            self._file.seek(start)
            yield from marshal.loads(self._file.read(length))


def column_names(headers: Sequence[str], first_column: int = 0) -> list[str]:
    taken = {ROW, HIDDEN}
    return [
        free_name(" ".join(storable(header).split())[:100] or f"Column {column_letter(at)}", taken)
        for at, header in enumerate(headers, first_column)
    ]


def make_table(reading: IO[bytes], output: IO[bytes], file_id: str, file_name: str, index: int) -> None:
    """In a worker, writes the table of one sheet of a reading."""
    parsed = form.opened(Container.of_file(reading))
    sheet, columns = parsed.sheets[index], []
    origins = {str(number): each for number, each in row_origins(file_name, parsed, sheet).items()}
    with TemporaryFile() as file:
        kept = _Columns(file, len(sheet.columns))
        for name, kind, values, note in _typed_columns(sheet, kept):
            kept.extend(name, values)
            columns.append(describe_column(name, kind, values, note))
        if len(columns) > MAX_COLUMNS:
            raise BadInput(
                "too_many_columns",
                Phrase(
                    f"The sheet has more columns than SQL's {MAX_COLUMNS:,}.",
                    f"시트의 열이 SQL의 한도인 {MAX_COLUMNS:,}개를 넘습니다.",
                ),
            )
        affinities = ["TEXT" if column.type == "DATE" else column.type for column in columns]
        rows = zip(*(kept.values(column.name) for column in columns), strict=True)
        write_table(output, columns, affinities, rows, RowSource(file_id, sheet.name, origins))


def write_table(
    output: IO[bytes],
    columns: Sequence[Column],
    affinities: Sequence[str],
    rows: Iterable[Sequence[Value]],
    source: RowSource | None,
) -> None:
    """Writes the container that `Table.of` opens."""
    declared = ", ".join(f"{quoted(c.name)} {each}" for c, each in zip(columns, affinities, strict=True))
    try:
        # SQLite keeps a database without a name in a temporary file.
        with closing(sqlite3.connect("")) as db:
            db.execute(f"CREATE TABLE data ({declared})")
            db.executemany(f"INSERT INTO data VALUES ({', '.join('?' * len(columns))})", rows)
            db.commit()
            image = db.serialize()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
            raise OSError(errno.ENOSPC, str(error)) from error
        raise
    head = {"columns": list(map(asdict, columns)), "source": source and asdict(source), "size": len(image)}
    container.write(output, head, [image])


def _typed_columns(sheet: Sheet, kept: _Columns) -> Iterator[tuple[str, Type, list[Value], str]]:
    """Gives each column's name, type, values and note."""
    numbers: list[Value] = []
    hidden: list[Value] = []
    rows = iter(sheet.rows)
    while run := list(islice(rows, kept.run_length)):
        numbers += [row.number for row in run]
        hidden += [int(row.hidden) for row in run]
        for at, column in enumerate(zip(*(dumped(row.cells) for row in run), strict=True)):
            kept.extend(at, column)
    yield ROW, "NUMERIC", numbers, "the row's number in the sheet"
    if any(hidden):
        yield HIDDEN, "NUMERIC", hidden, "1 if hidden in the sheet"
    names = column_names(sheet.columns, sheet.first_column)
    taken = {ROW, HIDDEN, *map(str.casefold, names)}
    for at, name in enumerate(names):
        plain = cache(Cell)
        cells = [load_cell(each, plain) for each in kept.values(at)]
        texts: list[Value] = [storable(cell.text).strip() or None for cell in cells]
        kind, values = _typed(cells) or ("TEXT", texts)
        if lost := values.count(None) - texts.count(None):
            # Left among numbers, `N/A` would count as 0 in an average and as the greatest in a maximum.
            twin = free_name(f"{name}_text", taken)
            what = "dates" if kind == "DATE" else "numbers"
            yield name, kind, values, f"NULL for {lost:,} cells that are not {what}"
            others = [text if value is None else None for text, value in zip(texts, values, strict=True)]
            yield twin, "TEXT", others, "what those cells say"
        else:
            yield name, kind, values, ""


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
