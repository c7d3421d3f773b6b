"""Writes workbooks whose every value reads back unchanged, and none of whose cells is a formula or a link."""

import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, time
from tempfile import TemporaryDirectory
from typing import Any

import xlsxwriter  # type: ignore[import-untyped,unused-ignore]
from rich.cells import cell_len

from ..core.errors import BadInput, TooLarge
from ..core.phrases import Phrase
from .formats.shown import CUT_MARK, VERBATIM_FORMAT, plain_number, text_cell
from .parsed import Cell
from .sheets.numbers import is_shortened, read_number

MAX_TEXT = 32_767
_MAX_ROWS, _MAX_COLUMNS = 1_048_576, 16_384
_MEASURED_ROWS = 200
_PLAIN_BELOW = 10**11
_ESCAPED = re.compile(r"_(?=x[0-9A-Fa-f]{4})|[\x00-\x08\x0b-\x1f\ufffe\uffff]")

Table = tuple[Sequence[str], Iterable[Sequence[Any]]]


def write_workbook(sheets: Mapping[str, Table]) -> bytes:
    """Writes an xlsx file. A value is JSON data or a copied `Cell`; None and "" leave a cell empty.

    Text past Excel's limit is cut and marked, and reads back as an error rather than as a shorter text.
    """
    output = io.BytesIO()
    with (
        TemporaryDirectory() as scratch,
        xlsxwriter.Workbook(output, {"constant_memory": True, "tmpdir": scratch}) as book,
    ):
        writer = _Writer(book)
        for name, (header, rows) in sheets.items():
            writer.add(name, header, rows)
    return output.getvalue()


class _Worksheet(xlsxwriter.worksheet.Worksheet):  # type: ignore[misc]
    @staticmethod
    def _escape_control_characters(data: object) -> str:
        # XlsxWriter's own misses a literal `_x0041` whose closing underscore opens the next escape.
        return _ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", str(data))


class _Writer:
    def __init__(self, book: Any) -> None:
        self._book = book
        self._names: set[str] = set()
        self._bold = book.add_format({"bold": True, "bottom": 1, "num_format": VERBATIM_FORMAT})
        self._verbatim = book.add_format({"num_format": VERBATIM_FORMAT})
        # Text format keeps a corrected `04524` or `=1` as text when a person edits the cell.
        self._text = book.add_format({"num_format": "@"})
        self._integer = book.add_format({"num_format": "0"})

    def add(self, name: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        sheet = self._book.add_worksheet(self._free_name(name), _Worksheet)
        sheet.freeze_panes(1, 0)
        widths = dict(enumerate(map(cell_len, header)))
        for column, title in enumerate(header):
            _write_text(sheet, 0, column, title, self._bold)
        for at, row in enumerate(rows, 1):
            if at >= _MAX_ROWS or len(row) > _MAX_COLUMNS:
                raise TooLarge(
                    "too_many_rows",
                    Phrase(
                        f"Sheet {name!r} has more rows or columns than Excel allows.",
                        f"{name!r} 시트의 행이나 열이 Excel의 한도를 넘습니다.",
                    ),
                )
            for column, value in enumerate(row):
                text = self._write(sheet, at, column, value)
                if at <= _MEASURED_ROWS:
                    widths[column] = max(widths.get(column, 0), cell_len(text[:60]))
        for column, width in widths.items():
            sheet.set_column(column, column, min(max(width + 2, 8), 60))

    def _write(self, sheet: Any, row: int, column: int, value: Any) -> str:
        if isinstance(value, Cell) and not isinstance(value.value, bool | str):
            return self._copy(sheet, row, column, value)
        value = value.value if isinstance(value, Cell) else value
        if value is None or value == "":
            return ""
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif _fits_a_cell(value):
            plain = isinstance(value, float) or abs(value) < _PLAIN_BELOW
            sheet.write_number(row, column, value, None if plain else self._integer)
        else:
            text = _spell(value)
            unchanged = text == text.strip() and text_cell(text) == Cell(text) and not is_shortened(text)
            _write_text(sheet, row, column, text, self._text if unchanged else self._verbatim)
            return text
        return str(value)

    def _copy(self, sheet: Any, row: int, column: int, cell: Cell) -> str:
        """Writes what was shown, or the number itself where that text would lose something."""
        value = cell.value
        if isinstance(value, int | float) and _fits_a_cell(value) and not _says(cell.text, value):
            sheet.write_number(row, column, value)
        elif cell.text:
            unsaved = cell.error and cell.text.startswith("=")
            _write_text(sheet, row, column, "#N/A" if unsaved else cell.text, self._text)
        return cell.text

    def _free_name(self, wanted: str) -> str:
        """Makes a name that Excel allows: 31 characters, none of `[]:*?/\\`, and unique in any case."""
        base = re.sub(r"[\[\]:*?/\\\x00-\x1f]", "_", wanted)[:31].strip("' ") or "Sheet"
        name, number = base, 1
        while name.lower() in self._names:
            number += 1
            name = f"{base[:26]} {number}"
        self._names.add(name.lower())
        return name


def _fits_a_cell(value: Any) -> bool:
    """Whether a value is a number within the 15 digits that a spreadsheet keeps."""
    if isinstance(value, float):
        return abs(value) < 10**15 and float(f"{value:.15g}") == value
    return isinstance(value, int) and abs(value) < 10**15


def _spell(value: Any) -> str:
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and re.fullmatch(r"-?\d{1,3}\.\d{3}", repr(value)):
        return f"{value!r}0"
    return value.isoformat() if isinstance(value, date | time) else str(value)


def _says(text: str, number: int | float) -> bool:
    """Whether a formatted number's text loses nothing: `04524` or `12%`, but not a rounding."""
    if text == plain_number(number).text:
        return False
    try:
        return float(read_number(text, set())) == number
    except BadInput:
        return text[0] == "0" or "-" in text[1:]


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    units = text.encode("utf-16-le", "surrogatepass")
    if len(units) > 2 * MAX_TEXT:
        mark = f"{CUT_MARK} {len(text):,} characters do not fit in a cell. They begin: "
        text, style = mark + units[: 2 * (MAX_TEXT - len(mark))].decode("utf-16-le", "ignore"), None
    else:
        text = units.decode("utf-16-le", "replace")
    sheet.write_string(row, column, text, style)
