"""The HTTP transport under the model client. It hands streamed text on by itself, a tick at a time.

The SDK spends far more on a chunk than the network does, so it gets a whole run of deltas as one.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

import aiohttp
import httpx2
from yarl import URL

from ....core.tls import ssl_context
from .merging import Merger

_TICK_SECONDS = 0.05
_WIDEST_TICK_SECONDS = 0.1
_STREAMS_AT_WIDEST = 10
# Ticks end on a common beat, so that one waking of the process serves many streams.
_BEAT_SECONDS = 0.025
# Serving more streams than this in one waking would delay another chat's first token.
_STREAMS_IN_ONE_WAKING = 50


@dataclass
class Listener:
    """What the transport tells the caller of one model call, ahead of the SDK."""

    on_events: Callable[[], Awaitable[None]]
    """Is called whenever the model has sent events. `merger` then has what they held."""
    merger: Merger = field(default_factory=Merger)
    parsing: bool = False
    """True while the SDK works on the provider's bytes, and so no code of ours can be what raises."""


LISTENER: ContextVar[Listener] = ContextVar("listener")


class MergingTransport(httpx2.AsyncBaseTransport):
    def __init__(self, proxy: str | None = None) -> None:
        self.streams = 0
        self._proxy = proxy
        self._session: aiohttp.ClientSession | None = None

    @property
    def tick(self) -> float:
        load = min(1.0, (self.streams - 1) / _STREAMS_AT_WIDEST)
        return _TICK_SECONDS + (_WIDEST_TICK_SECONDS - _TICK_SECONDS) * load

    @property
    def beat(self) -> float:
        together = _STREAMS_AT_WIDEST < self.streams <= _STREAMS_IN_ONE_WAKING
        return _WIDEST_TICK_SECONDS if together else _BEAT_SECONDS

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, ssl=httpx2.create_ssl_context(ssl_context())),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(total=None, sock_connect=10),
            )
        headers = [
            (name, value) for name, value in request.headers.multi_items() if name != "accept-encoding"
        ]
        try:
            response = await self._session.request(
                request.method,
                URL(str(request.url), encoded=True),
                headers=headers,
                data=await request.aread(),
                allow_redirects=False,
                proxy=self._proxy,
            )
        except (aiohttp.ClientError, TimeoutError) as error:
            raise httpx2.ConnectError(str(error), request=request) from error
        # aiohttp has decoded the body already.
        kept = [
            (k, v)
            for k, v in response.raw_headers
            if k.lower() not in (b"content-encoding", b"content-length")
        ]
        return httpx2.Response(response.status, headers=kept, stream=_Body(self, response))

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()


class _Body(httpx2.AsyncByteStream):
    def __init__(self, transport: MergingTransport, response: aiohttp.ClientResponse) -> None:
        self._transport = transport
        self._response = response
        self._listener = LISTENER.get()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        content = self._response.content
        self._transport.streams += 1
        try:
            if self._response.status >= 300:
                yield await content.read()
                return
            merger, begun = self._listener.merger, False
            while data := await content.readany():
                woke = time.monotonic()
                begun |= await self._read(data)
                if ready := merger.take():
                    yield ready
                # The first text goes at once. After that, what arrives in a tick is read together.
                if begun and not content.is_eof():
                    await self._pause(woke + self._transport.tick)
            await self._read(b"\n\n")
            if ready := merger.take(last=True):
                yield ready
        except aiohttp.ClientError as error:
            raise httpx2.ReadError(str(error)) from error
        finally:
            self._transport.streams -= 1

    async def _read(self, data: bytes) -> bool:
        self._listener.parsing = False
        if (text := self._listener.merger.feed(data)) is not None:
            await self._listener.on_events()
        self._listener.parsing = True
        return bool(text)

    async def _pause(self, until: float) -> None:
        """Stops reading for a tick. Tokens then wait in the kernel, where they cost the process nothing."""
        socket = self._response.connection and self._response.connection.transport
        if socket and not socket.is_closing():
            socket.pause_reading()
            try:
                beat = self._transport.beat
                await asyncio.sleep(round(until / beat) * beat - time.monotonic())
            finally:
                if not socket.is_closing():
                    socket.resume_reading()

    async def aclose(self) -> None:
        if self._response.content.is_eof():
            self._response.release()
        else:
            self._response.close()
