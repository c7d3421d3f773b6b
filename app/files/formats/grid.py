"""A sheet as its format stores it, before anything is known about headers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...core.errors import TooLarge
from ...core.phrases import Phrase
from ..parsed import EMPTY, Cell, Row, column_letter
from .limits import CELLS, MAX_COLUMNS, Budget


class Merge(NamedTuple):
    """Rows count from 1 and columns from 0; both ends are included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(slots=True)
class Grid:
    name: str
    budget: Budget
    hidden: bool = False
    rows: list[Row] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)
    hidden_columns: set[int] = field(default_factory=set)

    def put(self, cells: list[Cell], column: int, row_number: int, cell: Cell) -> None:
        """Sets one cell of a row that is being built."""
        self._check_column(column, row_number)
        cells.extend([EMPTY] * (column + 1 - len(cells)))
        cells[column] = cell

    def add(self, number: int, cells: list[Cell], hidden: bool = False) -> None:
        """Keeps a row unless it is blank. Readers give `EMPTY` itself for every blank cell."""
        while cells and cells[-1] is EMPTY:
            cells.pop()
        if cells:
            self._check_column(len(cells) - 1, number)
            self.budget.spend(1, len(cells))
            self.rows.append(Row(number, tuple(cells), hidden))

    def hide_columns(self, first: int, end: int) -> None:
        columns = range(max(first, 0), min(end, MAX_COLUMNS))
        self.budget.spend(0, len(columns))
        self.hidden_columns.update(columns)

    def fill_down(self) -> None:
        """Gives a merged cell's value to each row that it spans, unless the row has nothing of its own."""
        for merge, cell, rows in self._merged(self.rows):
            for row in rows[1:]:
                _fill(row, merge.left, merge.left, cell)

    def fill_across(self, data: list[Row]) -> None:
        """Spreads a merged cell over its columns, unless it is its row's only value, and so a heading."""
        for merge, cell, rows in self._merged(data):
            for row in rows if merge.right > merge.left else ():
                if sum(other is not EMPTY for other in row.cells) > 1:
                    _fill(row, merge.left, min(merge.right, len(row.cells) - 1), cell)

    def _merged(self, rows: list[Row]) -> Iterator[tuple[Merge, Cell, list[Row]]]:
        numbers = [row.number for row in rows] if self.merges else []
        work = 0
        for merge in self.merges:
            spanned = rows[bisect_left(numbers, merge.top) : bisect_right(numbers, merge.bottom)]
            work += sum(len(row.cells) for row in spanned)
            CELLS.check(work // 10)
            if spanned and spanned[0].number == merge.top and merge.left < len(spanned[0].cells):
                cell = spanned[0].cells[merge.left]
                if cell is not EMPTY:
                    self.budget.spend(0, sum(max(0, merge.left + 1 - len(row.cells)) for row in spanned))
                    yield merge, cell, spanned

    def _check_column(self, column: int, row_number: int) -> None:
        if column >= MAX_COLUMNS:
            place = f"{column_letter(column)}{row_number}"
            raise TooLarge(
                "too_many_columns",
                Phrase(
                    f"Sheet {self.name!r} has a value in {place}, past the limit of {MAX_COLUMNS:,} columns. "
                    "If it is a stray cell, delete it.",
                    f"{self.name!r} 시트의 {place} 셀에 값이 있어 열 한도({MAX_COLUMNS:,}개)를 넘습니다. "
                    "잘못 들어간 값이면 지워 주세요.",
                ),
            )


def _fill(row: Row, left: int, right: int, cell: Cell) -> None:
    before = row.cells[:left]
    padding = [EMPTY] * (left - len(before))
    row.cells = (*before, *padding, *[cell] * (right - left + 1), *row.cells[right + 1 :])
