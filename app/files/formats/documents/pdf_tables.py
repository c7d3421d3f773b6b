"""Finds the tables on a page of a PDF, which stores only where each word and line is drawn."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from .pdf_page import Box, Line, Word

# Lines this near, in points, touch.
_NEAR = 3.0
_MOST_RULES, _MOST_CELLS = 1_000, 20_000


@dataclass
class Table:
    edges: list[float]
    """Where each column begins."""
    cells: dict[tuple[int, int], list[str]] = field(default_factory=dict)
    """The lines of text in each cell, by its row and column."""
    spans: dict[tuple[int, int], tuple[int, int]] = field(default_factory=dict)
    """How many rows and columns a merged cell takes."""


def with_tables(lines: list[Line], rules: list[Box]) -> list[Line | Table]:
    """Puts each table in the place of its first word, and takes its words out of the lines."""
    frames = [frame for frame in _frames(rules) if frame.holds_a_table(lines)]
    items: list[Line | Table] = []
    for line in lines:
        outside: list[Word] = []
        written: set[tuple[int, int, int]] = set()
        for word in line.words:
            frame = next((frame for frame in frames if frame.box.holds(word.box)), None)
            if frame is None:
                outside.append(word)
                continue
            if not frame.table.cells:
                items.append(frame.table)
            texts = frame.table.cells.setdefault(place := frame.place(word), [])
            if (id(frame), *place) not in written:
                written.add((id(frame), *place))
                texts.append("")
            texts[-1] += word.text
        if outside:
            items.append(Line(outside, line.size, line.bold))
    return list(_with_aligned(items))


class _Frame:
    """Ruled lines that touch each other. Where a line is missing, two cells are one."""

    def __init__(self, levels: list[Box], uprights: list[Box]) -> None:
        rules = levels + uprights
        self.box = box = Box(
            *(pick(rule[at] for rule in rules) for at, pick in enumerate((min, min, max, max)))
        )
        # Korean reports leave the outer sides of a table open.
        self.xs = _distinct([box.left, box.right, *(rule.left for rule in uprights)])
        self.ys = _distinct([box.top, box.bottom, *(rule.top for rule in levels)])
        self.table = Table(self.xs[:-1])
        self._owners: dict[tuple[int, int], tuple[int, int]] = {}
        if len(self.xs) * len(self.ys) > _MOST_CELLS:
            return
        above = {(_nearest(self.ys, r.top), c) for r in levels for c in _covered(self.xs, r.left, r.right)}
        beside = {
            (c, _nearest(self.xs, r.left)) for r in uprights for c in _covered(self.ys, r.top, r.bottom)
        }
        for row in range(len(self.ys) - 1):
            for column in range(len(self.xs) - 1):
                owner = (row, column)
                if column and owner not in beside:
                    owner = self._owners[row, column - 1]
                elif row and owner not in above:
                    owner = self._owners[row - 1, column]
                self._owners[row, column] = owner
                self.table.spans[owner] = (row - owner[0] + 1, column - owner[1] + 1)

    def place(self, word: Word) -> tuple[int, int]:
        row = bisect_right(self.ys, (word.box.top + word.box.bottom) / 2, 1, len(self.ys) - 1) - 1
        column = bisect_right(self.xs, (word.box.left + word.box.right) / 2, 1, len(self.xs) - 1) - 1
        return self._owners[row, column]

    def holds_a_table(self, lines: list[Line]) -> bool:
        """Whether its words fill a good part of its cells, unlike those of a chart or a page's border."""
        if len(self.xs) < 3 or not self._owners:
            return False
        filled = {self.place(word) for line in lines for word in line.words if self.box.holds(word.box)}
        return len({column for _, column in filled}) > 1 and len(filled) * 5 >= len(self.table.spans)


