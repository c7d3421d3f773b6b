"""The one place where an error becomes a response: an RFC 9457 problem document."""

import time
from http import HTTPStatus

from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from ...core.errors import Problem
from ...core.text import storable

MEDIA = "application/problem+json"


class ProblemDocument(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str = Field(description="Stable: programs may depend on it.")


async def respond(request: Request, error: Exception) -> Response:
    headers: dict[str, str] = {}
    if isinstance(error, Problem):
        status, code, detail = error.status, error.code, error.detail
    elif isinstance(error, HTTPException):
        status, detail = error.status_code, error.detail
        code, headers = HTTPStatus(status).name.lower(), dict(error.headers or {})
    elif isinstance(error, ClientDisconnect):
        status, code, detail = (
            400,
            "incomplete_request",
            "The connection closed before the request was whole.",
        )
    else:
        status, code, detail = 500, "internal", "Something went wrong in the server. Its log has the cause."
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if code == "rate_limited" and status == 429:
        headers["Retry-After"] = str(60 - int(time.time() % 60))
    document = ProblemDocument(
        title=HTTPStatus(status).phrase, status=status, detail=storable(detail), code=code
    )
    return Response(document.model_dump_json(), status, headers, MEDIA)


HANDLERS = dict.fromkeys((Problem, HTTPException, ClientDisconnect, Exception), respond)
