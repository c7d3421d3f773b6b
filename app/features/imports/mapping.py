"""Decides which column of a sheet gives which field, and which resource a sheet is for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...core.errors import BadInput
from ...core.phrases import Phrase
from ...files.parsed import Sheet, column_letter
from ...files.sheets.cells import header_key
from ...records.shape import Shape

_HEADERS_NAMED = 40


@dataclass(frozen=True)
class Match:
    """The column that gives each field of a resource."""

    shape: Shape
    sheet: Sheet
    columns: dict[str, int]
    rank: int
    """How far down their lists of aliases the matched headers stand."""

    @property
    def missing(self) -> list[str]:
        """The fields without which no record can be created."""
        return [name for name in needed(self.shape) if name not in self.columns]

    @property
    def can_find_records(self) -> bool:
        key = self.shape.resource.key
        return bool(self.columns) and (self.shape.resource.single or key[0] in self.columns)


def needed(shape: Shape) -> list[str]:
    return list(dict.fromkeys([*shape.resource.key[:1], *shape.required]))


def match(shape: Shape, sheet: Sheet, mapping: Mapping[str, str | None] | None = None) -> Match:
    """Pairs fields with columns by header. With a `mapping`, only key and required fields are added to it."""
    columns: dict[str, int] = {}
    for name, header in (mapping or {}).items():
        if name not in shape.fields and shape.described:
            known = ", ".join(shape.fields)
            detail = Phrase(
                f"{shape.name} has no field {name[:80]!r}. "
                f"A mapping goes from field to column. Fields: {known}.",
                f"{shape.name}에는 {name[:80]!r} 필드가 없습니다. "
                f"매핑은 필드에서 열로 적습니다. 필드: {known}.",
            )
            raise BadInput("bad_mapping", detail)
        if header:
            columns[name] = _named_column(sheet, header)
    keys = [header_key(header) for header in sheet.columns]
    essential = {*shape.resource.key, *shape.required}
    options = sorted(
        (rank, order, name, at)
        for order, name in enumerate(dict.fromkeys([*shape.resource.columns, *shape.fields]))
        if name in shape.fields and (not mapping or (name in essential and name not in mapping))
        for rank, alias in enumerate(map(header_key, [name, *shape.resource.columns.get(name, ())]))
        for at, key in enumerate(keys)
        if key == alias
    )
    total = 0
    for rank, _, name, at in options:
        if name not in columns and at not in columns.values():
            columns[name], total = at, total + rank
    return Match(shape, sheet, dict(sorted(columns.items(), key=lambda pair: pair[1])), total)


def best(shapes: Sequence[Shape], sheet: Sheet) -> Match | None:
    """Picks the resource with most matching headers. The sheet's name, then earlier aliases, break a tie."""
    matches = [each for each in (match(shape, sheet) for shape in shapes) if each.can_find_records]
    return min(
        matches,
        key=lambda m: (
            -len(m.columns),
            bool(m.missing),
            header_key(sheet.name) != header_key(m.shape.name),
            m.rank,
        ),
        default=None,
    )


def require_unambiguous(found: Match) -> None:
    keys = [header_key(header) for header in found.sheet.columns]
    for at in found.columns.values():
        if keys.count(keys[at]) > 1:
            _named_column(found.sheet, found.sheet.columns[at])


def headers(sheet: Sheet) -> str:
    named = ", ".join(header[:60] for header in sheet.columns[:_HEADERS_NAMED])
    return named + (", …" if sheet.columns[_HEADERS_NAMED:] else "")


def needs(shape: Shape) -> str:
    """Lists each needed field, with a few of the headers that give it."""
    aliases = shape.resource.columns
    names = needed(shape) or list(shape.fields)
    return ", ".join(
        f"{name} ({' / '.join(aliases[name][:3])})" if aliases.get(name) else name for name in names
    )


def letter(sheet: Sheet, at: int) -> str:
    return column_letter(sheet.first_column + at)


def _named_column(sheet: Sheet, header: str) -> int:
    found = [at for at, text in enumerate(sheet.columns) if header_key(text) == header_key(header)]
    found = found or [at for at in range(len(sheet.columns)) if letter(sheet, at) == header]
    if not found:
        detail = Phrase(
            f"Sheet {sheet.name} has no column {header[:80]!r}. Its columns: {headers(sheet)}.",
            f"{sheet.name} 시트에 {header[:80]!r} 열이 없습니다. 시트의 열: {headers(sheet)}.",
        )
        raise BadInput("bad_mapping", detail)
    if len(found) > 1:
        letters = [letter(sheet, at) for at in found]
        detail = Phrase(
            f"Columns {' and '.join(letters)} of sheet {sheet.name} are both headed {header[:80]!r}. "
            "Rename one, or map it by its letter.",
            f"{sheet.name} 시트의 {', '.join(letters)}열은 제목이 모두 {header[:80]!r}입니다. "
            "하나의 이름을 바꾸거나 열 문자로 지정하세요.",
        )
        raise BadInput("ambiguous_column", detail)
    return found[0]
