"""Passes the model's bytes on, unread, and stores nothing."""

from contextlib import asynccontextmanager

import aiohttp
from common import MODEL_URL, serve
from starlette.applications import Starlette
from starlette.responses import StreamingResponse
from starlette.routing import Route


@asynccontextmanager
async def lifespan(_):
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http:
        yield {"http": http}


async def send(request):
    body = {"stream": True, "messages": [{"role": "user", "content": (await request.json())["text"]}]}

    async def chunks():
        async with request.state.http.post(f"{MODEL_URL}/chat/completions", json=body) as reply:
            async for chunk in reply.content.iter_any():
                yield chunk

    return StreamingResponse(chunks(), media_type="text/event-stream")


serve(Starlette(routes=[Route("/chats/{id}", send, methods=["POST"])], lifespan=lifespan))
