"""Assembles the HTTP application."""

from collections.abc import Awaitable, Callable, Sequence
from functools import cache

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from ...runtime.services import AppServices
from .. import (
    account,
    actions,
    audit,
    changes,
    chats,
    console,
    feedback,
    files,
    health,
    history,
    inbound,
    messages,
    schedules,
    search,
    usage,
    workspace,
)
from ..auth import connections, signin
from ..auth.authenticator import Authenticator
from ..protocols import agui_clients, ai_sdk, mcp
from . import openapi, problems
from .endpoint import Endpoint

APIS = [
    module.api
    for module in (
        messages,
        agui_clients,
        ai_sdk,
        inbound,
        workspace,
        chats,
        history,
        schedules,
        files,
        search,
        changes,
        actions,
        account,
        usage,
        feedback,
        audit,
        signin,
        connections,
        health,
    )
]


def create_app(
    services: AppServices,
    authenticator: Authenticator,
    cors_origins: Sequence[str] = (),
    *,
    probes_only: bool = False,
) -> Starlette:
    def responder(by_method: dict[str, Endpoint]) -> Callable[[Request], Awaitable[Response]]:
        async def respond(request: Request) -> Response:
            method = "GET" if request.method == "HEAD" else request.method
            return await by_method[method].respond(request, services, authenticator)

        return respond

    described = cache(lambda: openapi.describe(APIS))

    async def description(_: Request) -> Response:
        return JSONResponse(described())

    paths: dict[str, dict[str, Endpoint]] = {}
    for api in [health.api] if probes_only else APIS:
        for endpoint in api.endpoints:
            paths.setdefault(endpoint.path, {})[endpoint.method] = endpoint
    routes: list[BaseRoute] = [
        Route(_pattern(path), responder(each), methods=list(each)) for path, each in paths.items()
    ]
    if not probes_only:
        routes += [*mcp.routes(services, authenticator, cors_origins), Route("/openapi.json", description)]
        routes += console.routes()
    # Other origins use keys. They never get the console's cookie.
    cors = Middleware(
        CORSMiddleware,
        allow_origins=cors_origins,
        allow_methods=["*"],
        allow_headers=["*"],
        expose_headers=["*"],
    )
    app = Starlette(
        routes=routes, middleware=[cors] if cors_origins else [], exception_handlers=problems.HANDLERS
    )
    app.router.redirect_slashes = False
    return app


def _pattern(path: str) -> str:
    """Lets a channel's ID hold a slash, as a repository's does. The server decodes %2F before it routes."""
    return path.replace("/channels/{id}/", "/channels/{id:path}/")
