"""The HTTP transport under the model client. It merges streamed text before the SDK sees it.

The SDK spends far more on a chunk than the network does, so it gets one chunk a tick, not one a token.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import aiohttp
import httpx2
from pydantic_core import from_json, to_json
from yarl import URL

_TICK_SECONDS = 0.05
_WIDEST_TICK_SECONDS = 0.1
_STREAMS_AT_WIDEST = 20


@dataclass
class StreamEnd:
    """How a Chat Completions stream ended. The SDK takes a cut one for a success, and does not say."""

    finish_reason: str | None = None


STREAM_END: ContextVar[StreamEnd] = ContextVar("stream_end")


class MergingTransport(httpx2.AsyncBaseTransport):
    def __init__(self, proxy: str | None = None) -> None:
        self.streams = 0
        self._proxy = proxy
        self._session: aiohttp.ClientSession | None = None

    @property
    def tick(self) -> float:
        load = min(1.0, (self.streams - 1) / _STREAMS_AT_WIDEST)
        return _TICK_SECONDS + (_WIDEST_TICK_SECONDS - _TICK_SECONDS) * load

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, ssl=httpx2.create_ssl_context()),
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
        self._end = STREAM_END.get(StreamEnd())

    async def __aiter__(self) -> AsyncIterator[bytes]:
        content = self._response.content
        self._transport.streams += 1
        try:
            if self._response.content_type != "text/event-stream":
                yield await content.read()
                return
            merger = Merger(self._end)
            while data := await content.readany():
                woke = time.monotonic()
                if merged := merger.feed(data):
                    yield merged
                # The first text goes at once. After that, what arrives in a tick is read together.
                if merger.has_text and not content.is_eof():
                    await asyncio.sleep(woke + self._transport.tick - time.monotonic())
            yield merger.feed(b"\n\n")
        except aiohttp.ClientError as error:
            raise httpx2.ReadError(str(error)) from error
        finally:
            self._transport.streams -= 1

    async def aclose(self) -> None:
        if self._response.content.is_eof():
            self._response.release()
        else:
            self._response.close()


class Merger:
    """Joins neighbouring SSE events that carry only text. Every other event passes as it is."""

    def __init__(self, end: StreamEnd) -> None:
        self.has_text = False
        self._end = end
        self._rest = b""

    def feed(self, data: bytes) -> bytes:
        *blocks, self._rest = (self._rest + data).replace(b"\r\n", b"\n").split(b"\n\n")
        out: list[bytes | dict[str, Any]] = []
        open_text: tuple[dict[str, Any], str, object] | None = None
        for block in blocks:
            event = _payload(block)
            text = self._text_of(event) if event else None
            if text and open_text and text[2] == open_text[2]:
                open_text[0][open_text[1]] += text[0][text[1]]
                continue
            open_text = text
            out.append(event if event and text else block)
        return b"".join(
            (b"data: " + to_json(each) if isinstance(each, dict) else each) + b"\n\n" for each in out if each
        )

    def _text_of(self, event: dict[str, Any]) -> tuple[dict[str, Any], str, object] | None:
        """The object and key that hold the event's text, and which message it belongs to."""
        if event.get("type") == "response.output_text.delta" and isinstance(event.get("delta"), str):
            self.has_text = True
            return event, "delta", (event.get("item_id"), event.get("content_index"))
        match event.get("choices"):
            case [{"finish_reason": str(reason)}] if reason:
                self._end.finish_reason = reason
            case [{"delta": {"content": str(text)} as delta}] if text:
                self.has_text = True
                if not event.get("usage") and not any(
                    v for k, v in delta.items() if k not in ("content", "role")
                ):
                    return delta, "content", None
        return None


def _payload(block: bytes) -> dict[str, Any] | None:
    head, _, data = block.partition(b"data:")
    if head and not head.startswith(b"event: response."):
        return None
    try:
        event = from_json(data)
    except ValueError:
        return None
    return event if isinstance(event, dict) else None
