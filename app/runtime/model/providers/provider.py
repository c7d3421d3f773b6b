"""One configured model: how a request is sent to it, and what it has been found to refuse."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast
from urllib.parse import urlsplit

import httpx2
import openai
from agents import ModelSettings, ModelTracing, OpenAIChatCompletionsModel, OpenAIResponsesModel, Tool
from agents.models.default_models import get_default_model, get_default_model_settings
from openai.types import Reasoning
from openai.types.responses import (
    Response,
    ResponseCompletedEvent,
    ResponseCreatedEvent,
    ResponseOutputItemAddedEvent,
    ResponseOutputItemDoneEvent,
)

from ....core.config import ModelConfig
from ..history import Item
from . import messages
from .failures import ProviderError
from .messages import without
from .quirks import Quirk
from .transport import MergingTransport

_OPENAI = "https://api.openai.com/v1"

# The client builds these large schemas at their first use, which would pause every stream for 0.2 seconds.
for _kind in (
    Response,
    ResponseCreatedEvent,
    ResponseOutputItemAddedEvent,
    ResponseOutputItemDoneEvent,
    ResponseCompletedEvent,
):
    _kind.model_rebuild()


@dataclass(frozen=True)
class Request:
    instructions: str | None
    items: list[Item]
    tools: Sequence[Tool] = ()
    temperature: float | None = None
    cache_key: str = "deskhand"
    images: Mapping[str, str] = field(default_factory=dict)
    """A data URL for each file ID that an item names as its `image`."""


def model_name(config: ModelConfig) -> str:
    return config.name or get_default_model()


class Provider:
    def __init__(self, config: ModelConfig) -> None:
        self.name = model_name(config)
        self.api = config.api
        self.config = config
        base_url = config.base_url or _OPENAI
        self.source = f"{self.name} {self.api} {urlsplit(base_url).hostname}"
        """Marks the reasoning that this model makes, which no other model can read."""
        self._is_openai = urlsplit(base_url).hostname == urlsplit(_OPENAI).hostname
        self.quirks = frozenset([Quirk.MAX_COMPLETION_TOKENS] if self._is_openai else [])
        responses = config.api == "responses"
        self._defaults = get_default_model_settings(self.name) if responses else ModelSettings()
        # The client retries twice, with backoff, and only before anything has streamed.
        self._client = openai.AsyncOpenAI(
            api_key=config.api_key or "none",
            base_url=base_url,
            http_client=httpx2.AsyncClient(transport=MergingTransport(config.proxy), trust_env=False),
        )
        # The client imports an API's module at its first use.
        _ = self._client.responses if responses else self._client.chat
        kind = OpenAIResponsesModel if responses else OpenAIChatCompletionsModel
        self._model = kind(self.name, self._client)

    async def aclose(self) -> None:
        await self._client.close()

    def stream(self, request: Request) -> AsyncGenerator[Any]:
        """Sends the request through the SDK's model class, and returns its events.

        The history goes in `extra_body`, which the client sends as it is. As an argument, each message would
        be compared with every type that a message can have, which is most of the cost of a long chat's turn.
        """
        items, instructions = self.accepted(request.items), request.instructions
        if self.api == "responses":
            body: dict[str, Any] = {"input": messages.for_responses(items, request.images)}
        else:
            system = [{"role": "system", "content": instructions}] if instructions else []
            chat = messages.for_chat(items, request.images, self.name, self.quirks)
            body, instructions = {"messages": [*system, *chat]}, None
        settings = self.settings(request.temperature, request.cache_key)
        events = self._model.stream_response(
            instructions, [], replace(settings, extra_body=body), list(request.tools), None, [],
            ModelTracing.DISABLED, previous_response_id=None, conversation_id=None, prompt=None,
        )  # fmt: skip
        return cast(AsyncGenerator[Any], events)

    def settings(self, temperature: float | None, cache_key: str) -> ModelSettings:
        """Returns a call's settings. The log is a chat's only store, so the provider is to keep nothing."""
        responses, quirks = self.api == "responses", self.quirks
        effort = self.config.reasoning_effort or ("none" if Quirk.NO_REASONING_WITH_TOOLS in quirks else None)
        limit = self.config.max_output_tokens
        extra: dict[str, Any] = {"prompt_cache_key": cache_key} if self._is_openai else {}
        if limit and not responses and Quirk.MAX_COMPLETION_TOKENS in quirks:
            extra["max_completion_tokens"], limit = limit, None
        encrypted = responses and Quirk.NO_ENCRYPTED_REASONING not in quirks
        return ModelSettings(
            temperature=None if Quirk.NO_TEMPERATURE in quirks else temperature,
            reasoning=Reasoning(effort=cast(Any, effort)) if effort else self._defaults.reasoning,
            verbosity=self._defaults.verbosity,
            max_tokens=limit,
            include_usage=True,
            store=False if responses or self._is_openai else None,
            response_include=["reasoning.encrypted_content"] if encrypted else None,
            extra_args=extra or None,
        )

    def accepted(self, items: list[Item]) -> list[Item]:
        """Returns the history without the parts that this model's API would refuse.

        Reasoning goes back only to the model that made it and, with `store` off, only if it is encrypted.
        """
        responses, kept = self.api == "responses", []
        foreign = "provider_data" if responses else "phase"
        for item in items:
            if item.get("type") != "reasoning":
                kept.append(without(item, foreign) if foreign in item else item)
            elif item.get("by") == self.source and (not responses or "encrypted_content" in item):
                kept.append(without(item, "by"))
        return kept

    def learn(self, error: ProviderError, request: Request, known: frozenset[Quirk]) -> bool:
        """Learns the quirk that explains an error. Returns True if the request will now be different.

        `known` are the quirks when it was sent: a call that ran beside it may have learnt the same since.
        """
        responses = self.api == "responses"
        applies = {
            Quirk.NO_TEMPERATURE: request.temperature is not None and error.status in (400, 422),
            Quirk.NO_ENCRYPTED_REASONING: responses,
            # An effort that the operator chose is not lowered in silence.
            Quirk.NO_REASONING_WITH_TOOLS: not responses and not self.config.reasoning_effort,
        }
        found = {each for each in Quirk if applies.get(each, not responses) and each.explains(str(error))}
        self.quirks |= found
        return bool(found - known)
