"""A mock Chat Completions server. A message that ends in `tokens=N` gets N tokens, the first at once."""

import asyncio
import json
import re
import sys
from pathlib import Path

import uvloop
from aiohttp import web

TOKENS_A_SECOND = 50
TOKEN = "zqx."

_RECORD = Path("request.json")
_BASE = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "mock"}


def _event(**fields: object) -> bytes:
    return f"data: {json.dumps(_BASE | fields)}\n\n".encode()


def _delta(delta: dict[str, str], finish: str | None = None) -> bytes:
    return _event(choices=[{"index": 0, "delta": delta, "finish_reason": finish}])


_OPENING, _TEXT = _delta({"role": "assistant", "content": ""}), _delta({"content": TOKEN})


async def complete(request: web.Request) -> web.StreamResponse:
    body = await request.read()
    if not _RECORD.exists() and b'"tools"' in body:  # noqa: ASYNC240
        _RECORD.write_bytes(body)  # noqa: ASYNC240
    count = int([b"1", *re.findall(rb"tokens=(\d+)", body)][-1])
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    loop = asyncio.get_running_loop()
    began = loop.time()
    await response.write(_OPENING + _TEXT)
    for sent in range(1, count):
        await asyncio.sleep(began + sent / TOKENS_A_SECOND - loop.time())
        await response.write(_TEXT)
    asked = len(body) // 4
    usage = {"prompt_tokens": asked, "completion_tokens": count, "total_tokens": asked + count}
    await response.write_eof(_delta({}, "stop") + _event(choices=[], usage=usage) + b"data: [DONE]\n\n")
    return response


if __name__ == "__main__":
    app = web.Application(client_max_size=2**26)
    app.router.add_post("/v1/chat/completions", complete)
    port, loop = int(sys.argv[1]), uvloop.new_event_loop()
    web.run_app(app, host="127.0.0.1", port=port, backlog=2048, access_log=None, print=None, loop=loop)
