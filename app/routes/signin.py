"""Routes that begin and end a console session: by a single-use link, or through OpenID Connect."""

import secrets

from pydantic import BaseModel, Field
from starlette.responses import Response

from ..core.errors import BadInput, NotFound
from .auth import Oidc
from .claims import principal_of
from .detours import Callback, arrive, depart, readable, recall, redirect
from .endpoint import Api, Ask, Input, Name, Visit

api = Api("Sign-in")

_readable = readable("You are not signed in", "로그인하지 못했습니다")


class Link(Input):
    token: Name


class SignInOptions(BaseModel):
    oidc: bool = Field(description="Whether `GET /auth/login` works.")


@api.route("GET /v1/auth")
async def sign_in_options(visit: Visit) -> SignInOptions:
    """How a person can sign in to the console."""
    return SignInOptions(oidc=bool(visit.doorman.oidc and visit.doorman.oidc.config.client_id))


@api.route("GET /signin", status=303)
@_readable
async def sign_in_by_link(visit: Visit, query: Link) -> Response:
    """Spend a link from `deskhand link`, and go to the console."""
    visit.doorman.origin(visit.request)
    if visit.request.method == "HEAD":
        # A program that only checks the link must not use it up.
        return redirect("/")
    principal = await visit.services.credentials.spend("link", query.token)
    response = redirect("/" if principal else "/?signin=expired")
    if principal:
        await visit.doorman.sign_in(visit.request, response, principal)
    return response


@api.route("GET /auth/login", status=303)
@_readable
async def begin_sign_in(visit: Visit) -> Response:
    """Go to the identity provider."""
    oidc = _oidc(visit)
    state, nonce, verifier = (secrets.token_urlsafe(32) for _ in range(3))
    url = await oidc.issuer.authorize_url(_callback(visit), oidc.config.scopes, state, nonce, verifier)
    return depart(visit, url, "login", state, {"nonce": nonce, "verifier": verifier})


@api.route("GET /auth/callback", status=303)
@_readable
async def finish_sign_in(visit: Visit, query: Callback) -> Response:
    """Where the identity provider sends the browser back to."""
    oidc, code = _oidc(visit), query.require_code()
    kept = recall(visit, "login", query.state)
    if kept is None:
        raise BadInput("invalid_state", "This sign-in began in another browser, or too long ago. Try again.")
    claims = await oidc.issuer.redeem(code, _callback(visit), kept["nonce"], kept["verifier"])
    principal = principal_of(claims, oidc.config)
    response = arrive(visit, "/", "login", query.state)
    await visit.doorman.sign_in(visit.request, response, principal, oidc.config.session_seconds)
    return response


@api.route("POST /v1/signout", status=204)
async def sign_out(ask: Ask) -> Response:
    """End the console's session."""
    response = Response(status_code=204)
    await ask.doorman.sign_out(ask.request, response)
    return response


def _oidc(visit: Visit) -> Oidc:
    oidc = visit.doorman.oidc
    if oidc is None or oidc.config.client_id is None:
        raise NotFound("no_oidc", "This server has no identity provider. Sign in with `deskhand link`.")
    return oidc


def _callback(visit: Visit) -> str:
    return f"{visit.doorman.origin(visit.request)}/auth/callback"
