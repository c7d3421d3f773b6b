"""What the protocols of client libraries share: a thread is a chat, and only what is new in it counts.

Those clients name their own threads and resend the whole history. The log here is the truth.
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, Field

from ...changes.views import ChangeView
from ...core.config import UPLOAD_BYTES
from ...core.errors import Conflict, NotFound, Problem
from ...core.events import Cursor
from ...core.phrases import Language
from ...sessions import chats, runs
from ...sessions.chats import Chat
from ...sessions.runs import Run
from ..chats import NewChat, start_chat
from ..http.endpoint import Name, UserRequest
from ..http.streams import RECONNECT, follow
from ..messages import require_sendable
from . import attachments
from .agui import Event
from .attachments import Attachment

# One file of the largest size in base64, and the history beside it.
BODY_BYTES = UPLOAD_BYTES * 3 // 2

_CUT_OFF: Event = {
    "type": "RUN_ERROR",
    "code": "stream_ended",
    "message": "The stream ended before the run did. Attach to the thread again.",
}


class Setup(BaseModel):
    """Read when a thread's first message makes its chat, and not again."""

    channel: Name | None = Field(None, description="Of a new chat.")
    environment: Name | None = Field(None, description="Of a new chat.")
    language: Language | None = Field(None, description="Of a new chat.")


@dataclass(frozen=True)
class Message:
    id: str
    text: str
    attachments: list[Attachment] = field(default_factory=list)


@dataclass(frozen=True)
class Answered:
    change: ChangeView
    run: Run | None
    """The run that this answer started."""


async def find(request: UserRequest, thread: str) -> Chat | None:
    """Another user's chat ID is a thread ID like any other, so nothing tells that it exists."""

    def work(connection: sa.Connection) -> Chat | None:
        with suppress(NotFound):
            return chats.get(connection, thread, request.principal.user)
        return chats.by_thread(connection, request.principal.user, _stored(thread))

    return await request.services.db.read(work)


async def require(request: UserRequest, thread: str) -> Chat:
    if chat := await find(request, thread):
        return chat
    raise NotFound("chat_not_found", "There is no such thread.")


async def earlier_run(request: UserRequest, chat: Chat | None, message: Message) -> Run | None:
    """The run that this message began before."""
    if chat is None:
        return None
    run = await request.services.db.read(lambda c: runs.by_message(c, chat.id, message.id))
    if run and run.input.get("text") != request.services.intake.clean(message.text):
        raise Conflict("message_edited", "A message that was sent cannot be edited. Send a new one.")
    return run


async def send(request: UserRequest, thread: str, chat: Chat | None, message: Message, setup: Setup) -> Run:
    require_sendable(message.text, bool(message.attachments))
    if chat:
        return await _send(request, chat, message)
    wanted = NewChat(channel=setup.channel, environment=setup.environment, language=setup.language)
    chat = await start_chat(request, wanted, _stored(thread))
    try:
        return await _send(request, chat, message)
    except Problem:
        await _abandon(request, chat.id)
        raise


async def answer(request: UserRequest, chat: Chat, approval: str, approved: bool) -> Answered:
    """Giving the same answer again changes nothing. A different one is a conflict."""
    decisions, (change_id, _, digest) = request.services.changes.decisions, approval.partition(".")
    if (await decisions.view(request.principal, change_id)).chat_id != chat.id:
        raise NotFound("change_not_found", "This thread has no such change set.")
    try:
        if not approved:
            return Answered(await decisions.reject(request.principal, change_id), None)
        change, run_id = await decisions.approve(request.principal, change_id, digest)
    except Conflict:
        change = await decisions.view(request.principal, change_id)
        agreeing = ("applying", "applied", "partial") if approved else ("rejected", "expired")
        if change.status not in agreeing or (approved and digest != change.digest):
            raise
        return Answered(change, None)
    await request.services.runs.dispatch(run_id)
    return Answered(change, await request.services.db.read(lambda connection: runs.get(connection, run_id)))


