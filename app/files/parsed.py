"""What a file is once it has been read: sheets of cells, or lines of text."""

import heapq
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any, Literal, NamedTuple

from ..core.phrases import Phrase

Kind = Literal["sheet", "text", "pdf", "docx", "pptx", "hwp", "image"]
# A `str` value marks text to be taken letter for letter, as `write_workbook` stores it.
Value = bool | int | float | datetime | date | time | timedelta | str
HEADER, NOT_DATA = " (header)", " (not data)"


def column_letter(column_index: int) -> str:
    before, last = divmod(column_index, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


@dataclass(slots=True, frozen=True)
class Cell:
    text: str
    """As a person sees it, with dates as ISO 8601."""
    value: Value | None = None
    """The typed value, or None for untyped text."""
    error: str | None = None
    """Why the cell cannot be used."""
    link: str | None = None
    """The address that the cell links to. `text` ends with it in brackets, unless it is the address."""


EMPTY = Cell("")


@dataclass(slots=True)
class Row:
    number: int
    cells: Sequence[Cell]
    """In `Sheet.rows`, exactly one for each of the sheet's columns."""
    hidden: bool = False
    """Hidden, filtered out or struck through."""
    struck: bool = False


@dataclass(slots=True)
class Sheet:
    name: str
    header_row: int | None
    columns: list[str]
    """The header texts, which may repeat. A column that has data but no header is called `Column C`."""
    rows: Sequence[Row]
    """The data rows, without blank ones. Hidden rows are here, flagged: an import must skip them."""
    hidden: bool = False
    notes: list[Phrase] = field(default_factory=list)
    first_column: int = 0
    """How many empty columns stand to the left of the table."""
    asides: Sequence[Row] = field(default_factory=list)
    """Titles, footnotes and repeated headers: not data, but still there to be read and searched."""
    named: bool = False
    """The columns have names although no row holds them, as with the keys of JSON."""
    lines: dict[int, int] = field(default_factory=dict)
    """In a document: for each row's number, the index in `Parsed.lines` at which the row stands."""

    def cell_name(self, column_index: int, row_number: int) -> str:
        """Gives a cell's address, such as `B7`, also when the table starts to the right of column A."""
        return f"{column_letter(self.first_column + column_index)}{row_number}"

    def every_row(self, first: int = 0) -> Iterator[tuple[Row, str]]:
        """Gives all rows in order, each with a tag if it is not plain data. The header has no cells.

        With `first`, it begins at that index of `rows`.
        """
        others = [(row, NOT_DATA) for row in self.asides]
        if self.header_row is not None:
            others.append((Row(self.header_row, ()), HEADER))
        if first:
            number = self.rows[first].number
            others = [pair for pair in others if pair[0].number > number]
        others.sort(key=lambda pair: pair[0].number)
        data = (
            (row, " (struck through)" if row.struck else " (hidden)" if row.hidden else "")
            for row in map(self.rows.__getitem__, range(first, len(self.rows)))
        )
        return heapq.merge(others, data, key=lambda pair: pair[0].number)

    def summary(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "header_row": self.header_row,
            "columns": self.columns,
            "rows": len(self.rows),
            "hidden": self.hidden,
            "notes": self.notes,
        }


class Mark(NamedTuple):
    """A place from which `read_file` can go on without counting what comes before."""

    position: int
    sheet: int | None
    first: int
    """An index in the sheet's rows, or without a sheet, in the lines."""
    offset: int = 0
    """How many positions come before the sheet."""


@dataclass(slots=True)
class Parsed:
    kind: Kind
    sheets: list[Sheet] = field(default_factory=list)
    """Of a document: its sections, then its tables. They repeat what `lines` says."""
    lines: Sequence[str] = field(default_factory=list)
    """The text of every kind but "sheet"."""
    page_starts: list[int] = field(default_factory=list)
    """For a PDF, a presentation or an image, the index in `lines` at which each page starts."""
    notes: list[Phrase] = field(default_factory=list)
    encoding: str | None = None
    """What a text file was decoded from."""
    weight: int = 0
    """Roughly how many bytes this takes in memory."""
    marks: Sequence[Mark] = ()
    """Only a stored reading has them."""

    def page_of(self, line_index: int) -> int | None:
        """Gives the page, from 1, that holds `lines[line_index]`."""
        return bisect_right(self.page_starts, line_index) or None
