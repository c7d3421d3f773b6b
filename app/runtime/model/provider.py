"""One configured model: its SDK class, the settings that it accepts, and what its errors mean."""

import re
from urllib.parse import urlsplit

import httpx2
import openai
from agents import Model, ModelSettings, OpenAIChatCompletionsModel, OpenAIResponsesModel
from agents.models.default_models import get_default_model, get_default_model_settings

from ...core.config import ModelConfig
from ...core.errors import Problem, UpstreamError
from ...guardrails.redaction import redact
from .client import Client
from .history import Item
from .transport import MergingTransport

OVERFLOW = "context_overflow"
_OVERFLOW = re.compile(
    r"context[_ ](length|size|window)|maximum context|too many (input )?tokens|prompt is too long", re.I
)
_OPENAI = "https://api.openai.com/v1"


def model_name(config: ModelConfig) -> str:
    return config.name or get_default_model()


class Provider:
    def __init__(self, config: ModelConfig) -> None:
        self.name = model_name(config)
        self.api = config.api
        self.takes_temperature = True
        self.takes_reasoning = True
        self._key = config.api_key or ""
        base_url = config.base_url or _OPENAI
        self.source = f"{self.name} {self.api} {urlsplit(base_url).hostname}"
        """Marks the reasoning that it makes, which no other model can read."""
        self._is_openai = urlsplit(base_url).hostname == urlsplit(_OPENAI).hostname
        self._defaults = (
            get_default_model_settings(self.name) if config.api == "responses" else ModelSettings()
        )
        # The client retries twice, with backoff, and only before anything has streamed.
        self._client = Client(
            api_key=config.api_key or "none",
            base_url=base_url,
            http_client=httpx2.AsyncClient(transport=MergingTransport(config.proxy), trust_env=False),
        )
        kind = OpenAIResponsesModel if config.api == "responses" else OpenAIChatCompletionsModel
        self.model: Model = kind(self.name, self._client)

    async def aclose(self) -> None:
        await self._client.close()

    def settings(self, temperature: float | None, cache_key: str) -> ModelSettings:
        """The log is the only store of a chat, so the provider is asked to keep nothing."""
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
        """Reasoning goes back only to its maker and, with `store` off, only if it is encrypted."""
        responses, kept = self.api == "responses", []
        for item in items:
            if item.get("type") == "reasoning":
                if item.get("by") == self.source and (not responses or "encrypted_content" in item):
                    kept.append(_without(item, "by"))
            else:
                kept.append(_without(item, "phase") if "phase" in item and not responses else item)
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

    def explain(self, error: Exception) -> Problem:
        if isinstance(error, Problem):
            return error
        if isinstance(error, openai.APIConnectionError | httpx2.HTTPError):
            return UpstreamError("model_unreachable", "The connection to the model failed or broke off.")
        body = getattr(error, "body", None)
        said = str(body.get("message", body) if isinstance(body, dict) else error)
        said = " ".join(redact(said, [self._key]).split())[:300]
        if _OVERFLOW.search(f"{error} {body}"):
            return UpstreamError(OVERFLOW, f"The conversation does not fit the model's context: {said}")
        if isinstance(error, openai.AuthenticationError):
            return UpstreamError("model_error", "The model's provider refused the API key (HTTP 401).")
        status = f" (HTTP {error.status_code})" if isinstance(error, openai.APIStatusError) else ""
        return UpstreamError("model_error", f"The model failed{status}: {said}")


def cannot_decrypt(error: Exception) -> bool:
    """Reasoning is sealed for one organisation, so a chat that outlives its API key holds some in vain."""
    return isinstance(error, openai.BadRequestError) and error.code == "invalid_encrypted_content"


def _without(item: Item, key: str) -> Item:
    return {name: value for name, value in item.items() if name != key}
