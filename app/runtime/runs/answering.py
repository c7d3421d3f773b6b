"""Decides, by code, what handles a message, an event or a scheduled job: a command, or a scene."""

from ...core.errors import BadInput, Conflict, Problem
from ...core.events import Draft
from ...core.phrases import Phrase
from ...features.context import RunContext
from ...features.selection.suggesting import confirmed_now, select_named
from ...features.sql.describe import new_tables
from .. import inbound, scheduled
from ..model.prompts import as_data, default_scene
from ..plans.commands import route_to
from ..plans.running import interrupted, run_plan
from .commands import answer_without_model, run_command

_PLANS_A_RUN = 3


async def answer(context: RunContext) -> None:
    journal, agenda = context.journal, context.agenda
    if journal.lease.taken_over:
        await journal.close_open_entries()
    if journal.run.kind == "inbound":
        await inbound.open_event(context)
    elif journal.run.kind == "schedule":
        await scheduled.open_run(context)
    if await interrupted(context):
        agenda.resume, agenda.after_crash = True, journal.lease.taken_over
    else:
        await _route(context)
    for _ in range(_PLANS_A_RUN):
        if not agenda.decided or await run_plan(context):
            return
        await _ask_default_scene(context)
    if agenda.decided:
        raise Problem(
            "plan_limit",
            Phrase(
                f"A run stops after {_PLANS_A_RUN} plans. Send a message to go on.",
                f"한 번에 계획을 {_PLANS_A_RUN}개까지만 실행합니다. 계속하려면 메시지를 보내세요.",
            ),
        )


async def _route(context: RunContext) -> None:
    # The user wrote a schedule's text too, but not an event's.
    message, typed = context.journal.run.input, context.journal.run.kind in ("message", "schedule")
    if typed and await run_command(context, message["text"]):
        if context.services.scene_runner and await confirmed_now(context):
            await _ask_default_scene(context)
        return
    await select_named(context)
    for scene in context.services.pack.scenes.values():
        if scene.matches(message["text"]):
            try:
                await route_to(scene, context, message["text"])
            except (BadInput, Conflict):
                continue  # It lacks something, such as a channel, which the default scene can ask for.
            return
    if context.services.scene_runner:
        await _ask_default_scene(context)
    elif typed:
        await answer_without_model(context, message["text"], message["files"])


async def _ask_default_scene(context: RunContext) -> None:
    assert context.services.scene_runner
    if tables := await new_tables(context):
        await context.journal.append(Draft("note", {"text": as_data(tables)}))
    await context.services.scene_runner.reply(context, default_scene(context.services.pack))
