"""Runs a scene as an `Agent` on the SDK's `Runner`, with the chat's log as its `Session`."""

import asyncio
import json
import math
import re
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from agents import (
    Agent,
    FunctionTool,
    MaxTurnsExceeded,
    ModelRefusalError,
    RunConfig,
    RunContextWrapper,
    Runner,
    ToolsToFinalOutputResult,
    set_trace_processors,
)
from agents.tool_context import ToolContext
from jsonschema import Draft202012Validator
from referencing import Registry

from ...core.config import ModelConfig
from ...core.errors import Problem, UpstreamError
from ...core.events import Draft
from ...core.phrases import Phrase, joined
from ...core.text import clip, compact_json, storable
from ...features.context import AnswerCheck, RunContext
from ...packs.scenes import Scene
from ...tools.tool import Tool, invoke
from .logged import LoggedModel
from .prompts import NOTE_MARK, as_data
from .providers.provider import Provider
from .session import LogSession

CORRECTIONS = 3
_DEEPEST = 32
_TOO_DEEP = f"it is nested more than {_DEEPEST} deep"


class ModelSceneRunner:
    def __init__(self, configs: Sequence[ModelConfig], tools: Mapping[str, Tool]) -> None:
        """The first model is used. The others stand in when it fails."""
        # Without its default processor the SDK has nowhere to upload a trace to.
        set_trace_processors([])
        self.providers = [Provider(config) for config in configs]
        self._tools = {name: _for_sdk(each) for name, each in tools.items()}
        # Runs share their agents, since an agent's constructor is slow: it parses its own annotations.
        self._agent = lru_cache(maxsize=256)(self._new_agent)
        self._config = RunConfig(tracing_disabled=True, tool_not_found_behavior="return_error_to_model")

    async def aclose(self) -> None:
        for provider in self.providers:
            await provider.aclose()

    async def reply(self, context: RunContext, scene: Scene) -> None:
        await self._run(context, scene, scene.instructions)

    async def run_step(
        self, context: RunContext, scene: Scene, task: str, check: AnswerCheck | None = None
    ) -> Any:
        context = context.in_step(f"{context.step or scene.name}#{secrets.token_hex(3)}")
        await context.journal.append(Draft("user", {"id": context.step, "text": task}, context.step))

        async def attempt(correction: str | None) -> str:
            if correction:
                await context.journal.append(Draft("note", {"text": correction}, context.step))
            return await self._run(context, scene, _step_instructions(scene))

        return await _until_accepted(attempt, scene, check, CORRECTIONS)

    async def ask(
        self, context: RunContext, scene: Scene, task: str, check: AnswerCheck, correct: bool
    ) -> Any:
        context = context.in_step(scene.name)
        model = LoggedModel(context, scene, LogSession(context), self.providers)
        items = [{"role": "user", "content": as_data(task)}]

        async def attempt(correction: str | None) -> str:
            if correction:
                items.append({"role": "assistant", "content": model.text})
                items.append({"role": "user", "content": f"{NOTE_MARK} {as_data(correction)}"})
            return await model.unlogged(_step_instructions(scene), items)

        return await _until_accepted(attempt, scene, check, CORRECTIONS if correct else 0)

    def _new_agent(self, name: str, instructions: str, *tools: str) -> Agent[RunContext]:
        offered: list[Any] = [self._tools[each] for each in tools]
        return Agent(name, instructions=instructions, tools=offered, tool_use_behavior=_until_planned)

    async def _run(self, context: RunContext, scene: Scene, instructions: str) -> str:
        """Runs the scene until it answers. The message to answer is in the session already."""
        session = LogSession(context)
        model = LoggedModel(context, scene, session, self.providers)
        turns = scene.turns or context.services.limits.turns
        result = Runner.run_streamed(
            self._agent(scene.name, instructions, *scene.tools),
            input=[],
            context=context,
            session=session,
            max_turns=turns,
            run_config=replace(self._config, model=model, call_model_input_filter=model.prepare_input),
            # In the conversation a refusal is an answer, and it has streamed like any other.
            error_handlers=None if context.step else {"model_refusal": lambda _: ""},
        )
        try:
            async for _ in result.stream_events():
                pass
        except MaxTurnsExceeded:
            detail = Phrase(
                f"The model was stopped after {turns} turns without an answer. Send a message to go on.",
                f"모델이 {turns}번 호출되고도 답하지 못해 멈췄습니다. 계속하려면 메시지를 보내세요.",
            )
            raise Problem("turn_limit", detail) from None
        except ModelRefusalError:
            said = clip(storable(model.text), 500)
            detail = Phrase(f"The model declined: {said}", f"모델이 요청을 거절했습니다: {said}")
            raise UpstreamError("model_refused", detail) from None
        finally:
            # Nothing may reach the log, or hold the model's connection, once the run is closed.
            if (loop := result.run_loop_task) and not loop.done():
                result.cancel()
                await asyncio.wait([loop])
        return model.text


