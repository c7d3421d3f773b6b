"""Says who a request is from: an API key, or the console's cookie. There is no anonymous mode."""

import re
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import Response

from ..core.errors import Forbidden, Unauthenticated
from ..core.identity import Principal
from ..sessions.credentials import Credentials

COOKIE = "deskhand_session"
SESSION_SECONDS = 12 * 3600
LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Doorman:
    def __init__(self, credentials: Credentials, public_url: str | None) -> None:
        self._credentials = credentials
        self._public_url = public_url

    async def identify(self, request: Request) -> Principal:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        principal = None
        if scheme.lower() == "bearer":
            principal = await self._credentials.verify("key", secret.strip())
        elif cookie := request.cookies.get(COOKIE):
            self.require_own_page(request)
            principal = await self._credentials.verify("session", cookie)
        if principal is None:
            detail = "Send a valid API key as `Authorization: Bearer KEY`, or sign in to the console."
            raise Unauthenticated("unauthenticated", detail)
        return principal

    def origin(self, request: Request) -> str:
        """Where the browser has the console. Any other Host is refused, which defeats DNS rebinding."""
        host = request.headers.get("host", "")
        if self._public_url and host.lower() == urlsplit(self._public_url).netloc.lower():
            return self._public_url
        if re.fullmatch(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", host):
            return f"{request.url.scheme}://{host}"
        raise Forbidden(
            "host_forbidden", "The console is not served under this name. Set DESKHAND_PUBLIC_URL."
        )

    def require_own_page(self, request: Request) -> None:
        """A browser sends the cookie for any page on the same site, other ports of localhost included."""
        own, given = self.origin(request), request.headers.get("origin")
        if given != own and (given is not None or request.method not in ("GET", "HEAD")):
            raise Forbidden(
                "origin_forbidden", "The console's cookie works only from the console's own page."
            )

    async def sign_in(self, request: Request, response: Response, principal: Principal) -> None:
        secure = self.origin(request).startswith("https:")
        session = await self._credentials.issue("session", principal, SESSION_SECONDS)
        response.set_cookie(COOKIE, session, SESSION_SECONDS, httponly=True, secure=secure, samesite="lax")
