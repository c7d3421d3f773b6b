"""Sends one HTTP request, once, and tells a request that never left from one that got no answer."""

import ipaddress
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import aiohttp
from yarl import URL

from ..core.phrases import Phrase
from ..core.tls import ssl_context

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
    """An HTTP response. `body` is None when it was larger than the limit."""

    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes | None = field(repr=False)
    next_link: str | None = None


class SendError(Exception):
    def __init__(self, cause: Phrase) -> None:
        super().__init__(cause)
        self.cause = cause


class NotSent(SendError):
    """No byte of the request left this process."""


class NoAnswer(SendError):
    """The request may have arrived."""


class TimedOut(NoAnswer):
    pass


class HttpClient:
    """An HTTP client with no redirects, cookies or retries. Its errors never quote a request or a reply."""

    def __init__(self, timeout: float, max_bytes: int) -> None:
        self._timeout = timeout
        self._max_bytes = max_bytes
        self._session: aiohttp.ClientSession | None = None
        self._proxy = cache(_proxy_for)

    async def aclose(self) -> None:
        if self._session is not None:
            await self._session.close()

    async def send(self, request: Request, credentials: Mapping[str, str]) -> Response:
        async def guard(
            built: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType
        ) -> aiohttp.ClientResponse:
            if (built.method, str(built.url)) != (request.method, str(request.url)):
                raise NotSent(
                    Phrase(
                        "the request that was built is not the one that was checked",
                        "만들어진 요청이 검사한 요청과 다릅니다",
                    )
                )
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
                proxy=self._proxy(request.url.scheme, request.url.host or ""),
                middlewares=(guard,),
            ) as reply:
                return Response(reply.status, reply.headers, await self._body(reply), _next_link(reply))
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._translate(error) from None

    def _open(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0, keepalive_timeout=_KEEPALIVE_SECONDS, ssl=ssl_context()
                ),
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

    def _translate(self, error: Exception) -> SendError:
        if isinstance(error, aiohttp.ClientSSLError):
            return NotSent(
                Phrase(
                    "the TLS handshake failed, or the certificate is not trusted",
                    "TLS 연결에 실패했거나 인증서를 신뢰할 수 없습니다",
                )
            )
        if isinstance(error, aiohttp.ClientConnectorDNSError):
            return NotSent(Phrase("the host name does not resolve", "호스트 이름을 찾을 수 없습니다"))
        if isinstance(error, aiohttp.ClientHttpProxyError):
            return NotSent(
                Phrase(f"the proxy answered {error.status}", f"프록시가 {error.status} 응답을 보냈습니다")
            )
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            return NotSent(Phrase("no connection could be made", "연결할 수 없습니다"))
        if isinstance(error, TimeoutError):
            return TimedOut(
                Phrase(
                    f"no answer came within {self._timeout:g} s",
                    f"{self._timeout:g}초 안에 응답이 오지 않았습니다",
                )
            )
        return NoAnswer(
            Phrase("the connection ended without a whole answer", "응답을 다 받기 전에 연결이 끊겼습니다")
        )


def _proxy_for(scheme: str, host: str) -> str | None:
    try:
        local = ipaddress.ip_address(host).is_loopback
    except ValueError:
        local = host == "localhost" or host.endswith(".localhost")
    return None if local or urllib.request.proxy_bypass(host) else urllib.request.getproxies().get(scheme)


def _next_link(reply: aiohttp.ClientResponse) -> str | None:
    try:
        links = list(reply.links.values())
    except ValueError:
        return None
    return next((str(link["url"]) for link in links if "next" in str(link.get("rel")).lower().split()), None)
