"""Reads OpenDocument spreadsheets, which store each cell's shown text beside its value."""

import re
from datetime import datetime, time

from ...parsed import EMPTY, Cell
from .. import formulas, marks, shown
from ..grid import Grid, Merge
from ..limits import CHARACTERS, SHEETS, Budget
from ..markup import Attributes, Handler
from ..package import Package

_DURATION = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")
_CELLS = ("table-cell", "covered-table-cell")
# Comments and drawings hold paragraphs too, but not the cell's.
_FLOATING = ("annotation", "frame", "shapes", "custom-shape")


def read_ods(package: Package) -> list[Grid]:
    content = _Content()
    if "styles.xml" in package:
        package.walk("styles.xml", content)
    package.walk("content.xml", content)
    return content.grids


class _Content(Handler):
    def __init__(self) -> None:
        self.grids: list[Grid] = []
        self._budget = Budget()
        self._style = ""
        self._hidden_styles: set[str] = set()
        self._struck_styles: set[str | None] = set()
        self._struck_columns: set[int] = set()
        # For each open span or link: where its text begins in `_pieces`, and its attributes.
        self._spans: list[tuple[int, Attributes]] = []
        self._number = self._column = self._floating = self._paragraphs = self._spaces = 0
        self._in_paragraph = False
        self._link: str | None = None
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
            self._cell, self._pieces, self._paragraphs, self._link = attributes, [], 0, None
        elif tag == "p":
            self._in_paragraph = True
            self._pieces.append("\n" if self._paragraphs else "")
            self._paragraphs += 1
        elif tag in ("span", "a"):
            self._spans.append((len(self._pieces), attributes))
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
                self.grids[-1].hidden_columns.update(self.grids[-1].columns_between(first, self._column))
            if attributes.get("table:default-cell-style-name") in self._struck_styles:
                self._struck_columns.update(self.grids[-1].columns_between(first, self._column))
        elif tag == "table":
            SHEETS.check(len(self.grids) + 1)
            hidden = attributes.get("table:style-name") in self._hidden_styles
            self.grids.append(Grid(attributes.get("table:name", "Sheet"), self._budget, hidden))
            self._number, self._column, self._struck_columns = 1, 0, set()
        elif tag == "style":
            self._style = attributes.get("style:name", "")
            if attributes.get("style:parent-style-name") in self._struck_styles:
                self._struck_styles.add(self._style)
        elif tag == "text-properties" and (line := attributes.get("style:text-line-through-style")):
            (self._struck_styles.discard if line == "none" else self._struck_styles.add)(self._style)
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
        elif tag in ("span", "a"):
            first, attributes = self._spans.pop()
            text = marks.linked("".join(self._pieces[first:]), attributes.get("xlink:href"))
            struck = attributes.get("text:style-name") in self._struck_styles
            self._pieces[first:] = [marks.struck(text) if struck else text]
            self._link = attributes.get("xlink:href") or self._link
        elif tag in _CELLS:
            self._end_cell(covered=tag == "covered-table-cell")
        elif tag == "table-row":
            # Files end in a million repeats of an empty row, which must cost nothing.
            repeats = _count(self._row, "table:number-rows-repeated")
            for offset in range(repeats if self._cells else 0):
                self.grids[-1].add(self._number + offset, self._cells, _hidden(self._row))
                if offset and self._number in self.grids[-1].struck:
                    self.grids[-1].struck[self._number + offset] = self.grids[-1].struck[self._number]
            self._number += repeats

    def _end_cell(self, covered: bool) -> None:
        grid, repeats = self.grids[-1], _count(self._cell, "table:number-columns-repeated")
        text = "" if covered else grid.unmark(self._number, self._column, "".join(self._pieces))
        cell = EMPTY if covered else _cell(self._cell, text, self._paragraphs > 0)
        if cell is not EMPTY:
            if self._link and not marks.split_link(cell.text)[1] and marks.linked(text, self._link) == text:
                cell = marks.linked_cell(cell, self._link)
            style = self._cell.get("table:style-name") or self._row.get("table:default-cell-style-name")
            for column in range(self._column, self._column + repeats):
                grid.put(self._cells, column, self._number, cell)
                if style in self._struck_styles if style else column in self._struck_columns:
                    grid.strike(self._number, column)
            if "HYPERLINK(" in (formula := self._cell.get("table:formula", "").partition("=")[2]):
                grid.link(self._number, self._column, formulas.link_parts(formula))
            down = _count(self._cell, "table:number-rows-spanned") - 1
            across = _count(self._cell, "table:number-columns-spanned") - 1
            if down or across:
                grid.merge(Merge(self._number, self._column, self._number + down, self._column + across))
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
