"""The routes for the AI SDK's `useChat`, and the translation of AG-UI events into its UI message stream."""

import json
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field, StrictBool
from starlette.responses import Response

from ...core.errors import BadInput, Conflict, Forbidden, NotFound
from ...core.events import Cursor
from ...core.phrases import Phrase, localize
from ...runtime.attachments import Attachment
from ...runtime.threads import Answered, Message
from ...sessions.runs import Run
from ..http.endpoint import Api, Name, Text, UserRequest
from ..http.streams import SSE, frame, respond
from . import threads
from .agui import Event

api = Api("Client libraries")

Chunk = dict[str, Any]
APPROVAL_TOOL = "apply_changes"


class UiApproval(BaseModel):
    id: Name
    approved: StrictBool | None = None


class UiPart(BaseModel):
    type: str
    text: Text = ""
    url: str = Field("", description="Of a file: a data URL, or /v1/files/ID.")
    filename: str | None = None
    media_type: str | None = Field(None, alias="mediaType")
    state: str | None = None
    approval: UiApproval | None = None


class UiMessage(BaseModel):
    id: Name
    role: str
    parts: list[UiPart]

    @property
    def verdicts(self) -> dict[str, bool]:
        """The approvals that the user has answered and the server has not yet confirmed."""
        return {
            part.approval.id: part.approval.approved
            for part in self.parts
            if part.state == "approval-responded" and part.approval and part.approval.approved is not None
        }


class UiInput(threads.Setup):
    """What `DefaultChatTransport` sends."""

    id: Name = Field(description="Your own name for a chat, or a chat's ID.")
    messages: list[UiMessage] = Field(min_length=1)
    trigger: Literal["submit-message", "regenerate-message"] = "submit-message"
    message_id: Name | None = Field(None, alias="messageId")


@api.route("POST /v1/ai-sdk", media=SSE, max_bytes=threads.BODY_BYTES, files_at="messages.parts.url")
async def run_ai_sdk(request: UserRequest, body: UiInput) -> Response:
    """Send a message or answer an approval request, and get the AI SDK's UI message stream."""
    last = next((each for each in body.messages if each.id == body.message_id), body.messages[-1])
    if last.role != "user":
        return await _continue(request, body.id, last.verdicts)
    text = "\n".join(part.text for part in last.parts if part.type == "text")
    files = [
        Attachment(request.spans.get(p.url, p.url), True, p.filename, p.media_type)
        for p in last.parts
        if p.type == "file"
    ]
    services, user, message = request.services, request.principal, Message(last.id, text, files)
    chat = await services.threads.find(user, body.id)
    run = await services.threads.earlier_run(chat, message)
    if run and body.trigger == "regenerate-message":
        run = await services.threads.regenerate(user, run)
    if run is None:
        # Without `sendAutomaticallyWhen`, an answer first arrives with the user's next message.
        verdicts = body.messages[-2].verdicts if body.messages[1:] else {}
        answers = [await services.threads.answer(user, chat, *each) for each in verdicts.items() if chat]
        applying = [each.run for each in answers if each.run]
        run = await services.threads.send(user, body.id, message, body.options(request), after=applying)
    return _reply(request, run)


@api.route(
    "GET /v1/ai-sdk/{id:path}/stream",
    media=SSE,
    extra={"responses": {"204": {"description": "Nothing is running"}}},
)
async def resume_ai_sdk_stream(request: UserRequest) -> Response:
    """Replay the run that a thread has going, from its start."""
    chat = await request.services.threads.find(request.principal, request.id)
    chats, user = request.services.chats, request.principal
    run = await chats.run(user, chat.id, chat.run_id) if chat and chat.run_id else None
    return _reply(request, run) if run else Response(status_code=204)


@api.route("POST /v1/ai-sdk/{id:path}/cancel")
async def cancel_ai_sdk_run(request: UserRequest) -> None:
    """Stop a thread's run. Closing the stream does not."""
    chat = await request.services.threads.get(request.principal, request.id)
    await request.services.runs.cancel(chat.id, chat.owner)


async def _continue(request: UserRequest, thread: str, verdicts: dict[str, bool]) -> Response:
    """Goes on with the assistant's message that asked. Each request in it gets its outcome."""
    if not verdicts:
        raise BadInput(
            "empty_message",
            Phrase(
                "There is no new message, and no answer to an approval request.",
                "새 메시지도, 승인 요청에 대한 답도 없습니다.",
            ),
        )
    chat = await request.services.threads.get(request.principal, thread)
    opening: list[Chunk] = [{"type": "start"}]
    answers: dict[str, Answered] = {}
    for approval, approved in verdicts.items():
        try:
            answers[approval] = await request.services.threads.answer(
                request.principal, chat, approval, approved
            )
        except (Conflict, Forbidden, NotFound) as problem:
            text = localize(problem.detail, request.language)
            opening.append({"type": "tool-output-error", "toolCallId": approval, "errorText": text})
            continue
        change = answers[approval].change.model_dump(mode="json")
        denial = {"type": "tool-output-denied", "toolCallId": approval}
        opening.append(_outcome(approval, change) if approved else denial)
    followed = [each.run for each in answers.values() if each.run]
    encoder = _Encoder({each.change.id: approval for approval, each in answers.items() if verdicts[approval]})
    changes = [each.change.id for each in answers.values()]
    return _stream(request, opening, encoder, threads.merged_events(request, followed, changes))


