"""Sends a browser to an OAuth server, ties its return to that start, and renders the pages that it sees."""

import hashlib
import html
from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from pydantic import BaseModel
from starlette.responses import HTMLResponse, RedirectResponse, Response

from ...core.errors import Forbidden, Problem
from ...core.phrases import Phrase, localize
from ...core.text import storable
from ...upstream.auth.tokens import STATE_SECONDS
from ..http.endpoint import Handler, PublicRequest, Text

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
    """The query with which an OAuth server sends the browser back. Other parameters are ignored."""

    state: Text = ""
    code: Text = ""
    error: Text = ""

    def require_code(self) -> str:
        if self.error or not self.code:
            # Anyone can write this URL, so nothing but an error's name is shown from it.
            cause = self.error if self.error.isidentifier() and len(self.error) < 40 else "no code"
            raise Forbidden(
                "not_authorized",
                Phrase(f"Access was not given ({cause}).", f"접근이 허용되지 않았습니다({cause})."),
            )
        return self.code


def redirect(url: str) -> Response:
    return RedirectResponse(url, 303, _PRIVATE)


def begin_flow(request: PublicRequest, url: str, purpose: str, state: str, saved: dict[str, Any]) -> Response:
    """Sends the browser to `url`, with `saved` in a cookie that only a return with `state` opens."""
    response, name = redirect(url), _cookie_name(purpose, state)
    cookie = request.services.cipher.encrypt({"for": [purpose, _digest(state)], "kept": saved})
    request.authenticator.set_cookie(request.http, response, name, cookie, STATE_SECONDS)
    return response


def read_flow(request: PublicRequest, purpose: str, state: str) -> dict[str, Any] | None:
    """Returns what `begin_flow` saved, or None unless this browser began the flow a short while ago."""
    cookie = request.authenticator.cookie(request.http, _cookie_name(purpose, state))
    opened = request.services.cipher.decrypt(cookie, STATE_SECONDS) if cookie else None
    return opened["kept"] if opened and opened.get("for") == [purpose, _digest(state)] else None


def end_flow(request: PublicRequest, url: str, purpose: str, state: str) -> Response:
    response = redirect(url)
    request.authenticator.set_cookie(request.http, response, _cookie_name(purpose, state), "", 0)
    return response


def page(request: PublicRequest, title: Phrase, text: str, *, code: str = "", status: int = 200) -> Response:
    language = request.language
    heading, text, code = (html.escape(storable(localize(each, language))) for each in (title, text, code))
    back = localize(Phrase("Back to Deskhand", "Deskhand로 돌아가기"), language)
    last = f"<code>{code}</code>" if code else f'<a href="/">{back}</a>'
    document = (
        f'<!doctype html><html lang="{language}"><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width"><title>{heading}</title><style>{_STYLE}</style>'
        f"<main><h1>{heading}</h1><p>{text}</p>{last}</main></html>"
    )
    return HTMLResponse(document, status, _PAGE_HEADERS)


def problems_as_page(title: Phrase) -> Callable[[Handler], Handler]:
    """Turns a route's problem into a page with this title, for a person who follows it in a browser."""

    def decorate(handler: Handler) -> Handler:
        @wraps(handler)
        async def respond(request: PublicRequest, **arguments: Any) -> Any:
            try:
                return await handler(request, **arguments)
            except Problem as problem:
                return page(request, title, problem.detail, status=problem.status)

        return cast(Handler, respond)

    return decorate


def _cookie_name(purpose: str, state: str) -> str:
    """Names one cookie for each flow, so that two tabs do not overwrite each other's."""
    return f"deskhand_{purpose}_{_digest(state)[:12]}"


def _digest(state: str) -> str:
    return hashlib.sha256(state.encode()).hexdigest()
