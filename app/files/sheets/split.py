"""Finds where a second table begins on a sheet, under blank rows. In doubt, the first table goes on."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..parsed import Row
from .header import RowShape, filled

_SAMPLE = 8
# A sheet with more gaps than this spaces out its rows or its groups, and is not a stack of tables.
_MOST_GAPS = 500
_SENTENCE = re.compile(r"[.?!。]$|(니다|[어아에예세해까나]요)$")
# What stands in a column of figures without being its heading.
_NO_FIGURE = re.compile(
    r"n/?a|tb[ad]|none|free|unknown|pending|call|ask|sold out|\W+"
    r"|없음|무료|미정|품절|문의|협의|별도.*|해당 ?없음",
    re.IGNORECASE,
)


def split_tables(rows: list[Row]) -> list[list[Row]]:
    """Parts the rows into tables, each with the titles above it."""
    gaps = [at for at, (a, b) in enumerate(pairwise(rows), 1) if b.number - a.number > 1]
    if not gaps or len(gaps) > _MOST_GAPS:
        return [rows]
    starts = [0]
    above: list[RowShape] = []
    title = None
    for start, end in pairwise([0, *gaps, len(rows)]):
        block = rows[start : min(end, start + _SAMPLE + 3)]
        skipped = next((at for at, row in enumerate(block[:3]) if len(filled(row)) > 1), None)
        if skipped is None:
            title = start if end - start == 1 else None
            continue
        shapes = [RowShape.of(row) for row in block[skipped:]]
        if len(shapes) > 1 and shapes[0].labels and not shapes[0].titled:
            if not above:
                above = shapes if _is_table(shapes) else []
            elif _is_another(shapes, above, titled=bool(skipped) or title is not None):
                starts.append(start if title is None else title)
                above = shapes
        title = None
    return [rows[start:end] for start, end in pairwise([*starts, len(rows)])]


def _is_table(shapes: Sequence[RowShape]) -> bool:
    """Whether the first rows are a table, and not a few facts such as the author and the date."""
    header, body = shapes[0], shapes[1:]
    if header.words * 2 >= len(header.columns) and header.words > body[0].words:
        return True
    wide = len(header.columns) > 2 or len(body) > 1
    return wide and bool(header.words or _figure_columns(body) & header.columns or _heads_sentences(shapes))


def _is_another(shapes: Sequence[RowShape], above: Sequence[RowShape], titled: bool) -> bool:
    header, body = shapes[0], shapes[1:]
    texts, earlier = _texts(header), _texts(above[0])
    if texts == earlier or any(_SENTENCE.search(text) for text in texts.values()):
        return False
    if any(_NO_FIGURE.fullmatch(text) for text in texts.values()) and header.words < 2:
        return False
    used = set().union(*(shape.columns for shape in above))
    # A row of data with one cell more or less does not have rows of just that width under it.
    own_width = all(shape.columns == header.columns for shape in body) and header.columns != used
    certain = (
        header.words > max(1, *(shape.words for shape in (*body, *above[1:]))),
        len(set(texts.values()) & set(earlier.values())) * 2 >= len(texts),
        bool(_figure_columns(body) & header.columns),
        own_width and not header.columns <= used,
    )
    new_word = header.words > max(shape.words for shape in (*body, *above[1:]))
    return any(certain) or new_word + own_width + titled + _heads_sentences(shapes) > 1


def _texts(shape: RowShape) -> dict[int, str]:
    return {at: shape.row.cells[at].text.strip().casefold() for at in shape.columns}


def _figure_columns(body: Sequence[RowShape]) -> set[int]:
    return set.intersection(*(shape.figures for shape in body))


def _heads_sentences(shapes: Sequence[RowShape]) -> bool:
    """Whether the first row has a bare label over a column of sentences."""
    header, body = _texts(shapes[0]), [_texts(shape) for shape in shapes[1:]]
    return any(
        not _SENTENCE.search(label) and all(_SENTENCE.search(row.get(at, "")) for row in body)
        for at, label in header.items()
    )
