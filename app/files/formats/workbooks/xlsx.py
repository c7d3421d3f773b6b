"""Reads xlsx in one streaming pass.

No library gives formats, errors, merges, hidden rows and unsaved formulas together without holding the
whole workbook in memory.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, lru_cache

from ....core.phrases import Phrase
from ...parsed import EMPTY, Cell
from .. import formulas, marks, shown
from ..grid import Grid, Merge
from ..limits import CELLS, MAX_RAW_ROWS, MB, ROWS, SHEETS, STYLES, Budget, corrupt
from ..markup import Attributes, Handler
from ..package import Package

_TRUE = ("1", "true")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
# WPS saves a picture in a cell as a formula whose value is the formula again.
_PICTURE = Phrase("the cell holds a picture, which is not read", "셀에 그림이 들어 있어 읽을 수 없습니다")


@dataclass(slots=True)
class _Book:
    """What the sheets share."""

    date1904: bool
    strings: list[str] = field(default_factory=list)
    string_cell: Callable[[str], Cell] = field(default_factory=lambda: lru_cache(65_536)(shown.text_cell))
    styles: dict[str, shown.NumberStyle] = field(default_factory=dict)
    verbatim_styles: set[str] = field(default_factory=set)
    struck_styles: set[str] = field(default_factory=set)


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
        kind, part = related[sheet["id"]] if "id" in sheet else ("", "")
        if kind == "worksheet":
            package.walk(part, _Worksheet(book, grid, package.links(part)))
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
    return formulas.column_index(letters)


def _area(reference: str) -> Merge:
    """Reads `A1:B2` or `A1`."""
    left, top, *end = re.findall(r"[A-Za-z]+|\d+", reference)
    right, bottom = end or (left, top)
    return Merge(int(top), _column_index(left), int(bottom), _column_index(right))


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
        self._struck_fonts: list[bool] = []

    def start(self, tag: str, attributes: Attributes) -> None:
        STYLES.check(len(self._codes) + len(self._book.styles) + len(self._struck_fonts))
        if tag in ("numFmts", "fonts", "cellXfs", "cellStyleXfs", "dxfs"):
            self._section = tag
        elif tag == "numFmt" and self._section == "numFmts":
            self._codes[int(attributes["numFmtId"])] = attributes.get("formatCode", "")
        elif tag == "font" and self._section == "fonts":
            self._struck_fonts.append(False)
        elif tag == "strike" and self._section == "fonts" and self._struck_fonts:
            self._struck_fonts[-1] = attributes.get("val", "1") in _TRUE
        elif tag == "xf" and self._section == "cellXfs":
            format_id = int(attributes.get("numFmtId", 0))
            code = self._codes.get(format_id) or shown.built_in_format(format_id)
            index = str(len(self._book.styles))
            self._book.styles[index] = self._style(code, self._book.date1904)
            if code == shown.VERBATIM_FORMAT:
                self._book.verbatim_styles.add(index)
            if any(self._struck_fonts[(font := int(attributes.get("fontId", 0))) : font + 1]):
                self._book.struck_styles.add(index)


class _Texts(Handler):
    """Collects a string's runs or a cell's value, without the phonetic guides of Japanese text."""

    def __init__(self) -> None:
        self._value: list[str] = []
        self._into: list[str] | None = None
        self._phonetic = self._saved = self._struck = False

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "v" or (tag == "t" and not self._phonetic):
            self._into, self._saved = [], True
        elif tag == "rPh":
            self._phonetic = True
        elif tag == "strike":
            self._struck = attributes.get("val", "1") in _TRUE
        elif tag in ("is", "si"):
            self._value = []

    def text(self, data: str) -> None:
        if self._into is not None:
            self._into.append(data)

    def end(self, tag: str) -> None:
        pieces, self._into = self._into, None
        if pieces and tag != "f":
            text = _unescape("".join(pieces))
            self._value.append(marks.struck(text) if self._struck else text)
        elif tag == "r":
            self._struck = False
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
    def __init__(self, book: _Book, grid: Grid, links: dict[str, str]) -> None:
        super().__init__()
        self._book, self._grid, self._links = book, grid, links
        self._number, self._column, self._hidden = 0, -1, False
        self._cells: list[Cell] = []
        self._cell: Attributes = {}
        self._formula: list[str] | None = None
        self._shared: str | None = None
        # Each `HYPERLINK` formula that later cells share, with the row and column that it was written for.
        self._shared_links: dict[str | None, tuple[str, int, int]] = {}
        self._column_of = cache(_column_index)

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "c":
            self._cell, self._value, self._formula, self._saved = attributes, [], None, False
            place = attributes.get("r")
            self._column = self._column_of(place.rstrip("0123456789")) if place else self._column + 1
        elif tag in ("v", "t", "is", "rPh", "strike"):
            super().start(tag, attributes)
        elif tag == "row":
            self._number = int(attributes.get("r") or self._number + 1)
            self._hidden = attributes.get("hidden") in _TRUE
            self._cells, self._column = [], -1
        elif tag == "f":
            self._into = self._formula = []
            self._shared = attributes.get("si")
        elif tag == "mergeCell" and ":" in attributes["ref"]:
            self._grid.merge(_area(attributes["ref"]))
        elif tag == "hyperlink" and re.fullmatch(r"[A-Z]+\d+(:[A-Z]+\d+)?", attributes.get("ref", "")):
            link = next((value for key, value in attributes.items() if key.endswith(":id")), "")
            if address := self._links.get(link):
                place = attributes.get("location")
                self._grid.links.append(
                    (_area(attributes["ref"]), [f"{address}#{place}" if place else address])
                )
        elif tag == "col" and attributes.get("hidden") in _TRUE:
            columns = self._grid.columns_between(int(attributes["min"]) - 1, int(attributes["max"]))
            self._grid.hidden_columns.update(columns)

    def end(self, tag: str) -> None:
        if tag == "c" and (cell := self._finish_cell()) is not EMPTY:
            self._grid.put(self._cells, self._column, self._number, cell)
            if self._book.struck_styles and self._cell.get("s", "0") in self._book.struck_styles:
                self._grid.strike(self._number, self._column)
            if self._formula is not None and not cell.error:
                self._note_link("".join(self._formula))
        elif tag == "row":
            self._grid.add(self._number, self._cells, self._hidden)
        else:
            super().end(tag)

    def _note_link(self, formula: str) -> None:
        written = (formula, self._number, self._column)
        formula, row, column = written if formula else self._shared_links.get(self._shared, written)
        if "HYPERLINK(" in formula.upper():
            self._shared_links[self._shared] = formula, row, column
            parts = formulas.link_parts(formula, self._number - row, self._column - column)
            self._grid.link(self._number, self._column, parts)

    def _finish_cell(self) -> Cell:
        stored, kind, style = "".join(self._value), self._cell.get("t", "n"), self._cell.get("s", "0")
        book = self._book
        if not stored:
            # A formula whose result is "" has an empty <v>.
            unsaved = self._formula is not None and not (kind == "str" and self._saved)
            return shown.unsaved_formula("".join(self._formula or ())) if unsaved else EMPTY
        if self._formula and stored.startswith("=DISPIMG("):
            return Cell(stored, error=_PICTURE)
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
        if marks.STRUCK in text and style not in book.verbatim_styles:
            text = self._grid.unmark(self._number, self._column, text)
        if style in book.verbatim_styles and text:
            return Cell(text, text)
        return book.string_cell(text) if kind == "s" else shown.text_cell(text)