def _step_instructions(scene: Scene) -> str:
    if not scene.output:
        return scene.instructions
    schema = compact_json(scene.output)
    return f"{scene.instructions}\n\nYour final answer is JSON alone, valid for this schema: {schema}"


async def _until_accepted(
    attempt: Callable[[str | None], Awaitable[str]], scene: Scene, check: AnswerCheck | None, corrections: int
) -> Any:
    """Returns the first answer that passes. Each `attempt` after the first is told what to correct."""
    correction = None
    for _ in range(corrections + 1):
        answer, complaints = _read_answer(await attempt(correction), scene)
        complaints = complaints or (await check(answer) if check else [])
        if not complaints:
            return answer
        note = "That answer was not accepted. Correct this, and answer again in full:\n- "
        correction = note + "\n- ".join(complaints[:20])
    detail = Phrase(
        f"The scene {scene.name} failed its checks after {corrections} corrections:",
        f"{scene.name} 단계의 답변이 {corrections}번 고친 뒤에도 검사를 통과하지 못했습니다:",
    )
    found = joined(complaints[:5])
    raise UpstreamError("scene_failed", joined([detail, Phrase(found[:2000], found.ko[:2000])]))


def _until_planned(bound: RunContextWrapper[RunContext], _: object) -> ToolsToFinalOutputResult:
    """Ends the default scene once a plan is accepted, with no further model call."""
    return ToolsToFinalOutputResult(is_final_output=bound.context.agenda.decided, final_output="")


def _for_sdk(tool: Tool) -> FunctionTool:
    async def call(bound: ToolContext[RunContext], arguments: str) -> str:
        return await invoke(bound.context, tool, bound.tool_call_id, arguments)

    # Strict schemas cannot express `body`, an object of any shape. `invoke` validates instead.
    return FunctionTool(tool.name, tool.description, tool.schema, call, strict_json_schema=False)


def _read_answer(text: str, scene: Scene) -> tuple[Any, list[str]]:
    if scene.output is None:
        return text, []
    fenced = re.fullmatch(r"\s*```(?:json)?(.*)```\s*", text, re.DOTALL)
    try:
        answer = _storable_json(json.loads(fenced[1] if fenced else text), _DEEPEST)
    except (ValueError, RecursionError) as error:
        why = _TOO_DEEP if isinstance(error, RecursionError) else error
        return None, [
            Phrase(
                f"The answer must be JSON and nothing else: {why}.",
                f"답변은 JSON만으로 되어 있어야 합니다: {why}.",
            )
        ]
    errors = Draft202012Validator(scene.output, registry=Registry()).iter_errors(answer)
    return answer, [f"{error.json_path}: {error.message[:300]}" for error in errors]


def _storable_json(value: Any, depth: int) -> Any:
    """Returns a value that SQL, YAML and browsers accept, or raises. Python's parser is more lenient."""
    if depth < 0:
        raise ValueError(_TOO_DEEP)
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("a number is not finite")
    if isinstance(value, dict):
        return {storable(name): _storable_json(each, depth - 1) for name, each in value.items()}
    if isinstance(value, list):
        return [_storable_json(each, depth - 1) for each in value]
    return storable(value) if isinstance(value, str) else value
