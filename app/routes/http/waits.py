"""Tells a client that its request is waiting for its turn, on the request's own connection."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from typing import Any, TypeVar

from pydantic import BaseModel
from starlette.responses import Response

from ...core.errors import Problem
from ...core.phrases import localize
from ...core.turns import WAITING, telling
from .endpoint import UserRequest
from .streams import SSE, frame, respond

Reply = TypeVar("Reply", bound=BaseModel)

# The event loop holds a task only weakly, and this work goes on when its client has left.
_TASKS: set[asyncio.Task[Any]] = set()


async def showing_waits(request: UserRequest, work: Coroutine[None, None, Reply]) -> Reply | Response:
    """Returns what `work` returns, or a stream with status 202 if it must wait and the client accepts one.

    The stream has `waiting` events, and then a `result` or a `problem`.
    """
    if SSE not in request.http.headers.get("accept", ""):
        return await work
    news: asyncio.Queue[bool | None] = asyncio.Queue()

    async def told() -> Reply:
        try:
            with telling(news.put):
                return await work
        finally:
            news.put_nowait(None)

    _TASKS.add(task := asyncio.create_task(told()))
    task.add_done_callback(_TASKS.discard)
    if await news.get() is None:
        return await task

    async def frames() -> AsyncIterator[bytes]:
        waiting: bool | None = True
        detail = localize(WAITING, request.language)
        try:
            while waiting is not None:
                yield frame({"type": "waiting", "waiting": waiting, "detail": detail}).encode()
                waiting = await news.get()
        finally:
            if waiting and news.empty():
                # The client left before its turn came.
                task.cancel()
        try:
            yield frame({"type": "result", "result": (await task).model_dump(mode="json")}).encode()
        except Problem as problem:
            detail = localize(problem.detail, request.language)
            refusal = {"type": "problem", "status": problem.status, "code": problem.code, "detail": detail}
            yield frame(refusal).encode()

    response = respond(request.services, frames())
    response.status_code = 202
    return response
