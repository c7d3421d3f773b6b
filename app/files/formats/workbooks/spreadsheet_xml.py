"""Reads XML Spreadsheet 2003, which admin sites export as `.xls` or `.xml`."""

import re
from datetime import datetime, time
from functools import cache
from xml.etree.ElementTree import Element

from ...parsed import EMPTY, Cell, column_letter
from .. import formulas, marks, shown
from ..grid import Grid, Merge
from ..limits import MB, SHEETS, STYLES, Budget
from ..markup import elements

NAMESPACE = "urn:schemas-microsoft-com:office:spreadsheet"
_NAMED_FORMATS = {
    "General Number": "General",
    "General Date": "yyyy-mm-dd h:mm",
    **dict.fromkeys(("Long Date", "Medium Date", "Short Date"), "yyyy-mm-dd"),
    **dict.fromkeys(("Long Time", "Medium Time", "Short Time"), "h:mm:ss"),
    **dict.fromkeys(("Currency", "Euro Currency", "Standard"), "#,##0.00"),
    **dict.fromkeys(("Scientific", "Yes/No", "True/False", "On/Off"), "General"),
    "Fixed": "0.00",
    "Percent": "0.00%",
}
# This format names cells as `R2C3`, or as `R[-1]C[2]` from the formula's own cell.
_R1C1 = re.compile(r'"[^"]*"|\bR(\[-?\d{1,7}\]|\d{0,7})C(\[-?\d{1,5}\]|\d{0,5})(?![\w(])')


def read_spreadsheet_xml(text: str) -> list[Grid]:
    text = text.lstrip()
    book = _Book()
    chunks = (text[at : at + MB] for at in range(0, len(text), MB))
    for element in elements(chunks, ("Style", "Column", "Row"), empty=("Worksheet", "Visible")):
        book.take(element)
    return book.grids


class _Book:
    def __init__(self) -> None:
        self.grids: list[Grid] = []
        self._budget = Budget()
        # The number format of each style, and whether its font is struck through.
        self._styles: dict[str | None, tuple[str, bool]] = {}
        self._column_styles: dict[int, str | None] = {}
        self._number = self._column = 0
        self._number_style = cache(shown.number_style)

    def take(self, element: Element) -> None:
        if element.tag == "Style":
            code, struck = self._styles.get(element.get("Parent"), ("General", False))
            for part in element:
                code = part.get("Format", code)
                struck = part.get("StrikeThrough", "1" if struck else "") == "1"
            self._styles[element.get("ID", "")] = _NAMED_FORMATS.get(code, code), struck
            STYLES.check(len(self._styles))
        elif element.tag == "Worksheet":
            self.grids.append(Grid(element.get("Name", "Sheet"), self._budget))
            SHEETS.check(len(self.grids))
            self._number, self._column, self._column_styles = 0, 0, {}
        elif element.tag == "Visible":
            self.grids[-1].hidden = "Hidden" in (element.text or "")
        elif element.tag == "Column":
            first = int(element.get("Index", self._column + 1)) - 1
            self._column = first + 1 + int(element.get("Span", 0))
            columns = self.grids[-1].columns_between(first, self._column)
            self._column_styles.update(dict.fromkeys(columns, element.get("StyleID")))
            if element.get("Hidden") == "1":
                self.grids[-1].hidden_columns.update(columns)
        else:
            self._number = int(element.get("Index", self._number + 1))
            self._row(self.grids[-1], element)
            self._number += int(element.get("Span", 0))

    def _row(self, grid: Grid, row: Element) -> None:
        cells: list[Cell] = []
        number, column = self._number, -1
        for element in row.iterfind("Cell"):
            column = max(0, int(element.get("Index", column + 2)) - 1)
            style = element.get("StyleID") or row.get("StyleID") or self._column_styles.get(column)
            code, struck = self._styles.get(style or "Default", ("General", False))
            cell = marks.linked_cell(self._cell(grid, element, column, code), element.get("HRef"))
            if cell is not EMPTY:
                grid.put(cells, column, number, cell)
                if struck:
                    grid.strike(number, column)
            if "HYPERLINK" in (formula := element.get("Formula", "")[1:]).upper():
                grid.link(number, column, formulas.link_parts(_as_a1(formula, number, column)))
            down, across = int(element.get("MergeDown", 0)), max(0, int(element.get("MergeAcross", 0)))
            if down or across:
                grid.merge(Merge(number, column, number + down, column + across))
            column += across
        grid.add(number, cells, row.get("Hidden") == "1")

    def _cell(self, grid: Grid, element: Element, column: int, code: str) -> Cell:
        data = element.find("Data")
        text, kind = ("", "") if data is None else (_text(data), data.get("Type"))
        if not text.strip():
            unsaved = "Formula" in element.attrib and kind != "String"
            return shown.unsaved_formula(element.attrib["Formula"][1:]) if unsaved else EMPTY
        try:
            if kind == "Number":
                return self._number_style(code, False)(shown.stored_number(text.strip()))
            if kind == "DateTime":
                moment = datetime.fromisoformat(text.strip()).replace(tzinfo=None)
                if moment.year < 1900:
                    return Cell(moment.time().isoformat("seconds"), moment.time())
                return shown.moment_cell(moment, with_time=moment.time() != time())
        except ValueError:
            pass  # Sites that write this format by hand put any text under any type.
        if kind == "Boolean":
            return shown.boolean_cell(text.strip().lower() in ("1", "true"))
        return shown.text_cell(grid.unmark(self._number, column, text))


def _text(element: Element) -> str:
    text = (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
    return marks.struck(text) if element.tag == "S" else text


def _as_a1(formula: str, row: int, column: int) -> str:
    def number(given: str, own: int) -> int:
        return own + int(given.strip("[]") or 0) if not given.isdigit() else int(given)

    def a1(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        return f"{column_letter(max(0, number(found[2], column + 1) - 1))}{number(found[1], row)}"

    return _R1C1.sub(a1, formula)
