"""Routes for probes and for Prometheus."""

import hmac

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic import BaseModel, Field
from starlette.responses import Response

from ..core.errors import Forbidden
from ..core.phrases import Phrase
from .http.endpoint import Api, PublicRequest

api = Api("Health")

_STORE = "(database|redis|files|disk)"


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
    """The process takes work, and its stores and disk are in order. Otherwise 503, naming what fails."""
    await request.services.health.require_ready(query.skip.split(","))
    return Health()


@api.route("GET /metrics", media="text/plain", extra={"security": [{"key": []}]})
async def get_metrics(request: PublicRequest) -> Response:
    """Prometheus metrics, for the bearer of `DESKHAND_METRICS_TOKEN` or an admin of every channel."""
    await _require_operator(request)
    return Response(await request.services.health.metrics(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


async def _require_operator(request: PublicRequest) -> None:
    token, given = request.services.metrics_token, request.http.headers.get("authorization", "")
    if token and hmac.compare_digest(given.encode(), f"Bearer {token}".encode()):
        return
    principal = await request.authenticator.identify(request.http)
    if principal.role != "admin" or principal.channels is not None:
        raise Forbidden(
            "role_forbidden",
            Phrase(
                "Metrics cover every channel, so they need an admin of them all.",
                "지표는 모든 채널을 다루므로 전체 채널의 관리자만 볼 수 있습니다.",
            ),
        )
