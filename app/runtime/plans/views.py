"""How a plan and a workspace are shown: to clients, and as the index that a model picks up from."""

from collections.abc import Collection, Mapping
from typing import Literal

from pydantic import BaseModel, Field

from ...core.events import Activity
from ...core.phrases import Language, localize
from ...core.text import clip, compact_json
from ...sessions.workspace import UNKNOWN, Claim, Marker, Plan, Result, Workspace

Status = Literal["pending", "running", "done", "blocked", "failed"]
PlanStatus = Literal["running", "done", "blocked", "failed", "stopped"]
_LISTED = 8


class PartView(BaseModel):
    name: str
    status: Status
    note: str = Field(description="Why it is not done.")


class FileRef(BaseModel):
    id: str
    name: str


class StepView(BaseModel):
    number: int
    scene: str
    task: str
    status: Status
    note: str
    blockers: list[str]
    files: list[FileRef]
    parts: list[PartView]
    ended: int = Field(description="How many of its workers have left a marker.")


class PlanActions(BaseModel):
    resume: bool = Field(False, description="Whether `/resume NUMBER` takes this plan up.")


class PlanView(Activity):
    type = "plan"

    number: int
    status: PlanStatus
    steps: list[StepView]
    can: PlanActions = Field(default_factory=PlanActions, description="At the time of this view.")


class CitedClaim(Claim):
    id: str


class ClaimsView(Activity):
    type = "claims"

    claims: list[CitedClaim]


def plan_view(
    workspace: Workspace,
    plan: Plan,
    language: Language = "en",
    running: Collection[int] = (),
    parts: Mapping[int, list[str]] | None = None,
) -> PlanView:
    names = {result.file_id: result.file_name for result in workspace.all(Result)}
    steps = []
    for number, step in enumerate(plan.steps, 1):
        marker = workspace.marker(plan, number)
        workers = {each.part or "": each for each in workspace.workers(plan, number)}
        files = marker.files if marker else []
        steps.append(
            StepView(
                number=number,
                scene=step.scene,
                task=clip(step.task, 300),
                status=marker.status if marker else "running" if number in running else "pending",
                note=localize(marker.worded(marker.note), language) if marker else "",
                blockers=[localize(marker.worded(b), language) for b in marker.blockers] if marker else [],
                files=[FileRef(id=each, name=names[each]) for each in files if each in names],
                parts=[
                    _part(name, workers.get(name), language) for name in (parts or {}).get(number, workers)
                ],
                ended=len(workers),
            )
        )
    found = {step.status for step in steps}
    halted: PlanStatus = "failed" if "failed" in found else "blocked" if "blocked" in found else "stopped"
    status: PlanStatus = "done" if found <= {"done"} else "running" if running else halted
    resume = not running and any(each.number == plan.number for each in workspace.resumable)
    return PlanView(number=plan.number, status=status, steps=steps, can=PlanActions(resume=resume))


def index(workspace: Workspace, plan: Plan | None = None) -> str:
    """Describes the workspace to a model, from the markers. The text is small however large the job.

    It tells of `plan`, by default the newest, and of the one that a resume would take up.
    """
    plan, unfinished = plan or workspace.plan, workspace.unfinished
    if plan is None:
        return "The workspace is empty."
    lines = _outline(plan_view(workspace, plan))
    if unfinished:
        view = plan_view(workspace, unfinished)
        lines += ["", *_outline(view)] if unfinished.number != plan.number else []
        first = next(step.number for step in view.steps if step.status != "done")
        where = f"step {first} of plan {view.number}"
        lines += ["", f"Pick up at {where}: submit_plan(resume=true), once nothing blocks it."]
    results = workspace.all(Result)
    if results:
        lines += ["", "Results:"]
    for name in dict.fromkeys(result.name for result in results):
        mine = workspace.results(name)
        named = ", ".join(f"{each.file_name} (file_id {each.file_id})" for each in mine[:_LISTED])
        lines.append(f"- {name}: {len(mine)} parts" if mine[_LISTED:] else f"- {named}")
    if claims := workspace.all(Claim):
        unknown = sum(claim.source == UNKNOWN for claim in claims)
        lines += ["", f"The ledger has {len(claims)} claims, {unknown} of them {UNKNOWN}."]
    return "\n".join(lines)


def _outline(view: PlanView) -> list[str]:
    lines = [f"Plan {view.number} is {view.status}.", ""]
    for step in view.steps:
        note = f": {compact_json(step.note)}" if step.note else ""
        blockers = f" Blockers: {compact_json(step.blockers)}" if step.blockers else ""
        lines.append(f"{step.number}. {step.scene}, {step.status}{note}{blockers}")
    return lines


def _part(name: str, marker: Marker | None, language: Language) -> PartView:
    why = "" if marker is None or marker.status == "done" else localize(marker.why, language)
    return PartView(name=name, status=marker.status if marker else "pending", note=clip(why, 300))
