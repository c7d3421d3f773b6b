"""The chat commands, which need no model, and what a chat does when it has none."""

from ...core.errors import BadInput, Conflict, Forbidden, NotFound, OverLimit, TooLarge
from ...core.phrases import Phrase, localize
from ...features.command import Command, from_pack
from ...features.context import RunContext
from ...features.registry import COMMANDS
from ...packs.pack import Pack
from ..plans import commands as plan_commands


def commands_of(pack: Pack) -> dict[str, Command]:
    commands = [
        *COMMANDS,
        *plan_commands.commands_of(pack),
        *map(from_pack, pack.hooks.commands.values()),
        Command("help", "", Phrase("List the commands", "명령어 목록을 봅니다"), _help),
    ]
    return {command.name: command for command in commands}


async def run_command(context: RunContext, text: str) -> bool:
    """False when `text` is not a command. A path such as /orders/7 is not one."""
    first, _, rest = " ".join(text.split()).partition(" ")
    if not first.startswith("/") or not first[1:].replace("-", "").isalpha():
        return False
    command = commands_of(context.services.pack).get(first[1:].lower())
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
        attached = [await context.services.files.get(each, chat.owner, chat.id) for each in file_ids]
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
    return any(channel.id == word for channel in await context.services.channels.list(context.caller))


async def _help(context: RunContext, _: str) -> None:
    note = "" if context.services.scene_runner else f"\n\n{_no_model(context)}"
    await context.journal.say(_listing(context) + note)


def _listing(context: RunContext) -> str:
    language = context.journal.chat.language
    return "\n".join(
        f"- `{f'/{command.name} {command.usage}'.strip()}`: {localize(command.description, language)}"
        for command in commands_of(context.services.pack).values()
    )


def _no_model(context: RunContext) -> str:
    return context.words(
        "No language model is set, so only the commands work. To chat freely, restart with `OPENAI_API_KEY` "
        "set, or with `OPENAI_BASE_URL` and `DESKHAND_MODEL` for any OpenAI-compatible server.",
        "언어 모델이 설정되지 않아 명령어만 사용할 수 있습니다. "
        "자유롭게 대화하려면 `OPENAI_API_KEY` 를 설정하거나, "
        "OpenAI 호환 서버라면 `OPENAI_BASE_URL` 과 `DESKHAND_MODEL` 을 설정하고 다시 시작하세요.",
    )
