"""The model as the SDK's Runner sees it. Each call is fed from the log, and logged as it happens.

An SDK session would save a turn only once it is whole, and so lose to a Stop both the text and the
results of tools that had finished.
"""

import asyncio
import logging
import re
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing
from typing import Any, cast

from agents import Model, ModelResponse, ModelSettings, ModelTracing, Tool
from openai.types.responses import Response, ResponseCompletedEvent, ResponseFunctionToolCall

from ...core.errors import Problem, UpstreamError
from ...core.events import Call, Draft, TextEnd, Usage
from ...core.text import new_id, storable
from ...features.context import RunContext
from ...packs.scenes import Scene
from ...sessions.lease import LeaseLost
from ...telemetry.observer import Report
from . import history
from .budgets import require_budget
from .memory import Memory
from .provider import OVERFLOW, Provider, cannot_decrypt
from .repairs import Repeats, TagFilter
from .transport import TAP, Tap

logger = logging.getLogger(__name__)

_USABLE_ID = re.compile(r"[\w-]{1,64}", re.ASCII)
_CUT = {
    "length": "The answer was cut off at the model's output limit.",
    "max_output_tokens": "The answer was cut off at the model's output limit.",
    "content_filter": "The answer was cut off by the provider's content filter.",
    None: "The model's stream ended before its answer did.",
}
_REWRITES = 2
_REWRITE = (
    "Your tool call was written as text, so it did not run. Make it again as a real tool call, with a "
    "tool's exact name and JSON arguments, or answer the user in plain words."
)
_REPEATS_NOTED, _REPEATS_STOPPED = 2, 4
_MOVE_ON = "You are repeating calls. Use the results above to answer now, or say what stands in the way."


