"""Routes for chats."""

import re
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from ..core.errors import BadInput
from ..core.identity import Caller
from ..core.phrases import Language
from ..core.text import storable
from ..runtime.retention import erase_chat
from ..sessions import chats, log
from ..sessions.chats import Chat
from ..upstream.channels import ChannelInfo
from .http.endpoint import Api, Input, Name, Title, UserRequest
from .protocols import agui
from .usage import UsageView

api = Api("Chats")


class NewChat(Input):
    title: Title | None = None
    channel: Name | None = None
    environment: Name | None = None
    language: Language | None = Field(None, description="Of the commands' replies, until a message shows it.")


class ChatChange(Input):
    title: Name | None = None
    channel: Name | None = None
    language: Language | None = None


class ChatSearch(Input):
    limit: int = Field(50, ge=1, le=200)
    after: Name | None = Field(None, description="The `next` of the page before.")
    q: Name | None = Field(None, description="Part of a title, or of a channel's ID or name.")


class ChatSummary(BaseModel):
    id: str
    title: str
    channel: str | None
    channel_name: str | None
    environment: str
    language: Language
    status: Literal["idle", "running"]
    run: str | None = Field(description="The run that holds the lock.")
    awaiting_approval: bool
    usage: UsageView
    created_at: datetime
    updated_at: datetime


class ChatView(ChatSummary):
    messages: list[dict[str, Any]] = Field(description="AG-UI messages.")


class ChatPage(BaseModel):
    items: list[ChatSummary]
    next: str | None


@api.route("POST /v1/chats", status=201)
async def create_chat(request: UserRequest, body: NewChat) -> ChatView:
    """Start a chat."""
    return ChatView(messages=[], **_summary(request, await start_chat(request, body), waiting=False))


async def start_chat(request: UserRequest, body: NewChat, thread: str | None = None) -> Chat:
    """Two requests that start the same `thread` at once get one chat."""
    db, user = request.services.db, request.principal.user
    environment = environment_named(request, body.environment)
    channel = await find_channel(request, environment, body.channel)
    language = body.language or (
        "ko" if request.http.headers.get("accept-language", "").startswith("ko") else "en"
    )

    def work(connection: sa.Connection) -> Chat:
        if thread:
            db.serialize_on(connection, f"thread:{user}:{thread}")
            if found := chats.by_thread(connection, user, thread):
                return found
        return chats.create(
            connection,
            user,
            environment,
            title=request.services.intake.clean(body.title or ""),
            channel=channel.id if channel else None,
            channel_name=channel.name if channel else None,
            language=language,
            thread=thread,
        )

    return await db.write(work)


@api.route("GET /v1/chats")
async def list_chats(request: UserRequest, query: ChatSearch) -> ChatPage:
    """List your chats, the most recently used first."""
    after = None
    if query.after:
        if not (found := re.fullmatch(r"(\d{1,12}\.\d{1,20}):(\w+)", query.after, re.ASCII)):
            raise BadInput("bad_cursor", "`after` must be the `next` of an earlier page.")
        after = (float(found[1]), found[2])

    def work(connection: sa.Connection) -> tuple[list[Chat], set[str]]:
        page = chats.page(connection, request.principal.user, query.limit + 1, after, query.q)
        return page, request.services.changes.waiting(connection, [chat.id for chat in page])

    page, waiting = await request.services.db.read(work)
    items = [ChatSummary(**_summary(request, chat, chat.id in waiting)) for chat in page[: query.limit]]
    last = page[query.limit - 1] if len(page) > query.limit else None
    return ChatPage(items=items, next=f"{last.updated_at!r}:{last.id}" if last else None)


@api.route("GET /v1/chats/{id}")
async def get_chat(request: UserRequest) -> ChatView:
    """A chat with its messages."""

    def work(connection: sa.Connection) -> ChatView:
        chat = chats.get(connection, request.id, request.principal.user)
        waiting = bool(request.services.changes.waiting(connection, [chat.id]))
        return ChatView(
            messages=agui.messages(log.read(connection, chat.id)), **_summary(request, chat, waiting)
        )

    return await request.services.db.read(work)


@api.route("PATCH /v1/chats/{id}")
async def change_chat(request: UserRequest, body: ChatChange) -> ChatView:
    """Rename a chat, or choose its channel while it is idle."""
    db, user = request.services.db, request.principal.user
    environment = (await db.read(lambda connection: chats.get(connection, request.id, user))).environment
    channel = await find_channel(request, environment, body.channel)

    def work(connection: sa.Connection) -> None:
        chat = chats.get(connection, request.id, user, lock=True)
        title = request.services.intake.clean(body.title or chat.title)
        chats.update(connection, chat.id, title=title, language=body.language or chat.language)
        if channel and channel.id != chat.channel:
            chats.require_idle(chat)
            chats.retarget(chat, channel.id, storable(channel.name))
            chats.update(
                connection,
                chat.id,
                channel=chat.channel,
                channel_name=chat.channel_name,
                also_read=chat.also_read,
            )

    await db.write(work)
    return await get_chat(request)


@api.route("DELETE /v1/chats/{id}")
async def delete_chat(request: UserRequest) -> None:
    """Delete a chat's messages and files. The audit trail and the ledgers of its change sets stay."""
    services = request.services

    def work(connection: sa.Connection) -> list[str]:
        return erase_chat(
            services, connection, chats.get(connection, request.id, request.principal.user), request.principal
        )

    await services.files.discard(await services.db.write(work))


def environment_named(request: UserRequest, name: str | None) -> str:
    pack = request.services.pack
    if name is not None and name not in pack.config.environments:
        known = ", ".join(pack.config.environments)
        raise BadInput("unknown_environment", f"There is no environment {name!r}. There are: {known}.")
    return name or pack.default_environment


async def find_channel(request: UserRequest, environment: str, query: str | None) -> ChannelInfo | None:
    return (
        await request.services.channels.find(Caller(request.principal, environment), query) if query else None
    )


def _summary(request: UserRequest, chat: Chat, waiting: bool) -> dict[str, Any]:
    plain = ("id", "title", "channel", "channel_name", "environment", "language")
    return {name: getattr(chat, name) for name in plain} | {
        "status": "running" if chat.run_id else "idle",
        "run": chat.run_id,
        "awaiting_approval": waiting,
        "usage": UsageView.of(chat.usage, request.services.prices),
        "created_at": datetime.fromtimestamp(chat.created_at, UTC),
        "updated_at": datetime.fromtimestamp(chat.updated_at, UTC),
    }
