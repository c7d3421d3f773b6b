"""The mapping card, on which a person says which column gives which field. It sends `/import`."""

import asyncio
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from pydantic import BaseModel

from ...core.errors import BadInput
from ...core.events import Activity
from ...core.phrases import Phrase, joined, localize
from ...core.text import new_id, storable
from ...files.parsed import Sheet
from ...files.sheets.cells import header_key
from ...files.store import File
from ...packs.pack import Pack
from ...records.shape import Shape
from ...sessions import mappings
from ..context import RunContext
from ..replies import FileCard, shorten
from ..resources import find_importable
from . import guessing, mapping
from .choices import Choices
from .reading import FileImport, importable

_MOST_RESOURCES = 30
_MOST_FIELDS = 60
_MOST_VALUES = 20
_SAMPLES = 3


class ColumnView(BaseModel):
    header: str
    letter: str
    name: str
    """What `/import` calls it: its header or, if another column has the same, its letter."""
    samples: list[str]
    values: list[str]
    """Its different texts, if they are few."""


class FieldView(BaseModel):
    name: str
    needed: bool
    choices: list[str]
    by_header: bool
    """`/import` finds it a column unless it is told not to."""
    column: int | None
    constant: str | None
    values: dict[str, str]


class Target(BaseModel):
    resource: str
    fields: list[FieldView]


class MappingCard(Activity):
    type = "mapping"
    file: dict[str, str | int]
    sheet: str
    rows: int
    columns: list[ColumnView]
    targets: list[Target]
    """The resources that can be imported into, the likeliest first."""
    remembered: bool
    problem: str | None
    """What was wrong with the mapping that was sent."""


async def offer(context: RunContext, file: File, given: Choices, problem: BadInput | None = None) -> None:
    """Shows the card for a file's largest sheet. Other clients get the command that the card would send."""
    journal, sheet = context.journal, await _largest_sheet(context, file)
    earlier = None if given.maps else await _remembered(context, sheet, given)
    columns, targets = await asyncio.to_thread(_describe, context.services.pack, sheet, earlier or given)
    card = MappingCard(
        file=FileCard.of(file).model_dump(),
        sheet=storable(sheet.name),
        rows=len(sheet.rows),
        columns=columns,
        targets=targets,
        remembered=earlier is not None,
        problem=storable(localize(problem.detail, journal.chat.language)) if problem and given.maps else None,
    )
    card_id = new_id("mapping")
    await journal.show(card_id, card)
    if earlier:
        advice, offered = (
            Phrase("You mapped these headers before:", "같은 열 제목에 전에 쓰신 매핑입니다:"),
            earlier,
        )
    else:
        advice = Phrase("Check this guess, then send it:", "아래는 추측한 매핑입니다. 확인한 뒤 보내세요:")
        guessed = (each for each in targets[0].fields if each.column is not None or each.needed)
        named = {each.name: "?" if each.column is None else columns[each.column].name for each in guessed}
        offered = Choices(targets[0].resource, dict(named))
    journal.refusal = problem.code if problem else None
    command = f"    /import {' '.join(offered.arguments().split())}"
    await journal.say(joined([problem.detail if problem else "", advice, command], "\n\n"), covers=card_id)


async def remember(context: RunContext, file: File, given: Choices) -> list[Phrase]:
    """Keeps a mapping that has worked. Without one, returns a note if these headers were mapped before."""
    sheet = await _largest_sheet(context, file)
    if given.maps:
        work = partial(
            mappings.store, chat_id=context.journal.chat.id, key=_key(sheet), arguments=given.arguments()
        )
        await context.journal.transact(work)
    elif await _remembered(context, sheet, given):
        note = Phrase(
            "Columns were matched by their headers. To use your earlier mapping of them, send /map.",
            "열 제목으로 필드를 찾았습니다. 같은 열 제목에 전에 쓰신 매핑을 쓰려면 /map 을 보내세요.",
        )
        return [note]
    return []


async def _largest_sheet(context: RunContext, file: File) -> Sheet:
    sheets = FileImport(file).choose((await context.services.files.parsed(file)).sheets, None)
    return max(sheets, key=lambda sheet: len(sheet.rows))


