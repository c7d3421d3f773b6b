"""The chat commands, which need no model, and what a chat does when it has none."""

from ..core.errors import BadInput, Conflict, Forbidden, NotFound, OverLimit, TooLarge
from ..core.text import plain
from ..diagnosis import render
from ..packs.pack import Pack
from ..tools.channels import diagnose_all, show_diagnosis, switch_to
from ..tools.context import RunContext
from ..tools.fleets import means_all
from . import change_commands, comparing, fixing
from .command import Command, from_pack
from .plans import commands as plan_commands

_CHANNELS_LISTED = 200


def commands_of(pack: Pack) -> dict[str, Command]:
    commands = [
        Command("diagnose", "[ID|all]", "Check a channel's set-up", "채널 설정을 진단합니다", _diagnose),
        Command("channel", "ID", "Choose this chat's channel", "이 대화의 채널을 선택합니다", _channel),
        Command("channels", "[TEXT]", "List your channels", "내 채널 목록을 봅니다", _channels),
        fixing.FIX,
        *change_commands.COMMANDS,
        *comparing.COMMANDS,
        *plan_commands.commands_of(pack),
        *map(from_pack, pack.hooks.commands.values()),
        Command("help", "", "List the commands", "명령어 목록을 봅니다", _help),
    ]
    return {command.name: command for command in commands}


async def run_command(context: RunContext, text: str) -> bool:
    """False when `text` is not a command. A path such as /orders/7 is not one."""
    first, _, rest = " ".join(text.split()).partition(" ")
    if not first.startswith("/") or not first[1:].replace("-", "").isalpha():
        return False
    command = commands_of(context.kit.pack).get(first[1:].lower())
    try:
        if command is None:
            unknown = context.words(f"There is no command {first[:40]}.", f"{first[:40]} 명령어는 없습니다.")
            await context.journal.say(f"{unknown}\n\n{_listing(context)}")
        else:
            await command.run(context, text.strip()[len(first) :].strip() if command.verbatim else rest)
    except (BadInput, Forbidden, NotFound, Conflict, TooLarge, OverLimit) as problem:
        await context.journal.refuse(problem)
    return True


async def answer_without_model(context: RunContext, text: str, file_ids: list[str]) -> None:
    chat, text = context.journal.chat, text.strip()
    if not text:
        attached = [await context.kit.files.get(each, chat.owner, chat.id) for each in file_ids]
        if any(file.kind == "sheet" for file in attached):
            await run_command(context, "/import")
            return
    elif len(text.split()) == 1 and await _is_channel_id(context, text):
        await run_command(context, f"/diagnose {text}")
        return
    await context.journal.say(f"{_no_model(context)}\n\n{_listing(context)}")


async def _is_channel_id(context: RunContext, word: str) -> bool:
    """A word with a digit or a slash is taken for an ID, so that a wrong one is told that it is wrong."""
    if any(char.isdigit() or char == "/" for char in word):
        return True
    return any(channel.id == word for channel in await context.kit.channels.list(context.caller))


async def _diagnose(context: RunContext, query: str) -> None:
    first, _, containing = query.partition(" ")
    names = (each.name for each in await context.kit.channels.list(context.caller)) if containing else ()
    # A channel may well be named All Stars.
    if means_all(first) and not any(query.casefold() in name.casefold() for name in names):
        summary, activity = await diagnose_all(context, containing, context.journal.chat.language)
        await context.journal.say(summary, covers=activity)
        return
    diagnosis, activity = await show_diagnosis(context, query or None)
    await context.journal.say(render(diagnosis, context.journal.chat.language), covers=activity)


async def _channel(context: RunContext, query: str) -> None:
    channel = await context.kit.channels.find(context.caller, query or context.require_channel())
    await switch_to(context, channel)
    name = f"**{plain(channel.name)}** ({plain(channel.id)})"
    await context.journal.say(
        context.words(f"This chat works on {name}.", f"이 대화의 채널은 {name} 입니다.")
    )


async def _channels(context: RunContext, query: str) -> None:
    every = await context.kit.channels.list(context.caller)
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


async def _help(context: RunContext, _: str) -> None:
    note = "" if context.kit.stage else f"\n\n{_no_model(context)}"
    await context.journal.say(_listing(context) + note)


def _listing(context: RunContext) -> str:
    return "\n".join(
        f"- `{f'/{command.name} {command.usage}'.strip()}`: {context.words(command.english, command.korean)}"
        for command in commands_of(context.kit.pack).values()
    )


def _no_model(context: RunContext) -> str:
    return context.words(
        "No language model is set, so only the commands work. To chat freely, restart with `OPENAI_API_KEY` "
        "set, or with `OPENAI_BASE_URL` and `DESKHAND_MODEL` for any OpenAI-compatible server.",
        "언어 모델이 설정되지 않아 명령어만 사용할 수 있습니다. "
        "자유롭게 대화하려면 `OPENAI_API_KEY` 를 설정하거나, "
        "OpenAI 호환 서버라면 `OPENAI_BASE_URL` 과 `DESKHAND_MODEL` 을 설정하고 다시 시작하세요.",
    )
