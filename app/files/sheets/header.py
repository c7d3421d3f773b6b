"""Finds where a sheet's table begins and ends: the header under the titles, the footnotes under the data."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..formats.marks import split_link
from ..parsed import EMPTY, Cell, Row

_SAMPLE_ROWS = 120
_LOOK_AHEAD = 12
_LONGEST_LABEL = 60
# Words that tip the balance between two rows of the same shape. A header needs none of them.
_HEADER_WORDS = re.compile(
    r"(inquiry |user |product |item )?(q|a|id|no\.?|name|title|questions?|answers?|reply|category|type|code"
    r"|description|content|instruction|status|price|amount|email|url|tags?|keywords?)"
    r"|((문의|질문|답변|안내|고객|상품|예상) ?|[대중소])?(질문|답변|문의|응답|제목|내용|유형|분류|구분"
    r"|카테고리|키워드|번호|순번|이름|항목|설명|멘트|비고|코드|상태|가격|금액)",
    re.IGNORECASE,
)
_TITLE_WORDS = re.compile(
    r"\b(faqs?|q&a|(report|list|export)$)|^(author|version|(prepared|created|exported|generated) (by|on))\b"
    r"|자주 ?(묻는|하는)|(목록|현황|보고서|모음|양식)$|^(작성자|작성일자?|버전|기준일)$|^# ",
    re.IGNORECASE,
)
_FIGURE = re.compile(
    r"[-+(]?[$€£₩¥]? ?\d[\d.,/:' \-T]*[%)원€]?|\d{4}년 ?\d+월 ?\d+일|true|false", re.IGNORECASE
)
_FOOTNOTE = re.compile(
    r"[※*†©]|# |//|```|주\s*\d*\s*[):.]|\(?(출처|자료|참고|비고|주의|단위|작성일?|작성자|문의처)\s*[:)]"
    r"|(notes?|sources?|disclaimer|n\.b\.)\s*\d*:|(generated|exported|printed|last updated)"
    r"( on| by| at| from|:)|copyright\b|이하 ?여백|- ?끝 ?-|end of (report|file|data)|\(\d+ rows?\b",
    re.IGNORECASE,
)
_UNIT = re.compile(r"[-–—%$€£₩¥]|\(.{1,12}\)|\[.{1,12}\]|[천만억]? ?원|[개건명일]|KRW|USD|EUR|kg|[cmk]m")
TOTAL = re.compile(r"(grand |sub)?totals?:?|합\s*계|총\s*계|소\s*계|총합|계", re.IGNORECASE)


def filled(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row.cells) if cell is not EMPTY]


def _is_figure(cell: Cell) -> bool:
    """Whether a cell is a number, date, flag or error, typed by the file or only spelled, as in csv."""
    if cell.error or (cell.value is not None and not isinstance(cell.value, str)):
        return True
    return len(cell.text) < 40 and _FIGURE.fullmatch(cell.text.strip()) is not None


@dataclass(slots=True)
class RowShape:
    """What a row looks like: which columns it fills, which hold figures, and how many hold usual headings."""

    row: Row
    columns: set[int]
    figures: set[int]
    words: int
    labels: bool
    """Every cell is a short text, as in a header."""
    titled: bool

    @classmethod
    def of(cls, row: Row) -> "RowShape":
        texts = {index: split_link(row.cells[index].text.strip())[0] for index in filled(row)}
        figures = {index for index in texts if _is_figure(row.cells[index])}
        # Periods that rise from left to right are labels: `Region, 2023, 2024, 2025`.
        periods = [texts[index] for index in sorted(figures)]
        if 1 < len(periods) < len(texts) and all(re.fullmatch(r"(19|20)\d\d", text) for text in periods):
            figures = set() if all(int(b) - int(a) == 1 for a, b in pairwise(periods)) else figures
        short = all(len(text) <= _LONGEST_LABEL and not text.endswith(":") for text in texts.values())
        words = sum(_HEADER_WORDS.fullmatch(text) is not None for text in texts.values())
        titled = _TITLE_WORDS.search(next(iter(texts.values()))[:200]) is not None
        return cls(row, set(texts), figures, words, short and not figures, titled)


class Top:
    """The first rows of a sheet. `spanning` holds the numbers of rows with cells merged across columns."""

    def __init__(self, rows: Sequence[Row], spanning: Collection[int]) -> None:
        self._shapes = [RowShape.of(row) for row in rows[:_SAMPLE_ROWS]]
        self._spanning = spanning
        wide = [shape for shape in self._shapes if len(shape.columns) > 1]
        uses = Counter(index for shape in wide for index in shape.columns)
        self._usual = {index for index, count in uses.items() if count * 2 >= len(wide)}

    def start(self) -> int:
        """Finds the index of the table's first row. Those before it are titles."""
        shapes = self._shapes
        wide = [at for at, shape in enumerate(shapes) if len(shape.columns) > 1]
        if not wide or self._is_list_with_remarks(wide):
            return self._start_of_list()
        return next((at for at in wide if not self._is_title(at)), wide[0])

    def is_header(self, at: int) -> bool:
        shape, below = self._shapes[at], self._shapes[at + 1 :]
        texts = [cell.text for cell in shape.row.cells]
        alike = sum([cell.text for cell in other.row.cells] == texts for other in below)
        if alike and alike * 2 >= len(below) and shape.words < len(shape.columns):
            return False
        if not shape.figures or self._labels_figures(at):
            return True
        if shape.words * 2 >= len(shape.columns) and all(shape.words > row.words for row in below):
            return True
        return shape.figures != shape.columns and not shape.figures & self._figure_columns(at)

    def has_units(self, header: int) -> bool:
        """Whether the row under the header only gives the units of columns of figures."""
        if header + 2 >= len(self._shapes):
            return False
        shape = self._shapes[header + 1]
        units = all(_UNIT.fullmatch(shape.row.cells[index].text.strip()) for index in shape.columns)
        return units and not shape.figures and shape.columns <= self._figure_columns(header + 1)

    def _is_list_with_remarks(self, wide: list[int]) -> bool:
        """Whether this is one column under its own header, with something jotted beside a few of its rows."""
        first = self._shapes[wide[0]]
        few = len(wide) * 4 < len(self._shapes)
        return wide[0] > 0 and few and not first.words and not self._gap(wide[0])

    def _start_of_list(self) -> int:
        """Finds the start of a single column, where only its wording tells a title from a header."""
        first = self._shapes[0]
        sentence = len(_first_text(first.row).split()) > 2
        for at, shape in enumerate(self._shapes[1:5] if not first.words else (), 1):
            signs = (first.titled or sentence) + self._gap(at) + shape.words
            if signs > 1 and shape.labels and at + 1 < len(self._shapes):
                return at
        return 0

    def _is_title(self, at: int) -> bool:
        """Whether to pass over a row of several cells, because a row below is plainly a better header."""
        shape = self._shapes[at]
        cover = len(shape.columns & self._usual)
        spans = shape.row.number in self._spanning
        for later in range(at + 1, min(at + _LOOK_AHEAD, len(self._shapes) - 1)):
            other = self._shapes[later]
            other_cover = len(other.columns & self._usual)
            if not other.labels or other_cover < cover or (shape.words > other.words and not spans):
                continue
            named = other.words > shape.words and other.words * 2 >= len(other.columns)
            marked = named or self._labels_figures(later)
            if other_cover > cover:
                weak = cover * 2 <= len(self._usual) or shape.titled or not shape.labels
                if marked or self._gap(later) or weak or (spans and later == at + 1):
                    return True
            elif not shape.words:
                # Between rows of one shape it takes two signs.
                signs = self._gap(later) + marked + (shape.titled or not shape.labels)
                if signs > 1:
                    return True
        return False

    def _gap(self, at: int) -> bool:
        """Whether a blank row comes before this one, in a sheet that is not double-spaced."""
        numbers = [shape.row.number for shape in self._shapes[at - 1 : at + 3]]
        steps = [b - a for a, b in pairwise(numbers)]
        return steps[0] > 1 and (len(steps) == 1 or 1 in steps[1:])

    def _figure_columns(self, at: int) -> set[int]:
        below = self._shapes[at + 1 : at + 9]
        figures = Counter(index for shape in below for index in shape.figures)
        uses = Counter(index for shape in below for index in shape.columns)
        return {index for index, count in figures.items() if count * 4 >= uses[index] * 3}

    def _labels_figures(self, at: int) -> bool:
        shape = self._shapes[at]
        return bool((shape.columns - shape.figures) & self._figure_columns(at))


