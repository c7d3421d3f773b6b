"""Reads OpenDocument spreadsheets, which store each cell's shown text beside its value."""

import re
from datetime import datetime, time

from ..parsed import EMPTY, Cell
from . import shown
from .grid import Grid, Merge
from .limits import CHARACTERS, SHEETS, Budget, password_protected
from .package import Attributes, Handler, Package

_DURATION = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")
_CELLS = ("table-cell", "covered-table-cell")
# Comments and drawings hold paragraphs too, but not the cell's.
_FLOATING = ("annotation", "frame", "shapes", "custom-shape")


def read_ods(package: Package) -> list[Grid]:
    if "META-INF/manifest.xml" in package and package.find("META-INF/manifest.xml", "encryption-data"):
        raise password_protected()
    content = _Content()
    package.walk("content.xml", content)
    return content.grids


class _Content(Handler):
    def __init__(self) -> None:
        self.grids: list[Grid] = []
        self._budget = Budget()
        self._style = ""
        self._hidden_styles: set[str] = set()
        self._number = self._column = self._floating = self._paragraphs = self._spaces = 0
        self._in_paragraph = False
        self._row: Attributes = {}
        self._cell: Attributes = {}
        self._cells: list[Cell] = []
        self._pieces: list[str] = []

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag in _FLOATING:
            self._floating += 1
        elif self._floating:
            return
        elif tag in _CELLS:
            self._cell, self._pieces, self._paragraphs = attributes, [], 0
        elif tag == "p":
            self._in_paragraph = True
            self._pieces.append("\n" if self._paragraphs else "")
            self._paragraphs += 1
        elif tag == "s":
            count = _count(attributes, "text:c")
            self._spaces += count
            CHARACTERS.check(self._spaces)
            self._pieces.append(" " * count)
        elif tag in ("tab", "line-break"):
            self._pieces.append("\t" if tag == "tab" else "\n")
        elif tag == "table-row":
            self._row, self._cells, self._column = attributes, [], 0
        elif tag == "table-column":
            first = self._column
            self._column += _count(attributes, "table:number-columns-repeated")
            if _hidden(attributes):
                self.grids[-1].hide_columns(first, self._column)
        elif tag == "table":
            SHEETS.check(len(self.grids) + 1)
            hidden = attributes.get("table:style-name") in self._hidden_styles
            self.grids.append(Grid(attributes.get("table:name", "Sheet"), self._budget, hidden))
            self._number, self._column = 1, 0
        elif tag == "style":
            self._style = attributes.get("style:name", "")
        elif tag == "table-properties" and attributes.get("table:display") == "false":
            self._hidden_styles.add(self._style)

    def text(self, data: str) -> None:
        if self._in_paragraph and not self._floating:
            self._pieces.append(data)

    def end(self, tag: str) -> None:
        if tag in _FLOATING:
            self._floating -= 1
        elif self._floating:
            return
        elif tag == "p":
            self._in_paragraph = False
        elif tag in _CELLS:
            self._end_cell(covered=tag == "covered-table-cell")
        elif tag == "table-row":
            # Files end in a million repeats of an empty row, which must cost nothing.
            repeats = _count(self._row, "table:number-rows-repeated")
            for offset in range(repeats if self._cells else 0):
                self.grids[-1].add(self._number + offset, self._cells, _hidden(self._row))
            self._number += repeats

    def _end_cell(self, covered: bool) -> None:
        grid, repeats = self.grids[-1], _count(self._cell, "table:number-columns-repeated")
        cell = EMPTY if covered else _cell(self._cell, "".join(self._pieces), self._paragraphs > 0)
        if cell is not EMPTY:
            for offset in range(repeats):
                grid.put(self._cells, self._column + offset, self._number, cell)
            down = _count(self._cell, "table:number-rows-spanned") - 1
            across = _count(self._cell, "table:number-columns-spanned") - 1
            if down or across:
                grid.merges.append(
                    Merge(self._number, self._column, self._number + down, self._column + across)
                )
        self._column += repeats


def _count(attributes: Attributes, name: str) -> int:
    return max(1, int(attributes.get(name, 1)))


def _hidden(attributes: Attributes) -> bool:
    return attributes.get("table:visibility", "visible") != "visible"


def _cell(attributes: Attributes, text: str, has_paragraph: bool) -> Cell:
    kind = attributes.get("office:value-type")
    if attributes.get("calcext:value-type") == "error" or text in shown.ERROR_TEXTS:
        return shown.error_cell(text)
    if kind in ("float", "percentage", "currency") and "office:value" in attributes:
        plain = shown.plain_number(shown.stored_number(attributes["office:value"]))
        return plain if not text.strip() or "E+" in text else Cell(text.strip(), plain.value, plain.error)
    if kind == "boolean":
        return shown.boolean_cell(attributes.get("office:boolean-value") == "true")
    if kind == "date":
        moment = datetime.fromisoformat(attributes["office:date-value"]).replace(tzinfo=None)
        return shown.moment_cell(moment, with_time=":" in text or (not text and moment.time() != time()))
    if kind == "time" and (parts := _DURATION.fullmatch(attributes.get("office:time-value", ""))):
        days = (int(parts[1]) * 3600 + int(parts[2]) * 60 + float(parts[3])) / 86_400
        return shown.number_style("h:mm:ss" if days < 1 else "[h]:mm:ss", date1904=False)(days)
    if kind is None and "table:formula" in attributes and not has_paragraph:
        return shown.unsaved_formula(attributes["table:formula"].partition("=")[2])
    return shown.text_cell(text or attributes.get("office:string-value", ""))
