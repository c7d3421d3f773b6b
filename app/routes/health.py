"""Routes for probes and for Prometheus."""

import asyncio
import hmac
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import get_args

import sqlalchemy as sa
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel, Field
from starlette.responses import Response

from ..changes.model import Status
from ..core.errors import Forbidden, Unavailable
from ..storage import stats
from .http.endpoint import Api, PublicRequest

api = Api("Health")

_PROBE_SECONDS = 3
_STORE = "(database|redis|files)"


class Health(BaseModel):
    status: str = "ok"


class Probing(BaseModel):
    skip: str = Field(
        "", pattern=f"^({_STORE}(,{_STORE})*)?$", description="Stores to leave out, such as `redis,files`."
    )


@api.route("GET /healthz")
async def check_alive(request: PublicRequest) -> Health:
    """The process answers."""
    return Health()


@api.route("GET /readyz")
async def check_ready(request: PublicRequest, query: Probing) -> Health:
    """The process takes work and its stores answer. Otherwise 503, naming what fails."""
    services = request.services
    services.runs.require_open()
    probes: dict[str, Callable[[], Awaitable[object]]] = {
        "database": lambda: services.db.read(lambda connection: connection.execute(sa.select(1))),
        "redis": services.signals.ping,
        "files": lambda: asyncio.to_thread(services.files.blobs.ping),
    }
    names = [name for name in probes if name not in query.skip.split(",")]
    timed = (asyncio.wait_for(probes[name](), _PROBE_SECONDS) for name in names)
    results = await asyncio.gather(*timed, return_exceptions=True)
    if failing := [
        name for name, result in zip(names, results, strict=True) if isinstance(result, Exception)
    ]:
        raise Unavailable("not_ready", f"Not answering: {', '.join(failing)}.")
    return Health()


@api.route("GET /metrics", media="text/plain", extra={"security": [{"key": []}]})
async def get_metrics(request: PublicRequest) -> Response:
    """Prometheus metrics, for the bearer of `DESKHAND_METRICS_TOKEN` or an admin of every channel."""
    await _require_operator(request)
    services = request.services
    queue: dict[str, int] = {}
    items: dict[str, int] = {}
    # The process's own figures matter most when the database is down.
    with suppress(Unavailable, TimeoutError):
        async with asyncio.timeout(_PROBE_SECONDS):
            queue = await services.db.read(stats.waiting_runs)
            items = dict.fromkeys(get_args(Status), 0) | await services.db.read(stats.items_by_status)
    services.observer.metrics.database_up.set(bool(queue))
    return Response(services.observer.metrics.render(queue, items), media_type=CONTENT_TYPE_PLAIN_0_0_4)


async def _require_operator(request: PublicRequest) -> None:
    token, given = request.services.metrics_token, request.http.headers.get("authorization", "")
    if token and hmac.compare_digest(given.encode(), f"Bearer {token}".encode()):
        return
    principal = await request.authenticator.identify(request.http)
    if principal.role != "admin" or principal.channels is not None:
        raise Forbidden("role_forbidden", "Metrics cover every channel, so they need an admin of them all.")