class LoggedModel(Model):
    _report: Report

    def __init__(self, context: RunContext, scene: Scene, providers: Sequence[Provider]) -> None:
        self._context = context
        self._journal = context.journal
        self._scene = scene
        self._providers = providers
        self._memory = Memory(context)
        self._message = ""
        self._stall: asyncio.Timeout | None = None
        self._tags = TagFilter(scene.tools)
        self._heard = False
        self._repeats = Repeats()
        self._reply_at = len(self._journal.entries)

    @property
    def text(self) -> str:
        """Of the newest call."""
        return self._tags.text

    async def get_response(self, *_: Any, **__: Any) -> ModelResponse:
        raise NotImplementedError("Scenes always stream.")

    async def stream_response(  # type: ignore[override]
        self,
        instructions: str | None,
        _input: object,
        _settings: object,
        tools: list[Tool],
        *_: Any,
        **__: Any,
    ) -> AsyncIterator[ResponseCompletedEvent]:
        """The Runner needs only the finished response. Readers get the text from the journal."""
        await self._break_loop()
        for left in reversed(range(_REWRITES + 1)):
            await require_budget(self._context)
            provider, completed = await self._complete(instructions, tools)
            if await self._log(provider, completed.response):
                yield completed
                return
            if left:
                await self._note(_REWRITE)
        detail = self._context.words(
            "The model kept writing its tool calls as text, so they did not run. Ask again in other words. "
            "If this goes on, the model's server needs tool calling turned on for this model.",
            "모델이 도구 호출을 계속 글로 적어서 실행되지 않았습니다. 다른 말로 다시 요청하세요. "
            "계속되면 모델 서버에서 이 모델의 도구 호출을 켜야 합니다.",
        )
        raise UpstreamError("model_malformed", detail)

    async def _break_loop(self) -> None:
        entries, step = self._journal.entries, self._context.step
        repeats = self._repeats.after(entry for entry in entries[self._reply_at :] if entry.step == step)
        self._reply_at = len(entries)
        if repeats >= _REPEATS_STOPPED:
            detail = self._context.words(
                "The model was stopped because it kept repeating the same calls. Ask again in other words.",
                "모델이 같은 호출을 되풀이해서 멈췄습니다. 다른 말로 다시 요청하세요.",
            )
            raise UpstreamError("model_loop", detail)
        if repeats >= _REPEATS_NOTED:
            await self._note(_MOVE_ON)

    async def _note(self, text: str) -> None:
        await self._journal.append(Draft("note", {"text": text}, self._context.step))

    async def _complete(
        self, instructions: str | None, tools: list[Tool]
    ) -> tuple[Provider, ResponseCompletedEvent]:
        """Tries again only while the user has seen nothing of this call."""
        items = await self._memory.recall()
        provider, *fallbacks = self._providers
        compacted = False
        while True:
            settings = provider.settings(self._scene.temperature, self._journal.chat.id)
            try:
                with self._context.services.observer.model_call(provider.name) as self._report:
                    return provider, await self._call(provider, settings, instructions, items, tools)
            except LeaseLost:
                raise
            except Exception as error:
                problem = provider.explain(error)
                logger.warning("%s: %s", provider.name, problem.detail)
                if self.text and not self._context.step:
                    raise problem from None
                if provider.adapt_to(error, settings):
                    continue
                if cannot_decrypt(error) and (plain := history.without_reasoning(items)) != items:
                    items = plain
                elif problem.code == OVERFLOW and not compacted:
                    items, compacted = await self._memory.compact(history.size(items) // 2), True
                elif fallbacks:
                    provider, *fallbacks = fallbacks
                else:
                    raise problem from None

    async def _call(
        self,
        provider: Provider,
        settings: ModelSettings,
        instructions: str | None,
        items: list[history.Item],
        tools: list[Tool],
    ) -> ResponseCompletedEvent:
        self._tags, self._heard, self._message = TagFilter(self._scene.tools), False, new_id("msg")
        usage, end = self._journal.run.usage, Tap(self._hear)
        TAP.set(end)
        sent = cast(Any, provider.accepted(items))
        stream = provider.model.stream_response(
            instructions, sent, settings, tools, None, [], ModelTracing.DISABLED,
            previous_response_id=None, conversation_id=None, prompt=None,
        )  # fmt: skip
        last, response = None, None
        usage.model_calls += 1
        try:
            last = await self._read(cast(AsyncGenerator[Any], stream))
            response = last and last.response
        except Exception:
            if end.finish_reason not in ("length", "content_filter"):
                raise
        finally:
            self._report.span.content("input", sent)
            self._report.span.content("output", self.text)
            if response and response.usage and response.usage.total_tokens:
                cached = getattr(response.usage.input_tokens_details, "cached_tokens", 0) or 0
                self._report.usage = Usage(
                    1, response.usage.input_tokens, cached, response.usage.output_tokens
                )
                usage.input_tokens += response.usage.input_tokens
                usage.output_tokens += response.usage.output_tokens
                usage.cached_tokens += cached
            elif response or self._heard or self._journal.stop.is_set():
                usage.estimated_tokens += (
                    history.size(items) + len(f"{instructions}{self.text}".encode())
                ) // 4
        _require_whole(provider, last, end)
        return cast(ResponseCompletedEvent, last)

    async def _read(self, stream: AsyncGenerator[Any]) -> Any:
        """Returns the event that ends the response, if one came. The text comes sooner, by the tap."""
        seconds, last = self._context.services.limits.model_timeout, None
        try:
            async with asyncio.timeout(seconds) as self._stall, aclosing(stream):
                async for event in stream:
                    if event.type == "response.completed":
                        last = event
                    elif event.type == "response.incomplete":
                        return event
        except TimeoutError:
            raise UpstreamError("model_timeout", f"The model sent nothing for {seconds:g} seconds.") from None
        finally:
            self._stall = None
        return last

    async def _hear(self, delta: str) -> None:
        seconds, now = self._context.services.limits.model_timeout, asyncio.get_running_loop().time()
        # Moving a timer costs more than a delta does, so it moves only once it has slipped.
        if self._stall and not self._stall.expired() and (self._stall.when() or 0) < now + seconds * 0.9:
            self._stall.reschedule(now + seconds)
        if not delta:
            return
        if not self._heard:
            self._heard = True
            self._report.heard_text()
        if (shown := self._tags.feed(delta)) and not self._context.step:
            await self._journal.stream(self._message, shown)

    async def _log(self, provider: Provider, response: Response) -> bool:
        """False if the reply meant to call a tool, and did not."""
        step = self._context.step
        if not self._heard:
            await self._hear(response.output_text)
        if (held := self._tags.flush()) and not step:
            await self._journal.stream(self._message, held)
        calls = [item for item in response.output if item.type == "function_call"]
        miswritten = not calls and self._tags.wrote_a_call
        if not (calls or self.text or miswritten):
            raise UpstreamError("model_empty", "The model gave an empty answer.")
        drafts = []
        if self.text:
            if step:
                drafts.append(
                    Draft("text", {"id": self._message, "text": storable(self.text), "first": True}, step)
                )
            phases = [item.phase for item in response.output if item.type == "message" and item.phase]
            end: TextEnd = {"id": self._message, "phase": phases[-1]} if phases else {"id": self._message}
            drafts.append(Draft("text_end", end, step))
        if not calls:
            self._journal.defer(*drafts)
            return not miswritten
        thoughts = (
            item.model_dump(exclude_none=True) for item in response.output if item.type == "reasoning"
        )
        drafts += [Draft("reasoning", {"item": item | {"by": provider.source}}, step) for item in thoughts]
        logged = [*await self._memory.entries(), *self._journal.entries]
        taken = {entry.data["id"] for entry in logged if entry.kind == "call"}
        drafts += [Draft("call", self._call_data(call, taken), step) for call in calls]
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


def _require_whole(provider: Provider, last: Any, end: Tap) -> None:
    if provider.api == "chat_completions":
        if last is None or end.finish_reason in _CUT:
            raise _cut(end.finish_reason)
    elif last is None or last.type != "response.completed":
        raise _cut(getattr(last and last.response.incomplete_details, "reason", None))


def _cut(reason: str | None) -> Problem:
    return UpstreamError("model_incomplete", _CUT.get(reason, _CUT[None]))
