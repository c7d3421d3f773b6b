"""What lies outside the deployment: a scripted model, and a company's API that takes every write it gets."""

import asyncio
import json
import re
import time
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from aiohttp import web

from .programs import free_port

PACK = """
name: cluster
environments: {production: "${WORLD_URL}"}
auth:
  oauth2: {grant: client_credentials, token_url: "${WORLD_URL}/token", client_id: id, client_secret: secret}
channel: {id: "{channel_id}"}
allow:
  read: ["GET /channels/{channel_id}/rules"]
  write:
    - POST /channels/{channel_id}/rules
    - PATCH /channels/{channel_id}/rules/{id}
    - DELETE /channels/{channel_id}/rules/{id}
resources:
  rules:
    list: GET /channels/{channel_id}/rules
    create: POST /channels/{channel_id}/rules
    update: PATCH /channels/{channel_id}/rules/{id}
    delete: DELETE /channels/{channel_id}/rules/{id}
    key: [title]
    columns: {title: [Title], instruction: [Reply]}
"""
TOKENS_A_SECOND = 50
_WRITE_SECONDS = 0.3
_TOKEN_SECONDS = 90
_CHUNK = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}


def question(name: str, tokens: int, read_of: str | None = None) -> str:
    """With `read_of`, the model reads that channel's rules first."""
    return f"Count {tokens} for {name}" + (f" after reading {read_of}" if read_of else "")


def answer(name: str, tokens: int) -> list[str]:
    return [f"{name}의{number} " for number in range(tokens)]


class Write(NamedTuple):
    method: str
    path: str
    title: str | None
    """Of the rule that a POST creates."""


class World:
    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.rules: defaultdict[str, dict[str, dict[str, str]]] = defaultdict(dict)
        self.writes = Counter[Write]()
        """How often each write arrived with a valid token."""
        self.unanswered = 0
        """How many writes are stored and not yet answered."""
        self._ids = count(1)
        app = web.Application()
        app.router.add_post("/v1/chat/completions", self._complete)
        app.router.add_post("/token", self._token)
        app.router.add_route("*", "/channels/{channel}/rules", self._rules)
        app.router.add_route("*", "/channels/{channel}/rules/{id}", self._rules)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)

    async def start(self) -> None:
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=2048).start()

    async def stop(self) -> None:
        await self._runner.cleanup()

    def add(self, channel: str, values: dict[str, str]) -> dict[str, str]:
        rule = values | {"id": str(next(self._ids))}
        self.rules[channel][rule["id"]] = rule
        return rule

    async def _token(self, _: web.Request) -> web.Response:
        expiry = str(time.time() + _TOKEN_SECONDS)
        return web.json_response(
            {"access_token": expiry, "token_type": "Bearer", "expires_in": _TOKEN_SECONDS}
        )

    async def _rules(self, request: web.Request) -> web.Response:
        if float(request.headers["Authorization"].split()[1]) < time.time():
            return web.json_response({"error": "expired"}, status=401)
        channel, rule_id = request.match_info["channel"], request.match_info.get("id", "")
        rules = self.rules[channel]
        if request.method == "GET":
            return web.json_response(list(rules.values()))
        try:
            values = {} if request.method == "DELETE" else await request.json()
        except ConnectionError:
            return web.Response(status=400)
        self.writes[Write(request.method, request.path, None if rule_id else values["title"])] += 1
        if not rule_id:
            rule = self.add(channel, values)
        elif rule_id not in rules:
            return web.json_response({"error": "no such rule"}, status=404)
        elif request.method == "DELETE":
            rule = rules.pop(rule_id)
        else:
            rule = rules[rule_id] = rules[rule_id] | values
        # Written but not yet answered: a fault in this while leaves the sender in doubt.
        self.unanswered += 1
        try:
            await asyncio.sleep(_WRITE_SECONDS)
        finally:
            self.unanswered -= 1
        return web.json_response(rule, status=200 if rule_id else 201)

    async def _complete(self, request: web.Request) -> web.StreamResponse:
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})

        async def send(delta: dict[str, object], finish: str | None = None) -> None:
            chunk = _CHUNK | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
            await response.write(f"data: {json.dumps(chunk)}\n\n".encode())

        with suppress(ConnectionError):
            messages = (await request.json())["messages"]
            asked = " ".join(str(each["content"]) for each in messages if each["role"] == "user")
            tokens, name, channel = re.findall(r"Count (\d+) for (\w+)(?: after reading (\w+))?", asked)[-1]
            await response.prepare(request)
            if channel and messages[-1]["role"] != "tool":
                arguments = json.dumps({"method": "GET", "path": f"/channels/{channel}/rules"})
                call = {
                    "index": 0,
                    "id": f"call_{name}",
                    "function": {"name": "call_api", "arguments": arguments},
                }
                await send({"role": "assistant", "tool_calls": [call | {"type": "function"}]}, "tool_calls")
            else:
                began = time.monotonic()
                for number, word in enumerate(answer(name, int(tokens))):
                    await asyncio.sleep(began + number / TOKENS_A_SECOND - time.monotonic())
                    await send({"content": word})
                await send({}, "stop")
            await response.write_eof(b"data: [DONE]\n\n")
        return response
