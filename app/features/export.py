"""`/export`: writes the selected channels' records as a workbook."""

import asyncio
from collections.abc import Iterator, Mapping
from typing import Any

from ..changes.model import RECORD_BYTES
from ..core.calls import Record
from ..core.errors import BadInput
from ..core.identity import Caller
from ..core.phrases import Phrase, joined
from ..files.workbook import write_workbook
from ..records.across import named, read_each
from ..records.cells import ID_COLUMN, origin_mark, to_cell
from ..records.fields import Field
from ..records.reader import Reader
from ..records.shape import Shape
from ..records.whole import ShownRecords, read_shown
from ..tables.names import CHANNEL
from .command import command
from .context import RunContext
from .replies import FileCard, escape, unread_warning
from .resources import find_resource, why_not_importable


@command(
    "export",
    "RESOURCE",
    Phrase("Download records as a workbook", "레코드를 엑셀 파일로 내보냅니다"),
    "reads",
    hint="as Excel",
)
async def export(context: RunContext, resource: str) -> None:
    services, caller, channels = context.services, context.caller, context.require_channels()
    if not resource:
        names = ", ".join(services.pack.config.resources)
        detail = Phrase(f"Say what to export: {names}.", f"내보낼 대상을 적어 주세요: {names}.")
        raise BadInput("unknown_resource", detail)
    shape = find_resource(services.pack, resource)
    read, unread = await read_each(
        services.gateway,
        channels,
        lambda each: read_shown(Reader(services.db, services.gateway, caller.in_channel(each)), shape.name),
    )
    count = sum(len(records.shown) for records in read.values())
    async with services.files.turns.take(caller.principal.user, count * RECORD_BYTES):
        data = await asyncio.to_thread(workbook_of, read, caller, with_channel=len(channels) > 1)
    where = f"{len(read)}-channels" if len(channels) > 1 else next(iter(channels))
    file = FileCard.of(await context.add_file(f"{shape.name}-{where}.xlsx".replace("/", "-"), data))
    await context.journal.show(file.id, file)
    text = Phrase(f"Records exported: {count:,}. {file.link()}", f"{count:,}건을 내보냈습니다. {file.link()}")
    gaps = [unread_warning(unread)] if unread else []
    if cut_off := {channel: records.cut_off for channel, records in read.items() if records.cut_off}:
        cut = Phrase("This is only a part of the list.", "목록의 일부만 담겼습니다.")
        whose = joined(["(", escape(named(cut_off)), ")"], "") if len(channels) > 1 else ""
        gaps.append(joined([cut, whose, escape(next(iter(cut_off.values())))]))
    await context.journal.say(joined([text, *gaps], "\n\n"), covers=None if gaps else file.id)


def workbook_of(read: Mapping[str, ShownRecords], caller: Caller, *, with_channel: bool) -> bytes:
    """Writes a sheet that an import takes back. Its last column has each ID, marked with its origin."""
    shape = next(iter(read.values())).shape
    fields = _columns(shape, [record for records in read.values() for record in records.shown.values()])

    def rows() -> Iterator[list[Any]]:
        for channel, records in read.items():
            mark, first = origin_mark(caller.in_channel(channel), shape.name), [channel] * with_channel
            for record_id, record in records.shown.items():
                cells = [*first, *(to_cell(field, field.of(record)) for field in fields)]
                yield [*cells, f"{record_id}{mark}"] if shape.id_of(records.stored[record_id]) else cells

    header = [*(field.path for field in fields), *([] if shape.resource.single else [ID_COLUMN])]
    return write_workbook({shape.name: ([CHANNEL] * with_channel + header, rows())})


def _columns(shape: Shape, records: list[Record]) -> list[Field]:
    """Returns the fields that an import takes back, or every field where nothing can be imported."""
    present = dict.fromkeys(name for record in records for name in record)
    names = [name for name in shape.fields if name in present or not records]
    if why_not_importable(shape) or not shape.described:
        names = list(dict.fromkeys([*names, *present]))
    tops = (shape.paths.get(name) or Field((name,), {}, None) for name in names if name != ID_COLUMN)
    return [column for field in tops for column in _spread(shape, field, records)]


def _spread(shape: Shape, field: Field, records: list[Record]) -> list[Field]:
    """Gives an object a column for each of its fields, if the pack names one of them by a dotted path."""
    resource, inside = shape.resource, f"{field.path}."
    named = [path for path in (*resource.key, *resource.columns, *resource.fields) if path.startswith(inside)]
    objects = [value for record in records if (value := field.of(record)) is not None] if named else []
    if not named or not all(isinstance(each, dict) and not any("." in n for n in each) for each in objects):
        return [field]
    names = [path.removeprefix(inside).partition(".")[0] for path in named]
    names = [*(field.properties or (name for each in objects for name in each)), *names]
    paths = (inside + name for name in dict.fromkeys(names))
    inner = (shape.field(path) for path in paths if shape.can_write(path) and not shape.hides(path))
    return [column for each in inner for column in _spread(shape, each, records)] or [field]