async def _remembered(context: RunContext, sheet: Sheet, given: Choices) -> Choices | None:
    """Returns the user's last mapping of these headers, unless it is for another resource than `given`."""
    pack, owner = context.services.pack, context.journal.chat.owner
    if arguments := await context.services.db.read(partial(mappings.find, owner=owner, key=_key(sheet))):
        earlier = Choices.parse(arguments)
        # The pack may have changed since.
        with suppress(BadInput):
            if (
                len({find_importable(pack, each.resource).name for each in (earlier, given) if each.resource})
                < 2
            ):
                return earlier
    return None


def _key(sheet: Sheet) -> str:
    """Names a set of headers in any order. Headers that repeat are mapped by letter, so then order counts."""
    keys = list(map(header_key, sheet.columns))
    named = sorted(keys) if len({*keys}) == len(keys) else [str(sheet.first_column), *keys]
    return hashlib.sha256(ascii(named).encode()).hexdigest()


def _describe(pack: Pack, sheet: Sheet, choices: Choices) -> tuple[list[ColumnView], list[Target]]:
    columns = guessing.columns_of(sheet)
    named = find_importable(pack, choices.resource).name if choices.resource else None
    shapes = sorted(importable(pack), key=lambda shape: shape.name != named)[:_MOST_RESOURCES]
    weighed = [
        _target(shape, sheet, columns, choices if named in (None, shape.name) else Choices())
        for shape in shapes
    ]
    weighed.sort(key=lambda each: (each[0].resource != named, -each[1]))
    keys = list(map(header_key, sheet.columns))
    views = []
    for at, column in enumerate(columns):
        letter, few = mapping.letter(sheet, at), len(column.texts) <= _MOST_VALUES and column.length <= 60
        views.append(
            ColumnView(
                header=storable(shorten(column.header, 80)),
                letter=letter,
                name=storable(column.header)
                if keys.count(keys[at]) == 1 and len(column.header) <= 200
                else letter,
                samples=[storable(shorten(text, 80)) for text in column.texts[:_SAMPLES]],
                values=list(map(storable, column.texts)) if few else [],
            )
        )
    return views, [target for target, _ in weighed]


def _target(
    shape: Shape, sheet: Sheet, columns: Sequence[guessing.Column], choices: Choices
) -> tuple[Target, float]:
    """Returns a resource's fields with what was chosen or is guessed for each, and how well it fits."""
    needed, by_header = mapping.needed(shape), mapping.match(shape, sheet, only=False).columns
    inner = [path for path in shape.paths if shape.can_write(path) and not shape.field(path).properties]
    names = list(dict.fromkeys([*needed, *by_header, *shape.resource.columns, *inner]))[:_MOST_FIELDS]
    found, weight = guessing.guess(shape, names, sheet, columns)
    if choices.maps:
        chosen = {name: _column_of(sheet, header) for name, header in choices.columns.items()}
        kept = {name: at for name, at in found.items() if name in by_header or name in needed}
        found = {name: at for name, at in kept.items() if at not in chosen.values()}
        found = {name: at for name, at in (found | chosen).items() if at is not None and at < len(columns)}
        names = list(dict.fromkeys([*names, *(name for name in found if shape.can_write(name))]))
        weight += sum(name in names for name in chosen)
    if "update" in shape.allowed and not (shape.resource.single or shape.id_has_parents):
        names.append(mapping.id_field(shape))
    fields = [
        FieldView(
            name=name,
            needed=name in needed,
            choices=guessing.choices_of(shape.field(name))[:100],
            by_header=name in by_header,
            column=None if name in choices.constants else found.get(name),
            constant=choices.constants.get(name),
            values=choices.values.get(name, {}),
        )
        for name in dict.fromkeys(names)
    ]
    # A sheet is seldom for a resource that has only one record.
    return Target(resource=shape.name, fields=fields), weight - shape.resource.single


def _column_of(sheet: Sheet, header: str | None) -> int | None:
    try:
        return mapping.named_column(sheet, header) if header else None
    except BadInput:
        return None
