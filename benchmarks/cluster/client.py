"""A well-behaved client: it sends again until it is answered, and resumes its streams."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import aiohttp

PATIENCE_SECONDS = 180
_BROKEN = (aiohttp.ClientError, TimeoutError)
_ENDINGS = ("RUN_FINISHED", "RUN_ERROR")


class Stuck(Exception):
    """A request that was never answered, or a stream that never ended."""


@dataclass
class Followed:
    """One run, as its client saw it over however many connections."""

    accepted: bool = False
    run: str | None = None
    last_id: str | None = None
    text: str = ""
    ending: str | None = None
    resumes: int = 0
    told_to_reconnect: int = 0
    told_to_wait: int = 0
    event_ids: list[str] = field(default_factory=list)

    def hear(self, event_id: str, event: dict[str, Any]) -> None:
        if event.get("name") == "reconnect":
            self.told_to_reconnect += 1
        elif event.get("name") == "waiting":
            self.told_to_wait += 1
        if event["type"] == "CUSTOM":
            return
        self.last_id, self.run = event_id, event.get("runId", self.run)
        self.event_ids.append(event_id)
        if event["type"] == "TEXT_MESSAGE_CONTENT":
            self.text += event["delta"]
        elif event["type"] in _ENDINGS:
            self.ending = event.get("code") or event["outcome"]["type"]


class Client:
    def __init__(
        self, http: aiohttp.ClientSession, url: str, headers: dict[str, str], silence: float
    ) -> None:
        """After `silence` seconds with no byte, it gives a connection up."""
        self._http, self._url, self._headers = http, url, headers
        self._timeout = aiohttp.ClientTimeout(sock_read=silence)

    async def ask(
        self, method: str, path: str, body: object = None, form: Callable[[], aiohttp.FormData] | None = None
    ) -> tuple[int, bytes]:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with suppress(*_BROKEN):
                async with self._open(method, path, json=body, data=form and form()) as reply:
                    if reply.status <= 500:
                        return reply.status, await reply.read()
            await asyncio.sleep(0.3)
        raise Stuck(f"{method} {path} was never answered")

    async def ok(self, method: str, path: str, body: object = None, **options: Any) -> Any:
        status, data = await self.ask(method, path, body, **options)
        if status >= 300:
            raise Stuck(f"{method} {path} answered {status}: {data[:300]!r}")
        return json.loads(data or b"null")

    async def follow(self, chat: str, seen: Followed, message: dict[str, str] | None = None) -> Followed:
        """An accepted message is never sent again: that would hide its loss."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if message and not seen.accepted:
                request = self._open("POST", f"/v1/chats/{chat}/messages", json=message)
            else:
                seen.resumes += seen.accepted
                params = {"run": seen.run} if seen.run else {}
                request = self._open("GET", f"/v1/chats/{chat}/events", seen.last_id, params=params)
            with suppress(*_BROKEN):
                async with request as reply:
                    if reply.status == 200:
                        seen.accepted = True
                        await asyncio.wait_for(_read(reply, seen), deadline - time.monotonic())
                    elif reply.status <= 500:
                        raise Stuck(f"The stream of {chat} answered {reply.status}: {await reply.text()}")
            if seen.ending:
                return seen
            await asyncio.sleep(0.3)
        raise Stuck(f"The run {seen.run} of {chat} never ended")

    def _open(self, method: str, path: str, after: str | None = None, **options: Any) -> Any:
        headers = self._headers | ({"Last-Event-ID": after} if after else {})
        return self._http.request(method, self._url + path, headers=headers, timeout=self._timeout, **options)


async def _read(reply: aiohttp.ClientResponse, seen: Followed) -> None:
    event_id = ""
    async for line in reply.content:
        if line.startswith(b"id: "):
            event_id = line[4:].strip().decode()
        elif line.startswith(b"data: ") and line.endswith(b"\n"):
            seen.hear(event_id, json.loads(line[6:]))
