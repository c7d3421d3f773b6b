"""A scripted API on loopback, and packs made from a few keys."""

import inspect
import json
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from deskhand.core.calls import Call
from deskhand.core.identity import Caller, Principal
from deskhand.packs.loader import load_pack

RULES = "/channels/{channel_id}/rules"
ALLOW = {
    "read": [f"GET {RULES}", f"GET {RULES}/{{id}}", f"POST {RULES}/search"],
    "write": [f"POST {RULES}", f"PUT {RULES}/{{id}}", f"DELETE {RULES}/{{id}}"],
}
READ = Call("GET", "/channels/1/rules")
WRITE = Call("POST", "/channels/1/rules", body={"title": "환불"})


def user(name="mina", channels=("1",), environment="production"):
    return Caller(Principal(user=name, channels=channels), environment, "1")


def make_pack(folder, url="https://api.invalid", spec=None, **keys):
    config = {"name": "test", "environments": {"production": url}, "allow": ALLOW} | keys
    if spec:
        (folder / "openapi.json").write_text(json.dumps(spec))
        config["openapi"] = "openapi.json"
    (folder / "pack.yaml").write_text(json.dumps(config))
    return load_pack(folder, {})


def reply(data=None, status=200, **headers):
    return web.json_response(
        data, status=status, headers={k.replace("_", "-"): str(v) for k, v in headers.items()}
    )


def hang_up(seen):
    seen.transport.abort()
    return reply()


@dataclass
class Seen:
    method: str
    target: str
    path: str
    query: Any
    headers: Any
    body: bytes
    transport: Any

    @property
    def json(self):
        return json.loads(self.body)


class Api:
    """Answers with each of `script` in turn, then with `answer`: a value, or a function of the request."""

    def __init__(self):
        self.seen = []
        self.script = []
        self.answer = lambda seen: {}

    async def __aenter__(self):
        self._runner = web.ServerRunner(web.Server(self._handle), shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _handle(self, request):
        body = await request.read()
        seen = Seen(
            request.method,
            request.raw_path,
            request.path,
            request.query,
            request.headers,
            body,
            request.transport,
        )
        self.seen.append(seen)
        answer = self.script.pop(0) if self.script else self.answer
        answer = answer(seen) if callable(answer) else answer
        answer = await answer if inspect.isawaitable(answer) else answer
        return answer if isinstance(answer, web.StreamResponse) else reply(answer)
