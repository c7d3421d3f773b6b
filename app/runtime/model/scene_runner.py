"""Binds a run's context to the SDK's Runner, for one scene at a time."""

import asyncio
import copy
import json
import math
import re
import secrets
from collections.abc import Mapping, Sequence
from typing import Any

from agents import (
    Agent,
    FunctionTool,
    MaxTurnsExceeded,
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
from ...core.text import compact_json, storable
from ...features.context import AnswerCheck, RunContext
from ...packs.scenes import Scene
from ...tools.tool import Tool, invoke
from .logged import LoggedModel
from .provider import Provider

CORRECTIONS = 3
_DEEPEST = 32


class _Agent(Agent[RunContext]):
    """For `tools`, the SDK would start two tasks a tool on every turn, to ask whether it is enabled."""

    offered: list[FunctionTool]

    async def get_all_tools(self, run_context: RunContextWrapper[RunContext]) -> list[Any]:
        return list(self.offered)


class ModelSceneRunner:
    def __init__(self, configs: Sequence[ModelConfig], tools: Mapping[str, Tool]) -> None:
        """The first model is used. The others stand in when it fails."""
        # Without its default processor the SDK has nowhere to upload a trace to.
        set_trace_processors([])
        self.providers = [Provider(config) for config in configs]
        self._tools = {name: _for_sdk(each) for name, each in tools.items()}
        # Each run takes a copy, since an agent's constructor is slow: it parses its own annotations.
        self._agent = _Agent("", tool_use_behavior=_until_planned)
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
        instructions = scene.instructions
        if scene.output:
            instructions += (
                f"\n\nYour final answer is JSON alone, valid for this schema: {compact_json(scene.output)}"
            )
        await context.journal.append(Draft("user", {"id": context.step, "text": task}, context.step))
        for attempt in range(CORRECTIONS + 1):
            answer, complaints = _read_answer(await self._run(context, scene, instructions), scene)
            complaints = complaints or (await check(answer) if check else [])
            if not complaints:
                return answer
            if attempt < CORRECTIONS:
                note = "That answer was not accepted. Correct this, and answer again in full:\n- "
                await context.journal.append(
                    Draft("note", {"text": note + "\n- ".join(complaints[:20])}, context.step)
                )
        detail = f"The scene {scene.name} failed its checks after {CORRECTIONS} corrections"
        raise UpstreamError("scene_failed", f"{detail}: {' '.join(complaints[:5])[:2000]}")

    async def _run(self, context: RunContext, scene: Scene, instructions: str) -> str:
        model = LoggedModel(context, scene, self.providers)
        agent = copy.copy(self._agent)
        agent.name, agent.instructions, agent.model = scene.name, instructions, model
        agent.offered = [self._tools[name] for name in scene.tools]
        turns = scene.turns or context.services.limits.turns
        result = Runner.run_streamed(agent, [], context=context, max_turns=turns, run_config=self._config)
        try:
            async for _ in result.stream_events():
                pass
        except MaxTurnsExceeded:
            detail = f"The model was stopped after {turns} turns without an answer. Send a message to go on."
            raise Problem("turn_limit", detail) from None
        finally:
            # Nothing may reach the log, or hold the model's connection, once the run is closed.
            if (loop := result.run_loop_task) and not loop.done():
                result.cancel()
                await asyncio.wait([loop])
        return model.text


def _until_planned(bound: RunContextWrapper[RunContext], _: object) -> ToolsToFinalOutputResult:
    """An accepted plan ends the default scene, with no further model call."""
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
        answer = _keepable(json.loads(fenced[1] if fenced else text), _DEEPEST)
    except (ValueError, RecursionError) as error:
        return None, [f"The answer must be JSON and nothing else: {error}."]
    errors = Draft202012Validator(scene.output, registry=Registry()).iter_errors(answer)
    return answer, [f"{error.json_path}: {error.message[:300]}" for error in errors]


def _keepable(value: Any, depth: int) -> Any:
    """Python's parser lets through what SQL, YAML and browsers would later refuse."""
    if depth < 0:
        raise ValueError(f"it is nested more than {_DEEPEST} deep")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("a number is not finite")
    if isinstance(value, dict):
        return {storable(name): _keepable(each, depth - 1) for name, each in value.items()}
    if isinstance(value, list):
        return [_keepable(each, depth - 1) for each in value]
    return storable(value) if isinstance(value, str) else value
