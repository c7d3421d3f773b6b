"""The commands that start a scene, and those of the workspace."""

from functools import partial

from ...core.errors import Conflict
from ...core.events import Draft
from ...core.phrases import Phrase
from ...features.command import Command
from ...features.context import RunContext
from ...features.plans import load_workspace, require_coherent
from ...guardrails.dataflow import Step
from ...packs.pack import Pack
from ...packs.scenes import Scene
from ...sessions.workspace import Workspace
from .running import plan_to_resume
from .transfer import take_over
from .views import index, plan_view


def commands_of(pack: Pack) -> list[Command]:
    return [
        *(
            Command(
                scene.command,
                "[TEXT]",
                Phrase(scene.description, scene.description),
                partial(route_to, scene),
                "proposes",
                verbatim=True,
            )
            for scene in pack.scenes.values()
            if scene.command
        ),
        Command(
            "resume",
            "[PLAN]",
            Phrase("Go on with an unfinished plan", "끝나지 않은 계획을 이어서 실행합니다"),
            _resume,
            "proposes",
        ),
        Command(
            "workspace",
            "",
            Phrase("Show where a long job stands", "긴 작업의 진행 상태를 봅니다"),
            _workspace,
            "reads",
        ),
        Command(
            "continue",
            "CHAT",
            Phrase("Take over another chat's job", "다른 대화의 작업을 이어받습니다"),
            _continue,
            "selects",
        ),
    ]


async def route_to(scene: Scene, context: RunContext, task: str) -> None:
    """Puts a plan of one step on the agenda, without calling the default scene."""
    if scene.model and context.services.scene_runner is None:
        raise Conflict("no_model", Phrase("This needs a language model.", "언어 모델이 필요합니다."))
    if "channel" in scene.needs:
        context.require_channel()
    steps = [Step(scene.name, task)]
    await require_coherent(context, await load_workspace(context), steps)
    context.agenda.steps, context.agenda.routed = steps, True


async def _resume(context: RunContext, text: str) -> None:
    number = int(text[:18]) if text.isdecimal() else None
    context.agenda.number = plan_to_resume(await load_workspace(context), number).number
    context.agenda.resume = context.agenda.routed = True


async def _workspace(context: RunContext, _: str) -> None:
    await _show(context, await load_workspace(context))


async def _continue(context: RunContext, chat_id: str) -> None:
    await _show(context, await take_over(context, chat_id))


async def _show(context: RunContext, workspace: Workspace) -> None:
    journal, plan = context.journal, workspace.unfinished or workspace.plan
    if plan is None:
        await journal.say(Phrase("This chat has no workspace yet.", "아직 작업 공간이 없습니다."))
        return
    view, chat = plan_view(workspace, plan, journal.chat.language), journal.chat.id
    await journal.append(Draft("note", {"text": index(workspace)}))
    await journal.show(f"plan_{plan.number}_{journal.run.id}", view)
    done = sum(step.status == "done" for step in view.steps)
    await journal.say(
        Phrase(
            f"{done} of {len(view.steps)} steps are done. A new chat takes over with `/continue {chat}`.",
            f"{len(view.steps)}단계 중 {done}단계 완료. 새 대화에서는 `/continue {chat}` 로 이어받습니다.",
        )
    )
