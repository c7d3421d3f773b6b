"""Decides, by code, what handles a message: a command, or the model."""

from ..tools.context import RunContext
from .commands import answer_without_model, run_command
from .prompts import default_scene


async def answer(context: RunContext) -> None:
    message = context.journal.run.input
    if await run_command(context, message["text"]):
        return
    if context.kit.stage is None:
        await answer_without_model(context, message["text"], message["files"])
    else:
        await context.kit.stage.converse(context, default_scene(context.kit.pack))