def _reply(request: UserRequest, run: Run) -> Response:
    """Streams a run as a message with the run's ID, so that a replay replaces what the client has."""
    start = {"type": "start", "messageId": run.id, "messageMetadata": {"chatId": run.chat_id}}
    return _stream(request, [start], _Encoder({}), threads.merged_events(request, [run]))


def _stream(
    request: UserRequest,
    opening: Sequence[Chunk],
    encoder: "_Encoder",
    batches: AsyncIterator[list[tuple[Cursor, Event]]],
) -> Response:
    async def frames() -> AsyncIterator[bytes]:
        yield "".join(frame(chunk, Cursor()) for chunk in [*opening, {"type": "start-step"}]).encode()
        async for batch in batches:
            if framed := [frame(chunk, at) for at, event in batch for chunk in encoder.chunks(event)]:
                yield "".join(framed).encode()
        yield b"data: [DONE]\n\n"

    return respond(request.services, frames(), {"x-vercel-ai-ui-message-stream": "v1"})


def _outcome(approval: str, change: dict[str, Any]) -> Chunk:
    chunk = {"type": "tool-output-available", "toolCallId": approval, "output": change}
    return chunk | {"preliminary": change["status"] == "applying"}


class _Encoder:
    def __init__(self, approvals: dict[str, str]) -> None:
        self._approvals = approvals
        """By change set, the tool part that was approved."""
        self._tools: dict[str, str] = {}
        self._activities: dict[str, Any] = {}

    def chunks(self, event: Event) -> Iterator[Chunk]:
        metadata = event.get("metadata", {})
        extra = {"providerMetadata": {"deskhand": metadata}} if metadata else {}
        # The server runs every tool. Without this mark the client would try to.
        call = {"toolCallId": event.get("toolCallId"), "providerExecuted": True}
        match event["type"]:
            case "TEXT_MESSAGE_START":
                yield {"type": "text-start", "id": event["messageId"], **extra}
            case "TEXT_MESSAGE_CONTENT":
                yield {"type": "text-delta", "id": event["messageId"], "delta": event["delta"]}
            case "TEXT_MESSAGE_END":
                yield {"type": "text-end", "id": event["messageId"], **extra}
            case "TOOL_CALL_START":
                self._tools[event["toolCallId"]] = event["toolCallName"]
            case "TOOL_CALL_ARGS":
                given = {"toolName": self._tools[event["toolCallId"]], "input": _parsed(event["delta"])}
                yield {"type": "tool-input-available", **call, **given}
            case "TOOL_CALL_RESULT" if "error" in metadata:
                yield {"type": "tool-output-error", **call, "errorText": event["content"]}
            case "TOOL_CALL_RESULT":
                yield {"type": "tool-output-available", **call, "output": event["content"]}
            case "ACTIVITY_SNAPSHOT":
                activity, content = event["messageId"], event["content"]
                self._activities[activity] = content
                yield {"type": f"data-{event['activityType']}", "id": activity, "data": content}
                if activity in self._approvals:
                    yield _outcome(self._approvals[activity], content)
            case "RUN_ERROR":
                yield {"type": "error", "errorText": event["message"]}
            case "RUN_FINISHED":
                yield from self._finish(event["outcome"])

    def _finish(self, outcome: dict[str, Any]) -> Iterator[Chunk]:
        interrupts = outcome.get("interrupts", [])
        for each in interrupts:
            call = {"toolCallId": each["id"]}
            given = {"toolName": APPROVAL_TOOL, "input": self._activities[each["metadata"]["changeId"]]}
            yield {"type": "tool-input-available", **call, **given, "providerExecuted": True}
            yield {"type": "tool-approval-request", **call, "approvalId": each["id"]}
        yield {"type": "finish-step"}
        if outcome["type"] == "cancelled":
            yield {"type": "abort"}
        else:
            yield {"type": "finish", "finishReason": "tool-calls" if interrupts else "stop"}


def _parsed(arguments: str) -> Any:
    """Parses a model's arguments, or returns the text if it is not JSON, as NaN and Infinity are not."""
    try:
        parsed = json.loads(arguments)
        json.dumps(parsed, allow_nan=False)
    except (ValueError, RecursionError):
        return arguments
    return parsed
