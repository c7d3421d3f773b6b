"""`/select`, the channels that a message names, and the card on which the model suggests others."""

import asyncio
import re
from collections.abc import Sequence

import sqlalchemy as sa

from ...core.errors import Blocked, NotFound, UpstreamError
from ...core.events import Activity, Draft
from ...core.phrases import Phrase, joined
from ...core.text import compact_json, fold, new_id
from ...sessions import log
from ...sessions.chats import Chat
from ...upstream.channels import ChannelInfo
from ..channels import name_some, select_channels
from ..command import command, split_command
from ..context import RunContext
from .mentions import Mentions, find_mentions, may_name_channels
from .queries import find_channels

_SUGGESTION_ID = re.compile("suggestion_[0-9a-f]{16}")
_USAGE = Phrase(
    "Select others with `/select 1004 1007`, `/select 1004-1023`, `/select all` or part of a name.",
    "`/select 1004 1007`, `/select 1004-1023`, `/select all` 또는 이름의 일부로 채널을 선택합니다.",
)


class Suggestion(Activity):
    """Channels that the model would work on. They are selected only if the user sends `command`."""

    type = "channel_suggestion"
    channels: list[ChannelInfo]
    command: str


@command("select", "CHANNELS", Phrase("Select several channels", "여러 채널을 선택합니다"), "selects")
async def select(context: RunContext, text: str) -> None:
    journal, directory = context.journal, context.services.channels
    if _SUGGESTION_ID.fullmatch(text):
        await select_channels(
            journal, await directory.find_all(context.caller, await _suggested(context, text))
        )
    elif text:
        await select_channels(journal, await find_channels(directory, context.caller, text))
    selection = journal.chat.selection
    count, names = len(selection), name_some(selection)
    said = Phrase(f"Channels selected: {count:,}. {names}", f"채널 {count:,}개를 선택했습니다. {names.ko}")
    if not selection:
        said = Phrase("No channel is selected.", "선택한 채널이 없습니다.")
    await journal.say(said if text else joined([said, _USAGE], "\n\n"))


async def select_named(context: RunContext) -> None:
    """Selects the channels that the user's message names beyond doubt, and tells the model."""
    journal, chat = context.journal, context.journal.chat
    if "retry_of" in journal.run.input or not (not chat.channel or may_name_channels(_typed(context))):
        return
    try:
        named = (await _mentions(context)).certain
    except (UpstreamError, Blocked):
        return  # The message may need no channel. If it does, the tool that lists them says what is wrong.
    if named and {each.id for each in named} != set(chat.channels):
        before = f" Until now it was {chat.channel}." if len(chat.channels) == 1 else ""
        await select_channels(journal, named)
        await journal.append(Draft("note", {"text": f"As the user named: {_for_model(chat)}{before}"}))


async def select_for_model(context: RunContext, query: str) -> str:
    """Selects channels that the user named or has selected. For any other, it asks the user on a card."""
    journal = context.journal
    channels = await find_channels(context.services.channels, context.caller, query)
    if await named_by_user(context, channels, query):
        await select_channels(journal, channels)
        return _for_model(journal.chat)
    card = new_id("suggestion")
    await journal.show(card, Suggestion(channels=channels, command=f"/select {card}"))
    return (
        f"Nothing is selected yet (channel_not_named). A card asks the user to confirm {len(channels)} "
        "channel(s). Say so, and stop: you go on after their click."
    )


async def named_by_user(context: RunContext, channels: Sequence[ChannelInfo], query: str) -> bool:
    """Tells whether the user chose `channels`, which `query` found. A file or an event does not count."""
    others = {each.id for each in channels} - set(context.journal.chat.channels)
    if not others:
        return True
    mentions = await _mentions(context, channels)
    # "Maple" names Maple Outfitters. A word that fits many channels, or is part of a word, names none.
    word = rf"(?<![a-z0-9]){re.escape(fold(query))}(?![a-z0-9])"
    by_word = len(channels) == 1 and len(fold(query)) > 3 and fold(query) != fold(channels[0].id)
    return others <= mentions.possible or (
        by_word and bool(re.search(word, mentions.words) and re.search(word, fold(channels[0].name)))
    )


async def confirmed_now(context: RunContext) -> bool:
    """Tells whether this run's command answers the suggestion of the run before. If so, the job goes on."""
    journal, chat = context.journal, context.journal.chat
    name, text = split_command(_typed(context)) or ("", "")
    if name not in ("select", "channel") or not text or journal.refusal:
        return False

    def is_open(connection: sa.Connection) -> bool:
        card = log.newest_activity(connection, chat.id, Suggestion.type)
        if card is None or (_SUGGESTION_ID.fullmatch(text) and card.data.get("id") != text):
            return False
        later = log.read(connection, chat.id, card.seq)
        asked = [each for each in later if each.kind == "user" and not each.step]
        return all(each.run_id == journal.run.id for each in asked)

    if not await context.services.db.read(is_open):
        return False
    note = f"The user has answered your suggestion. {_for_model(chat)} Go on with the job."
    await journal.append(Draft("note", {"text": note}))
    return True


async def _suggested(context: RunContext, card_id: str) -> list[str]:
    chat_id = context.journal.chat.id
    card = await context.services.db.read(lambda c: log.newest_activity(c, chat_id, Suggestion.type, card_id))
    if card is None or card.kind != "activity":
        detail = Phrase("This chat has no such suggestion.", "이 대화에는 그런 채널 제안이 없습니다.")
        raise NotFound("suggestion_not_found", detail)
    return [each.id for each in Suggestion.model_validate(card.data["content"]).channels]


def _typed(context: RunContext) -> str:
    """Returns the run's message if the user typed it, and nothing for an inbound event or a schedule."""
    run = context.journal.run
    return str(run.input["text"]) if run.kind == "message" else ""


async def _mentions(context: RunContext, also: Sequence[ChannelInfo] = ()) -> Mentions:
    """`also` holds channels that the user may reach, though a pack with no list does not list them."""
    text = _typed(context)
    listed = await context.services.channels.list(context.caller) if text else []
    return await asyncio.to_thread(find_mentions, text, list(dict.fromkeys([*listed, *also])))


def _for_model(chat: Chat) -> str:
    """Describes the selection in a sentence whose length does not grow with it."""
    first = f"{chat.channel}, {compact_json(chat.channel_name)}"
    if not chat.more_channels:
        return f"This chat now works on channel {first}."
    return (
        f"This chat now has {len(chat.channels)} channels selected. One statement, import or command covers "
        f"them all. The first is {first}."
    )
