"""The tool with which the default scene hands work to other scenes. It only checks: the runtime runs."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StringConstraints

from ..core.errors import BadInput, Conflict
from ..core.text import storable
from ..features.context import RunContext
from ..guardrails.dataflow import Step, incoherences
from ..sessions.workspace import Claim, Result, Workspace
from .tool import Arguments, tool, unquoted

Part = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class PlanStep(Arguments):
    scene: str
    task: str = Field("", max_length=8000)
    each: list[Part] | str | None = Field(None, description="Parts, or a list's name: one worker a part")


class SubmitPlan(Arguments):
    steps: Annotated[list[PlanStep] | None, BeforeValidator(unquoted)] = None
    resume: bool | None = Field(None, description="Go on with the unfinished plan instead")


@tool
async def submit_plan(context: RunContext, arguments: SubmitPlan) -> str:
    """Hand work to the listed scenes. A step sees none of this chat, so put all that it needs in `task`.
    steps=[] ends your turn in silence, for a forwarded event that needs nothing."""
    agenda, workspace = context.agenda, await load_workspace(context)
    if arguments.resume and workspace.unfinished:
        steps = None
    elif arguments.resume and not arguments.steps:
        raise BadInput("nothing_to_resume", "This chat has no unfinished plan. Give `steps`.")
    elif arguments.steps is None:
        raise BadInput("bad_arguments", "Give `steps`, or resume=true.")
    else:
        steps = [Step(each.scene, storable(each.task), _parts(each.each)) for each in arguments.steps]
        await require_coherent(context, workspace, steps)
    if agenda.decided:
        raise Conflict("plan_submitted", "A plan is submitted already. Put all steps in one.")
    agenda.steps, agenda.resume = steps, steps is None
    if steps == []:
        return "Nothing will be done."
    return "Accepted. A note will give the outcome. Even then, its writes still await the user's approval."


async def load_workspace(context: RunContext) -> Workspace:
    return await context.services.db.read(
        lambda connection: Workspace.load(connection, context.journal.chat.id)
    )


async def require_coherent(context: RunContext, workspace: Workspace, steps: list[Step]) -> None:
    chat = context.journal.chat
    uploads = await context.services.files.of_chat(chat.id, chat.owner, "upload")
    builtin: dict[str, Any] = {
        "channel": chat.channel,
        "files": uploads,
        "sheet": any(file.kind == "sheet" for file in uploads),
        "claims": workspace.all(Claim),
    }
    present = {"message", "thread", "channels", *(name for name, found in builtin.items() if found)}
    present |= {result.name for result in workspace.all(Result)}
    if faults := incoherences(steps, context.services.pack.scenes, present):
        raise BadInput("bad_plan", "Nothing was run. " + " ".join(faults))


def _parts(each: list[str] | str | None) -> list[str] | str | None:
    return list(dict.fromkeys(map(storable, each))) or None if isinstance(each, list) else each or None


TOOLS = [submit_plan]
