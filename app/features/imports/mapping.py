"""Decides which column of a sheet gives which field, and which resource a sheet is for."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ...core.errors import BadInput
from ...core.phrases import Phrase
from ...files.parsed import Sheet, column_letter
from ...files.sheets.cells import header_key
from ...records.cells import ID_COLUMN, is_marked_id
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
    id_column: int | None = None
    """The column that says which record a row is."""
    id_is_mapped: bool = False
    """Whether a person named that column. Otherwise it is an export's, and counts only where it came from."""

    @property
    def missing(self) -> list[str]:
        """The fields without which no record can be created."""
        return [name for name in needed(self.shape) if not self._gives(name)]

    @property
    def can_find_records(self) -> bool:
        key = self.shape.resource.key
        known = self.shape.resource.single or self.id_column is not None or self._gives(key[0])
        return bool(self.columns) and known

    def _gives(self, path: str) -> bool:
        return any(f"{path}.".startswith(f"{each}.") or each.startswith(f"{path}.") for each in self.columns)


def needed(shape: Shape) -> list[str]:
    return list(dict.fromkeys([*shape.resource.key[:1], *shape.required]))


def match(
    shape: Shape, sheet: Sheet, mapping: Mapping[str, str | None] | None = None, *, only: bool = True
) -> Match:
    """Pairs fields with columns by header. If `only`, just key and required fields join a `mapping`."""
    mapping = dict(mapping or {})
    id_header = mapping.pop(ID_COLUMN, None) or mapping.pop(id_field(shape), None)
    id_column = named_column(sheet, id_header) if id_header else _exported_ids(sheet)
    columns: dict[str, int] = {}
    for name, header in mapping.items():
        require_field(shape, name)
        if header:
            columns[name] = named_column(sheet, header)
    keys = {at: header_key(header) for at, header in enumerate(sheet.columns) if at != id_column}
    essential = {*shape.key, *shape.required} if mapping and only else None
    dotted = [header.strip() for header in sheet.columns if "." in header]
    options = sorted(
        (rank, order, name, at)
        for order, name in enumerate(dict.fromkeys([*shape.resource.columns, *shape.paths, *dotted]))
        if shape.can_write(name) and name not in mapping and (essential is None or name in essential)
        for rank, alias in enumerate(map(header_key, [name, *shape.resource.columns.get(name, ())]))
        for at, key in keys.items()
        if key == alias
    )
    total = 0
    for rank, _, name, at in options:
        if name not in columns and at not in columns.values():
            columns[name], total = at, total + rank
    ordered = dict(sorted(columns.items(), key=lambda pair: pair[1]))
    return Match(shape, sheet, ordered, total, None if shape.resource.single else id_column, bool(id_header))


def require_field(shape: Shape, name: str) -> None:
    if not shape.can_write(name) and shape.described:
        known = ", ".join(shape.fields)
        detail = Phrase(
            f"{shape.name} has no field {name[:80]!r}. A mapping goes from field to column. Fields: {known}.",
            f"{shape.name}에는 {name[:80]!r} 필드가 없습니다. 매핑은 필드에서 열로 적습니다. 필드: {known}.",
        )
        raise BadInput("bad_mapping", detail)


def id_field(shape: Shape) -> str:
    """Returns the name under which a mapping gives the column of IDs."""
    return ID_COLUMN if shape.resource.id in shape.fields else shape.resource.id


def unused_ids(found: Match) -> str | None:
    """Returns the header of a column that may hold the records' IDs, but is not taken to."""
    shape = found.shape
    if (
        found.id_column is not None
        or shape.resource.single
        or shape.id_has_parents
        or "update" not in shape.allowed
    ):
        return None
    free = (header for at, header in enumerate(found.sheet.columns) if at not in found.columns.values())
    return next(
        (header for header in free if header_key(header) in ("id", header_key(shape.resource.id))), None
    )


def _exported_ids(sheet: Sheet) -> int | None:
    """Finds an export's column of IDs. A column `_id` from another program is not one."""
    at = sheet.columns.index(ID_COLUMN) if ID_COLUMN in sheet.columns else None
    texts = [] if at is None else [text for row in sheet.rows if (text := row.cells[at].text.strip())]
    return at if not texts or any(map(is_marked_id, texts)) else None


def best(shapes: Sequence[Shape], sheet: Sheet, mapping: Mapping[str, str | None] | None) -> Match | None:
    """Picks the resource with most matching headers. The sheet's name, then earlier aliases, break a tie."""
    named = (mapping or {}).keys()
    fit = [s for s in shapes if all(s.can_write(n) or n in (ID_COLUMN, id_field(s)) for n in named)]
    tried = (match(shape, sheet, mapping, only=False) for shape in fit or shapes)
    matches = [each for each in tried if each.can_find_records]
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


def require_unambiguous(found: Match, mapped: Collection[str] = ()) -> None:
    keys = [
        None if at == found.id_column else header_key(text) for at, text in enumerate(found.sheet.columns)
    ]
    for name, at in found.columns.items():
        if name not in mapped and keys.count(keys[at]) > 1:
            named_column(found.sheet, found.sheet.columns[at])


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


def named_column(sheet: Sheet, header: str) -> int:
    found = [at for at, text in enumerate(sheet.columns) if header_key(text) == header_key(header)]
    if len(found) > 1 and ID_COLUMN in (sheet.columns[at] for at in found):
        found = [at for at in found if (sheet.columns[at] == ID_COLUMN) == (header == ID_COLUMN)]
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
