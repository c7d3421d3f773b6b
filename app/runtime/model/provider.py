"""One configured model: how a request is sent to it, and what it has been found to refuse."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast
from urllib.parse import urlsplit

import httpx2
import openai
from agents import ModelSettings, ModelTracing, OpenAIChatCompletionsModel, OpenAIResponsesModel, Tool
from agents.models.chatcmpl_converter import Converter
from agents.models.default_models import get_default_model, get_default_model_settings

from ...core.config import ModelConfig
from .history import Item
from .transport import MergingTransport

_OPENAI = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Request:
    instructions: str | None
    items: list[Item]
    tools: Sequence[Tool] = ()
    temperature: float | None = None
    cache_key: str = "deskhand"


def model_name(config: ModelConfig) -> str:
    return config.name or get_default_model()


class Provider:
    def __init__(self, config: ModelConfig) -> None:
        self.name = model_name(config)
        self.api = config.api
        self.key = config.api_key or ""
        self.takes_temperature = True
        self.takes_reasoning = True
        base_url = config.base_url or _OPENAI
        self.source = f"{self.name} {self.api} {urlsplit(base_url).hostname}"
        """Marks the reasoning that this model makes, which no other model can read."""
        self._is_openai = urlsplit(base_url).hostname == urlsplit(_OPENAI).hostname
        responses = config.api == "responses"
        self._defaults = get_default_model_settings(self.name) if responses else ModelSettings()
        # The client retries twice, with backoff, and only before anything has streamed.
        self._client = openai.AsyncOpenAI(
            api_key=config.api_key or "none",
            base_url=base_url,
            http_client=httpx2.AsyncClient(transport=MergingTransport(config.proxy), trust_env=False),
        )
        kind = OpenAIResponsesModel if responses else OpenAIChatCompletionsModel
        self._model = kind(self.name, self._client)

    async def aclose(self) -> None:
        await self._client.close()

    def stream(self, request: Request, settings: ModelSettings) -> AsyncGenerator[Any]:
        """Sends the request through the SDK's model class, and returns its events.

        The history goes in `extra_body`, which the client sends as it is. As an argument, each message would
        be compared with every type that a message can have, which is most of the cost of a long chat's turn.
        """
        items, instructions = self.accepted(request.items), request.instructions
        if self.api == "responses":
            body: dict[str, Any] = {"input": items}
        else:
            system = [{"role": "system", "content": instructions}] if instructions else []
            messages = Converter.items_to_messages(cast(Any, items), model=self.name)
            body, instructions = {"messages": [*system, *messages]}, None
        events = self._model.stream_response(
            instructions, [], replace(settings, extra_body=body), list(request.tools), None, [],
            ModelTracing.DISABLED, previous_response_id=None, conversation_id=None, prompt=None,
        )  # fmt: skip
        return cast(AsyncGenerator[Any], events)

    def settings(self, temperature: float | None, cache_key: str) -> ModelSettings:
        """Returns a call's settings. The log is a chat's only store, so the provider is to keep nothing."""
        responses = self.api == "responses"
        return ModelSettings(
            temperature=temperature if self.takes_temperature else None,
            reasoning=self._defaults.reasoning,
            verbosity=self._defaults.verbosity,
            include_usage=True,
            store=False if responses or self._is_openai else None,
            response_include=["reasoning.encrypted_content"] if responses and self.takes_reasoning else None,
            extra_args={"prompt_cache_key": cache_key} if self._is_openai else None,
        )

    def accepted(self, items: list[Item]) -> list[Item]:
        """Returns the history without the parts that this model's API would refuse.

        Reasoning goes back only to the model that made it and, with `store` off, only if it is encrypted.
        """
        responses, kept = self.api == "responses", []
        foreign = "provider_data" if responses else "phase"
        for item in items:
            if item.get("type") != "reasoning":
                kept.append(_without(item, foreign) if foreign in item else item)
            elif item.get("by") == self.source and (not responses or "encrypted_content" in item):
                kept.append(_without(item, "by"))
        return kept

    def adapt_to(self, error: Exception, sent: ModelSettings) -> bool:
        """Learns that the model refuses an optional parameter. True when the call is worth making again.

        It goes by what was sent, since a call running beside this one may have learnt the same already.
        """
        if not isinstance(error, openai.BadRequestError):
            return False
        said = f"{error.param} {error.message}".lower()
        if sent.temperature is not None and "temperature" in said:
            self.takes_temperature = False
        elif sent.response_include and (
            error.param == "include" or "encrypted content is not supported" in said
        ):
            self.takes_reasoning = False
        else:
            return False
        return True


def _without(item: Item, key: str) -> Item:
    return {name: value for name, value in item.items() if name != key}
