"""The SDK `Model` of a scene. It calls a provider, falls back to the next, and logs the reply as it comes."""

import logging
import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from typing import Any

from agents import Model, ModelResponse, Tool
from agents.run_config import CallModelData, ModelInputData
from openai.types.responses import ResponseCompletedEvent, ResponseFunctionToolCall

from ...core.errors import UpstreamError
from ...core.events import Call, Draft, Usage
from ...core.phrases import Phrase
from ...core.text import new_id, storable
from ...features.budgets import require_budget
from ...features.context import RunContext
from ...packs.scenes import Scene
from ...telemetry.observer import Report
from . import history
from .providers.call import Delta, ModelCall, Retries
from .providers.failures import ModelFailure
from .providers.provider import Provider, Request
from .repairs import Repeats
from .reply import ReplyText
from .session import LogSession

logger = logging.getLogger(__name__)

_USABLE_ID = re.compile(r"[\w-]{1,64}", re.ASCII)
_REWRITES = 2
_REWRITE = (
    "Your tool call was written as text, so it did not run. Make it again as a real tool call, with a "
    "tool's exact name and JSON arguments, or answer the user in plain words."
)
_REPEATS_NOTED, _REPEATS_STOPPED = 2, 4
_MOVE_ON = "You are repeating calls. Use the results above to answer now, or say what stands in the way."
_NO_IMAGES = (
    "You cannot see images, and the user has been told. Do not ask for one again, or guess what it shows."
)


