"""The texts that `read_file` and `grep_file` give the model.

A file is one run of positions, which `start` counts. A position is the line or row number, until a second
sheet begins or a line is too long for one reply: such a line takes a position for each of its parts.
"""

import re
import unicodedata
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

import re2

from ..core.errors import BadInput
from ..core.phrases import Phrase
from .notes import quote
from .packing import texts_of
from .parsed import HEADER, NOT_DATA, Mark, Parsed, Row, Sheet

DEFAULT_BYTES = 4_000
MAX_BYTES = 16_000
MAX_LINES = 200
MAX_MATCHES = 50
MAX_CONTEXT = 5

_PART_BYTES = 3_600
# Kept free for the closing line.
_FOOTER_BYTES = 200
_CELL_SEPARATOR = " | "
_EXCERPT = 240
_COUNTED_MATCHES = 1_000
_MARK_EVERY = 500

_Search = Callable[[bytes, int], re.Match[bytes] | None]


class _Entry(NamedTuple):
    position: int
    number: int
    parts: list[str]
    sheet: Sheet | None = None
    row: Row | None = None
    page: int | None = None
    tag: str = ""
    mark: Mark | None = None


def read(parsed: Parsed, start: int | None, limit: int | None) -> str:
    if parsed.page_starts and not parsed.lines:
        return _only_pictures(parsed)
    start = max(1, start or 1)
    count = min(limit, MAX_LINES) if limit and limit > 0 else MAX_LINES
    room = MAX_BYTES - _FOOTER_BYTES if limit and limit > 0 else DEFAULT_BYTES
    out = [_overview(parsed)] if start == 1 else []
    room -= sum(map(_size, out))
    shown, last = 0, 0
    previous: _Entry | None = None
    for entry in _entries(parsed, start):
        last = entry.position + len(entry.parts) - 1
        for index in range(max(0, start - entry.position), len(entry.parts)):
            part = f" (part {index + 1}/{len(entry.parts)})" if len(entry.parts) > 1 else ""
            lines = [*_heading(entry, previous), f"{entry.number}{entry.tag}{part}: {entry.parts[index]}"]
            room -= sum(map(_size, lines))
            if shown and (room < 0 or shown == count):
                return "\n".join([*out, f"[More follows: start={entry.position + index}]"])
            out += lines
            shown, previous = shown + 1, entry
    if not shown:
        return f"[Nothing at start={start}: the file ends at {last}.]"
    return "\n".join([*out, "[End of file]"])


def grep(parsed: Parsed, pattern: str, context: int | None) -> str:
    search = _compile(pattern)
    if parsed.page_starts and not parsed.lines:
        return _only_pictures(parsed)
    around = min(max(0, 1 if context is None and parsed.kind != "sheet" else context or 0), MAX_CONTEXT)
    out: list[str] = []
    room = MAX_BYTES - _FOOTER_BYTES
    before: deque[_Entry] = deque(maxlen=around)
    previous: _Entry | None = None
    found = listed = after = resume = 0
    for entry in _entries(parsed):
        if found >= _COUNTED_MATCHES:
            break
        excerpts = list(_excerpts(entry, search))
        if not excerpts:
            same_sheet = previous and previous.sheet is entry.sheet
            if after and same_sheet and _size(line := _neighbour(entry)) < room:
                out.append(line)
                room, after = room - _size(line), after - 1
            else:
                before.append(entry)
            continue
        for position, excerpt in excerpts:
            found += 1
            if resume:
                continue
            lines = _heading(entry, previous) if entry.sheet else []
            lines += [_neighbour(other) for other in before if other.sheet is entry.sheet]
            lines.append(f"{_place(entry)} (start={position}): {excerpt}")
            if listed == MAX_MATCHES or sum(map(_size, lines)) > room:
                resume, after = position, 0
                continue
            out += lines
            room -= sum(map(_size, lines))
            before.clear()
            listed, after, previous = listed + 1, around, entry
    if not found:
        return f"[No match for {quote(pattern)}.]"
    more = f"[{listed} of at least {found:,} matches. Narrow the pattern, or read on from start={resume}.]"
    return "\n".join([*out, more if resume else f"[{found} match{'es' if found > 1 else ''}]"])


def marks(parsed: Parsed) -> list[Mark]:
    """Marks the start of each sheet, and a line or row in every few hundred."""
    return [entry.mark for entry in _entries(parsed) if entry.mark]


def _entries(parsed: Parsed, start: int = 1) -> Iterator[_Entry]:
    """Gives the entries from the last mark that is not after the position `start`."""
    at = bisect_right(parsed.marks, start, key=lambda mark: mark.position)
    begin = parsed.marks[at - 1] if at else Mark(1, None, 0)
    position = begin.position
    for index in range(begin.first, len(parsed.lines)) if begin.sheet is None else ():
        parts = _parts(parsed.lines[index])
        mark = None if index % _MARK_EVERY else Mark(position, None, index)
        yield _Entry(position, index + 1, parts, page=parsed.page_of(index), mark=mark)
        position += len(parts)
    for at in range(begin.sheet or 0, len(parsed.sheets)) if parsed.kind == "sheet" else ():
        sheet = parsed.sheets[at]
        index, offset = (begin.first, begin.offset) if at == begin.sheet else (0, position - 1)
        for count, (row, tag) in enumerate(sheet.every_row(index)):
            parts = _parts(_joined(texts_of(row.cells) or sheet.columns))
            position = max(position, offset + row.number)
            is_data = tag not in (HEADER, NOT_DATA)
            marked = not count or (is_data and index and not index % _MARK_EVERY)
            mark = Mark(position, at, index, offset) if marked else None
            yield _Entry(position, row.number, parts, sheet, row, tag=tag, mark=mark)
            position, index = position + len(parts), index + is_data