def end_of_table(rows: Sequence[Row], width: int) -> int:
    """Finds the first total or footnote among the rows under a header. In doubt, a row is data."""
    end = _first_footnote(rows, width)
    if end > 2 and TOTAL.fullmatch(_first_text(rows[end - 1])):
        above, total = RowShape.of(rows[end - 2]), RowShape.of(rows[end - 1])
        if len(total.columns - total.figures) == 1 and total.figures & above.figures:
            return end - 1
    return end


def _first_footnote(rows: Sequence[Row], width: int) -> int:
    sparse = max(1, width // 3)
    tail = len(rows)
    while tail > max(1, len(rows) - 30) and _is_remark(rows[tail - 1], sparse):
        tail -= 1
    if tail == len(rows):
        return tail
    body = [RowShape.of(row) for row in rows[max(0, tail - _SAMPLE_ROWS) : tail]]
    has_sparse_rows = any(len(shape.columns) <= sparse for shape in body)
    has_gaps = sum(b.row.number - a.row.number > 1 for a, b in pairwise(body)) * 3 > len(body)
    figure_columns = set.intersection(*(shape.figures for shape in body))
    # Words strewn under columns of figures are no records, and neither are the scraps around them.
    strewn = len(rows) - tail > 1 and len({filled(row)[0] for row in rows[tail:]}) > 1
    if width > 3 and strewn and any(figure_columns.intersection(filled(row)) for row in rows[tail:]):
        return tail
    for at in range(tail, len(rows)):
        texts = [_first_text(row) for row in rows[at:]]
        after_gap = rows[at].number - rows[at - 1].number > 1 and not has_gaps
        if any(text.endswith("?") for text in texts):
            continue
        if (after_gap and not has_sparse_rows) or (_FOOTNOTE.match(texts[0]) and (width > 1 or after_gap)):
            return at
    return len(rows)


def _is_remark(row: Row, sparse: int) -> bool:
    columns = filled(row)
    return len(columns) <= sparse and not _is_figure(row.cells[columns[0]])


def _first_text(row: Row) -> str:
    return row.cells[filled(row)[0]].text.strip()
