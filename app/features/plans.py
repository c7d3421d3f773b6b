"""Checks a plan and puts it on the run's agenda. The runtime then runs it."""

from typing import Any

from ..core.errors import BadInput, Conflict
from ..core.phrases import Phrase, joined
from ..guardrails.dataflow import Step, incoherences
from ..sessions.workspace import Claim, Result, Workspace
from .context import RunContext


async def submit(context: RunContext, steps: list[Step] | None, resume: bool) -> None:
    """Sets the agenda to the unfinished plan, if `resume` is set and there is one, or else to `steps`."""
    agenda, workspace = context.agenda, await load_workspace(context)
    if resume and workspace.unfinished:
        steps = None
    elif resume and not steps:
        detail = Phrase(
            "This chat has no unfinished plan. Give `steps`.",
            "끝나지 않은 계획이 없습니다. `steps`를 지정하세요.",
        )
        raise BadInput("nothing_to_resume", detail)
    elif steps is None:
        raise BadInput(
            "bad_arguments", Phrase("Give `steps`, or resume=true.", "`steps`나 resume=true를 지정하세요.")
        )
    else:
        await require_coherent(context, workspace, steps)
    if agenda.decided:
        detail = Phrase(
            "A plan is submitted already. Put all steps in one.",
            "이미 계획이 있습니다. 모든 단계를 한 계획에 담으세요.",
        )
        raise Conflict("plan_submitted", detail)
    agenda.steps, agenda.resume = steps, steps is None


async def load_workspace(context: RunContext) -> Workspace:
    chat = context.journal.chat
    return await context.services.db.read(lambda connection: Workspace.load(connection, chat.id))


async def require_coherent(context: RunContext, workspace: Workspace, steps: list[Step]) -> None:
    """Refuses a plan in which a step needs something that neither the chat nor an earlier step gives."""
    uploads = await context.uploads()
    builtin: dict[str, Any] = {
        "channel": context.journal.chat.channel,
        "files": uploads,
        "sheet": any(file.kind == "sheet" for file in uploads),
        "claims": workspace.all(Claim),
    }
    present = {"message", "thread", "channels", *(name for name, found in builtin.items() if found)}
    present |= {result.name for result in workspace.all(Result)}
    if faults := incoherences(steps, context.services.pack.scenes, present):
        raise BadInput(
            "bad_plan", joined([Phrase("Nothing was run.", "아무것도 실행하지 않았습니다."), *faults])
        )
