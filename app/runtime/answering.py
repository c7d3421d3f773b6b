"""Decides, by code, what handles a message or an inbound event: a command, a scene, or the triage."""

from ..core.errors import BadInput, Conflict, Problem
from ..tools.context import RunContext
from . import inbound
from .commands import answer_without_model, run_command
from .plans.commands import route_to
from .plans.conduct import conduct, interrupted
from .prompts import default_scene

_PLANS_A_RUN = 3


async def answer(context: RunContext) -> None:
    journal, agenda = context.journal, context.agenda
    if journal.hold.taken_over:
        await journal.close_loose_ends()
    if journal.run.kind == "inbound":
        await inbound.open_event(context)
    if await interrupted(context):
        agenda.resume, agenda.after_crash = True, journal.hold.taken_over
    else:
        await _route(context)
    for _ in range(_PLANS_A_RUN):
        if not agenda.decided or await conduct(context):
            return
        await _triage(context)
    if agenda.decided:
        raise Problem("plan_limit", f"A run stops after {_PLANS_A_RUN} plans. Send a message to go on.")


async def _route(context: RunContext) -> None:
    message, typed = context.journal.run.input, context.journal.run.kind == "message"
    if typed and await run_command(context, message["text"]):
        return
    for scene in context.kit.pack.scenes.values():
        if scene.matches(message["text"]):
            try:
                await route_to(scene, context, message["text"])
            except (BadInput, Conflict):
                continue  # It lacks something, such as a channel, which the triage can ask for.
            return
    if context.kit.stage:
        await _triage(context)
    elif typed:
        await answer_without_model(context, message["text"], message["files"])


async def _triage(context: RunContext) -> None:
    assert context.kit.stage
    await context.kit.stage.converse(context, default_scene(context.kit.pack))
