"""What a provider's errors mean: the message for the user, and what may cure each one."""

import re
from typing import Literal

import httpx2
import openai

from ...core.errors import UpstreamError
from ...core.phrases import Phrase
from ...guardrails.redaction import redact

Remedy = Literal["resend", "drop_reasoning", "compact"]

_OVERFLOW = re.compile(
    r"context[_ ](length|size|window)|maximum context|too many (input )?tokens|prompt is too long", re.I
)
_LIMIT = Phrase(
    "The answer was cut off at the model's output limit.", "모델의 출력 한도에 이르러 답변이 끊겼습니다."
)
CUT = {
    "length": _LIMIT,
    "max_output_tokens": _LIMIT,
    "content_filter": Phrase(
        "The answer was cut off by the provider's content filter.",
        "모델 제공사의 콘텐츠 필터 때문에 답변이 끊겼습니다.",
    ),
    None: Phrase(
        "The model's stream ended before its answer did.", "답변이 끝나기 전에 모델의 응답이 끊겼습니다."
    ),
}


class ModelFailure(UpstreamError):
    """A failure of the provider. No other exception leads to a second try, or to the fallback model."""

    def __init__(self, code: str, detail: Phrase, remedy: Remedy | None = None) -> None:
        super().__init__(code, detail)
        self.remedy = remedy


def cut(reason: str | None) -> ModelFailure:
    return ModelFailure("model_incomplete", CUT.get(reason, CUT[None]))


def explain(error: Exception, key: str) -> ModelFailure:
    """Turns an error of the provider into a message, from which the API key is removed."""
    if isinstance(error, openai.APIConnectionError | httpx2.HTTPError):
        detail = Phrase(
            "The connection to the model failed or broke off.", "모델에 연결하지 못했거나 연결이 끊겼습니다."
        )
        return ModelFailure("model_unreachable", detail)
    body = getattr(error, "body", None)
    said = str(body.get("message", body) if isinstance(body, dict) else error)
    said = " ".join(redact(said, [key]).split())[:300]
    if _OVERFLOW.search(f"{error} {body}"):
        detail = Phrase(
            f"The conversation does not fit the model's context: {said}",
            f"대화가 모델의 컨텍스트보다 깁니다: {said}",
        )
        return ModelFailure("context_overflow", detail, "compact")
    if isinstance(error, openai.AuthenticationError):
        detail = Phrase(
            "The model's provider refused the API key (HTTP 401).",
            "모델 제공사가 API 키를 거부했습니다(HTTP 401).",
        )
        return ModelFailure("model_error", detail)
    status = f" (HTTP {error.status_code})" if isinstance(error, openai.APIStatusError) else ""
    detail = Phrase(f"The model failed{status}: {said}", f"모델 호출에 실패했습니다{status}: {said}")
    # Reasoning is encrypted for one organisation, so it is of no use once the API key is another's.
    unreadable = isinstance(error, openai.BadRequestError) and error.code == "invalid_encrypted_content"
    return ModelFailure("model_error", detail, "drop_reasoning" if unreadable else None)
