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

from agents import Model, ModelResponse, ModelTracing, Tool
from openai.types.responses import Response, ResponseCompletedEvent, ResponseFunctionToolCall

from ...core.errors import Problem, UpstreamError
from ...core.events import Draft, Usage
from ...core.text import new_id, storable
from ...packs.scenes import Scene
from ...sessions.lock import LeaseLost
from ...telemetry.observer import Report
from ...tools.context import RunContext
from .. import history
from ..budgets import require_budget
from ..memory import Memory
from .provider import OVERFLOW, Provider
from .transport import TAP, Tap

logger = logging.getLogger(__name__)

_USABLE_ID = re.compile(r"[\w-]{1,64}", re.ASCII)
_CUT = {
    "length": "The answer was cut off at the model's output limit.",
    "max_output_tokens": "The answer was cut off at the model's output limit.",
    "content_filter": "The answer was cut off by the provider's content filter.",
    None: "The model's stream ended before its answer did.",
}


class LoggedModel(Model):
    _report: Report

    def __init__(self, context: RunContext, scene: Scene, providers: Sequence[Provider]) -> None:
        self.text = ""
        """Of the newest call."""
        self._context = context
        self._journal = context.journal
        self._scene = scene
        self._providers = providers
        self._memory = Memory(context)
        self._message = ""
        self._stall: asyncio.Timeout | None = None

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
        await require_budget(self._context)
        completed = await self._complete(instructions, tools)
        await self._log(completed.response)
        yield completed

    async def _complete(self, instructions: str | None, tools: list[Tool]) -> ResponseCompletedEvent:
        """Tries again only while the user has seen nothing of this call."""
        items = await self._memory.recall()
        provider, *fallbacks = self._providers
        compacted = False
        while True:
            try:
                with self._context.kit.observer.model_call(provider.name) as self._report:
                    return await self._call(provider, instructions, items, tools)
            except LeaseLost:
                raise
            except Exception as error:
                problem = provider.explain(error)
                logger.warning("%s: %s", provider.name, problem.detail)
                if self.text and not self._context.step:
                    raise problem from None
                if provider.adapt_to(error):
                    continue
                if problem.code == OVERFLOW and not compacted:
                    items, compacted = await self._memory.compact(history.size(items) // 2), True
                elif fallbacks:
                    provider, *fallbacks = fallbacks
                else:
                    raise problem from None

    async def _call(
        self, provider: Provider, instructions: str | None, items: list[history.Item], tools: list[Tool]
    ) -> ResponseCompletedEvent:
        self.text, self._message = "", new_id("msg")
        usage, end = self._journal.run.usage, Tap(self._hear)
        TAP.set(end)
        settings = provider.settings(self._scene.temperature, self._journal.chat.id)
        sent = cast(Any, _accepted_by(provider, items, provider is self._providers[0]))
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
            elif response or self.text or self._journal.stop.is_set():
                usage.estimated_tokens += (
                    history.size(items) + len(f"{instructions}{self.text}".encode())
                ) // 4
        _require_whole(provider, last, end)
        return cast(ResponseCompletedEvent, last)

    async def _read(self, stream: AsyncGenerator[Any]) -> Any:
        """Returns the event that ends the response, if one came. The text comes sooner, by the tap."""
        seconds, last = self._context.kit.limits.model_timeout, None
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
        seconds, now = self._context.kit.limits.model_timeout, asyncio.get_running_loop().time()
        # Moving a timer costs more than a delta does, so it moves only once it has slipped.
        if self._stall and not self._stall.expired() and (self._stall.when() or 0) < now + seconds * 0.9:
            self._stall.reschedule(now + seconds)
        if not delta:
            return
        if not self.text:
            self._report.heard_text()
        self.text += delta
        if not self._context.step:
            await self._journal.stream(self._message, delta)

    async def _log(self, response: Response) -> None:
        step = self._context.step
        if not self.text and response.output_text:
            await self._hear(response.output_text)
        calls = [item for item in response.output if item.type == "function_call"]
        if not calls and not self.text.strip():
            raise UpstreamError("model_empty", "The model gave an empty answer.")
        drafts = []
        if self.text:
            if step:
                drafts.append(
                    Draft("text", {"id": self._message, "text": storable(self.text), "first": True}, step)
                )
            drafts.append(Draft("text_end", {"id": self._message}, step))
        if not calls:
            self._journal.defer(*drafts)
            return
        thoughts = (item for item in response.output if item.type == "reasoning")
        drafts += [
            Draft("reasoning", {"item": item.model_dump(exclude_none=True)}, step) for item in thoughts
        ]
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

    def _call_data(self, call: ResponseFunctionToolCall, taken: set[str]) -> dict[str, Any]:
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
        data: dict[str, Any] = {"id": call.call_id, "name": name, "arguments": storable(call.arguments)}
        provider_data = getattr(call, "provider_data", None) or {}
        return data | (
            {"provider_data": provider_data} if provider_data.keys() - {"model", "response_id"} else {}
        )


def _accepted_by(provider: Provider, items: list[history.Item], primary: bool) -> list[history.Item]:
    """Reasoning goes back only to the model that made it, and with `store` off, only if it is encrypted."""

    def accepted(item: history.Item) -> bool:
        if item.get("type") != "reasoning":
            return True
        return primary and (provider.api != "responses" or "encrypted_content" in item)

    return [item for item in items if accepted(item)]


def _require_whole(provider: Provider, last: Any, end: Tap) -> None:
    if provider.api == "chat_completions":
        if last is None or end.finish_reason in _CUT:
            raise _cut(end.finish_reason)
    elif last is None or last.type != "response.completed":
        raise _cut(getattr(last and last.response.incomplete_details, "reason", None))


def _cut(reason: str | None) -> Problem:
    return UpstreamError("model_incomplete", _CUT.get(reason, _CUT[None]))
