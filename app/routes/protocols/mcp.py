"""`/mcp`, and the metadata from which an MCP client learns where to sign in.

These routes follow their own specifications, so `/openapi.json` leaves them out.
"""

import asyncio
from collections.abc import Callable, Sequence

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ...core.errors import Forbidden, NotFound, Unauthenticated
from ...core.phrases import Phrase
from ...runtime.mcp.catalog import UPLOAD_MEGABYTES
from ...runtime.mcp.service import Client, McpService
from ...runtime.services import AppServices
from ..auth.authenticator import MCP_PATH, Authenticator
from ..http import problems
from ..http.endpoint import Api, UserRequest

_METADATA = "/.well-known/oauth-protected-resource"
_api = Api("MCP")


# Base64 makes a file a third longer.
@_api.route(f"POST {MCP_PATH}", max_bytes=(UPLOAD_MEGABYTES * 4 // 3 + 1) * 2**20)
async def exchange(request: UserRequest) -> Response:
    """Answers one message of the protocol."""
    # The SDK takes about a second to import, which only a server with MCP clients should pay.
    sdk = await asyncio.to_thread(_sdk)
    client = Client(request.principal, _console(request.authenticator, request.http), request.language)
    return sdk(request.services.mcp, client, await request.http.body())


def _sdk() -> Callable[[McpService, Client, bytes], Response]:
    from .mcp_sdk import Exchange

    return Exchange


def routes(services: AppServices, authenticator: Authenticator, cors_origins: Sequence[str]) -> list[Route]:
    oidc = authenticator.oidc.config if authenticator.oidc and authenticator.oidc.config.audience else None

    async def respond(http: Request) -> Response:
        _require_known_origin(authenticator, http, cors_origins)
        try:
            return await _api.endpoints[0].respond(http, services, authenticator)
        except Unauthenticated as problem:
            response = await problems.respond(http, problem)
            if oidc and (address := _console(authenticator, http)):
                response.headers["WWW-Authenticate"] = (
                    f'Bearer resource_metadata="{address}{_METADATA}{MCP_PATH}"'
                )
            return response

    async def metadata(http: Request) -> Response:
        """Describes this server as a protected resource (RFC 9728)."""
        if oidc is None:
            detail = Phrase(
                "This server takes no tokens from an identity provider. Use an API key.",
                "이 서버는 ID 공급자의 토큰을 받지 않습니다. API 키를 사용하세요.",
            )
            raise NotFound("no_oidc", detail)
        described = {
            "resource": authenticator.address(http) + MCP_PATH,
            "resource_name": "Deskhand",
            "authorization_servers": [oidc.issuer],
            "scopes_supported": (oidc.mcp_scopes or oidc.scopes).replace(",", " ").split(),
            "bearer_methods_supported": ["header"],
        }
        return JSONResponse(described)

    return [
        Route(MCP_PATH, respond, methods=["GET", "POST", "DELETE"]),
        *(Route(path, metadata) for path in (_METADATA + MCP_PATH, _METADATA)),
    ]


def _console(authenticator: Authenticator, http: Request) -> str:
    """Returns the console's address, or nothing under a host name at which the console is not served."""
    try:
        return authenticator.address(http)
    except Forbidden:
        return ""


def _require_known_origin(authenticator: Authenticator, http: Request, cors_origins: Sequence[str]) -> None:
    """Refuses a web page from elsewhere, as the protocol demands against DNS rebinding."""
    known = {*cors_origins, _console(authenticator, http)} - {""}
    if "*" not in known and any(origin not in known for origin in http.headers.getlist("origin")):
        detail = Phrase(
            "Pages of this origin may not use MCP. Add it to DESKHAND_CORS_ORIGINS.",
            "이 출처의 페이지는 MCP를 쓸 수 없습니다. DESKHAND_CORS_ORIGINS에 추가해 주세요.",
        )
        raise Forbidden("origin_forbidden", detail)
