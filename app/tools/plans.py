"""The tool with which the default scene hands work to other scenes. It only checks: the runtime runs."""

from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from ..core.text import storable
from ..features import plans
from ..features.context import RunContext
from ..guardrails.dataflow import Step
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
    """Hand work to scenes. A step sees none of this chat: put all it needs in `task`. steps=[] stays silent,
    for a forwarded event that needs nothing."""
    steps = [Step(each.scene, storable(each.task), _parts(each.each)) for each in arguments.steps or ()]
    await plans.submit(context, None if arguments.steps is None else steps, bool(arguments.resume))
    if context.agenda.steps == []:
        return "Nothing will be done."
    return "Accepted. A note will give the outcome. Even then, its writes still await the user's approval."


def _parts(each: list[str] | str | None) -> list[str] | str | None:
    return list(dict.fromkeys(map(storable, each))) or None if isinstance(each, list) else each or None


TOOLS = [submit_plan]