async def make_way(request: UserRequest, chat: Chat, answers: Sequence[Answered]) -> Chat:
    """A message that comes together with an approval waits until that is applied."""
    for each in answers:
        if each.run:
            await request.services.follower.wait(each.run)
    return await require(request, chat.id)


async def current_run(request: UserRequest, chat: Chat) -> Run | None:
    """The run that holds the lock, or else the newest."""
    return await request.services.db.read(
        lambda c: runs.get(c, chat.run_id) if chat.run_id else runs.newest(c, chat.id)
    )


async def relay(
    request: UserRequest, followed: Sequence[Run], changes: Sequence[str] = ()
) -> AsyncIterator[list[Event]]:
    """The runs' events as those of one run, without its start. There is always one terminal event.

    Before it, each change set that was shown or is among `changes` is shown as it now stands. Those that
    wait for this user make the outcome an interrupt.
    """
    shown: dict[str, Any] = dict.fromkeys(changes)
    endings: list[Event] = []
    for run in followed:
        endings.append(_CUT_OFF)
        async with aclosing(follow(request.services, run, Cursor())) as batches:
            async for batch in batches:
                passed = []
                for _, event in batch:
                    if event["type"] in ("RUN_FINISHED", "RUN_ERROR"):
                        endings[-1] = event
                    elif event["type"] != "RUN_STARTED" and event is not RECONNECT:
                        passed.append(event)
                    if event.get("activityType") == "change_set" and "content" in event:
                        shown[event["messageId"]] = event["content"]
                if passed:
                    yield passed
    success: Event = {"type": "RUN_FINISHED", "outcome": {"type": "success"}}
    *_, ending = success, *endings
    ending = next((each for each in endings if each.get("outcome") != success["outcome"]), ending)
    updates, interrupts = [], []
    for change_id, content in shown.items():
        # The chat may have been deleted, or the user's grants changed, since it was shown.
        with suppress(Problem):
            change = await request.services.changes.decisions.view(request.principal, change_id)
            if (now := change.model_dump(mode="json")) != content:
                activity = {"messageId": change.id, "activityType": "change_set", "content": now}
                updates.append({"type": "ACTIVITY_SNAPSHOT", **activity})
            if change.can.approve:
                interrupts.append(_interrupt(change))
    if interrupts and ending.get("outcome") == success["outcome"]:
        ending = ending | {"outcome": {"type": "interrupt", "interrupts": interrupts}}
    yield [*updates, ending]


def _interrupt(change: ChangeView) -> dict[str, Any]:
    """Its ID holds the digest, so an answer approves exactly what was shown."""
    schema = {"type": "object", "required": ["approved"], "properties": {"approved": {"type": "boolean"}}}
    return {
        "id": f"{change.id}.{change.digest}",
        "reason": "confirmation",
        "message": f"{change.title} ({change.channel_name}, {change.environment})",
        "responseSchema": schema,
        "expiresAt": change.expires_at.isoformat(timespec="seconds"),
        "metadata": {"changeId": change.id},
    }


async def _send(request: UserRequest, chat: Chat, message: Message) -> Run:
    if message.attachments:
        chats.require_idle(chat)
    file_ids = await attachments.store(request, chat.id, message.attachments)
    return await request.services.intake.send(request.principal, chat.id, message.text, file_ids, message.id)


async def _abandon(request: UserRequest, chat_id: str) -> None:
    """A first message that is refused leaves no chat behind, unless another has been sent meanwhile."""

    def work(connection: sa.Connection) -> list[str]:
        chat = chats.get(connection, chat_id, request.principal.user, lock=True)
        return [] if chat.run_count else chats.delete(connection, chat.id, chat.owner)

    with suppress(NotFound):
        await request.services.files.discard(await request.services.db.write(work))


def _stored(thread: str) -> str:
    """Apart from the threads of inbound events."""
    return f"client:{thread}"
