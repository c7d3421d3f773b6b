"""One streamed call to a model. This is where the provider's failures are told from faults of our own."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import Any, cast

import httpx2
import openai
from agents import ModelBehaviorError
from openai.types.responses import Response, ResponseCompletedEvent

from ...core.phrases import Phrase
from . import failures
from .failures import ModelFailure
from .provider import Provider, Request
from .transport import LISTENER, Listener

OnText = Callable[[str], Awaitable[None]]


class ModelCall:
    def __init__(self, provider: Provider, seconds: float, on_text: OnText | None = None) -> None:
        """`seconds` is how long the model may be silent. `on_text` gets the answer as it is written."""
        self._provider, self._seconds, self._on_text = provider, seconds, on_text
        self._silence = asyncio.timeout(seconds)
        self._last: Any = None

    @property
    def response(self) -> Response | None:
        """The response, also one that was cut off and so only tells what the call cost."""
        return self._last.response if self._last else None

    async def run(self, request: Request) -> ResponseCompletedEvent:
        """Returns the whole response, or raises `ModelFailure`. Any other exception is not the provider's."""
        provider, listener = self._provider, Listener(self._on_events)
        LISTENER.set(listener)
        settings = provider.settings(request.temperature, request.cache_key)
        try:
            await self._read(provider.stream(request, settings))
        except Exception as error:
            if self._silence.expired():
                detail = Phrase(
                    f"The model sent nothing for {self._seconds:g} seconds.",
                    f"모델이 {self._seconds:g}초 동안 응답하지 않았습니다.",
                )
                raise ModelFailure("model_timeout", detail) from None
            # What the SDK raises on a malformed reply can be of any type.
            if not (
                listener.parsing or isinstance(error, openai.APIError | httpx2.HTTPError | ModelBehaviorError)
            ):
                raise
            if listener.finish_reason not in ("length", "content_filter"):
                failure = failures.explain(error, provider.key)
                if provider.adapt_to(error, settings):
                    failure.remedy = "resend"
                raise failure from None
        if provider.api == "chat_completions":
            if self._last is None or listener.finish_reason in failures.CUT:
                raise failures.cut(listener.finish_reason)
        elif self._last is None or self._last.type != "response.completed":
            raise failures.cut(getattr(self.response and self.response.incomplete_details, "reason", None))
        return cast(ResponseCompletedEvent, self._last)

    async def _read(self, events: AsyncGenerator[Any]) -> None:
        async with self._silence, aclosing(events):
            async for event in events:
                if event.type in ("response.completed", "response.incomplete"):
                    self._last = event
                if event.type == "response.incomplete":
                    return

    async def _on_events(self, text: str) -> None:
        now = asyncio.get_running_loop().time()
        # Moving a timer costs more than a delta does, so it moves only once it has slipped.
        if not self._silence.expired() and (self._silence.when() or 0) < now + self._seconds * 0.9:
            self._silence.reschedule(now + self._seconds)
        if text and self._on_text:
            await self._on_text(text)


async def ask(
    provider: Provider, request: Request, seconds: float, on_text: OnText | None = None
) -> Response:
    """Calls a model outside any chat, and again without an optional parameter that the model refuses."""
    while True:
        try:
            return (await ModelCall(provider, seconds, on_text).run(request)).response
        except ModelFailure as failure:
            if failure.remedy != "resend":
                raise
