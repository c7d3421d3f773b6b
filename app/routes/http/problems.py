"""Turns every error into an RFC 9457 problem document, in the caller's language."""

import random
import re
import time
from http import HTTPStatus

from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from ...core.errors import Problem
from ...core.phrases import Language, Phrase, localize
from ...core.text import storable
from ...runtime.capacity import OVERLOADED

MEDIA = "application/problem+json"

_ASKED = re.compile(r"(?:^|,) *(en|ko)(?:-[\w-]+)? *(?:; *q=([01](?:\.\d*)?) *)?(?=,|$)", re.ASCII)
_INTERNAL = Phrase(
    "Something went wrong in the server. Its log has the cause.",
    "서버에서 오류가 났습니다. 원인은 서버 로그에 있습니다.",
)
_INCOMPLETE = Phrase(
    "The connection closed before the request was whole.", "요청을 다 받기 전에 연결이 끊어졌습니다."
)
# Starlette raises these itself, in English.
_BY_STATUS = {404: "그런 주소는 없습니다.", 405: "이 주소에서는 쓸 수 없는 메서드입니다."}


class ProblemDocument(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="In English, or in Korean if `Accept-Language` prefers it.")
    code: str = Field(description="Stable: programs may depend on it.")


def language_asked(request: Request) -> Language:
    """Returns Korean if `Accept-Language` prefers it to English. Of equal weights, the first counts.

    A link cannot set a header, so `?language=` comes before it.
    """
    if (chosen := request.query_params.get("language")) in ("en", "ko"):
        return "ko" if chosen == "ko" else "en"
    asked = _ASKED.findall(request.headers.get("accept-language", "").lower())
    name, weight = max(asked, key=lambda each: float(each[1] or 1), default=("en", ""))
    return "ko" if name == "ko" and float(weight or 1) else "en"


async def respond(request: Request, error: Exception) -> Response:
    headers: dict[str, str] = {}
    if isinstance(error, Problem):
        status, code, detail = error.status, error.code, error.detail
    elif isinstance(error, HTTPException):
        status = error.status_code
        detail = Phrase(error.detail, _BY_STATUS.get(status, f"요청을 읽을 수 없습니다 ({error.detail})"))
        code, headers = HTTPStatus(status).name.lower(), dict(error.headers or {})
    elif isinstance(error, ClientDisconnect):
        status, code, detail = 400, "incomplete_request", _INCOMPLETE
    else:
        status, code, detail = 500, "internal", _INTERNAL
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if code == "rate_limited" and status == 429:
        headers["Retry-After"] = str(60 - int(time.time() % 60))
    if code == OVERLOADED:
        # Spread out, so that those who were refused together do not come back together.
        headers["Retry-After"] = str(random.randint(1, 5))
    text = storable(localize(detail, language_asked(request)))
    document = ProblemDocument(title=HTTPStatus(status).phrase, status=status, detail=text, code=code)
    return Response(document.model_dump_json(), status, headers, MEDIA)


HANDLERS = dict.fromkeys((Problem, HTTPException, ClientDisconnect, Exception), respond)
