"""One streamed call to a model. This is where the provider's failures are told from faults of our own."""

import asyncio
import json
import random
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from typing import Any, NamedTuple, cast

import httpx2
import openai
from agents import ModelBehaviorError
from openai.types.responses import Response, ResponseCompletedEvent

from ....core.text import compact_json
from ..history import Item
from . import failures
from .failures import ModelFailure, ProviderError
from .provider import Provider, Request
from .transport import LISTENER, Listener

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed", "error", "response.error")
_WAIT_SECONDS = (0.5, 1.0)


class Delta(NamedTuple):
    """New text of a reply. On Responses a reply can hold several messages, each with a phase."""

    text: str
    message: int = 0
    phase: str | None = None


OnText = Callable[[Delta], Awaitable[None]]


class ModelCall:
    def __init__(self, provider: Provider, seconds: float, on_text: OnText | None = None) -> None:
        """`seconds` is how long the model may be silent. `on_text` gets the answer as it is written."""
        self.provider, self._seconds, self._on_text = provider, seconds, on_text
        self.begun = False
        """Whether any text has come."""
        self._listener = Listener(self._on_events)
        self._silence = asyncio.timeout(seconds)
        self._last: Any = None

    @property
    def completed(self) -> ResponseCompletedEvent:
        return cast(ResponseCompletedEvent, self._last)

    @property
    def response(self) -> Response | None:
        """The response, also one that was cut off and so only tells what the call cost."""
        return getattr(self._last, "response", None)

    def reasoning(self, renamed: Mapping[str, str] | None = None) -> list[Item]:
        """Returns the reasoning that must go back with the reply's tool calls, marked with its maker.

        `renamed` has the calls whose IDs were replaced, since a signature can name its call.
        """
        output = self.completed.response.output
        items = [item.model_dump(exclude_none=True) for item in output if item.type == "reasoning"]
        if details := self._listener.merger.reasoning_details:
            for detail in details:
                if renamed and (new := renamed.get(str(detail.get("id")))):
                    detail["id"] = new
            items = items or [{"type": "reasoning", "summary": []}]
            items[-1].setdefault("provider_data", {})["reasoning_details"] = details
        # Half of a surrogate pair, which a token can be, could not be sent back.
        return [json.loads(compact_json(item)) | {"by": self.provider.source} for item in items]

    async def run(self, request: Request) -> None:
        """Gets the whole response, or raises `ModelFailure`. Any other exception is not the provider's."""
        provider, merger = self.provider, self._listener.merger
        LISTENER.set(self._listener)
        known = provider.quirks
        try:
            error = await self._read(provider.stream(request))
        except Exception as raised:
            error = self._error_in(raised)
        if error:
            failure = failures.explain(error, provider.config.api_key or "", sent_images=bool(request.images))
            if provider.learn(error, request, known):
                failure.remedy = "resend"
            raise failure
        if provider.api == "chat_completions":
            if self._last is None or not failures.is_whole(merger.finish_reason):
                raise failures.cut(merger.finish_reason)
        elif self._last is None or self._last.type != "response.completed":
            raise failures.cut(getattr(self.response and self.response.incomplete_details, "reason", None))

    def _error_in(self, raised: Exception) -> ProviderError | None:
        """Returns what the provider said, or None for a cut answer. Raises a fault of our own again."""
        if self._silence.expired():
            raise failures.silent(self._seconds) from None
        broke_off = isinstance(raised, openai.APIConnectionError | httpx2.HTTPError)
        # What the SDK raises while it parses a malformed reply can be of any type.
        if not (
            broke_off or self._listener.parsing or isinstance(raised, openai.APIError | ModelBehaviorError)
        ):
            raise raised
        if self._listener.merger.finish_reason in ("length", "content_filter"):
            return None
        if broke_off:
            raise failures.unreachable() from None
        return ProviderError.of(raised)

    async def _read(self, events: AsyncGenerator[Any]) -> ProviderError | None:
        """Reads up to the event that ends the response, and returns the error that it reports, if any."""
        async with self._silence, aclosing(events):
            async for event in events:
                if event.type in _LAST_EVENTS:
                    self._last = event
                    if event.type == "response.incomplete":
                        break
                    if event.type != "response.completed":
                        stated = event.response.error if event.type == "response.failed" else event
                        return ProviderError.read(stated.to_dict(warnings=False) if stated else event.type)
        return None

    async def _on_events(self) -> None:
        now, merger = asyncio.get_running_loop().time(), self._listener.merger
        # Moving a timer costs more than a delta does, so it moves only once it has slipped.
        if not self._silence.expired() and (self._silence.when() or 0) < now + self._seconds * 0.9:
            self._silence.reschedule(now + self._seconds)
        for message, text in merger.texts.items():
            self.begun = True
            if self._on_text:
                await self._on_text(Delta(text, message, merger.phases.get(message)))


class Retries:
    """Decides whether to send one request to the same provider again, and waits if the provider is busy."""

    def __init__(self) -> None:
        self._waits = list(_WAIT_SECONDS)

    async def again(self, failure: ModelFailure) -> bool:
        if failure.remedy == "wait" and self._waits:
            await asyncio.sleep(self._waits.pop(0) * random.uniform(0.75, 1))
            return True
        return failure.remedy == "resend"


async def ask(
    provider: Provider, request: Request, seconds: float, on_text: OnText | None = None
) -> ModelCall:
    """Calls a model outside any chat, and returns the call that succeeded."""
    retries = Retries()
    while True:
        call = ModelCall(provider, seconds, on_text)
        try:
            await call.run(request)
        except ModelFailure as failure:
            if call.begun or not await retries.again(failure):
                raise
        else:
            return call