def _frames(rules: list[Box]) -> Iterator[_Frame]:
    levels = _joined(rule for rule in rules if rule.top == rule.bottom)
    flipped = _joined(Box(r.top, r.left, r.bottom, r.right) for r in rules if r.top != r.bottom)
    uprights = [Box(r.top, r.left, r.bottom, r.right) for r in flipped]
    if len(levels) + len(uprights) > _MOST_RULES:
        return
    groups: list[tuple[set[Box], list[Box]]] = []
    for upright in uprights:
        crossed = {
            level
            for level in levels
            if level.left - _NEAR <= upright.left <= level.right + _NEAR
            and upright.top - _NEAR <= level.top <= upright.bottom + _NEAR
        }
        touching = [group for group in groups if not group[0].isdisjoint(crossed)]
        groups = [group for group in groups if group[0].isdisjoint(crossed)]
        others = [rule for _, rules in touching for rule in rules]
        groups.append((crossed.union(*(group[0] for group in touching)), [*others, upright]))
    yield from (_Frame(list(crossed), own) for crossed, own in groups if len(crossed) > 1)


def _joined(levels: Iterable[Box]) -> list[Box]:
    """Joins the pieces that a level line is drawn in."""
    levels = list(levels)
    heights = _distinct([rule.top for rule in levels])
    joined: list[Box] = []
    for at, left, right in sorted((_nearest(heights, rule.top), rule.left, rule.right) for rule in levels):
        if joined and joined[-1].top == heights[at] and left <= joined[-1].right + _NEAR:
            joined[-1] = joined[-1]._replace(right=max(right, joined[-1].right))
        else:
            joined.append(Box(left, heights[at], right, heights[at]))
    return joined


def _distinct(places: list[float]) -> list[float]:
    kept: list[float] = []
    for place in sorted(places):
        if not kept or place - kept[-1] > _NEAR:
            kept.append(place)
    return kept


def _nearest(places: list[float], place: float) -> int:
    return max(0, bisect_right(places, place) - 1)


def _covered(places: list[float], start: float, end: float) -> range:
    """Gives the gaps between `places` that a line from `start` to `end` runs along."""
    return range(bisect_left(places, start - 2 * _NEAR), bisect_right(places, end + 2 * _NEAR) - 1)


def _with_aligned(items: list[Line | Table]) -> Iterator[Line | Table]:
    """Finds the tables that have no upright lines: three or more lines whose wide gaps stand in a column."""
    split = [_chunks(item) if isinstance(item, Line) else [] for item in items]
    at = 0
    while at < len(items):
        rows = [split[at]]
        while len(rows[0]) > 1 and at + len(rows) < len(items) and _fits(rows[0], split[at + len(rows)]):
            rows.append(split[at + len(rows)])
        # A list's numbers or bullets stand apart from its text, too.
        if len(rows) < 3 or (len(rows[0]) == 2 and all(len(row[0].text.strip()) < 4 for row in rows[:1])):
            yield items[at]
            at += 1
            continue
        table = Table([chunk.box.left for chunk in rows[0]])
        for number, row in enumerate(rows):
            table.cells |= {(number, _column(rows[0], chunk)): [chunk.text] for chunk in row}
        yield table
        at += len(rows)


def _chunks(line: Line) -> list[Word]:
    chunks = [Word(line.words[0].text, line.words[0].box)]
    for before, word in pairwise(line.words):
        if word.box.left - before.box.right > 1.2 * line.size:
            chunks.append(Word(word.text, word.box))
        else:
            chunks[-1] = Word(chunks[-1].text + word.text, chunks[-1].box._replace(right=word.box.right))
    return chunks if len(chunks) <= 50 else []


def _fits(header: list[Word], row: list[Word]) -> bool:
    columns = [_column(header, chunk) for chunk in row]
    return len(row) > 1 and len(row) * 2 > len(header) and -1 not in columns and len(set(columns)) == len(row)


def _column(header: list[Word], chunk: Word) -> int:
    """Gives the one heading that a chunk stands under, or -1."""
    over = [
        at
        for at, head in enumerate(header)
        if head.box.left < chunk.box.right and chunk.box.left < head.box.right
    ]
    return over[0] if len(over) == 1 else -1
