"""Guesses which column gives which field, from similar headers and from what the columns hold.

A guess is only ever shown to a person. An import itself matches headers exactly: see `mapping`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice

from ...files.parsed import Sheet
from ...files.sheets.cells import header_key
from ...records.fields import Field
from ...records.shape import Shape
from ...records.values import as_text, loose
from . import mapping

MOST_COLUMNS = 100
_ROWS_READ = 2000
_ALIKE = 0.75


@dataclass(frozen=True)
class Column:
    """What a column holds in a sheet's first rows."""

    header: str
    texts: list[str]
    """Its different texts, in the order in which they first stand."""
    filled: int

    @property
    def is_prose(self) -> bool:
        """Whether most rows hold words of their own, as a title or an answer does."""
        worded = sum(any(map(str.isalpha, text)) for text in self.texts)
        return self.filled > 0 and worded * 2 > self.filled

    @property
    def length(self) -> float:
        return sum(map(len, self.texts)) / (len(self.texts) or 1)


def columns_of(sheet: Sheet) -> list[Column]:
    rows = list(islice((row for row in sheet.rows if not row.hidden), _ROWS_READ))
    found = []
    for at, header in enumerate(sheet.columns[:MOST_COLUMNS]):
        texts = [text for row in rows if (text := row.cells[at].text.strip())]
        found.append(Column(header, list(dict.fromkeys(texts)), len(texts)))
    return found


def choices_of(field: Field) -> list[str]:
    """Returns the texts that a field takes, if it takes only a few."""
    if field.is_list:
        return []
    return [label for label, _ in field.choices] or (["true", "false"] if field.types == {"boolean"} else [])


def guess(
    shape: Shape, names: Sequence[str], sheet: Sheet, columns: Sequence[Column]
) -> tuple[dict[str, int], float]:
    """Returns the likeliest column of each of the fields `names`, and how much speaks for this resource."""
    exact = mapping.match(shape, sheet, only=False).columns
    found = {name: at for name, at in exact.items() if at < len(columns)}
    weight = float(len(found))
    scored = (
        (_likeness(shape, name, column), name, at) for name in names for at, column in enumerate(columns)
    )
    for score, name, at in sorted(scored, key=lambda each: -each[0]):
        if score >= _ALIKE and name not in found and at not in found.values():
            found[name], weight = at, weight + score * 0.9
    for name in mapping.needed(shape):
        field = shape.field(name)
        free = [at for at, column in enumerate(columns) if column.is_prose and at not in found.values()]
        if (
            free
            and name not in found
            and field.types <= {"string"}
            and not (choices_of(field) or field.rule.ref)
        ):
            found[name] = free[0] if name in shape.key else max(free, key=lambda at: columns[at].length)
    return found, weight


def _likeness(shape: Shape, name: str, column: Column) -> float:
    field, header = shape.field(name), header_key(column.header)[:60]
    known = {loose(each) for label, value in field.choices for each in (label, as_text(value))}
    if known and 0 < len(column.texts) <= 2 * len(known) and known >= {*map(loose, column.texts)}:
        return 0.95
    best = 0.0
    for alias in map(header_key, [name, field.steps[-1], *shape.resource.columns.get(name, ())]):
        shorter, longer = sorted((alias, header), key=len)
        # Two Korean letters make a word. In English they would be found anywhere.
        if len(shorter.encode()) >= 4 and shorter in longer:
            best = max(best, _ALIKE + 0.2 * len(shorter) / len(longer))
        elif (matcher := SequenceMatcher(None, alias, header)).quick_ratio() >= _ALIKE:
            best = max(best, matcher.ratio() * 0.95)
    return best
