"""`/export`: writes a channel's records as a workbook."""

import asyncio

from ..core.calls import Record
from ..core.errors import BadInput
from ..core.phrases import Phrase, joined
from ..files.workbook import write_workbook
from ..guardrails.redaction import hide_fields
from ..records.listing import list_records
from ..records.shape import Shape
from ..records.snapshot import Reader
from .command import command
from .context import RunContext
from .replies import FileCard, escape
from .resources import find_resource, why_not_importable


@command("export", "RESOURCE", Phrase("Download records as a workbook", "레코드를 엑셀 파일로 내보냅니다"))
async def export(context: RunContext, resource: str) -> None:
    services, caller, channel = context.services, context.caller, context.require_channel()
    if not resource:
        names = ", ".join(services.pack.config.resources)
        detail = Phrase(f"Say what to export: {names}.", f"내보낼 대상을 적어 주세요: {names}.")
        raise BadInput("unknown_resource", detail)
    shape = find_resource(services.pack, resource)
    listing = await list_records(services.gateway, caller, shape.name)
    records = listing.records
    if (
        shape.resource.get
        and shape.described
        and any(n not in each for each in records for n in shape.required)
    ):
        reader = Reader(services.db, services.gateway, caller)
        await reader.fill_in(shape.name, filter(None, map(shape.id_of, records)))
        records = list(reader.snapshots[shape.name].records.values())
    data = await asyncio.to_thread(lambda: _workbook(shape, hide_fields(records, services.pack.config.hide)))
    file = FileCard.of(await context.add_file(f"{shape.name}-{channel}.xlsx".replace("/", "-"), data))
    await context.journal.show(file.id, file)
    count = len(records)
    text = Phrase(f"Records exported: {count:,}. {file.link()}", f"{count:,}건을 내보냈습니다. {file.link()}")
    if not listing.complete:
        cut = Phrase("This is only a part of the list.", "목록의 일부만 담겼습니다.")
        text = joined([text, joined([cut, escape(listing.reason or "")])], "\n\n")
    await context.journal.say(text, covers=file.id if listing.complete else None)


def _workbook(shape: Shape, records: list[Record]) -> bytes:
    """Writes the fields that an import takes back, or every field where nothing can be imported."""
    present = dict.fromkeys(name for record in records for name in record)
    names = [name for name in shape.fields if name in present or not records]
    if why_not_importable(shape) or not shape.described:
        names = list(dict.fromkeys([*names, *present]))
    return write_workbook({shape.name: (names, ([record.get(name) for name in names] for record in records))})
