"""Runs chat commands, and answers a message when no model is set."""

from ...core.errors import BadInput, Conflict, Forbidden, NotFound, OverLimit, TooLarge
from ...core.phrases import Phrase, joined
from ...features.command import Command, split_command
from ...features.context import RunContext
from ...features.pack_hooks import pack_command
from ...features.registry import feature_commands
from ...packs.pack import Pack
from ..plans import commands as plan_commands
from .help import help_text, listing

_NO_MODEL = Phrase(
    "No language model is set, so only the commands work. To chat freely, restart with `OPENAI_API_KEY` "
    "set, or with `OPENAI_BASE_URL` and `DESKHAND_MODEL` for any OpenAI-compatible server.",
    "언어 모델이 설정되지 않아 명령어만 사용할 수 있습니다. "
    "자유롭게 대화하려면 `OPENAI_API_KEY` 를 설정하거나, "
    "OpenAI 호환 서버라면 `OPENAI_BASE_URL` 과 `DESKHAND_MODEL` 을 설정하고 다시 시작하세요.",
)


def commands_of(pack: Pack) -> dict[str, Command]:
    commands = [
        *(each for each in feature_commands() if each.fits(pack)),
        *plan_commands.commands_of(pack),
        *map(pack_command, pack.hooks.commands.values()),
        Command("help", "", Phrase("List the commands", "명령어 목록을 봅니다"), _help, "reads"),
    ]
    return {command.name: command for command in commands}


async def run_command(context: RunContext, text: str) -> bool:
    """Runs the command in `text`. Returns False if there is none."""
    if (found := split_command(text)) is None:
        return False
    name, rest = found
    command = context.services.commands.get(name)
    try:
        if command is None:
            unknown = Phrase(f"There is no command /{name[:39]}.", f"/{name[:39]} 명령어는 없습니다.")
            await context.journal.say(joined([unknown, listing(context)], "\n\n"))
        else:
            await command(context, rest)
    except (BadInput, Forbidden, NotFound, Conflict, TooLarge, OverLimit) as problem:
        await context.journal.refuse(problem)
    return True


async def answer_without_model(context: RunContext, text: str, file_ids: list[str]) -> None:
    text = text.strip()
    if not text:
        attached = [await context.file(each) for each in file_ids]
        if any(file.kind == "sheet" for file in attached):
            await run_command(context, "/import")
            return
    elif len(text.split()) == 1 and await _is_channel_id(context, text):
        await run_command(context, f"/diagnose {text}")
        return
    await context.journal.say(joined([_NO_MODEL, listing(context)], "\n\n"))


async def _is_channel_id(context: RunContext, word: str) -> bool:
    """Tells whether a word is meant as an ID. One with a digit or a slash is, so a wrong ID gets an error."""
    if any(char.isdigit() or char == "/" for char in word):
        return True
    return any(channel.id == word for channel in await context.services.channels.list(context.caller))


async def _help(context: RunContext, _: str) -> None:
    note = "" if context.services.scene_runner else _NO_MODEL
    await context.journal.say(joined([help_text(context), note], "\n\n"))
