"""Lets the model run the chat commands that only read or propose."""

from ..core.errors import BadInput, Blocked, Conflict
from ..core.phrases import Phrase
from ..packs.pack import Pack
from .command import split_command
from .context import RunContext
from .pack_hooks import pack_command
from .registry import feature_commands


def listing(pack: Pack) -> str:
    """Lists the commands that the model may run and has no tool for. It is sent with every request."""
    own = {name: pack_command(each) for name, each in pack.hooks.commands.items()}
    built_in = (each for each in feature_commands() if each.open_to_model and each.name not in own)
    lines = [
        ": ".join(filter(None, [each.synopsis, each.hint]))
        for each in built_in
        if each.fits(pack) and not each.has_tool
    ]
    lines += (f"{each.synopsis}: {each.description}" for each in own.values())
    # `submit_plan` reaches the listed scenes, and `query_tables` does the job of /sql.
    scenes = (
        each for each in pack.scenes.values() if each.command not in (None, "", "sql") and not each.listed
    )
    return "\n".join([*lines, *(f"/{each.command} TEXT: {each.description}" for each in scenes)])


async def run_for_model(context: RunContext, text: str) -> str:
    """Runs a command, and returns what it would have said to the user, who sees its cards."""
    name, rest = split_command("/" + text.strip().removeprefix("/")) or (text.strip(), "")
    commands = context.services.commands
    if name not in commands:
        known = " ".join(f"/{each.name}" for each in commands.values() if each.open_to_model)
        detail = Phrase(
            f"There is no command /{name[:39]}. You can run: {known}.",
            f"/{name[:39]} 명령어는 없습니다. 실행할 수 있는 명령어: {known}.",
        )
        raise BadInput("unknown_command", detail)
    if not (command := commands[name]).open_to_model:
        detail = Phrase(
            f"Only the user can send {command.synopsis}.",
            f"{command.synopsis} 명령어는 사용자만 보낼 수 있습니다.",
        )
        raise Blocked("user_only", detail)
    if context.agenda.decided:
        detail = Phrase("A plan is submitted already.", "이미 실행할 계획이 있습니다.")
        raise Conflict("plan_submitted", detail)
    with context.journal.saying_to_model() as heard:
        await command(context, rest)
    return "\n\n".join(heard) or ("Started." if context.agenda.decided else "The user sees the result.")
