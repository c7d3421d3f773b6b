"""`/channel` and `/channels`: lists channels, and chooses the one that a chat works on."""

import re
from collections.abc import Callable, Sequence

import sqlalchemy as sa

from ..core.errors import Blocked
from ..core.events import Activity
from ..core.phrases import Phrase, joined
from ..core.text import fold, new_id, plain
from ..sessions import chats
from ..sessions.journal import Journal
from ..sessions.runs import Run
from ..upstream.channels import ChannelInfo, as_selection
from .command import command
from .context import RunContext

_CHANNELS_LISTED = 200


class ChosenChannel(Activity):
    type = "channel"
    id: str
    name: str
    environment: str


async def switch_to(journal: Journal, channel: ChannelInfo, *, only_if_unset: bool = False) -> None:
    """Makes `channel` the one that the chat works on. With `only_if_unset`, an earlier choice stands."""
    moved = False

    def move(chat: chats.Chat) -> None:
        nonlocal moved
        if moved := chat.channels != [channel.id] and not (only_if_unset and chat.channel):
            chats.select(chat, {channel.id: channel.name})

    if journal.chat.channels != [channel.id]:
        await _update_channels(journal, move)
    if moved:
        shown = ChosenChannel(id=channel.id, name=channel.name, environment=journal.chat.environment)
        await journal.show(new_id("channel"), shown)


async def select_channels(journal: Journal, channels: Sequence[ChannelInfo]) -> None:
    """Makes `channels` the chat's selection. Only the user's own choice may be passed here."""
    selection = as_selection(channels)
    await _update_channels(journal, lambda chat: chats.select(chat, selection))


async def note_read(journal: Journal, channels: list[str]) -> None:
    """Remembers that the chat has seen other channels' data, which could find its way into a write."""

    def unnoted(chat: chats.Chat) -> list[str]:
        known = {*chat.selection, *chat.also_read}
        return [each for each in channels if each not in known]

    if unnoted(journal.chat):
        await _update_channels(journal, lambda chat: chat.also_read.extend(unnoted(chat)))


async def _update_channels(journal: Journal, change: Callable[[chats.Chat], None]) -> None:
    """Applies `change` to the stored chat, and to the run's copy only once that is committed.

    It starts from the stored row, so that tools which run side by side do not undo each other's change.
    """

    def work(connection: sa.Connection) -> chats.Chat:
        change(new := chats.get(connection, journal.chat.id, None))
        chats.save_selection(connection, new)
        return new

    new = await journal.transact(work)
    for name in chats.SELECTION_COLUMNS:
        setattr(journal.chat, name, getattr(new, name))


async def select_for_model(context: RunContext, query: str) -> ChannelInfo:
    """Switches the chat at the model's request. Only the user's own message can replace a channel."""
    journal, channel = context.journal, await context.services.channels.find(context.caller, query)
    await switch_to(journal, channel, only_if_unset=not _named_by_user(journal.run, channel, query))
    if (current := journal.chat.channel) != channel.id:
        detail = Phrase(
            f"This chat works on channel {current}. It switches only to one that the user's message names.",
            f"이 대화의 채널은 {current}입니다. 사용자가 메시지에 적은 채널로만 바꿀 수 있습니다.",
        )
        raise Blocked("channel_not_named", detail)
    return channel


def _named_by_user(run: Run, channel: ChannelInfo, query: str) -> bool:
    """Tells whether the user typed the channel. A file, an API reply or an inbound event does not count."""
    if run.kind != "message":
        return False
    said = fold(run.input["text"])
    names = [channel.id, channel.name] + ([query] if len(query.strip()) > 3 else [])
    patterns = (r"\s*".join(map(re.escape, fold(name).split())) for name in names if name.strip())
    return any(re.search(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", said) for pattern in patterns)


@command("channel", "ID", Phrase("Choose this chat's channel", "이 대화의 채널을 선택합니다"))
async def choose_channel(context: RunContext, query: str) -> None:
    channel = await context.services.channels.find(context.caller, query or context.require_channel())
    await switch_to(context.journal, channel)
    name = f"**{plain(channel.name)}** ({plain(channel.id)})"
    await context.journal.say(Phrase(f"This chat works on {name}.", f"이 대화의 채널은 {name} 입니다."))


@command("channels", "[TEXT]", Phrase("List your channels", "내 채널 목록을 봅니다"))
async def list_channels(context: RunContext, query: str) -> None:
    every = await context.services.channels.list(context.caller)
    found = [each for each in every if query.casefold() in f"{each.id} {each.name}".casefold()]
    lines = [Phrase("| ID | Name |", "| ID | 이름 |"), "|---|---|"]
    lines += [f"| {plain(each.id)} | {plain(each.name)} |" for each in found[:_CHANNELS_LISTED]]
    if (more := len(found) - _CHANNELS_LISTED) > 0:
        lines.append(Phrase(f"\n{more} more: `/channels TEXT`.", f"\n{more}개 더 있음: `/channels 검색어`."))
    none = Phrase(
        "No channel is listed. Name one: `/channel ID`.",
        "목록에 채널이 없습니다. `/channel ID` 로 지정하세요.",
    )
    await context.journal.say(joined(lines, "\n") if found else none)
