"""Choosing a chat's channel, and diagnosing one."""

import re
import unicodedata

from pydantic import Field

from ..core.errors import Blocked, NotFound, Problem, TooLarge
from ..core.text import Language, compact_json, new_id, storable
from ..diagnosis import Diagnosis, diagnose, fleet, render
from ..sessions import chats
from ..upstream.channels import ChannelInfo
from .context import RunContext
from .fleets import means_all, show_fleet
from .tool import Arguments, tool


class Select(Arguments):
    query: str = Field(description="A channel's ID or name")


class Diagnose(Arguments):
    channel: str | None = Field(None, description="ID, name or all; omit for this chat's channel")


@tool
async def select_channel(context: RunContext, arguments: Select) -> str:
    """Set the channel that this chat works on."""
    channel = await context.kit.channels.find(context.caller, arguments.query)
    current = context.journal.chat.channel
    if current not in (None, channel.id) and not _named_by_user(context, channel, arguments.query):
        detail = (
            f"This chat works on channel {current}. It switches only to one that the user's message names."
        )
        raise Blocked("channel_not_named", detail)
    await switch_to(context, channel)
    return f"This chat now works on channel {channel.id}, {compact_json(channel.name)}."


@tool
async def diagnose_channel(context: RunContext, arguments: Diagnose) -> str:
    """Check a channel's set-up: what is active, and what is missing or broken. The user sees the full
    result. A chat with no channel takes this one."""
    if means_all(arguments.channel or ""):
        return (await diagnose_all(context, "", "en"))[0]
    try:
        diagnosis, _ = await show_diagnosis(context, arguments.channel)
    except Problem as problem:
        if problem.code != "channel_forbidden":
            raise
        own = ", or no `channel` for this chat's" if context.journal.chat.channel else ""
        raise Blocked(problem.code, f"{problem.detail} Give one ID or one name alone{own}.") from None
    return render(diagnosis, "en")


async def diagnose_all(context: RunContext, containing: str, language: Language) -> tuple[str, str]:
    """Returns a summary whose length does not grow with the channels, and the ID of the whole's activity."""
    every = await context.kit.channels.list(context.caller)
    chosen = [each for each in every if _fold(containing) in _fold(f"{each.id} {each.name}")]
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
    channel = await context.kit.channels.find(context.caller, query or context.require_channel())
    chat = context.journal.chat
    if chat.channel is None and not context.worker:
        await switch_to(context, channel)
    await note_read(context, [channel.id])
    caller = context.caller.in_channel(channel.id)
    diagnosis = await diagnose(context.kit.gateway, caller, channel.name, chat.language)
    activity = new_id("diagnosis")
    if not context.worker:
        await context.journal.show(activity, "diagnosis", diagnosis.model_dump(mode="json"))
    return diagnosis, activity


async def switch_to(context: RunContext, channel: ChannelInfo) -> None:
    chat = context.journal.chat
    if chat.channel == channel.id:
        return
    chats.retarget(chat, channel.id, storable(channel.name))
    values = {"channel": chat.channel, "channel_name": chat.channel_name, "also_read": chat.also_read}
    await context.journal.transact(lambda connection: chats.update(connection, chat.id, **values))
    shown = {"id": channel.id, "name": channel.name, "environment": chat.environment}
    await context.journal.show(new_id("channel"), "channel", shown)


async def note_read(context: RunContext, channels: list[str]) -> None:
    """Remembers that the chat has seen other channels' data, which could find its way into a write."""
    chat = context.journal.chat
    if new := [each for each in channels if each != chat.channel and each not in chat.also_read]:
        chat.also_read = [*chat.also_read, *new]
        await context.journal.transact(lambda c: chats.update(c, chat.id, also_read=chat.also_read))


def _named_by_user(context: RunContext, channel: ChannelInfo, query: str) -> bool:
    """A file, an API reply or an inbound event can name a channel too, and must not move the chat."""
    run = context.journal.run
    if run.kind != "message":
        return False
    said = _fold(run.input["text"])
    names = [channel.id, channel.name] + ([query] if len(query.strip()) > 3 else [])
    patterns = (r"\s*".join(map(re.escape, _fold(name).split())) for name in names if name.strip())
    return any(re.search(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", said) for pattern in patterns)


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


TOOLS = [select_channel, diagnose_channel]
