"""Reads csv and tsv. Only the separator is chosen: guessing the quoting corrupts real files."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from ....core.errors import BadInput
from ....core.phrases import Phrase
from ...packing import dump_cell
from ...parsed import Cell
from ..decoding import Text
from ..grid import Grid
from ..limits import CELLS, MAX_BYTES, MAX_RAW_ROWS, ROWS, Budget
from ..shown import text_cell

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_SAMPLE_CHARACTERS = 300_000
_SAMPLE_ROWS = 200


class _Dialect(NamedTuple):
    separator: str
    padded: bool = False
    """Spaces stand between a separator and an opening quote."""
    quoted: bool = True
    declared: bool = False
    """The first line names the separator, and is not a row."""


def read_delimited(name: str, text: Text, usual: str) -> Grid:
    """Reads the table. `usual`, the separator that the name suggests, wins ties and reads a lone column."""
    declared = _DECLARED.match(text.head)
    dialect = _Dialect(declared[1], declared=True) if declared else _choose(text.head, usual)
    if text.characters > 3 * CELLS.most:
        CELLS.check(sum(piece.count(dialect.separator) for piece in text.pieces()) // 3)
    try:
        return _read(name, text, dialect)
    except BadInput:
        # Database dumps separate with tabs and quote nothing, so a cell may well start with a quote mark.
        unquoted = dialect._replace(quoted=False)
        widths = (len(row) for row in _records(text.pieces(), unquoted) if row)
        if dialect.separator == "\t" and len(set(widths)) == 1:
            return _read(name, text, unquoted)
        raise


def is_tab_separated(text: str) -> bool:
    """Tells a table from prose, in which tabs are occasional or only indent."""
    for dialect in (_Dialect("\t"), _Dialect("\t", quoted=False)):
        rows, _ = _sample(text, dialect)
        split = [row for row in rows if len(row) > 1]
        full = [row for row in split if sum(bool(field.strip()) for field in row) > 1]
        if len(full) > 1 and len(split) * 2 >= len(rows) and len(full) * 3 >= len(split):
            return _agreeing(split) * 2 >= len(split)
    return False


def _read(name: str, text: Text, dialect: _Dialect) -> Grid:
    grid, number = Grid(name, Budget()), 0
    # Categories and flags repeat down a column, and can share one cell.
    cell = lru_cache(maxsize=4096)(_cell)
    try:
        if text.line_breaks > MAX_RAW_ROWS:
            _refuse_early(text, dialect)
        for number, record in enumerate(_records(text.pieces(), dialect), 1):
            if grid.packs:
                # Text that begins with a letter or a digit is a plain cell.
                values = [f if f[:1].isalnum() and f[-1] != "\0" else dump_cell(cell(f)) for f in record]
                grid.add_dumped(number, values)
            else:
                grid.add(number, list(map(cell, record)))
    except csv.Error as error:
        raise BadInput(
            "bad_quoting",
            Phrase(
                f'Row {number + 1} has a cell that opens with a quote mark (") but does not close with one, '
                'so its end is unclear. Put the whole cell in quotes, and double ("") those inside it.',
                f'{number + 1}행에 따옴표(")로 시작하고 닫히지 않은 셀이 있어 끝을 알 수 없습니다. '
                '셀 전체를 따옴표로 감싸고, 안에 있는 따옴표는 두 번("") 써 주세요.',
            ),
        ) from error
    return grid


def _refuse_early(text: Text, dialect: _Dialect) -> None:
    """Refuses too many rows by counting them, which takes a tenth of the time of keeping them."""
    with suppress(csv.Error):
        records = _records(text.pieces(), dialect)
        if sum(bool("".join(record).strip()) for record in records) > MAX_RAW_ROWS:
            raise ROWS.refusal()


def _cell(field: str) -> Cell:
    # Fixed-width exports pad with NULs, which nobody sees.
    return text_cell(field.rstrip("\0"))


def _records(pieces: Iterable[str], dialect: _Dialect) -> Iterator[list[str]]:
    csv.field_size_limit(MAX_BYTES)
    lines = (line[0] for piece in pieces for line in _LINE.finditer(piece))
    return csv.reader(
        islice(lines, dialect.declared, None),
        delimiter=dialect.separator,
        skipinitialspace=dialect.padded,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        strict=True,
    )


def _sample(text: str, dialect: _Dialect) -> tuple[list[list[str]], bool]:
    """Reads the first rows, and says whether the dialect stopped making sense before they ended."""
    rows: list[list[str]] = []
    filled = (row for row in _records([text[:_SAMPLE_CHARACTERS]], dialect) if "".join(row).strip())
    try:
        rows.extend(islice(filled, _SAMPLE_ROWS))
    except csv.Error:
        return rows, len(text) < _SAMPLE_CHARACTERS
    return rows, False


def _agreeing(rows: list[list[str]]) -> int:
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _choose(text: str, usual: str) -> _Dialect:
    def fit(dialect: _Dialect) -> tuple[float, int, bool]:
        rows, broke = _sample(text, dialect)
        split = [row for row in rows if len(row) > 1]
        # An unusual separator in a few rows of a single column is punctuation.
        few = len(split) < min(len(rows), max(2, len(rows) / 3))
        if not split or (few and dialect.separator not in (usual, "\t")):
            return 0, 0, False
        # Shares, not counts: under a wrong separator, each line of a multi-line cell passes for a row.
        share = (_agreeing(rows) + len(split)) / len(rows) / (2 if broke else 1)
        stray_quotes = sum(field.count('"') for row in rows for field in row)
        # Commas are common in text and in decimals; a tab or semicolon in every row is hardly chance.
        return share, -stray_quotes, dialect.separator in ("\t", ";")

    separators = dict.fromkeys((usual, "\t", ";", ",", "|"))
    padded = [mark for mark in separators if f'{mark} "' in text[:_SAMPLE_CHARACTERS]]
    dialects = [*map(_Dialect, separators), *(_Dialect(mark, padded=True) for mark in padded)]
    return max(dialects, key=fit)
