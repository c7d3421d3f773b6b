"""A sheet as its format stores it, before anything is known about headers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...core.errors import TooLarge
from ...core.phrases import Phrase
from ..packing import Dumped, PackedCells, RowSpool, dumped, in_place_of, padded
from ..parsed import EMPTY, Cell, Row, column_letter
from . import formulas, marks
from .limits import CELLS, CHARACTERS, MAX_COLUMNS, Budget

# Past this many cells in a file, its rows are packed and kept on the disk.
_UNPACKED_CELLS = 50_000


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
    columns: list[str] | None = None
    """The names of the columns, in a format that keeps them apart from the rows."""
    notes: list[Phrase] = field(default_factory=list)
    struck: dict[int, set[int]] = field(default_factory=dict)
    """For each row, the columns whose cells are struck through."""
    edited: list[tuple[int, int]] = field(default_factory=list)
    """The row and column of each cell that lost some struck words."""
    links: list[tuple[Merge, Sequence[formulas.Part] | None]] = field(default_factory=list)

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
            # Packing spells out a text that many cells share.
            self.budget.characters += sum([len(cell.text) for cell in cells])
            CHARACTERS.check(self.budget.characters)
            self._keep(Row(number, self._packed(dumped(cells)) if self.packs else tuple(cells), hidden))

    def add_dumped(self, number: int, values: list[Dumped]) -> None:
        """Does what `add` does, for a reader that can pack a row without making its cells."""
        while values and not values[-1]:
            values.pop()
        if values:
            self._keep(Row(number, self._packed(values)))

    @property
    def packs(self) -> bool:
        return self.budget.cells > _UNPACKED_CELLS

    def pad(self, rows: Sequence[Row], width: int) -> None:
        self.budget.spend(0, sum(width - len(row.cells) for row in rows))
        for row in rows:
            if len(row.cells) < width:
                row.cells = padded(row.cells, width)

    def columns_between(self, first: int, end: int) -> range:
        columns = range(max(first, 0), min(end, MAX_COLUMNS))
        self.budget.spend(0, len(columns))
        return columns

    def merge(self, area: Merge) -> None:
        self.budget.spend(0, 1)
        self.merges.append(area)

    def strike(self, row_number: int, column: int) -> None:
        self.struck.setdefault(row_number, set()).add(column)

    def unmark(self, row_number: int, column: int, text: str) -> str:
        """Gives a cell's text without its struck words. A cell that is struck as a whole keeps them."""
        if marks.STRUCK not in text:
            return text
        if left := marks.without_struck(text):
            self.edited.append((row_number, column))
            return left
        self.strike(row_number, column)
        return marks.unmarked(text)

    def link(self, row_number: int, column: int, parts: Sequence[formulas.Part] | None) -> None:
        """Links a cell to an address that is joined from `parts`. None is one that cannot be worked out."""
        self.links.append((Merge(row_number, column, row_number, column), parts))

    def apply_links(self) -> list[tuple[int, int]]:
        """Puts the addresses into the cells, and gives the row and column of those it has none for."""
        rows = {row.number: row for row in self.rows} if self.links else {}
        numbers, unknown, characters = sorted(rows), [], 0

        def text_at(number: int, column: int) -> str:
            cells = rows[number].cells if number in rows else ()
            return marks.split_link(cells[column].text)[0] if 0 <= column < len(cells) else ""

        for (top, left, bottom, right), parts in self.links:
            if parts is None:
                unknown.append((top, left))
                continue
            address = formulas.spelled(parts, text_at)
            for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
                cells = list(rows[number].cells)
                for column in range(left, min(right + 1, len(cells))):
                    cells[column] = marks.linked_cell(cells[column], address)
                    characters += len(cells[column].text) + len(address)
                CHARACTERS.check(characters := characters + 20)
                rows[number].cells = in_place_of(rows[number].cells, cells)
        return unknown

    def apply_strikes(self) -> list[tuple[int, int]]:
        """Hides each row most of whose cells are struck, and gives the struck cells of the other rows."""
        others = []
        for row in (row for row in self.rows if row.number in self.struck):
            filled = {column for column, cell in enumerate(row.cells) if cell is not EMPTY}
            struck = filled & self.struck[row.number]
            # A running number or a date beside the struck text is often left as it was.
            words = {column for column in filled if any(map(str.isalpha, row.cells[column].text[:100]))}
            if len(struck) * 2 > len(filled) or (words and words <= struck):
                row.hidden = row.struck = True
            else:
                others += [(row.number, column) for column in sorted(struck)]
        return others

    def fill_down(self) -> None:
        """Gives a merged cell's value to each row that it spans, unless the row has nothing of its own."""
        for merge, cell, rows in self._merged(self.rows):
            for row in rows[1:]:
                _fill(row, merge.left, merge.left, cell)

    def fill_across(self, data: Sequence[Row]) -> None:
        """Spreads a merged cell over its columns, unless it is its row's only value, and so a heading."""
        for merge, cell, rows in self._merged(data):
            for row in rows if merge.right > merge.left else ():
                if sum(other is not EMPTY for other in row.cells) > 1:
                    _fill(row, merge.left, min(merge.right, len(row.cells) - 1), cell)

    def _merged(self, rows: Sequence[Row]) -> Iterator[tuple[Merge, Cell, Sequence[Row]]]:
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

    def _packed(self, values: list[Dumped]) -> PackedCells:
        self.budget.spool = self.budget.spool or RowSpool()
        return self.budget.spool.add(values)

    def _keep(self, row: Row) -> None:
        self._check_column(len(row.cells) - 1, row.number)
        self.budget.spend(1, len(row.cells))
        self.rows.append(row)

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
    cells = (*before, *padding, *[cell] * (right - left + 1), *row.cells[right + 1 :])
    row.cells = in_place_of(row.cells, cells)
