"""`/channel` and `/channels`: lists channels, and chooses the one that a chat works on."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice

import sqlalchemy as sa

from ..core.events import Activity
from ..core.phrases import Phrase, joined
from ..core.text import new_id, plain
from ..sessions import chats
from ..sessions.journal import Journal
from ..upstream.channels import ChannelInfo, as_selection
from .command import command
from .context import RunContext

_CHANNELS_LISTED = 200
_CHANNELS_NAMED = 3


class ChosenChannel(Activity):
    type = "channel"
    id: str
    name: str
    environment: str


class Selection(Activity):
    """Several channels that the chat now works on. `channels` names only the first few."""

    type = "selection"
    channels: list[ChosenChannel]
    ids: list[str]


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
    """Makes `channels` the chat's selection, and shows it. Only the user's own choice may be passed here."""
    selection, environment = as_selection(channels), journal.chat.environment
    if len(selection) == 1:
        await switch_to(journal, channels[0])
    elif list(selection) != journal.chat.channels:
        await _update_channels(journal, lambda chat: chats.select(chat, selection))
        first = islice(selection.items(), _CHANNELS_NAMED)
        named = [ChosenChannel(id=key, name=name, environment=environment) for key, name in first]
        if selection:
            await journal.show(new_id("selection"), Selection(channels=named, ids=list(selection)))


def name_some(selection: Mapping[str, str]) -> Phrase:
    """Names the first few channels in Markdown, and counts the rest."""
    first = islice(selection.items(), _CHANNELS_NAMED)
    names = ", ".join(f"**{plain(name[:80])}** ({plain(key)})" for key, name in first)
    more = len(selection) - _CHANNELS_NAMED
    return (
        Phrase(f"{names} and {more:,} more", f"{names} 외 {more:,}개") if more > 0 else Phrase(names, names)
    )


def first_only(chat: chats.Chat) -> Phrase | None:
    """Returns what a job that works in one channel must say in a chat that has several."""
    if not chat.more_channels:
        return None
    count = len(chat.channels)
    return Phrase(
        f"This covers only channel {chat.channel}, the first of the {count:,} that are selected.",
        f"선택한 채널 {count:,}개 중 첫 번째인 {chat.channel} 채널만 대상으로 합니다.",
    )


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


@command("channel", "ID", Phrase("Choose this chat's channel", "이 대화의 채널을 선택합니다"), "selects")
async def choose_channel(context: RunContext, query: str) -> None:
    channel = await context.services.channels.find(context.caller, query or context.require_channel())
    await switch_to(context.journal, channel)
    name = f"**{plain(channel.name)}** ({plain(channel.id)})"
    await context.journal.say(Phrase(f"This chat works on {name}.", f"이 대화의 채널은 {name} 입니다."))


@command("channels", "[TEXT]", Phrase("List your channels", "내 채널 목록을 봅니다"), "reads")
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
