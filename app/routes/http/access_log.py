"""Gives each request an ID, a line in the log and a count."""

import asyncio
import logging
import re
import time
from http import HTTPMethod

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...core.errors import Unavailable
from ...core.phrases import Phrase
from ...core.text import new_id
from ...telemetry import logs
from ...telemetry.metrics import Metrics
from . import problems

logger = logging.getLogger(__name__)

_HEADER = b"x-request-id"
_USABLE_ID = re.compile(rb"[\w.=-]{1,64}")
_POLLED = ("/healthz", "/readyz", "/metrics")


def with_access_log(app: ASGIApp, metrics: Metrics) -> ASGIApp:
    """Logs and counts each request by its route's template, since a path or a query can hold a secret."""

    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        given = next((value for name, value in scope["headers"] if name == _HEADER), b"")
        request_id = given.decode() if _USABLE_ID.fullmatch(given) else new_id("req")
        logs.begin_request(request_id)
        began, status = time.monotonic(), None

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (_HEADER, request_id.encode())]
            await send(message)

        try:
            await app(scope, receive, stamped)
        except asyncio.CancelledError:
            # A server that is stopping has run out of patience. Uvicorn's own reply would be a bare 500.
            if status is not None:
                raise
            stopping = Unavailable(
                "server_stopping",
                Phrase(
                    "This server is stopping. Send that again.", "서버가 종료되는 중입니다. 다시 보내 주세요."
                ),
            )
            await (await problems.respond(Request(scope), stopping))(scope, receive, stamped)
        finally:
            status = status or 500
            route = getattr(scope.get("route"), "path", "unmatched")
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
            metrics.requests.labels(method, route, status).inc()
            ms = round((time.monotonic() - began) * 1000)
            logger.log(
                logging.DEBUG if route in _POLLED and status == 200 else logging.INFO,
                "request",
                extra=logs.fields(method=method, route=route, status=status, ms=ms),
            )

    return handle
