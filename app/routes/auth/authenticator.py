"""Says who a request is from: an API key, a JWT, or the console's cookie. There is no anonymous mode."""

import re
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import Response

from ...core.errors import Forbidden, Unauthenticated
from ...core.identity import Principal
from ...core.phrases import Phrase
from ...features.schedules.rights import TokenGrants
from ...storage.credentials import Credentials
from ...storage.people import People
from ...upstream.auth.issuer import Issuer
from ...upstream.auth.vendors import Claims, vendor_of
from .claims import SESSION_SECONDS, OidcConfig, names_of, principal_of

COOKIE = "deskhand_session"
MCP_PATH = "/mcp"


class Oidc:
    """The identity provider, and the users that its tokens stand for."""

    def __init__(self, config: OidcConfig, people: People, grants: TokenGrants) -> None:
        self.config = config
        self.issuer = Issuer(config.issuer, config.client_id, config.client_secret)
        self._people = people
        self._grants = grants

    async def principal(self, claims: Claims) -> Principal:
        """Returns the principal of a verified token, and tells that user's schedules what it grants."""
        try:
            principal = await self._principal(claims)
        except Forbidden:
            await self._grants.withdraw(*names_of(claims, self.config))
            raise
        await self._grants.note(principal)
        return principal

    async def _principal(self, claims: Claims) -> Principal:
        """Returns the same user, whichever `sub` the person has in it."""
        named = principal_of(claims, self.config)
        if named.person is None:
            return named
        by_sub = self.config.user_claim == "sub"
        # Okta's ID for a person is their `sub` in the console, so that name may have chats already.
        first = named.person if by_sub and vendor_of(claims) == "okta" else named.user
        user = await self._people.user_of(named.person, named.user, first)
        return named.model_copy(update={"user": user}) if by_sub else named


class Authenticator:
    def __init__(self, credentials: Credentials, public_url: str | None, oidc: Oidc | None = None) -> None:
        self.oidc = oidc
        self._credentials = credentials
        self._public_url = public_url

    async def identify(self, request: Request) -> Principal:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        principal = None
        if scheme.lower() == "bearer":
            principal = await self._bearer(request, secret.strip())
        elif cookie := self.cookie(request, COOKIE):
            self._require_own_page(request)
            principal = await self._credentials.verify("session", cookie)
        if principal is None:
            detail = Phrase(
                "Send a valid API key as `Authorization: Bearer KEY`, or sign in to the console.",
                "유효한 API 키를 `Authorization: Bearer KEY`로 보내거나 콘솔에 로그인해 주세요.",
            )
            raise Unauthenticated("unauthenticated", detail)
        return principal

    async def _bearer(self, request: Request, secret: str) -> Principal | None:
        if self.oidc and self.oidc.config.audience and secret.count(".") == 2:
            audiences = [self.oidc.config.audience]
            if self._public_url and request.scope["path"] == MCP_PATH:
                # An MCP client asks for a token for this address (RFC 8707). No other route accepts it.
                audiences.append(self._public_url + MCP_PATH)
            claims = await self.oidc.issuer.verify(secret, *audiences)
            return await self.oidc.principal(claims)
        return await self._credentials.verify("key", secret)

    def origin(self, request: Request) -> str:
        """Returns the console's origin. Any other Host is refused, which defeats DNS rebinding."""
        if self._public_url and self._is_public(request):
            return self._public_url
        host = request.headers.get("host", "")
        if re.fullmatch(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", host):
            return f"{request.url.scheme}://{host}"
        raise Forbidden(
            "host_forbidden",
            Phrase(
                "The console is not served under this name. Set DESKHAND_PUBLIC_URL.",
                "이 주소로는 콘솔을 제공하지 않습니다. DESKHAND_PUBLIC_URL을 설정해 주세요.",
            ),
        )

    def address(self, request: Request) -> str:
        """Returns the origin for a browser whose user's program may reach this server by another name."""
        return self._public_url or self.origin(request)

    def _require_own_page(self, request: Request) -> None:
        """Refuses other origins: a browser sends the cookie from the whole site, other ports included."""
        own, given = self.origin(request), request.headers.get("origin")
        if given != own and (given is not None or request.method not in ("GET", "HEAD")):
            raise Forbidden(
                "origin_forbidden",
                Phrase(
                    "The console's cookie works only from the console's own page.",
                    "콘솔의 쿠키는 콘솔 페이지에서만 쓸 수 있습니다.",
                ),
            )

    async def sign_in(
        self, request: Request, response: Response, principal: Principal, seconds: int = SESSION_SECONDS
    ) -> None:
        await self._end_session(request)
        session = await self._credentials.issue("session", principal, seconds)
        self.set_cookie(request, response, COOKIE, session, seconds)

    async def sign_out(self, request: Request, response: Response) -> None:
        await self._end_session(request)
        self.set_cookie(request, response, COOKIE, "", 0)

    def cookie(self, request: Request, name: str) -> str | None:
        return request.cookies.get(self._cookie_name(request, name))

    def set_cookie(self, request: Request, response: Response, name: str, value: str, seconds: int) -> None:
        name, secure = self._cookie_name(request, name), self._is_secure(request)
        response.set_cookie(name, value, seconds, httponly=True, secure=secure, samesite="lax")

    async def _end_session(self, request: Request) -> None:
        if cookie := self.cookie(request, COOKIE):
            await self._credentials.spend("session", cookie)

    def _cookie_name(self, request: Request, name: str) -> str:
        """Adds the prefix with which a browser lets no sibling subdomain plant a cookie of that name."""
        return f"__Host-{name}" if self._is_secure(request) else name

    def _is_public(self, request: Request) -> bool:
        return request.headers.get("host", "").lower() == urlsplit(self._public_url or "//?").netloc.lower()

    def _is_secure(self, request: Request) -> bool:
        return (self._public_url or "").startswith("https:") and self._is_public(request)
