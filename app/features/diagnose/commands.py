"""`/diagnose`: checks one channel or all of them, and shows the result."""

from ...core.errors import NotFound, TooLarge
from ...core.phrases import Language, Phrase
from ...core.text import fold, new_id
from ..channels import note_read, switch_to
from ..command import Command
from ..context import RunContext
from . import Diagnosis, diagnose, fleet, render
from .fleet_activity import means_all, show_fleet


async def diagnose_all(context: RunContext, containing: str, language: Language) -> tuple[str, str]:
    """Returns a summary whose length does not grow with the channels, and the ID of the whole's activity."""
    every = await context.services.channels.list(context.caller)
    chosen = [each for each in every if fold(containing) in fold(f"{each.id} {each.name}")]
    if not chosen:
        detail = context.words("There is no channel to diagnose.", "진단할 채널이 없습니다.")
        raise NotFound("no_channels", detail)
    if len(chosen) > fleet.MAX_CHANNELS:
        detail = context.words(
            f"Up to {fleet.MAX_CHANNELS} channels are diagnosed at once. Narrow them: /diagnose all TEXT.",
            f"한 번에 {fleet.MAX_CHANNELS}개까지 진단합니다. /diagnose all 검색어 로 범위를 좁히세요.",
        )
        raise TooLarge("too_many_channels", detail)
    await note_read(context, [each.id for each in chosen])
    return await show_fleet(context, chosen, language)


async def show_diagnosis(context: RunContext, query: str | None) -> tuple[Diagnosis, str]:
    """Returns the diagnosis and the ID of the activity that shows it."""
    channel = await context.services.channels.find(context.caller, query or context.require_channel())
    chat = context.journal.chat
    if chat.channel is None and not context.worker:
        await switch_to(context, channel)
    await note_read(context, [channel.id])
    caller = context.caller.in_channel(channel.id)
    diagnosis = await diagnose(context.services.gateway, caller, channel.name, chat.language)
    activity = new_id("diagnosis")
    if not context.worker:
        await context.journal.show(activity, "diagnosis", diagnosis.model_dump(mode="json"))
    return diagnosis, activity


async def _diagnose(context: RunContext, query: str) -> None:
    first, _, containing = query.partition(" ")
    names = (each.name for each in await context.services.channels.list(context.caller)) if containing else ()
    # A channel may well be named All Stars.
    if means_all(first) and not any(query.casefold() in name.casefold() for name in names):
        summary, activity = await diagnose_all(context, containing, context.journal.chat.language)
        await context.journal.say(summary, covers=activity)
        return
    diagnosis, activity = await show_diagnosis(context, query or None)
    await context.journal.say(render(diagnosis, context.journal.chat.language), covers=activity)


COMMANDS = [
    Command("diagnose", "[ID|all]", Phrase("Check a channel's set-up", "채널 설정을 진단합니다"), _diagnose)
]
