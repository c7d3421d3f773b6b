"""Takes up what a run's agenda asks for, and reports the outcome: to the user, or to the default scene."""

from ...core.errors import Conflict, Problem
from ...core.events import Draft
from ...core.text import clip, plain
from ...sessions.workspace import UNKNOWN, Claim, Plan, PlannedStep, Workspace
from ...tools.context import RunContext
from ...tools.plans import load_workspace
from .checking import CITATION
from .executor import execute
from .job import Job
from .views import PlanView, index, plan_view

_MESSAGE_BYTES = 12 * 1024


async def interrupted(context: RunContext) -> bool:
    """Whether an earlier attempt at this run's message got as far as a plan, which is to be carried on."""
    journal = context.journal
    if not (journal.hold.taken_over or "retry_of" in journal.run.input):
        return False
    workspace = await load_workspace(context)
    plan = workspace.plan
    if plan is None or plan.origin != _origin(context):
        return False
    return journal.hold.taken_over or not workspace.is_done(plan)


async def conduct(context: RunContext) -> bool:
    """True when the user has had an answer. Otherwise a note tells the default scene what came of it."""
    journal, agenda = context.journal, context.agenda
    if agenda.steps == []:
        nothing = PlanView(number=0, status="done", steps=[])
        await journal.show(f"plan_0_{journal.run.id}", "plan", nothing.model_dump())
        return True
    workspace = await load_workspace(context)
    plan, again = _plan(context, workspace), not agenda.after_crash
    agenda.clear()
    await journal.make_resumable()
    job = Job(context, workspace, plan)
    await execute(job, again=again)
    view = plan_view(job.workspace, plan)
    journal.defer(Draft("note", {"text": index(job.workspace)}))
    if view.status == "failed":
        step = next(step for step in view.steps if step.status == "failed")
        why = " ".join([step.note, *step.blockers[:3]])
        detail = context.words(
            f"Step {step.number} ({step.scene}) failed: {why} Retry, or /resume, goes on from there.",
            f"{step.number}단계({step.scene}) 실패: {why} 재시도나 /resume 으로 이어서 실행합니다.",
        )
        raise Problem("plan_failed", detail)
    if view.status == "done" and await _say_results(job):
        return True
    if plan.routed or context.kit.stage is None:
        await journal.say(_outcome(context, view))
        return True
    await journal.append()
    return False


def _origin(context: RunContext) -> str:
    return str(context.journal.run.input.get("retry_of", context.journal.run.id))


def _plan(context: RunContext, workspace: Workspace) -> Plan:
    agenda, newest = context.agenda, workspace.plan
    message = clip(context.journal.run.input["text"], _MESSAGE_BYTES)
    if agenda.steps is not None:
        steps = [PlannedStep(scene=step.scene, task=step.task, each=step.each) for step in agenda.steps]
        number = newest.number + 1 if newest else 1
        return Plan(
            number=number, steps=steps, origin=_origin(context), message=message, routed=agenda.routed
        )
    if newest is None:
        raise Conflict("nothing_to_resume", "This chat has no unfinished plan.")
    # A late reply is what the reopened steps must now read. A bare /resume is not.
    message = newest.message if agenda.routed else message
    return newest.model_copy(update={"origin": _origin(context), "message": message}, deep=True)


async def _say_results(job: Job) -> bool:
    """Checked answers reach the user word for word. True when no work but reviews came after the last."""
    journal, scenes = job.context.journal, [job.scene(n) for n in range(1, len(job.plan.steps) + 1)]
    for scene in {scene.says: scene for scene in scenes if scene.says}.values():
        for result in job.workspace.results(scene.says or ""):
            text = await job.text(result.file_id)
            keys = set(CITATION.findall(text))
            cited = [claim for claim in job.workspace.all(Claim) if claim.key in keys]
            if "grounded" in scene.checks and all(claim.source == UNKNOWN for claim in cited):
                none = job.context.words("No evidence was found for this.", "근거를 찾지 못했습니다.")
                text = f"**{none}**\n\n{text}"
            if any(entry.kind == "text" and entry.data["text"] == text for entry in journal.entries):
                continue  # It was said before a crash.
            await journal.say(text)
            if cited:
                claims = [claim.model_dump() | {"id": claim.key} for claim in cited]
                await journal.show(f"claims_{result.file_id}", "claims", {"claims": claims})
    return bool(next(scene for scene in reversed(scenes) if scene.says or not scene.sends_back).says)


def _outcome(context: RunContext, view: PlanView) -> str:
    lines = [plain(step.note) for step in view.steps if step.note]
    if blockers := [f"- {plain(each)}" for step in view.steps for each in step.blockers]:
        lines += [context.words("To go on, I need:", "계속하려면 다음이 필요합니다:"), "\n".join(blockers)]
    return "\n\n".join(lines) or context.words("Done.", "완료했습니다.")
