"""Finds quoted text in a file, and gives the passage around a place."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, takewhile

from .packing import texts_of
from .parsed import Parsed, Row, Sheet

# How text is broken into lines and cells depends on who shows it.
_LAYOUT = re.compile(r"\\n|[\s|\\]+")
_SHORTEST = 4


@dataclass(frozen=True)
class Place:
    """A line, with its page in a PDF, or a row of a sheet."""

    line: int | None = None
    page: int | None = None
    sheet: str | None = None
    row: int | None = None

    def __str__(self) -> str:
        if self.row:
            return f"{self.sheet} row {self.row}"
        return f"page {self.page}" if self.page else f"line {self.line}"


def place_of(parsed: Parsed, sheet: Sheet, row_number: int) -> Place:
    """Gives where a row stands: in its sheet, or, for a document's section or table, in the document."""
    if (index := sheet.lines.get(row_number)) is None:
        return Place(sheet=sheet.name, row=row_number)
    return Place(line=index + 1, page=parsed.page_of(index))


def row_origins(file_name: str, parsed: Parsed, sheet: Sheet) -> dict[int, str]:
    """Names where each row of a document's sheet stands: `manual.pdf › Returns (p. 3)`.

    A workbook's rows get no name, since their sheet and number say it all.
    """
    if not (sheet.lines and parsed.sheets[0].rows):
        return {}
    sections, origins = parsed.sheets[0], {}
    for number, line in sheet.lines.items():
        heading, _, page, _ = _section_at(sections, line).cells
        if sheet is sections:
            origins[number] = _origin([file_name, heading.text], page.text)
        else:
            origins[number] = _origin([file_name, heading.text, sheet.name], parsed.page_of(line))
    return origins


def line_origin(file_name: str, parsed: Parsed, index: int) -> str:
    """Names where a line of a text or a document stands, as `row_origins` does for rows."""
    heading = (
        _section_at(parsed.sheets[0], index).cells[0].text if parsed.sheets and parsed.sheets[0].rows else ""
    )
    return _origin([file_name, heading], parsed.page_of(index))


def _section_at(sections: Sheet, index: int) -> Row:
    after = bisect_right(sections.rows, index, key=lambda row: sections.lines[row.number])
    return sections.rows[max(after - 1, 0)]


def _origin(path: list[str], page: int | str | None) -> str:
    return " › ".join(filter(None, path)) + (f" (p. {page})" if page else "")


def locate(parsed: Parsed, quotes: list[str]) -> list[Place | None]:
    """Finds where each quote starts. Case, spacing and Unicode form may differ; the words may not.

    A very short quote would be found anywhere, so it must be a whole row of a sheet, such as a count.
    """
    units = list(_units(parsed))
    folded = [_fold(text) for _, text in units]
    whole, starts = "".join(folded), list(accumulate(map(len, folded), initial=0))

    def find(quote: str) -> Place | None:
        if len(quote) < _SHORTEST:
            rows = (place for (place, _), text in zip(units, folded, strict=True) if text == quote)
            return next((place for place in rows if place.row and quote), None)
        return None if (at := whole.find(quote)) < 0 else units[bisect_right(starts, at) - 1][0]

    return [find(_fold(quote)) for quote in quotes]


def around(parsed: Parsed, place: Place, reach: int) -> list[tuple[Place, str]]:
    """Gives the lines or rows near `place`, or none when the file has no such place."""
    centre = place.row or place.line or 0
    units = _lines(parsed, max(0, centre - reach - 1)) if place.sheet is None else iter(())
    for sheet in parsed.sheets if parsed.kind == "sheet" else ():
        if sheet.name == place.sheet:
            after = bisect_left(sheet.rows, centre - reach, key=lambda row: row.number)
            units = _rows(sheet, max(0, after - 1))
    until = takewhile(lambda unit: (unit[0].row or unit[0].line or 0) <= centre + reach, units)
    near = [(each, text) for each, text in until if (each.row or each.line or 0) >= centre - reach]
    return near if any((each.row or each.line) == centre for each, _ in near) else []


def _units(parsed: Parsed) -> Iterator[tuple[Place, str]]:
    yield from _lines(parsed)
    for sheet in parsed.sheets if parsed.kind == "sheet" else ():
        yield from _rows(sheet)


def _lines(parsed: Parsed, first: int = 0) -> Iterator[tuple[Place, str]]:
    for index in range(first, len(parsed.lines)):
        yield Place(line=index + 1, page=parsed.page_of(index)), parsed.lines[index]


def _rows(sheet: Sheet, first: int = 0) -> Iterator[tuple[Place, str]]:
    for row, _ in sheet.every_row(first):
        yield Place(sheet=sheet.name, row=row.number), " | ".join(texts_of(row.cells) or sheet.columns)


def _fold(text: str) -> str:
    return _LAYOUT.sub("", unicodedata.normalize("NFKC", text).casefold())
