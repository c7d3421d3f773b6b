"""Takes up what a run's agenda asks for, and reports the outcome: to the user, or to the default scene."""

from ...core.errors import Conflict, Problem
from ...core.events import Draft
from ...core.phrases import Phrase, joined, localize, reworded
from ...core.text import clip, compact_json, plain
from ...features.context import RunContext
from ...features.plans import load_workspace
from ...sessions.workspace import UNKNOWN, Claim, Plan, PlannedStep, Workspace
from .checking import citations
from .executor import execute
from .job import Job
from .views import CitedClaim, ClaimsView, PlanView, index, plan_view

_REPLY_BYTES = 8 * 1024


def plan_to_resume(workspace: Workspace, number: int | None) -> Plan:
    """Returns the plan of that number or, without one, the newest that can be resumed."""
    if plan := next((each for each in workspace.resumable if number in (None, each.number)), None):
        return plan
    detail = Phrase("This chat has no unfinished plan.", "이 대화에는 끝나지 않은 계획이 없습니다.")
    if named := next((each for each in workspace.all(Plan) if each.number == number), None):
        detail = Phrase(
            f"A newer plan has taken over the work of plan {number}.",
            f"{number}번 계획의 작업은 더 새로운 계획이 이어받았습니다.",
        )
        if workspace.is_done(named):
            detail = Phrase(f"Plan {number} is done already.", f"{number}번 계획은 이미 끝났습니다.")
    elif number is not None:
        detail = Phrase(f"This chat has no plan {number}.", f"이 대화에는 {number}번 계획이 없습니다.")
    raise Conflict("nothing_to_resume", detail)


async def interrupted(context: RunContext) -> bool:
    """Whether an earlier attempt at this run's message got as far as a plan, which is to be carried on."""
    journal = context.journal
    if not (journal.lease.taken_over or "retry_of" in journal.run.input):
        return False
    workspace = await load_workspace(context)
    return _begun(context, workspace, even_if_done=journal.lease.taken_over) is not None


async def run_plan(context: RunContext) -> bool:
    """Runs the agenda's plan. True if the user has had an answer; else a note tells the default scene."""
    journal, agenda = context.journal, context.agenda
    if agenda.steps == []:
        await journal.show(f"plan_0_{journal.run.id}", PlanView(number=0, status="done", steps=[]))
        return True
    workspace = await load_workspace(context)
    plan, again = _plan(context, workspace), not agenda.after_crash
    agenda.clear()
    await journal.make_resumable()
    job = Job(context, workspace, plan)
    try:
        await execute(job, again=again)
    finally:
        # Also after a Stop: the user may go on in words, so the model must know where the plan stands.
        journal.defer(Draft("note", {"text": index(job.workspace, plan)}))
    view = plan_view(job.workspace, plan)
    if view.status == "failed":
        step = next(step for step in view.steps if step.status == "failed")
        marker = job.workspace.marker(plan, step.number)
        assert marker
        why = joined(map(marker.worded, [marker.note, *marker.blockers[:3]]))
        detail = Phrase(
            f"Step {step.number} ({step.scene}) failed: {why} Retry, or /resume, goes on from there.",
            f"{step.number}단계({step.scene}) 실패: {why.ko} 재시도나 /resume 으로 이어서 실행합니다.",
        )
        raise Problem("plan_failed", detail)
    if view.status == "done" and await _say_results(job):
        return True
    concluded = view.status == "done" and len(plan.steps) == 1 and job.scene(1).concludes
    if concluded or plan.routed or context.services.scene_runner is None:
        await journal.say(_outcome(job.workspace, plan))
        return True
    await journal.append()
    return False


def _origin(context: RunContext) -> str:
    return str(context.journal.run.input.get("retry_of", context.journal.run.id))


def _begun(context: RunContext, workspace: Workspace, *, even_if_done: bool) -> Plan | None:
    """Returns the newest plan that was taken up for this run's message."""
    plan = next((each for each in reversed(workspace.all(Plan)) if each.origin == _origin(context)), None)
    return plan if plan and (even_if_done or not workspace.is_done(plan)) else None


def _plan(context: RunContext, workspace: Workspace) -> Plan:
    agenda, newest = context.agenda, workspace.plan
    message = context.journal.run.input["text"]
    if agenda.steps is not None:
        steps = [PlannedStep(scene=step.scene, task=step.task, each=step.each) for step in agenda.steps]
        number = newest.number + 1 if newest else 1
        return Plan(
            number=number, steps=steps, origin=_origin(context), message=message, routed=agenda.routed
        )
    if begun := _begun(context, workspace, even_if_done=agenda.after_crash):
        return begun
    unfinished = plan_to_resume(workspace, agenda.number)
    plan = unfinished.model_copy(update={"origin": _origin(context)}, deep=True)
    # A late reply is what the reopened steps must now read. A bare /resume is not.
    if not agenda.routed and unfinished.origin != plan.origin:
        plan.message = message
        for number, step in enumerate(plan.steps, 1):
            if (marker := workspace.marker(plan, number)) and marker.status == "blocked":
                reply = f"You asked {compact_json(marker.blockers)}. The reply: {compact_json(message)}"
                step.replies = clip(f"{reply}\n{step.replies}".strip(), _REPLY_BYTES)
    return plan


async def _say_results(job: Job) -> bool:
    """Says the checked answers word for word. True when only reviews came after the last answer."""
    journal, scenes = job.context.journal, [job.scene(n) for n in range(1, len(job.plan.steps) + 1)]
    for scene in {scene.says: scene for scene in scenes if scene.says}.values():
        for result in job.workspace.results(scene.says or ""):
            text = await job.text(result.file_id)
            keys = set(citations(text))
            cited = [claim for claim in job.workspace.all(Claim) if claim.key in keys]
            if "grounded" in scene.checks and all(claim.source == UNKNOWN for claim in cited):
                none = Phrase("No evidence was found for this.", "근거를 찾지 못했습니다.")
                text = f"**{localize(none, journal.chat.language)}**\n\n{text}"
            if any(entry.kind == "text" and entry.data["text"] == text for entry in journal.entries):
                continue  # It was said before a crash.
            await journal.say(text)
            if cited:
                claims = [CitedClaim(id=claim.key, **claim.model_dump()) for claim in cited]
                await journal.show(f"claims_{result.file_id}", ClaimsView(claims=claims))
    return bool(next(scene for scene in reversed(scenes) if scene.says or not scene.sends_back).says)


def _outcome(workspace: Workspace, plan: Plan) -> Phrase:
    markers = [each for step in range(len(plan.steps)) if (each := workspace.marker(plan, step + 1))]
    lines = [reworded(each.worded(each.note), plain) for each in markers]
    if blockers := [joined(["-", reworded(m.worded(each), plain)]) for m in markers for each in m.blockers]:
        lines += [Phrase("To go on, I need:", "계속하려면 다음이 필요합니다:"), joined(blockers, "\n")]
    return joined(lines, "\n\n") or Phrase("Done.", "완료했습니다.")
