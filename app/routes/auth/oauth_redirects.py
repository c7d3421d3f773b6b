"""A browser's trip to an OAuth server and back: what ties the return to the start, and the pages it sees."""

import hashlib
import html
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any, ParamSpec

from pydantic import BaseModel
from starlette.responses import HTMLResponse, RedirectResponse, Response

from ...core.errors import Forbidden, Problem
from ...core.text import storable
from ...upstream.auth.tokens import STATE_SECONDS
from ..http.endpoint import PublicRequest, Text

P = ParamSpec("P")

_PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
_PAGE_HEADERS = _PRIVATE | {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
_STYLE = (
    ":root{color-scheme:light dark}body{font:1rem/1.6 system-ui;width:min(36rem,90%);margin:15vh auto}"
    "code{display:block;padding:1rem;border:1px solid;overflow-wrap:anywhere;user-select:all}"
)


class Callback(BaseModel):
    """Servers add parameters of their own, which are ignored."""

    state: Text = ""
    code: Text = ""
    error: Text = ""

    def require_code(self) -> str:
        if self.error or not self.code:
            # Anyone can write this URL, so nothing but an error's name is shown from it.
            cause = self.error if self.error.isidentifier() and len(self.error) < 40 else "no code"
            raise Forbidden("not_authorized", f"Access was not given ({cause}).")
        return self.code


def redirect(url: str) -> Response:
    return RedirectResponse(url, 303, _PRIVATE)


def depart(request: PublicRequest, url: str, purpose: str, state: str, kept: dict[str, Any]) -> Response:
    """Sends the browser to `url`, with `kept` in a cookie that only a return with `state` opens."""
    response, name = redirect(url), _cookie_name(purpose, state)
    sealed = request.services.cipher.encrypt({"for": [purpose, _digest(state)], "kept": kept})
    request.authenticator.set_cookie(request.http, response, name, sealed, STATE_SECONDS)
    return response


def recall(request: PublicRequest, purpose: str, state: str) -> dict[str, Any] | None:
    """None unless this browser began the trip, and not long ago."""
    sealed = request.authenticator.cookie(request.http, _cookie_name(purpose, state))
    opened = request.services.cipher.decrypt(sealed, STATE_SECONDS) if sealed else None
    return opened["kept"] if opened and opened.get("for") == [purpose, _digest(state)] else None


def arrive(request: PublicRequest, url: str, purpose: str, state: str) -> Response:
    response = redirect(url)
    request.authenticator.set_cookie(request.http, response, _cookie_name(purpose, state), "", 0)
    return response


def words(request: PublicRequest, english: str, korean: str) -> str:
    return korean if request.http.headers.get("accept-language", "").startswith("ko") else english


def page(request: PublicRequest, title: str, text: str, *, code: str = "", status: int = 200) -> Response:
    title, text, code = (html.escape(storable(each)) for each in (title, text, code))
    back = words(request, "Back to Deskhand", "Deskhand로 돌아가기")
    last = f"<code>{code}</code>" if code else f'<a href="/">{back}</a>'
    document = (
        f'<!doctype html><html lang="{words(request, "en", "ko")}"><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width"><title>{title}</title><style>{_STYLE}</style>'
        f"<main><h1>{title}</h1><p>{text}</p>{last}</main></html>"
    )
    return HTMLResponse(document, status, _PAGE_HEADERS)


def readable(
    english: str, korean: str
) -> Callable[[Callable[P, Awaitable[Response]]], Callable[P, Awaitable[Response]]]:
    """A person follows these routes in a browser, so a problem becomes a page with this title."""

    def decorate(handler: Callable[P, Awaitable[Response]]) -> Callable[P, Awaitable[Response]]:
        @wraps(handler)
        async def respond(*args: P.args, **kwargs: P.kwargs) -> Response:
            request = args[0]
            assert isinstance(request, PublicRequest)
            try:
                return await handler(*args, **kwargs)
            except Problem as problem:
                return page(request, words(request, english, korean), problem.detail, status=problem.status)

        return respond

    return decorate


def _cookie_name(purpose: str, state: str) -> str:
    """One cookie a trip, so that two tabs do not spoil each other's."""
    return f"deskhand_{purpose}_{_digest(state)[:12]}"


def _digest(state: str) -> str:
    return hashlib.sha256(state.encode()).hexdigest()
