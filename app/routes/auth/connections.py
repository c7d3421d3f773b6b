"""Routes that connect a user's own account at the company's API, and take up the run that waited for it.

An account is bound only where one party proves both ends: that it is the Deskhand user, and that it holds
the browser that the API sent back. A link alone binds nothing, whoever sent it and whoever opens it.
"""

from contextlib import suppress
from typing import Annotated
from urllib.parse import parse_qs, urlencode, urlsplit

from pydantic import AfterValidator, BaseModel, Field
from starlette.responses import Response

from ...core.errors import BadInput, Problem
from ...core.phrases import Phrase
from ...core.text import storable
from ...upstream.auth.tokens import STATE_SECONDS
from ..http.endpoint import Api, Input, Name, PublicRequest, UserRequest
from .oauth_redirects import Callback, begin_flow, end_flow, page, problems_as_page, read_flow

api = Api("Connections")

_CALLBACK = "/auth/connect/callback"
_as_page = problems_as_page(Phrase("Your account was not connected", "계정을 연결하지 못했습니다"))


class WhatFor(Input):
    chat: Name | None = Field(None, description="Its environment is connected, and its waiting run resumes.")
    environment: Name | None = Field(None, description="Without a chat. By default the pack's first.")


class Connection(BaseModel):
    environment: str
    per_user: bool = Field(description="False where the pack's own credentials serve everyone.")
    connected: bool


class Connections(BaseModel):
    items: list[Connection]


class ConnectLink(BaseModel):
    url: str = Field(description="For the user's browser. It ends on a page that shows a code.")
    state: str = Field(description="To be sent back with that code.")
    expires_in: int


class Confirmation(Input):
    state: Annotated[str, Field(max_length=4000), AfterValidator(storable)]
    code: Annotated[str, Field(min_length=1, max_length=8000), AfterValidator(storable)]
    chat: Name | None = Field(None, description="Its waiting run resumes.")


class Connected(Connection):
    run: str | None = Field(description="The run that resumed, if one was waiting.")


@api.route("GET /auth/connect", status=303)
@_as_page
async def begin_connecting(request: PublicRequest, query: WhatFor) -> Response:
    """From the console: go to the company's sign-in, and come back to the chat."""
    request = await _signed_in(request)
    chat = await request.services.chats.get(request.principal, query.chat) if query.chat else None
    environment = chat.environment if chat else request.services.chats.environment(query.environment)
    url, state = _authorize(request, environment, request.authenticator.origin(request.http))
    return begin_flow(request, url, "connect", state, {"chat": query.chat})


@api.route(f"GET {_CALLBACK}", status=303)
@_as_page
async def finish_connecting(request: PublicRequest, query: Callback) -> Response:
    """Where the company's sign-in sends the browser back to."""
    code = query.require_code()
    saved = read_flow(request, "connect", query.state)
    if saved is None:
        return _show_code(request, query.state, code)
    await _connect(await _signed_in(request), query.state, code, saved["chat"])
    return end_flow(request, f"/?{urlencode(saved)}" if saved["chat"] else "/", "connect", query.state)


@api.route("GET /v1/connections")
async def list_connections(request: UserRequest) -> Connections:
    """Whether your account is connected, in each environment."""
    environments = request.services.pack.config.environments
    return Connections(items=[await _status(request, name) for name in environments])


@api.route("POST /v1/connections/{id}/link")
async def make_connect_link(request: UserRequest) -> ConnectLink:
    """Without the console: begin to connect your account in the environment `id`."""
    origin = request.authenticator.address(request.http)
    url, state = _authorize(request, request.services.chats.environment(request.id), origin)
    return ConnectLink(url=url, state=state, expires_in=STATE_SECONDS)


@api.route("POST /v1/connections")
async def confirm_connection(request: UserRequest, body: Confirmation) -> Connected:
    """Finish what a link began, with the code that its last page showed."""
    if body.chat:
        await request.services.chats.get(request.principal, body.chat)
    return await _connect(request, body.state, body.code.strip(), body.chat)


@api.route("DELETE /v1/connections/{id}")
async def disconnect(request: UserRequest) -> None:
    """Forget your tokens for the environment `id`."""
    environment = request.services.chats.environment(request.id)
    await request.services.tokens.disconnect(request.principal.user, environment)


async def _signed_in(request: PublicRequest) -> UserRequest:
    principal = await request.authenticator.identify(request.http)
    return UserRequest(request.http, request.services, request.authenticator, principal)


def _authorize(request: UserRequest, environment: str, origin: str) -> tuple[str, str]:
    url = request.services.tokens.authorize_url(request.principal.user, environment, origin + _CALLBACK)
    return url, parse_qs(urlsplit(url).query)["state"][0]


async def _connect(request: UserRequest, state: str, code: str, chat_id: str | None) -> Connected:
    environment = await request.services.tokens.complete(request.principal.user, state, code)
    run = None
    # The chat may be busy, gone or out of reach. The account is connected all the same.
    with suppress(Problem):
        run = chat_id and await request.services.reconnecting.resume(request.principal, chat_id, environment)
    return Connected(environment=environment, per_user=True, connected=True, run=run)


def _show_code(request: PublicRequest, state: str, code: str) -> Response:
    """Shows the code. It is useless without the PKCE verifier, which only that user's request can use."""
    user = (request.services.cipher.decrypt(state, STATE_SECONDS) or {}).get("connects")
    if user is None:
        raise BadInput(
            "invalid_state",
            Phrase(
                "This connection began too long ago. Start again.",
                "연결을 시작한 지 너무 오래되었습니다. 처음부터 다시 시작해 주세요.",
            ),
        )
    text = Phrase(
        f"This code lets the Deskhand user “{user}” act with your account. If that is you, enter it in the "
        "program that gave you the link, never in a chat. If someone sent you the link, close this page "
        "and give the code to nobody.",
        f"이 코드는 Deskhand 사용자 “{user}”에게 내 계정의 권한을 줍니다. 본인이 맞다면 링크를 받은 "
        "프로그램에 입력하세요. 대화창에는 입력하지 마세요. 다른 사람이 보낸 링크라면 이 페이지를 닫고 "
        "코드를 누구에게도 알려 주지 마세요.",
    )
    return page(request, Phrase("One more step", "한 단계 남았습니다"), text, code=code)


async def _status(request: UserRequest, environment: str) -> Connection:
    tokens = request.services.tokens
    connected = await tokens.connected(request.principal.user, environment)
    return Connection(environment=environment, per_user=tokens.per_user(environment), connected=connected)
