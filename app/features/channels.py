"""`/channel` and `/channels`: lists channels, and chooses the one that a chat works on."""

import re

from ..core.phrases import Phrase
from ..core.text import fold, new_id, plain, storable
from ..sessions import chats
from ..upstream.channels import ChannelInfo
from .command import Command
from .context import RunContext

_CHANNELS_LISTED = 200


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


def named_by_user(context: RunContext, channel: ChannelInfo, query: str) -> bool:
    """A file, an API reply or an inbound event can name a channel too, and must not move the chat."""
    run = context.journal.run
    if run.kind != "message":
        return False
    said = fold(run.input["text"])
    names = [channel.id, channel.name] + ([query] if len(query.strip()) > 3 else [])
    patterns = (r"\s*".join(map(re.escape, fold(name).split())) for name in names if name.strip())
    return any(re.search(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", said) for pattern in patterns)


async def _channel(context: RunContext, query: str) -> None:
    channel = await context.services.channels.find(context.caller, query or context.require_channel())
    await switch_to(context, channel)
    name = f"**{plain(channel.name)}** ({plain(channel.id)})"
    await context.journal.say(
        context.words(f"This chat works on {name}.", f"이 대화의 채널은 {name} 입니다.")
    )


async def _channels(context: RunContext, query: str) -> None:
    every = await context.services.channels.list(context.caller)
    found = [each for each in every if query.casefold() in f"{each.id} {each.name}".casefold()]
    if not found:
        none = context.words(
            "No channel is listed. Name one: `/channel ID`.",
            "목록에 채널이 없습니다. `/channel ID` 로 지정하세요.",
        )
        await context.journal.say(none)
        return
    lines = [context.words("| ID | Name |", "| ID | 이름 |"), "|---|---|"]
    lines += [f"| {plain(each.id)} | {plain(each.name)} |" for each in found[:_CHANNELS_LISTED]]
    if (more := len(found) - _CHANNELS_LISTED) > 0:
        lines.append(
            context.words(f"\n{more} more: `/channels TEXT`.", f"\n{more}개 더 있음: `/channels 검색어`.")
        )
    await context.journal.say("\n".join(lines))


COMMANDS = [
    Command("channel", "ID", Phrase("Choose this chat's channel", "이 대화의 채널을 선택합니다"), _channel),
    Command("channels", "[TEXT]", Phrase("List your channels", "내 채널 목록을 봅니다"), _channels),
]
