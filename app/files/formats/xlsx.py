"""Reads xlsx in one streaming pass.

No library gives formats, errors, merges, hidden rows and unsaved formulas together without holding the
whole workbook in memory.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, reduce

from ...core.phrases import Phrase
from ..parsed import EMPTY, Cell
from . import shown
from .grid import Grid, Merge
from .limits import CELLS, MAX_RAW_ROWS, MB, ROWS, SHEETS, STYLES, Budget, corrupt
from .package import Attributes, Handler, Package

_TRUE = ("1", "true")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


@dataclass(slots=True)
class _Book:
    """What the sheets share."""

    date1904: bool
    strings: list[str] = field(default_factory=list)
    string_cell: Callable[[str], Cell] = field(default_factory=lambda: cache(shown.text_cell))
    styles: dict[str, shown.NumberStyle] = field(default_factory=dict)
    verbatim_styles: set[str] = field(default_factory=set)


def read_xlsx(package: Package, path: str) -> list[Grid]:
    book = _Book(any(each.get("date1904") in _TRUE for each in package.find(path, "workbookPr")))
    sheets, budget = package.find(path, "sheet"), Budget()
    SHEETS.check(len(sheets))
    related = package.related(path)
    _refuse_early(package, [part for kind, part in related.values() if kind == "worksheet"])
    for kind, part in related.values():
        if kind == "sharedStrings" and part in package:
            package.walk(part, _SharedStrings(book.strings))
        elif kind == "styles" and part in package:
            package.walk(part, _Styles(book))
    grids = []
    for sheet in sheets:
        grid = Grid(_unescape(sheet["name"]), budget, hidden=sheet.get("state", "visible") != "visible")
        link = next((value for key, value in sheet.items() if key.endswith(":id")), "")
        kind, part = related[link] if link else ("", "")
        if kind == "worksheet":
            package.walk(part, _Worksheet(book, grid))
        grids.append(grid)
    return grids


def _refuse_early(package: Package, parts: list[str]) -> None:
    """Counts the rows that end in a value, a lower bound that costs a twentieth of parsing them."""
    rows = 0
    for part in {part for part in parts if part in package and package.size(part) > 4 * MB}:
        for chunk in package.chunks(part):
            rows += chunk.count(b"</v></c></row>") + chunk.count(b"</t></is></c></row>")
            rows -= chunk.count(b"<v></v></c></row>") + chunk.count(b"<t></t></is></c></row>")
            if rows > MAX_RAW_ROWS:
                raise ROWS.refusal()


def _column_index(letters: str) -> int:
    if not re.fullmatch(r"[A-Za-z]{1,3}", letters):
        raise corrupt(Phrase("a cell's address is not valid", "셀 주소가 올바르지 않습니다"))
    return reduce(lambda total, letter: total * 26 + ord(letter) - ord("A") + 1, letters.upper(), 0) - 1


def _unescape(text: str) -> str:
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    # Some programs escape an emoji as its two surrogates.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Styles(Handler):
    def __init__(self, book: _Book) -> None:
        self._book = book
        self._codes: dict[int, str] = {}
        self._section = ""
        self._style = cache(shown.number_style)

    def start(self, tag: str, attributes: Attributes) -> None:
        STYLES.check(len(self._codes) + len(self._book.styles))
        if tag in ("numFmts", "cellXfs", "cellStyleXfs", "dxfs"):
            self._section = tag
        elif tag == "numFmt" and self._section == "numFmts":
            self._codes[int(attributes["numFmtId"])] = attributes.get("formatCode", "")
        elif tag == "xf" and self._section == "cellXfs":
            format_id = int(attributes.get("numFmtId", 0))
            code = self._codes.get(format_id) or shown.built_in_format(format_id)
            index = str(len(self._book.styles))
            self._book.styles[index] = self._style(code, self._book.date1904)
            if code == shown.VERBATIM_FORMAT:
                self._book.verbatim_styles.add(index)


class _Texts(Handler):
    """Collects a string's runs or a cell's value, without the phonetic guides of Japanese text."""

    def __init__(self) -> None:
        self._value: list[str] = []
        self._into: list[str] | None = None
        self._phonetic = self._saved = False

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "v" or (tag == "t" and not self._phonetic):
            self._into, self._saved = [], True
        elif tag == "rPh":
            self._phonetic = True
        elif tag in ("is", "si"):
            self._value = []

    def text(self, data: str) -> None:
        if self._into is not None:
            self._into.append(data)

    def end(self, tag: str) -> None:
        pieces, self._into = self._into, None
        if pieces and tag != "f":
            self._value.append(_unescape("".join(pieces)))
        elif tag == "rPh":
            self._phonetic = False


class _SharedStrings(_Texts):
    def __init__(self, strings: list[str]) -> None:
        super().__init__()
        self._strings = strings

    def end(self, tag: str) -> None:
        super().end(tag)
        if tag == "si":
            self._strings.append("".join(self._value))
            CELLS.check(len(self._strings))


class _Worksheet(_Texts):
    def __init__(self, book: _Book, grid: Grid) -> None:
        super().__init__()
        self._book, self._grid = book, grid
        self._number, self._column, self._hidden = 0, -1, False
        self._cells: list[Cell] = []
        self._cell: Attributes = {}
        self._formula: list[str] | None = None
        self._column_of = cache(_column_index)

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "c":
            self._cell, self._value, self._formula, self._saved = attributes, [], None, False
            place = attributes.get("r")
            self._column = self._column_of(place.rstrip("0123456789")) if place else self._column + 1
        elif tag in ("v", "t", "is", "rPh"):
            super().start(tag, attributes)
        elif tag == "row":
            self._number = int(attributes.get("r") or self._number + 1)
            self._hidden = attributes.get("hidden") in _TRUE
            self._cells, self._column = [], -1
        elif tag == "f":
            self._into = self._formula = []
        elif tag == "mergeCell" and ":" in attributes["ref"]:
            left, top, right, bottom = re.findall(r"[A-Za-z]+|\d+", attributes["ref"])
            self._grid.budget.spend(0, 1)
            self._grid.merges.append(Merge(int(top), _column_index(left), int(bottom), _column_index(right)))
        elif tag == "col" and attributes.get("hidden") in _TRUE:
            self._grid.hide_columns(int(attributes["min"]) - 1, int(attributes["max"]))

    def end(self, tag: str) -> None:
        if tag == "c" and (cell := self._finish_cell()) is not EMPTY:
            self._grid.put(self._cells, self._column, self._number, cell)
        elif tag == "row":
            self._grid.add(self._number, self._cells, self._hidden)
        else:
            super().end(tag)

    def _finish_cell(self) -> Cell:
        stored, kind, style = "".join(self._value), self._cell.get("t", "n"), self._cell.get("s", "0")
        book = self._book
        if not stored:
            # A formula whose result is "" has an empty <v>.
            unsaved = self._formula is not None and not (kind == "str" and self._saved)
            return shown.unsaved_formula("".join(self._formula or ())) if unsaved else EMPTY
        if kind == "n":
            return book.styles.get(style, shown.plain_number)(shown.stored_number(stored))
        if kind == "b":
            return shown.boolean_cell(stored in _TRUE)
        if kind == "e":
            return shown.error_cell(stored)
        if kind == "d" and "-" in stored:
            moment = datetime.fromisoformat(stored).replace(tzinfo=None)
            return shown.moment_cell(moment, with_time=moment.time() != datetime.min.time())
        text = book.strings[int(stored)] if kind == "s" else stored
        if style in book.verbatim_styles and text:
            return Cell(text, text)
        return book.string_cell(text) if kind == "s" else shown.text_cell(text)
