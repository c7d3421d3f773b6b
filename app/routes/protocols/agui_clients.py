"""The route for AG-UI client libraries."""

from collections.abc import AsyncIterator
from itertools import takewhile
from typing import Any, Literal

from pydantic import BaseModel, Field, StrictBool
from starlette.responses import Response

from ...core.errors import BadInput, Conflict, Forbidden, NotFound
from ...core.events import Cursor
from ...core.phrases import Phrase
from ...runtime.attachments import Attachment
from ...runtime.threads import Answered, Message
from ...sessions.chats import Chat
from ...sessions.runs import Run
from ..http.endpoint import Api, Name, Text, UserRequest
from ..http.streams import SSE, frame, respond
from . import agui, threads
from .agui import Event

api = Api("Client libraries")


class AguiSource(BaseModel):
    type: str = Field(description="`data` for base64, or `url`.")
    value: str
    media_type: str | None = Field(None, alias="mimeType")


class AguiPart(BaseModel):
    type: str
    text: Text = ""
    source: AguiSource | None = None
    metadata: Any = Field(None, description="A file's `filename`.")


class AguiMessage(BaseModel):
    id: Name
    role: str
    content: Text | list[AguiPart] | dict[str, Any] | None = None


class AguiVerdict(BaseModel):
    approved: StrictBool


class AguiResume(BaseModel):
    interrupt: Name = Field(alias="interruptId")
    status: Literal["resolved", "cancelled"]
    payload: AguiVerdict | None = None


class AguiInput(BaseModel):
    """The protocol's `RunAgentInput`. Its `state`, `tools` and `context` are not used."""

    thread: Name = Field(alias="threadId", description="Your own name for a chat, or a chat's ID.")
    run: Name = Field(alias="runId")
    messages: list[AguiMessage] = Field(description="Only the last counts, if it is the user's.")
    resume: list[AguiResume] | None = Field(None, max_length=100)
    setup: threads.Setup | None = Field(None, alias="forwardedProps")


@api.route("POST /v1/agui", media=SSE, max_bytes=threads.BODY_BYTES, files_at="messages.content.source.value")
async def run_agui(request: UserRequest, body: AguiInput) -> Response:
    """Send a message or answer interrupts, in AG-UI 1.0. With nothing new, attach to the thread again."""
    services, user = request.services, request.principal
    message, chat = _last_message(request, body), await services.threads.find(user, body.thread)
    earlier = await services.threads.earlier_run(chat, message) if message else None
    answers = await _answer(request, body.thread, body.resume) if body.resume else []
    followed = [each.run for each in answers if each.run]
    history: list[Event] = []
    if message and not earlier:
        options = (body.setup or threads.Setup()).options(request)
        followed.append(await services.threads.send(user, body.thread, message, options, after=followed))
    elif chat and not followed and not (answers and all(not each.change.approver for each in answers)):
        run = earlier or await services.chats.run(user, chat.id, chat.run_id)
        followed = [run] if run else []
        history = [await _history(request, chat, run)]
    ids = {"threadId": body.thread, "runId": body.run}
    chat_id = chat.id if chat else next((run.chat_id for run in followed), None)
    started = {"type": "RUN_STARTED", **ids} | ({"metadata": {"chatId": chat_id}} if chat_id else {})

    async def frames() -> AsyncIterator[bytes]:
        yield "".join(frame(event, Cursor()) for event in (started, *history)).encode()
        async for batch in threads.merged_events(request, followed, [each.change.id for each in answers]):
            yield "".join(
                frame(e | ids if e["type"] == "RUN_FINISHED" else e, at) for at, e in batch
            ).encode()

    return respond(request.services, frames())


@api.route("POST /v1/agui/{id:path}/cancel")
async def cancel_agui_run(request: UserRequest) -> None:
    """Stop a thread's run. Closing the stream does not."""
    chat = await request.services.threads.get(request.principal, request.id)
    await request.services.runs.cancel(chat.id, chat.owner)


def _last_message(request: UserRequest, body: AguiInput) -> Message | None:
    if not body.messages or (last := body.messages[-1]).role != "user":
        return None
    if not isinstance(last.content, list):
        return Message(last.id, last.content if isinstance(last.content, str) else "")
    text = "\n".join(part.text for part in last.content if part.type == "text")
    return Message(
        last.id, text, [_attachment(request, part) for part in last.content if part.type != "text"]
    )


def _attachment(request: UserRequest, part: AguiPart) -> Attachment:
    if part.source is None or part.source.type not in ("data", "url"):
        raise BadInput(
            "bad_attachment",
            Phrase(
                "An attachment needs a `source` of the type `data` or `url`.",
                "첨부 파일에는 `data` 또는 `url` 유형의 `source`가 필요합니다.",
            ),
        )
    name = part.metadata.get("filename") if isinstance(part.metadata, dict) else None
    source = part.source
    value = request.spans.get(source.value, source.value)
    return Attachment(value, source.type == "url", name if isinstance(name, str) else None, source.media_type)


async def _answer(request: UserRequest, thread: str, entries: list[AguiResume]) -> list[Answered]:
    if any(each.status == "resolved" and each.payload is None for each in entries):
        raise BadInput(
            "invalid_request",
            Phrase(
                "A resolved interrupt needs `payload: {approved: true or false}`.",
                "resolved 상태의 인터럽트에는 `payload: {approved: true 또는 false}`가 필요합니다.",
            ),
        )
    chat, answers = await request.services.threads.get(request.principal, thread), []
    for each in entries:
        approved = each.status == "resolved" and each.payload is not None and each.payload.approved
        try:
            answers.append(
                await request.services.threads.answer(request.principal, chat, each.interrupt, approved)
            )
        except (Conflict, Forbidden, NotFound):
            # The client sends nothing more until each interrupt is closed, so cancelling one cannot fail.
            if each.status == "resolved":
                raise
    return answers


async def _history(request: UserRequest, chat: Chat, run: Run | None) -> Event:
    """Returns the messages up to the run's question. A client rejects a bare tail, and doubles a replay."""
    services, run_id = request.services, run.id if run else None
    _, _, entries = await services.chats.transcript(request.principal, chat.id)
    before = list(takewhile(lambda entry: entry.run_id != run_id, entries))
    messages = agui.messages(before + [e for e in entries if e.run_id == run_id and e.kind == "user"])
    changes = {each.id: each for each in await services.approvals.of_chat(request.principal, chat.id)}
    for message in messages:
        if message["role"] == "activity" and message["id"] in changes:
            message["content"] = changes[message["id"]].model_dump(mode="json")
    return {"type": "MESSAGES_SNAPSHOT", "messages": messages}
