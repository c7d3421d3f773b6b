"""Routes for chats."""

import asyncio
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from pydantic_core import to_json
from starlette.responses import Response

from ..core.events import Entry
from ..core.phrases import Language
from ..runtime.chats import ChatOptions
from ..sessions.chats import Chat
from ..upstream.channels import MAX_SELECTED
from .http.endpoint import Api, Input, Name, Title, UserRequest
from .protocols import agui
from .usage import UsageView

api = Api("Chats")

Channels = Annotated[list[Name], Field(max_length=MAX_SELECTED, description="Selects these, in this order.")]
Position = Annotated[int, Field(ge=1, lt=2**31)]


class NewChat(Input):
    title: Title | None = None
    channel: Name | None = None
    channels: Channels | None = None
    environment: Name | None = None
    language: Language | None = Field(None, description="Of the commands' replies, until a message shows it.")


class ChatChange(Input):
    title: Name | None = None
    channel: Name | None = None
    channels: Channels | None = None
    language: Language | None = None


class ChatSearch(Input):
    limit: int = Field(50, ge=1, le=200)
    after: Name | None = Field(None, description="The `next` of the page before.")
    q: Name | None = Field(None, description="Part of a title, or of a channel's ID or name.")
    unread: bool = Field(False, description="Only the chats that are unread.")


# Not an `Input`: these routes have always ignored a parameter that they do not know.
class WhichMessages(BaseModel):
    runs: int | None = Field(None, ge=1, le=1000, description="Only the messages of the last so many runs.")
    before: Position | None = Field(None, description="An `earlier`: only the messages that precede it.")
    since: Position | None = Field(None, description="An `earlier`: only the messages that follow it.")


class ChatSummary(BaseModel):
    id: str
    title: str
    channel: str | None
    channel_name: str | None
    channels: list[str] = Field(description="The selected channels. `channel` is the first.")
    environment: str
    language: Language
    status: Literal["idle", "running"]
    run: str | None = Field(description="The run that holds the lock.")
    awaiting_approval: bool
    unread: bool = Field(description="It has had a notification since it was last marked as read.")
    usage: UsageView
    created_at: datetime
    updated_at: datetime


class ChatView(ChatSummary):
    messages: list[dict[str, Any]] = Field(description="AG-UI messages.")
    earlier: str | None = Field(None, description="If older messages were left out, their `before`.")


class ChatPage(BaseModel):
    items: list[ChatSummary]
    next: str | None


@api.route("POST /v1/chats", status=201)
async def create_chat(request: UserRequest, body: NewChat) -> ChatView:
    """Start a chat."""
    options = ChatOptions(
        body.environment, body.channel, body.language or request.language, body.title, body.channels
    )
    chat = await request.services.chats.create(request.principal, options)
    return ChatView(messages=[], **_summary(request, chat, waiting=False))


@api.route("GET /v1/chats")
async def list_chats(request: UserRequest, query: ChatSearch) -> ChatPage:
    """List your chats, the most recently used first."""
    page, waiting, following = await request.services.chats.page(
        request.principal, query.limit, query.after, query.q, query.unread
    )
    items = [ChatSummary(**_summary(request, chat, chat.id in waiting)) for chat in page]
    return ChatPage(items=items, next=following)


@api.route("GET /v1/chats/{id}")
async def get_chat(request: UserRequest, query: WhichMessages) -> ChatView | Response:
    """A chat with its messages: all of them, or a page that starts where a run does."""
    chat, waiting, entries = await request.services.chats.transcript(
        request.principal, request.id, query.runs, query.since or 0, query.before
    )
    earlier = str(entries[0].seq) if entries and entries[0].seq > 1 else None
    view = ChatView(messages=[], earlier=earlier, **_summary(request, chat, waiting))
    return Response(await asyncio.to_thread(_with_messages, view, entries), media_type="application/json")


@api.route("PATCH /v1/chats/{id}")
async def change_chat(request: UserRequest, body: ChatChange, query: WhichMessages) -> ChatView | Response:
    """Rename a chat, or select its channels while it is idle."""
    await request.services.chats.update(
        request.principal, request.id, body.title, body.channel, body.language, body.channels
    )
    return await get_chat(request, query)


@api.route("POST /v1/chats/{id}/read")
async def mark_read(request: UserRequest) -> None:
    """Mark a chat as read."""
    await request.services.chats.mark_read(request.principal, request.id)


@api.route("DELETE /v1/chats/{id}")
async def delete_chat(request: UserRequest) -> None:
    """Delete a chat's messages and files. The audit trail and the ledgers of its change sets stay."""
    await request.services.chats.delete(request.principal, request.id)


def _with_messages(view: ChatView, entries: list[Entry]) -> bytes:
    """Writes each message's JSON apart. One call for a long chat would hold the GIL, and so every stream."""
    messages = b",".join([to_json(message) for message in agui.messages(entries)])
    return b'%s,"messages":[%s]}' % (to_json(view, exclude={"messages"}).removesuffix(b"}"), messages)


def _summary(request: UserRequest, chat: Chat, waiting: bool) -> dict[str, Any]:
    plain = ("id", "title", "channel", "channel_name", "channels", "environment", "language", "unread")
    return {name: getattr(chat, name) for name in plain} | {
        "status": "running" if chat.run_id else "idle",
        "run": chat.run_id,
        "awaiting_approval": waiting,
        "usage": UsageView.of(chat.usage, request.services.prices),
        "created_at": datetime.fromtimestamp(chat.created_at, UTC),
        "updated_at": datetime.fromtimestamp(chat.updated_at, UTC),
    }