def _joined(texts: list[str]) -> str:
    escaped = [text.replace("|", "\\|") for text in texts]
    while escaped and not escaped[-1]:
        escaped.pop()
    return _CELL_SEPARATOR.join(escaped).replace("\n", "\\n")


def _parts(text: str) -> list[str]:
    if len(text) * 4 <= _PART_BYTES:
        return [text]
    data, parts, at = text.encode(), [], 0
    while at < len(data):
        part = data[at : at + _PART_BYTES].decode(errors="ignore")
        parts.append(part)
        at += len(part.encode())
    return parts


def _size(line: str) -> int:
    return len(line.encode()) + 1


def _clip(text: str, size: int) -> str:
    head = text[:size].encode()[:size].decode(errors="ignore")
    return head if head == text else f"{head}…"


def _only_pictures(parsed: Parsed) -> str:
    what, pages = "An image" if parsed.kind == "image" else "A scan", len(parsed.page_starts)
    return (
        f"[{what} of {pages:,} page{'s' if pages > 1 else ''}, with no text. Use view_image to look at it.]"
    )


def _overview(parsed: Parsed) -> str:
    if parsed.kind != "sheet":
        pages = f"{len(parsed.page_starts):,} pages, " if parsed.page_starts else ""
        textless = parsed.kind == "pdf" and len({*parsed.page_starts, len(parsed.lines)}) <= len(
            parsed.page_starts
        )
        hint = ["Use view_image to look at such a page."] if textless else []
        return " ".join([f"[{pages}{len(parsed.lines):,} lines]", *parsed.notes, *hint])
    marked = (parsed.marks or marks(parsed)) if len(parsed.sheets) > 1 else ()
    starts = {mark.sheet: mark.position for mark in reversed(marked)}
    listed = [
        f"{quote(sheet.name)} {len(sheet.rows):,} rows"
        + (", hidden" if sheet.hidden else "")
        + (f", start={starts[at]}" if at in starts else "")
        for at, sheet in enumerate(parsed.sheets)
    ]
    return f"[Sheets: {_clip('; '.join(listed), 2_500)}]"


def _heading(entry: _Entry, previous: _Entry | None) -> list[str]:
    """Names the sheet or page on entering it, with the columns unless the header row is still to come."""
    if entry.page and (previous is None or previous.page != entry.page):
        return [f"# Page {entry.page}"]
    sheet = entry.sheet
    if sheet is None or (previous and previous.sheet is sheet):
        return []
    heading = f"# Sheet {quote(sheet.name)}{' (hidden)' if sheet.hidden else ''}"
    if sheet.named or (sheet.header_row is not None and entry.number > sheet.header_row):
        heading += f": {_clip(_joined(sheet.columns), 600)}"
    return [heading]


def _place(entry: _Entry) -> str:
    if entry.sheet:
        return f"row {entry.number}{entry.tag}"
    return f"page {entry.page}, line {entry.number}" if entry.page else f"line {entry.number}"


def _neighbour(entry: _Entry) -> str:
    return f"  {entry.number}{entry.tag}: {_clip(entry.parts[0], 200)}"


def _fold(text: str) -> bytes:
    return unicodedata.normalize("NFKC", text).encode()


def _excerpts(entry: _Entry, search: _Search) -> Iterator[tuple[int, str]]:
    """The position and surroundings of each match. Matches that one excerpt shows count as one."""
    # A line for each cell lets ^ and $ mean a cell's ends.
    cells = entry.row.cells if entry.row else ()
    if not search(_fold("\n".join(texts_of(cells)) if cells else "".join(entry.parts)), 0):
        return
    if len(entry.parts[0]) <= _EXCERPT:
        yield entry.position, entry.parts[0]
        return
    folded = [_fold(part) for part in entry.parts]
    data, starts = b"".join(folded), list(accumulate(map(len, folded), initial=0))
    at = 0
    for count in range(MAX_MATCHES + 1):
        match = search(data, at) if at < len(data) else None
        if match is None and count:
            return
        hit = min(match.start(), len(data) - 1) if match else 0
        index = bisect_right(starts, hit) - 1
        letters = len(folded[index][: hit - starts[index]].decode(errors="ignore"))
        first = max(0, letters - _EXCERPT // 3)
        text = "".join(entry.parts[index : index + 2])
        lead, end = "…" if first or index else "", first + _EXCERPT
        yield entry.position + index, f"{lead}{text[first:end]}{'…' if end < len(text) else ''}"
        at = max(match.end() if match else len(data), hit + len(_fold(text[letters:end])), hit + 1)


def _compile(pattern: str) -> _Search:
    if not pattern or len(pattern) > 1_000:
        raise BadInput(
            "bad_pattern",
            Phrase(
                "The pattern must have between 1 and 1,000 characters.",
                "검색 패턴은 1자 이상 1,000자 이하여야 합니다.",
            ),
        )
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    options.never_capture = True
    # A full-width bracket folds to a plain one, which must not become an operator.
    letters = unicodedata.normalize("NFC", pattern.encode(errors="replace").decode())
    folded = b"".join(
        letter.encode() if letter.isascii() else re2.escape(_fold(letter)) for letter in letters
    )
    try:
        search: _Search = re2.compile(b"(?m)" + folded, options).search
    except re2.error as error:
        why = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise BadInput(
            "bad_pattern",
            Phrase(
                f"The pattern is not a valid RE2 expression ({why.replace('(?m)', '')}). "
                "Put a backslash before punctuation that is meant literally. "
                "Lookaround and backreferences are not available.",
                f"검색 패턴이 올바른 RE2 정규식이 아닙니다({why.replace('(?m)', '')}). "
                "문장 부호 앞에는 \\를 붙여 주세요.",
            ),
        ) from error
    return search
