"""The tool that runs chat commands."""

from dataclasses import replace

from ..features.context import RunContext
from ..features.model_commands import listing, run_for_model
from ..packs.pack import Pack
from .tool import Arguments, Tool, tool


class RunCommand(Arguments):
    text: str


@tool
async def run_command(context: RunContext, arguments: RunCommand) -> str:
    """Run a command. The user sees its cards, not its text."""
    return await run_for_model(context, arguments.text)


def run_command_of(pack: Pack) -> Tool:
    """Returns the tool with the pack's commands in its description, so that no call is spent to list them."""
    return replace(run_command, description=f"{run_command.description}\n{listing(pack)}")
