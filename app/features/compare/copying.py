"""`/copy`: proposes one channel's records for each of the selected channels."""

import asyncio
import re
from dataclasses import replace

from ...changes.model import DesiredRecord
from ...changes.service import ChannelJob
from ...core.errors import BadInput
from ...core.phrases import Phrase, joined
from ...packs.pack import Pack
from ...records.across import read_each
from ...records.reader import Reader
from ...records.shape import Shape
from ..command import command
from ..context import RunContext
from ..replies import escape, propose_in, say_preview, unread_warning
from ..resources import find_resource, why_not_importable
from .differences import Difference, pair_up, read_portable
from .places import find_place, two_places


@command(
    "copy",
    "RESOURCE FROM",
    Phrase(
        "Preview a copy from another channel or environment",
        "다른 채널이나 환경에서 복사할 내용을 미리 봅니다",
    ),
    "proposes",
    hint="FROM is a channel",
)
async def copy_records(context: RunContext, text: str) -> None:
    context.require_editor()
    services, pack = context.services, context.services.pack
    resource, _, origin = text.partition(" ")
    if not origin:
        names = ", ".join(name for name in pack.config.resources if not why_not_importable(Shape(pack, name)))
        detail = Phrase(
            f"Say what to copy ({names}) and from where: /copy RESOURCE FROM.",
            f"복사할 대상({names})과 원본 채널을 적어 주세요: /copy RESOURCE FROM.",
        )
        raise BadInput("bad_command", detail)
    shape = _find_copyable(pack, resource)
    origin, channels = re.sub(r"(?i)^from ", "", origin), context.require_channels()
    several = len(channels) > 1
    source = await find_place(context, origin) if several else (await two_places(context, "", origin))[1]
    # An environment alone means that each channel gets what it has there itself.
    is_own = several and origin.strip('"“”@') == source.caller.environment
    template = (
        [] if is_own else await read_portable(Reader(services.db, services.gateway, source.caller), shape)
    )

    async def job_in(channel: str) -> ChannelJob:
        reader, theirs = Reader(services.db, services.gateway, context.caller.in_channel(channel)), template
        if is_own:
            there = replace(source.caller, channel=channel)
            theirs = await read_portable(Reader(services.db, services.gateway, there), shape)
        difference = await asyncio.to_thread(
            pair_up, shape, pack.hooks, await read_portable(reader, shape), theirs
        )
        extra = len(difference.only_a)
        note = Phrase(
            f"Records that only this channel has are left as they are: {extra:,}.",
            f"이 채널에만 있는 {extra:,}건은 그대로 둡니다.",
        )
        return ChannelJob(_wanted(shape, difference), [note] if extra else [], reader=reader)

    jobs, unread = await read_each(services.gateway, channels, job_in)
    name = source.caller.environment if is_own else str(source)
    if not any(job.records for job in jobs.values()):
        none = Phrase(
            f"There is nothing to copy from {escape(name)}.", f"{escape(name)}에서 복사할 것이 없습니다."
        )
        notes = [unread_warning(unread)] if several else next(iter(jobs.values())).warnings
        await context.journal.say(joined([none, *notes]))
        return
    title = Phrase(f"Copy {shape.name} from {name}", f"{name}에서 {shape.name} 복사")
    await say_preview(context, await propose_in(context, "copy", title, jobs, unread))


def _find_copyable(pack: Pack, text: str) -> Shape:
    shape = find_resource(pack, text)
    if why := why_not_importable(shape):
        detail = Phrase(
            f"{shape.name} cannot be copied: {why}.", f"{shape.name} 항목은 복사할 수 없습니다. {why.ko}."
        )
        raise BadInput("not_importable", detail)
    return shape


def _wanted(shape: Shape, difference: Difference) -> list[DesiredRecord]:
    """Lists updates first, so that a key that the source has twice is set aside and overwrites nothing."""
    records = []
    for pair in difference.changed:
        names = [name for name in pair.fields if name in shape.updatable or not shape.described]
        wanted = DesiredRecord(
            shape.name, {name: pair.b.values.get(name) for name in names}, pair.a.id, named=True
        )
        if masked := ", ".join(sorted(pair.a.masked.intersection(names))):
            wanted.left_out = Phrase(
                f"Replacing {masked} could erase the hidden values in it.",
                f"{masked} 필드를 바꾸면 그 안의 숨겨진 값이 지워질 수 있습니다.",
            )
        if names:
            records.append(wanted)
    new = (shape.writable(each.values, "create") for each in difference.only_b)
    return records + [DesiredRecord(shape.name, values, create_only=True, named=True) for values in new]
