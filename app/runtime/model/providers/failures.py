"""What a provider's errors mean: the message for the user, and what may cure each one."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import openai

from ....core.errors import UpstreamError
from ....core.phrases import Phrase
from ....guardrails.redaction import redact

Remedy = Literal["resend", "wait", "drop_reasoning", "drop_images", "compact"]

_OVERFLOW = re.compile(
    r"context[_ ](length|size|window)|maximum context|too many (input )?tokens|prompt is too long", re.I
)
# Bedrock's rate limit also speaks of "too many tokens".
_RATE_LIMIT = re.compile(r"\b429\b|rate.?limit|throttl|please wait", re.I)
_PASSING = re.compile(r"408|429|5\d\d|.*(overloaded|server_error|rate_limit|slow_down|unavailable).*", re.I)
_IMAGES = re.compile(r"image|multi.?modal|\bvision", re.I)

_WHOLE = {"stop", "tool_calls", "function_call", "end_turn", "tool_use", "stop_sequence", "eos", "eos_token"}
_AT_LIMIT = {"length", "model_length", "max_tokens", "max_output_tokens"}
_BROKE_OFF = {"error", "insufficient_system_resource"}


class ModelFailure(UpstreamError):
    """A failure of the provider. No other exception leads to a second try, or to the fallback model."""

    def __init__(self, code: str, detail: Phrase, remedy: Remedy | None = None) -> None:
        super().__init__(code, detail)
        self.remedy = remedy


@dataclass(frozen=True)
class ProviderError:
    """An error as the provider stated it, in an HTTP status or inside a stream."""

    message: str
    status: int | None = None
    codes: tuple[str, ...] = ()
    param: str = ""

    @classmethod
    def of(cls, error: Exception) -> "ProviderError":
        status = error.status_code if isinstance(error, openai.APIStatusError) else None
        return cls.read(getattr(error, "body", None) or str(error), status)

    @classmethod
    def read(cls, body: Any, status: int | None = None) -> "ProviderError":
        match body:
            case [dict() as inner, *_] | {"error": dict() as inner}:  # Gemini puts its error in a list
                return cls.read(inner, status)
            case {"message": message, **rest}:
                if isinstance(metadata := rest.get("metadata"), dict) and (raw := metadata.get("raw")):
                    # OpenRouter's own message names no cause. This is what the model's provider told it.
                    with suppress(ValueError, TypeError, RecursionError):
                        raw = json.loads(raw)
                    message = f"{message}: {cls.read(raw).message}"
                codes = tuple(str(rest[name]) for name in ("code", "type") if rest.get(name))
                return cls(str(message), status, codes, str(rest.get("param") or ""))
        return cls(str(body), status)

    def __str__(self) -> str:
        return f"{self.param}: {self.message} {' '.join(self.codes)}"


def explain(error: ProviderError, key: str, *, sent_images: bool) -> ModelFailure:
    """Turns a provider's error into a message, from which the API key is removed."""
    said = " ".join(redact(error.message, [key]).split())[:300]
    limited = error.status == 429 or "429" in error.codes or _RATE_LIMIT.search(str(error))
    if not limited and _OVERFLOW.search(str(error)):
        detail = Phrase(
            f"The conversation does not fit the model's context: {said}",
            f"대화가 모델의 컨텍스트보다 깁니다: {said}",
        )
        return ModelFailure("context_overflow", detail, "compact")
    if error.status == 401:
        detail = Phrase(
            "The model's provider refused the API key (HTTP 401).",
            "모델 제공사가 API 키를 거부했습니다(HTTP 401).",
        )
        return ModelFailure("model_error", detail)
    remedy: Remedy | None = None
    if "invalid_encrypted_content" in error.codes:
        # Reasoning is encrypted for one organisation, so it is of no use once the API key is another's.
        remedy = "drop_reasoning"
    elif sent_images and not limited and _IMAGES.search(str(error)):
        remedy = "drop_images"
    elif error.status is None and any(map(_PASSING.fullmatch, error.codes)):
        # The client has retried an HTTP status already. It does not look inside a stream.
        remedy = "wait"
    status = f" (HTTP {error.status})" if error.status else ""
    detail = Phrase(f"The model failed{status}: {said}", f"모델 호출에 실패했습니다{status}: {said}")
    return ModelFailure("model_error", detail, remedy)


def is_whole(finish_reason: str | None) -> bool:
    """Whether a Chat Completions stream ended with its answer. A reason that is not known counts as a cut."""
    return (finish_reason or "").lower() in _WHOLE


def cut(reason: str | None) -> ModelFailure:
    if reason in _AT_LIMIT:
        detail = Phrase(
            "The answer was cut off at the model's output limit.",
            "모델의 출력 한도에 이르러 답변이 끊겼습니다.",
        )
    elif reason == "content_filter":
        detail = Phrase(
            "The answer was cut off by the provider's content filter.",
            "모델 제공사의 콘텐츠 필터 때문에 답변이 끊겼습니다.",
        )
    else:
        named = f" ({reason[:60]})" if reason else ""
        detail = Phrase(
            f"The model's stream ended before its answer did{named}.",
            f"답변이 끝나기 전에 모델의 응답이 끊겼습니다{named}.",
        )
    return ModelFailure("model_incomplete", detail, "wait" if reason in _BROKE_OFF else None)


def unreachable() -> ModelFailure:
    detail = Phrase(
        "The connection to the model failed or broke off.", "모델에 연결하지 못했거나 연결이 끊겼습니다."
    )
    return ModelFailure("model_unreachable", detail)


def silent(seconds: float) -> ModelFailure:
    detail = Phrase(
        f"The model sent nothing for {seconds:g} seconds.", f"모델이 {seconds:g}초 동안 응답하지 않았습니다."
    )
    return ModelFailure("model_timeout", detail)
