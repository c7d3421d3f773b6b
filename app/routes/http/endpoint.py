"""Declares routes. One declaration gives the authentication, the validation and the OpenAPI entry."""

import inspect
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, TypeVar, get_type_hints
from urllib.parse import quote

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message

from ...core.errors import BadInput, NotFound, OverLimit, TooLarge
from ...core.identity import Principal
from ...core.phrases import Language, Phrase
from ...core.text import storable
from ...core.validation import describe
from ...files.inline import Span
from ...runtime.services import AppServices
from ..auth.authenticator import Authenticator
from .bodies import without_files
from .problems import language_asked

Text = Annotated[str, AfterValidator(storable)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=200), AfterValidator(storable)]
Title = Annotated[str, StringConstraints(max_length=200), AfterValidator(storable)]
Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])

# A 100 KB message can be six times that once JSON has escaped it.
JSON_BYTES = 640 * 1024


class Input(BaseModel):
    """A request's body or query, in which a misspelt field is an error, not a silent default."""

    model_config = ConfigDict(extra="forbid")


@dataclass(frozen=True)
class PublicRequest:
    """A request to a route that needs no key."""

    http: Request
    services: AppServices
    authenticator: Authenticator

    @property
    def language(self) -> Language:
        return language_asked(self.http)

    @property
    def timezone(self) -> str | None:
        """The user's time zone, as the client names it in the `Time-Zone` header. It is not checked yet."""
        return storable(self.http.headers.get("time-zone", "")[:100]) or None

    @property
    def id(self) -> str:
        """The path's `{id}`."""
        value: str = self.http.path_params["id"]
        if value != storable(value):
            raise NotFound("not_found", Phrase("There is nothing with that ID.", "그런 ID는 없습니다."))
        return value


@dataclass(frozen=True)
class UserRequest(PublicRequest):
    """A request from a signed-in user."""

    principal: Principal
    spans: Mapping[str, Span] = field(default_factory=dict)
    """The long strings that were taken out of the body, by the tokens that stand for them."""


@dataclass(frozen=True)
class Endpoint:
    """One route. Its handler takes a `UserRequest` or `PublicRequest`, and perhaps a `body` and `query`.

    It returns a model, None for 204, or a `Response` of the type `media`.
    """

    method: str
    path: str
    handler: Callable[..., Awaitable[Any]]
    status: int
    media: str | None
    max_bytes: int
    extra: dict[str, Any]
    hints: dict[str, Any]
    public: bool
    new_work: bool
    files_at: str

    async def respond(self, http: Request, services: AppServices, authenticator: Authenticator) -> Response:
        if self.new_work:
            services.intake.capacity.require_room()
        http = _bounded(http, self.max_bytes)
        request = PublicRequest(http, services, authenticator)
        if not self.public:
            request = UserRequest(http, services, authenticator, await authenticator.identify(http))
            limit = services.limits.requests_per_minute
            if await services.signals.count_request(request.principal.user) > limit:
                raise OverLimit(
                    "rate_limited",
                    Phrase(
                        f"You may make {limit} requests a minute. Wait a moment.",
                        f"요청은 1분에 {limit}번까지 보낼 수 있습니다. 잠시 후 다시 시도하세요.",
                    ),
                )
            if self.files_at:
                user, path = request.principal.user, self.files_at.split(".")
                async with without_files(http, services.files.turns, user, path) as (body, spans):
                    return await self._handle(replace(request, spans=spans), body)
        return await self._handle(request, await http.body() if "body" in self.hints else b"")

    async def _handle(self, request: PublicRequest, body: bytes) -> Response:
        arguments = {}
        try:
            if "query" in self.hints:
                given = {name: value for name, value in request.http.query_params.items() if value}
                arguments["query"] = self.hints["query"].model_validate(given)
            if "body" in self.hints:
                arguments["body"] = self.hints["body"].model_validate_json(body or b"{}")
        except ValidationError as error:
            raise BadInput("invalid_request", describe(error)) from None
        reply = await self.handler(request, **arguments)
        if isinstance(reply, Response):
            return reply
        if reply is None:
            return Response(status_code=204)
        return Response(reply.model_dump_json(by_alias=True), self.status, media_type="application/json")


@dataclass(frozen=True)
class Api:
    """One group of routes. A handler's docstring is its public description."""

    tag: str
    endpoints: list[Endpoint] = field(default_factory=list)

    def route(
        self,
        line: str,
        *,
        status: int = 200,
        media: str | None = None,
        max_bytes: int = JSON_BYTES,
        extra: dict[str, Any] | None = None,
        new_work: bool = False,
        files_at: str = "",
    ) -> Callable[[Handler], Handler]:
        """Registers a handler at a `line` like "GET /v1/chats/{id}". `extra` joins its OpenAPI operation.

        A process at its capacity refuses `new_work` unread. For a message, `Intake` decides.
        `files_at` is the dotted path of the body's strings that may be whole files: see `UserRequest.spans`.
        """

        def register(handler: Handler) -> Handler:
            method, path = line.split()
            hints = get_type_hints(handler)
            public = hints[next(iter(inspect.signature(handler).parameters))] is PublicRequest
            self.endpoints.append(
                Endpoint(
                    method,
                    path,
                    handler,
                    status,
                    media,
                    max_bytes,
                    extra or {},
                    hints,
                    public,
                    new_work,
                    files_at,
                )
            )
            return handler

        return register


def download(data: bytes, name: str, media_type: str = "application/octet-stream") -> Response:
    """Returns bytes as an attachment, so that a browser never renders what a user uploaded."""
    fallback = re.sub(r"[^A-Za-z0-9._ -]", "_", name)
    disposition = f"attachment; filename=\"{fallback}\"; filename*=UTF-8''{quote(name, safe='')}"
    headers = {"Content-Disposition": disposition, "X-Content-Type-Options": "nosniff"}
    return Response(data, headers=headers, media_type=media_type)


def _bounded(http: Request, limit: int) -> Request:
    """Limits a request's body. Starlette's own limit answers in plain text, not with a problem document."""
    size = f"{limit // 2**20} MB" if limit >= 2**20 else f"{limit // 1024} KB"
    refusal = Phrase(f"The request is larger than {size}.", f"요청이 {size}보다 큽니다.")
    declared = http.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise TooLarge("too_large", refusal)
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await http.receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise TooLarge("too_large", refusal)
        return message

    return Request(http.scope, receive)
