"""Opens the SSE stream of a run. The stream only reads the log."""

from collections.abc import AsyncGenerator, AsyncIterator

from sse_starlette import EventSourceResponse

from ...core.events import Cursor
from ...core.text import compact_json
from ...runtime.services import AppServices
from ...sessions.runs import Run
from ..protocols.agui import Event, events_after

SSE = "text/event-stream"
RECONNECT: Event = {"type": "CUSTOM", "name": "reconnect", "value": {"reason": "server_stopping"}}
WAITING: Event = {"type": "CUSTOM", "name": "waiting", "value": {"reason": "database_unavailable"}}
CONTINUING: Event = {"type": "CUSTOM", "name": "continuing", "value": {}}

# Some clients split lines on these too. They are always inside a string, where an escape is the same.
_LINE_BREAKS = {ord(char): f"\\u{ord(char):04x}" for char in "\x85\u2028\u2029"}


async def follow(
    services: AppServices, run: Run, cursor: Cursor
) -> AsyncGenerator[list[tuple[Cursor, Event]]]:
    """Yields the run's events after `cursor`, in the batches in which they arise."""
    ended = waiting = False
    async for entries in services.follower.follow(run, cursor.seq):
        batch: list[tuple[Cursor, Event]] = []
        ended, was_waiting = entries[-1].kind == "finished", waiting
        waiting = not ended and services.follower.is_waiting(run.id)
        if was_waiting and not waiting:
            batch.append((cursor, CONTINUING))
        for entry in entries:
            batch += events_after(entry, cursor, run.chat_id)
            cursor = batch[-1][0] if batch else cursor
        if waiting and not was_waiting:
            batch.append((cursor, WAITING))
        if batch:
            yield batch
    if not ended and services.follower.closing:
        yield [(cursor, RECONNECT)]


def frame(event: Event, cursor: Cursor | None = None) -> str:
    data = compact_json(event)
    data = data if data.isascii() else data.translate(_LINE_BREAKS)
    return f"data: {data}\n\n" if cursor is None else f"id: {cursor}\ndata: {data}\n\n"


def respond(
    services: AppServices, frames: AsyncIterator[bytes], headers: dict[str, str] | None = None
) -> EventSourceResponse:
    # Pings keep proxies from cutting a silent stream, and the timeout drops a reader that stopped reading.
    ping = services.limits.ping_seconds
    return EventSourceResponse(frames, headers=headers, ping=ping, sep="\n", send_timeout=30)


def stream(services: AppServices, run: Run, cursor: Cursor) -> EventSourceResponse:
    async def frames() -> AsyncIterator[bytes]:
        async for batch in follow(services, run, cursor):
            yield "".join(frame(event, position) for position, event in batch).encode()

    return respond(services, frames())
