"""Routes that start, follow and stop a chat's runs."""

from pydantic import Field
from starlette.responses import Response

from ..core.config import FILES_PER_CHAT
from ..core.events import Cursor
from .http.endpoint import Api, Input, Name, Text, UserRequest
from .http.streams import SSE, stream

api = Api("Messages")

_RESUMABLE = {
    "parameters": [
        {"name": "Last-Event-ID", "in": "header", "schema": {"type": "string", "pattern": r"^\d+\.\d+$"}}
    ]
}


class NewMessage(Input):
    text: Text = Field("", description="At most 100 KB. It may be empty when files are attached.")
    files: list[Name] | None = Field(None, max_length=FILES_PER_CHAT)
    id: Name | None = Field(None, description="Sending an ID again replays its run, and starts nothing.")


class WhichRun(Input):
    run: Name | None = Field(None, description="A run of this chat, instead of the newest.")


@api.route("POST /v1/chats/{id}/messages", media=SSE, extra=_RESUMABLE)
async def send_message(request: UserRequest, body: NewMessage) -> Response:
    """Send a message, and stream the run that answers it."""
    cursor = _cursor(request)
    run = await request.services.intake.send(
        request.principal, request.id, body.text, body.files or [], body.id, request.timezone
    )
    return stream(request.services, run, cursor)


@api.route("POST /v1/chats/{id}/retry", media=SSE)
async def retry_message(request: UserRequest) -> Response:
    """Handle the newest message again, keeping what is already done."""
    run = await request.services.intake.retry(request.principal, request.id)
    return stream(request.services, run, Cursor())


@api.route(
    "GET /v1/chats/{id}/events",
    media=SSE,
    extra=_RESUMABLE | {"responses": {"204": {"description": "No run yet"}}},
)
async def follow_events(request: UserRequest, query: WhichRun) -> Response:
    """Stream the newest run, from `Last-Event-ID` or its start, to its end."""
    cursor = _cursor(request)
    run = await request.services.chats.run(request.principal, request.id, query.run)
    return stream(request.services, run, cursor) if run else Response(status_code=204)


@api.route("POST /v1/chats/{id}/cancel")
async def cancel_run(request: UserRequest) -> None:
    """Stop the chat's run. It answers once the run has ended and the lock is free."""
    await request.services.runs.cancel(request.id, request.principal.user)


def _cursor(request: UserRequest) -> Cursor:
    given = request.http.headers.get("last-event-id")
    return Cursor.parse(given) if given else Cursor()
