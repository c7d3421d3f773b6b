"""The sandbox's routes."""

import base64
import json
import math
import re
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus
from pathlib import Path
from urllib.parse import parse_qsl, unquote_plus

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from .access import RateLimit, Tokens
from .conversations import Conversations
from .seed import seed
from .spec import SCHEMAS, Spec
from .store import NO_CHANNEL, Record, Store

Endpoint = Callable[[Request], Awaitable[Response]]

TOKEN_SECONDS = 60
REQUESTS_PER_SECOND = 400


def create_app(
    data_file: Path,
    *,
    client_secret: str,
    token_seconds: int = TOKEN_SECONDS,
    requests_per_second: float = REQUESTS_PER_SECOND,
) -> Starlette:
    spec = Spec()
    store = Store(data_file, seed(spec))
    api = _Api(spec, store, Tokens(client_secret, token_seconds), RateLimit(requests_per_second))

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        with closing(store):
            yield

    return Starlette(
        routes=api.routes(),
        lifespan=lifespan,
        exception_handlers={HTTPException: _refusal},
        max_body_size=2_000_000,
    )


async def _refusal(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    body = {"error": HTTPStatus(error.status_code).name.lower(), "message": error.detail}
    return JSONResponse(body, error.status_code, error.headers)


class _Api:
    def __init__(self, spec: Spec, store: Store, tokens: Tokens, limit: RateLimit) -> None:
        self._spec = spec
        self._store = store
        self._tokens = tokens
        self._limit = limit
        self._conversations = Conversations(spec)

    def routes(self) -> list[Route]:
        channel = "/channels/{channel_id}"
        routes = [
            Route("/openapi.json", self._openapi),
            Route("/oauth/token", self._token, methods=["POST"]),
            self._route("GET", "/channels", partial(self._list, "channels")),
            self._route("GET", channel, self._channel),
            self._route("DELETE", channel, self._delete_channel),
            self._route("GET", f"{channel}/billing", partial(self._get, "billing")),
            self._route("GET", f"{channel}/settings", partial(self._get, "settings")),
            self._route("PATCH", f"{channel}/settings", partial(self._change, "settings", "Settings")),
            self._route("GET", f"{channel}/conversations", self._list_conversations),
            self._route("GET", f"{channel}/conversations/{{id}}", self._get_conversation),
        ]
        for resource in (*SCHEMAS, "teams"):
            many, one = f"{channel}/{resource}", f"{channel}/{resource}/{{id}}"
            routes += [
                self._route("GET", many, partial(self._list, resource)),
                self._route("GET", one, partial(self._get, resource)),
            ]
            if schema := SCHEMAS.get(resource):
                routes += [
                    self._route("POST", many, partial(self._create, resource, f"New{schema}")),
                    self._route("PATCH", one, partial(self._change, resource, f"{schema}Change")),
                    self._route("DELETE", one, partial(self._delete, resource)),
                ]
        return routes

    def _route(self, method: str, path: str, endpoint: Endpoint) -> Route:
        async def guarded(request: Request) -> Response:
            scheme, _, token = request.headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not self._tokens.accepts(token):
                challenge = {"WWW-Authenticate": 'Bearer error="invalid_token"'}
                raise HTTPException(401, "The token is missing, wrong or expired.", challenge)
            if wait := self._limit.take():
                raise HTTPException(429, "Too many requests.", {"Retry-After": str(wait)})
            channel = request.path_params.get("channel_id")
            if channel is not None and self._store.get(NO_CHANNEL, "channels", channel) is None:
                raise HTTPException(404, f"There is no channel {channel}.")
            return await endpoint(request)

        return Route(path, guarded, methods=[method])

    async def _openapi(self, _: Request) -> Response:
        return JSONResponse(self._spec.document)

    async def _token(self, request: Request) -> Response:
        form = dict(parse_qsl((await _bytes(request)).decode(errors="replace")))
        client = _basic(request) or (form.get("client_id", ""), form.get("client_secret", ""))
        if not self._tokens.knows(*client):
            return JSONResponse({"error": "invalid_client"}, 401, {"WWW-Authenticate": "Basic"})
        if form.get("grant_type") != "client_credentials":
            return JSONResponse({"error": "unsupported_grant_type"}, 400)
        return JSONResponse(
            {
                "access_token": self._tokens.issue(),
                "token_type": "Bearer",
                "expires_in": self._tokens.seconds,
            },
            headers={"Cache-Control": "no-store"},
        )

    async def _channel(self, request: Request) -> Response:
        return JSONResponse(self._store.get(NO_CHANNEL, "channels", request.path_params["channel_id"]))

    async def _delete_channel(self, request: Request) -> Response:
        self._store.delete_channel(request.path_params["channel_id"])
        return Response(status_code=204)

    async def _list(self, resource: str, request: Request) -> Response:
        channel = request.path_params.get("channel_id", NO_CHANNEL)
        records, last = self._store.page(channel, resource, *_page(request))
        return JSONResponse({resource: records, "next": last and f"c{last}"})

    async def _list_conversations(self, request: Request) -> Response:
        outcome = request.query_params.get("outcome")
        if outcome not in (None, "resolved", "handed_off", "abandoned"):
            raise HTTPException(400, "outcome must be resolved, handed_off or abandoned.")
        period = _moment(request, "since", 0), _moment(request, "until", math.inf)
        channel = request.path_params["channel_id"]
        records, last = self._conversations.page(channel, *period, *_page(request), outcome)
        return JSONResponse({"conversations": records, "next": last and f"c{last}"})

    async def _get_conversation(self, request: Request) -> Response:
        channel, _, id = _address("conversations", request)
        if re.fullmatch(r"[0-9]{1,15}", id) and (record := self._conversations.get(channel, int(id))):
            return JSONResponse(record)
        raise _missing("conversations", request)

    async def _get(self, resource: str, request: Request) -> Response:
        if record := self._store.get(*_address(resource, request)):
            return JSONResponse(record)
        raise _missing(resource, request)

    async def _create(self, resource: str, schema: str, request: Request) -> Response:
        values = self._spec.completed(resource, await self._body(schema, request))
        record = {"id": f"{SCHEMAS[resource].lower()}_{secrets.token_hex(6)}", **values}
        self._store.add(request.path_params["channel_id"], resource, record)
        return JSONResponse(record, 201)

    async def _change(self, resource: str, schema: str, request: Request) -> Response:
        if record := self._store.change(*_address(resource, request), await self._body(schema, request)):
            return JSONResponse(record)
        raise _missing(resource, request)

    async def _delete(self, resource: str, request: Request) -> Response:
        if self._store.delete(*_address(resource, request)):
            return Response(status_code=204)
        raise _missing(resource, request)

    async def _body(self, schema: str, request: Request) -> Record:
        try:
            body: Record = json.loads(await _bytes(request))
            # Python reads NaN and half a surrogate pair; stored, they would break every later list.
            json.dumps(body, allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            raise HTTPException(400, "The body is not valid JSON.") from None
        if error := self._spec.error(schema, body):
            raise HTTPException(422, error)
        return body


def _page(request: Request) -> tuple[int, int]:
    """Returns the position that the cursor holds, and the limit."""
    cursor = re.fullmatch(r"c([0-9]{1,15})", request.query_params.get("cursor") or "c0")
    limit = request.query_params.get("limit", "25")
    if cursor is None:
        raise HTTPException(400, "cursor must be the `next` of an earlier page.")
    if not (re.fullmatch(r"[0-9]{1,3}", limit) and 1 <= int(limit) <= 500):
        raise HTTPException(400, "limit must be a number from 1 to 500.")
    return int(cursor[1]), int(limit)


def _moment(request: Request, name: str, default: float) -> float:
    if name not in request.query_params:
        return default
    try:
        moment = datetime.fromisoformat(request.query_params[name])
    except ValueError:
        raise HTTPException(400, f"{name} must be a time such as 2026-03-14T09:00:00Z.") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


async def _bytes(request: Request) -> bytes:
    try:
        return await request.body()
    except ClientDisconnect:
        raise HTTPException(400, "The body was cut off.") from None


def _basic(request: Request) -> tuple[str, str] | None:
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return None
    try:
        client_id, _, secret = base64.b64decode(encoded).decode().partition(":")
    except ValueError:
        return None
    return unquote_plus(client_id), unquote_plus(secret)


def _address(resource: str, request: Request) -> tuple[str, str, str]:
    return request.path_params["channel_id"], resource, request.path_params.get("id", "")


def _missing(resource: str, request: Request) -> HTTPException:
    return HTTPException(404, f"There is no {request.path_params.get('id')} in {resource}.")
