"""Routes that begin and end a console session: by a single-use link, or through OpenID Connect."""

import secrets

from pydantic import BaseModel, Field
from starlette.responses import Response

from ...core.errors import BadInput, NotFound
from ...core.phrases import Phrase
from ..http.endpoint import Api, Input, Name, PublicRequest, UserRequest
from .authenticator import Oidc
from .oauth_redirects import Callback, begin_flow, end_flow, problems_as_page, read_flow, redirect

api = Api("Sign-in")

_as_page = problems_as_page(Phrase("You are not signed in", "로그인하지 못했습니다"))


class Link(Input):
    token: Name


class SignInOptions(BaseModel):
    oidc: bool = Field(description="Whether `GET /auth/login` works.")


@api.route("GET /v1/auth")
async def sign_in_options(request: PublicRequest) -> SignInOptions:
    """How a person can sign in to the console."""
    oidc = request.authenticator.oidc
    return SignInOptions(oidc=bool(oidc and oidc.config.client_id))


@api.route("GET /signin", status=303)
@_as_page
async def sign_in_by_link(request: PublicRequest, query: Link) -> Response:
    """Spend a link from `deskhand link`, and go to the console."""
    request.authenticator.origin(request.http)
    if request.http.method == "HEAD":
        # A program that only checks the link must not use it up.
        return redirect("/")
    principal = await request.services.credentials.spend("link", query.token)
    response = redirect("/" if principal else "/?signin=expired")
    if principal:
        await request.authenticator.sign_in(request.http, response, principal)
    return response


@api.route("GET /auth/login", status=303)
@_as_page
async def begin_sign_in(request: PublicRequest) -> Response:
    """Go to the identity provider."""
    oidc = _oidc(request)
    state, nonce, verifier = (secrets.token_urlsafe(32) for _ in range(3))
    url = await oidc.issuer.authorize_url(_callback(request), oidc.config.scopes, state, nonce, verifier)
    return begin_flow(request, url, "login", state, {"nonce": nonce, "verifier": verifier})


@api.route("GET /auth/callback", status=303)
@_as_page
async def finish_sign_in(request: PublicRequest, query: Callback) -> Response:
    """Where the identity provider sends the browser back to."""
    oidc, code = _oidc(request), query.require_code()
    saved = read_flow(request, "login", query.state)
    if saved is None:
        raise BadInput(
            "invalid_state",
            Phrase(
                "This sign-in began in another browser, or too long ago. Try again.",
                "다른 브라우저에서 시작했거나 너무 오래된 로그인입니다. 다시 시도해 주세요.",
            ),
        )
    claims = await oidc.issuer.redeem(code, _callback(request), saved["nonce"], saved["verifier"])
    principal = await oidc.principal(claims)
    response = end_flow(request, "/", "login", query.state)
    await request.authenticator.sign_in(request.http, response, principal, oidc.config.session_seconds)
    return response


@api.route("POST /v1/signout", status=204)
async def sign_out(request: UserRequest) -> Response:
    """End the console's session."""
    response = Response(status_code=204)
    await request.authenticator.sign_out(request.http, response)
    return response


def _oidc(request: PublicRequest) -> Oidc:
    oidc = request.authenticator.oidc
    if oidc is None or oidc.config.client_id is None:
        raise NotFound(
            "no_oidc",
            Phrase(
                "This server has no identity provider. Sign in with `deskhand link`.",
                "이 서버에는 ID 공급자가 없습니다. `deskhand link`로 로그인해 주세요.",
            ),
        )
    return oidc


def _callback(request: PublicRequest) -> str:
    return f"{request.authenticator.origin(request.http)}/auth/callback"
