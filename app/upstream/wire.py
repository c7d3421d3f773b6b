"""Sends one HTTP request, once, and tells a request that never left from one that got no answer."""

import ipaddress
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, field

import aiohttp
from yarl import URL

CONNECT_SECONDS = 10.0
# Below the 2 to 5 s after which common servers close an idle connection: a write that met a closing
# connection would have to be reported as unknown.
_KEEPALIVE_SECONDS = 1.5


@dataclass(frozen=True, slots=True)
class Request:
    method: str
    url: URL
    headers: dict[str, str] = field(repr=False)
    body: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class Response:
    """`body` is None when it was larger than the limit."""

    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes | None = field(repr=False)
    next_link: str | None = None


class NotSent(Exception):
    """No byte of the request left this process."""


class NoAnswer(Exception):
    """The request may have arrived."""


class TimedOut(NoAnswer):
    pass


class Wire:
    """No redirects, no cookies and no retries. Its errors never quote a request or a reply."""

    def __init__(self, timeout: float, max_bytes: int) -> None:
        self._timeout = timeout
        self._max_bytes = max_bytes
        self._session: aiohttp.ClientSession | None = None
        self._proxies: dict[tuple[str, str | None], str | None] = {}

    async def aclose(self) -> None:
        if self._session is not None:
            await self._session.close()

    async def send(self, request: Request, credentials: Mapping[str, str]) -> Response:
        async def guard(
            built: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType
        ) -> aiohttp.ClientResponse:
            if (built.method, str(built.url)) != (request.method, str(request.url)):
                raise NotSent("the request that was built is not the one that was checked")
            try:
                return await handler(built)
            except aiohttp.ClientError as error:
                # aiohttp sends a PUT or a DELETE again when it sees one of its own connection errors.
                raise self._translate(error) from None

        try:
            async with self._open().request(
                request.method,
                request.url,
                headers={**request.headers, **credentials},
                data=request.body,
                allow_redirects=False,
                proxy=self._proxy(request.url),
                middlewares=(guard,),
            ) as reply:
                return Response(reply.status, reply.headers, await self._body(reply), _next_link(reply))
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._translate(error) from None

    def _open(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEPALIVE_SECONDS),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(total=self._timeout, connect=CONNECT_SECONDS),
                headers={"Accept": "application/json", "User-Agent": "deskhand"},
                skip_auto_headers=("Content-Type",),
            )
        return self._session

    async def _body(self, reply: aiohttp.ClientResponse) -> bytes | None:
        body = bytearray()
        while chunk := await reply.content.readany():
            body += chunk
            if len(body) > self._max_bytes:
                return None
        return bytes(body)

    def _proxy(self, url: URL) -> str | None:
        key = (url.scheme, url.host)
        if key not in self._proxies:
            host = url.host or ""
            direct = _is_loopback(host) or urllib.request.proxy_bypass(host)
            self._proxies[key] = None if direct else urllib.request.getproxies().get(url.scheme)
        return self._proxies[key]

    def _translate(self, error: Exception) -> NotSent | NoAnswer:
        if isinstance(error, aiohttp.ClientSSLError):
            return NotSent("the TLS handshake failed, or the certificate is not trusted")
        if isinstance(error, aiohttp.ClientConnectorDNSError):
            return NotSent("the host name does not resolve")
        if isinstance(error, aiohttp.ClientHttpProxyError):
            return NotSent(f"the proxy answered {error.status}")
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            return NotSent("no connection could be made")
        if isinstance(error, TimeoutError):
            return TimedOut(f"no answer came within {self._timeout:g} s")
        return NoAnswer("the connection ended without a whole answer")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _next_link(reply: aiohttp.ClientResponse) -> str | None:
    if "Link" not in reply.headers:
        return None
    try:
        links = list(reply.links.values())
    except ValueError:
        return None
    return next((str(link["url"]) for link in links if "next" in str(link.get("rel")).lower().split()), None)