class LoggedModel(Model):
    _report: Report

    def __init__(
        self, context: RunContext, scene: Scene, session: LogSession, providers: Sequence[Provider]
    ) -> None:
        self._context = context
        self._journal = context.journal
        self._scene = scene
        self._providers = providers
        self._session = session
        self._reply = ReplyText(context, scene.tools)
        self._repeats = Repeats()
        self._reply_at = len(self._journal.entries)

    @property
    def text(self) -> str:
        """The text of the newest reply."""
        return self._reply.text

    async def prepare_input(self, data: CallModelData[RunContext]) -> ModelInputData:
        """The Runner's `call_model_input_filter`: stops a run that loops or overspends, and compacts."""
        await self._break_loop()
        await require_budget(self._context)
        return replace(data.model_data, input=await self._session.fit(data.model_data.input))

    async def get_response(self, *_: Any, **__: Any) -> ModelResponse:
        raise NotImplementedError("Scenes always stream.")

    async def stream_response(  # type: ignore[override]
        self,
        instructions: str | None,
        items: list[history.Item],
        _settings: object,
        tools: list[Tool],
        *_: Any,
        **__: Any,
    ) -> AsyncIterator[ResponseCompletedEvent]:
        """Yields the finished response, which is all that the Runner needs. Readers follow the journal."""
        for left in reversed(range(_REWRITES + 1)):
            request = Request(instructions, items, tools, self._scene.temperature, self._journal.chat.id)
            call = await self._complete(request)
            if await self._log(call):
                yield call.completed
                return
            if left:
                await self._note(_REWRITE)
                await require_budget(self._context)
                items = await self._session.fit(items)
        detail = Phrase(
            "The model kept writing its tool calls as text, so they did not run. Ask again in other words. "
            "If this goes on, the model's server needs tool calling turned on for this model.",
            "모델이 도구 호출을 계속 글로 적어서 실행되지 않았습니다. 다른 말로 다시 요청하세요. "
            "계속되면 모델 서버에서 이 모델의 도구 호출을 켜야 합니다.",
        )
        raise UpstreamError("model_malformed", detail)

    async def unlogged(self, instructions: str, items: list[history.Item]) -> str:
        """Returns the reply to a request that has no tools. Only its tokens are recorded."""
        await require_budget(self._context)
        request = Request(instructions, items, (), self._scene.temperature, self._journal.chat.id)
        call = await self._complete(request, compacted=True)
        await self._reply.finish(call.completed.response)
        if not self.text:
            raise _empty()
        return self.text

    async def _break_loop(self) -> None:
        entries, step = self._journal.entries, self._context.step
        repeats = self._repeats.after(entry for entry in entries[self._reply_at :] if entry.step == step)
        self._reply_at = len(entries)
        if repeats >= _REPEATS_STOPPED:
            detail = Phrase(
                "The model was stopped because it kept repeating the same calls. Ask again in other words.",
                "모델이 같은 호출을 되풀이해서 멈췄습니다. 다른 말로 다시 요청하세요.",
            )
            raise UpstreamError("model_loop", detail)
        if repeats >= _REPEATS_NOTED:
            await self._note(_MOVE_ON)

    async def _note(self, text: str) -> None:
        await self._journal.append(Draft("note", {"text": text}, self._context.step))

    async def _complete(self, request: Request, compacted: bool = False) -> ModelCall:
        """Gets a whole response. After a failure it tries again, unless the user has seen text already."""
        provider, *fallbacks = self._providers
        retries = Retries()
        while True:
            if not provider.config.images and any("image" in item for item in request.items):
                request = replace(request, items=await self._without_images(request.items))
            request = replace(request, images=await self._session.images(request.items))
            try:
                with self._context.services.observer.model_call(provider.name) as self._report:
                    return await self._call(provider, request)
            except ModelFailure as failure:
                logger.warning("%s: %s", provider.name, failure.detail)
                if self.text and not self._context.step:
                    raise
                items, remedy = request.items, failure.remedy
                if remedy == "drop_reasoning" and (plain := history.without_reasoning(items)) != items:
                    items = plain
                elif remedy == "drop_images":
                    items = await self._without_images(items)
                elif remedy == "compact" and not compacted:
                    items, compacted = await self._session.fit(items, history.size(items) // 2), True
                elif not await retries.again(failure):
                    if not fallbacks:
                        raise
                    retries, (provider, *fallbacks) = Retries(), fallbacks
                request = replace(request, items=items)

    async def _without_images(self, items: list[history.Item]) -> list[history.Item]:
        """Tells the user that the model takes no images, and logs that later requests must go without."""
        if not self._context.worker:
            await self._journal.say(
                Phrase(
                    "The model does not accept this image, so I cannot look at it. Paste its text instead, "
                    "or ask your administrator for a model that takes images.",
                    "지금 쓰는 모델이 이 이미지를 받지 않아 내용을 볼 수 없습니다. 내용을 글로 붙여 넣거나, "
                    "관리자에게 이미지를 볼 수 있는 모델을 요청하세요.",
                )
            )
        await self._journal.append(
            Draft("note", {"text": _NO_IMAGES, "drops_images": True}, self._context.step)
        )
        return await self._session.fit(items)

    async def _call(self, provider: Provider, request: Request) -> ModelCall:
        """Makes one call and counts its tokens, by an estimate if the provider reports none."""
        self._reply = ReplyText(self._context, self._scene.tools)
        call = ModelCall(provider, self._context.services.limits.model_timeout, self._on_text)
        usage = self._journal.run.usage
        usage.model_calls += 1
        try:
            await call.run(request)
            return call
        finally:
            self._report.span.content("input", provider.accepted(request.items))
            self._report.span.content("output", self.text)
            if (used := call.response and call.response.usage) and used.total_tokens:
                cached = getattr(used.input_tokens_details, "cached_tokens", 0) or 0
                self._report.usage = Usage(1, used.input_tokens, cached, used.output_tokens)
                usage.input_tokens += used.input_tokens
                usage.output_tokens += used.output_tokens
                usage.cached_tokens += cached
            elif call.response or call.begun or self._journal.stop.is_set():
                written = f"{request.instructions}{self.text}".encode()
                usage.estimated_tokens += (history.size(request.items) + len(written)) // 4

    async def _on_text(self, delta: Delta) -> None:
        if self._report.first_text is None:
            self._report.heard_text()
        await self._reply.feed(delta)

    async def _log(self, made: ModelCall) -> bool:
        """Logs a whole reply. Returns False if the reply wrote a tool call as text instead of making it."""
        step, response = self._context.step, made.completed.response
        drafts = await self._reply.finish(response)
        calls = [item for item in response.output if item.type == "function_call"]
        miswritten = not calls and self._reply.wrote_a_call
        if not (calls or self.text or miswritten):
            raise _empty()
        if not calls:
            self._journal.defer(*drafts)
            return not miswritten
        logged = [*await self._session.entries(), *self._journal.entries]
        taken = {entry.data["id"] for entry in logged if entry.kind == "call"}
        given = [call.call_id for call in calls]
        named = [self._call_data(call, taken) for call in calls]
        reasoning = made.reasoning({old: new["id"] for old, new in zip(given, named, strict=True)})
        drafts += [Draft("reasoning", {"item": item}, step) for item in reasoning]
        drafts += [Draft("call", data, step) for data in named]
        for call in calls:
            if call.name not in self._scene.tools:
                known = ", ".join(self._scene.tools) or "none"
                text = f"Error (unknown_tool): there is no such tool. There are: {known}."
                drafts.append(
                    Draft("result", {"id": call.call_id, "text": text, "error": "unknown_tool"}, step)
                )
        await self._journal.append(*drafts)
        return True

    def _call_data(self, call: ResponseFunctionToolCall, taken: set[str]) -> Call:
        # Some servers number every response's calls from zero, but a chat needs each ID once.
        risky = self._context.step or self._journal.chat.history_start
        if (
            call.call_id in taken
            or not _USABLE_ID.fullmatch(call.call_id)
            or (risky and len(call.call_id) < 16)
        ):
            call.call_id = new_id("call")
        taken.add(call.call_id)
        name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"
        data: Call = {"id": call.call_id, "name": name, "arguments": storable(call.arguments)}
        provider_data = getattr(call, "provider_data", None) or {}
        if provider_data.keys() - {"model", "response_id"}:
            data["provider_data"] = provider_data
        return data


def _empty() -> UpstreamError:
    detail = Phrase("The model gave an empty answer.", "모델이 빈 답변을 보냈습니다.")
    return UpstreamError("model_empty", detail)
