"""Cuts a file into passages, each of which knows its place. None crosses a page or a sheet."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from ..files.parsed import Parsed
from ..files.view import _entries, _Entry

MAX_CHARACTERS = 2_000
_FULL = 1_200
_ENOUGH = 300
_OVERLAP = 200
# In a longer sheet short rows share a passage, which keeps the index and the embedding bill small.
_SINGLE_ROWS = 2_000
_BREAKS = (re.compile(r"[.!?。]\s+"), re.compile(r"\s+"))
_HEADING = re.compile(r"#{1,6} ")


class Passage(NamedTuple):
    text: str
    start: int
    """What `read_file` takes to open the place."""
    first: int
    last: int
    """Line numbers, or in a sheet the row numbers that a person sees."""
    page: int | None = None
    sheet: str | None = None


def passages_of(parsed: Parsed) -> Iterator[Passage]:
    read = _rows if parsed.kind == "sheet" else _prose
    for _, run in groupby(_entries(parsed), lambda entry: (entry.page, id(entry.sheet))):
        yield from read(run)


def _prose(entries: Iterable[_Entry]) -> Iterator[Passage]:
    held: list[Passage] = []
    size, gap = 0, False
    for entry in entries:
        line = "".join(entry.parts)
        if not line.strip():
            gap = True
            continue
        gap = gap or bool(_HEADING.match(line))
        for piece in _pieces(entry, line):
            natural = gap and size >= _ENOUGH
            grown = size + len(piece.text)
            if held and (natural or grown > MAX_CHARACTERS or (grown > _FULL and size >= _ENOUGH)):
                yield _joined(held)
                # A sentence that runs over the cut should be whole in one of the two passages.
                last = len(held[-1].text)
                repeat = not natural and last <= _OVERLAP and len(piece.text) <= _FULL
                held, size = (held[-1:], last + 1) if repeat else ([], 0)
            held.append(piece)
            size, gap = size + len(piece.text) + 1, False
    if held:
        yield _joined(held)


def _rows(entries: Iterable[_Entry]) -> Iterator[Passage]:
    held: list[Passage] = []
    size = 0
    for entry in entries:
        sheet, row = entry.sheet, entry.row
        assert sheet and row
        if not row.cells:
            continue
        if entry.tag == " (not data)":
            text = " | ".join(cell.text for cell in row.cells if cell.text)
        else:
            cells = zip(sheet.columns, row.cells, strict=False)
            text = " | ".join(f"{name}: {cell.text}" for name, cell in cells if cell.text)
        room = _ENOUGH if len(sheet.rows) > _SINGLE_ROWS else 0
        for piece in _pieces(entry, f"(hidden) {text}" if row.hidden or sheet.hidden else text):
            if held and size + len(piece.text) > room:
                yield _joined(held)
                held, size = [], 0
            held.append(piece)
            size += len(piece.text) + 1
    if held:
        yield _joined(held)


def _pieces(entry: _Entry, line: str) -> Iterator[Passage]:
    sheet = entry.sheet.name if entry.sheet else None
    part = passed = 0
    for at, text in cut(line):
        # A row's passage has its headers mixed in, so it opens at the row's first part.
        while sheet is None and at >= passed + len(entry.parts[part]):
            passed, part = passed + len(entry.parts[part]), part + 1
        yield Passage(text, entry.position + part, entry.number, entry.number, entry.page, sheet)


def cut(text: str, limit: int = MAX_CHARACTERS) -> Iterator[tuple[int, str]]:
    """Offsets and pieces of a text. A long one is cut between sentences, and its pieces overlap a little."""
    at = 0
    while len(text) - at > limit:
        end = _break(text, at + _FULL - 2 * _OVERLAP, at + _FULL, -1)
        if piece := text[at:end].strip():
            yield at, piece
        at = _break(text, end - _OVERLAP, end, 0)
    if piece := text[at:].strip():
        yield at, piece


def _break(text: str, low: int, high: int, which: int) -> int:
    for pattern in _BREAKS:
        if ends := [match.end() for match in pattern.finditer(text, low, high)]:
            return ends[which]
    return high if which else low


def _joined(pieces: list[Passage]) -> Passage:
    if len(pieces) == 1:
        return pieces[0]
    return pieces[0]._replace(text="\n".join(piece.text for piece in pieces), last=pieces[-1].last)
