"""What the protocols of client libraries share: a new chat's options, and one stream of several runs."""

from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, suppress
from typing import Any

from pydantic import BaseModel, Field

from ...changes.views import ChangeView
from ...core.config import UPLOAD_BYTES
from ...core.errors import Problem
from ...core.events import Cursor
from ...core.phrases import Language, Phrase, localize
from ...runtime.chats import ChatOptions
from ...sessions.runs import Run
from ...upstream.channels import MAX_SELECTED
from ..http.endpoint import Name, UserRequest
from ..http.streams import RECONNECT, follow
from .agui import Event

# One file of the largest size in base64, and the history beside it.
BODY_BYTES = UPLOAD_BYTES * 3 // 2

_CUT_OFF = Phrase(
    "The stream ended before the run did. Attach to the thread again.",
    "실행이 끝나기 전에 스트림이 끊어졌습니다. 스레드에 다시 연결하세요.",
)


class Setup(BaseModel):
    """The options of a new chat. They are read only with a thread's first message."""

    channel: Name | None = Field(None, description="Of a new chat.")
    channels: list[Name] | None = Field(None, max_length=MAX_SELECTED, description="Of a new chat.")
    environment: Name | None = Field(None, description="Of a new chat.")
    language: Language | None = Field(None, description="Of a new chat.")

    def options(self, request: UserRequest) -> ChatOptions:
        return ChatOptions(
            self.environment,
            self.channel,
            self.language or request.language,
            channels=self.channels,
            timezone=request.timezone,
        )


async def merged_events(
    request: UserRequest, followed: Sequence[Run], changes: Sequence[str] = ()
) -> AsyncIterator[list[tuple[Cursor, Event]]]:
    """Yields the runs' events as those of one run, without its start and with one terminal event.

    Before it, each change set that was shown or is among `changes` is shown as it now stands. Those that
    wait for this user make the outcome an interrupt. Each event comes with its position in the chat's log.
    """
    shown: dict[str, Any] = dict.fromkeys(changes)
    endings: list[Event] = []
    at = Cursor()
    cut_off = {"type": "RUN_ERROR", "code": "stream_ended", "message": localize(_CUT_OFF, request.language)}
    for run in followed:
        endings.append(cut_off)
        async with aclosing(follow(request.services, run, Cursor())) as batches:
            async for batch in batches:
                passed = []
                for position, event in batch:
                    at = position
                    if event["type"] in ("RUN_FINISHED", "RUN_ERROR"):
                        endings[-1] = event
                    elif event["type"] != "RUN_STARTED" and event is not RECONNECT:
                        passed.append((at, event))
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
            change = await request.services.approvals.view(request.principal, change_id)
            if (now := change.model_dump(mode="json")) != content:
                activity = {"messageId": change.id, "activityType": "change_set", "content": now}
                updates.append({"type": "ACTIVITY_SNAPSHOT", **activity})
            if change.can.approve:
                interrupts.append(_interrupt(change, request.language))
    if interrupts and ending.get("outcome") == success["outcome"]:
        ending = ending | {"outcome": {"type": "interrupt", "interrupts": interrupts}}
    yield [(at, event) for event in (*updates, ending)]


def _interrupt(change: ChangeView, language: Language) -> dict[str, Any]:
    """Returns an approval request. Its ID holds the digest, so an answer approves exactly what was shown."""
    schema = {"type": "object", "required": ["approved"], "properties": {"approved": {"type": "boolean"}}}
    where: str = change.channel_name
    if (count := sum(part.status == "proposed" for part in change.parts) - 1) > 0:
        where = Phrase(
            f"{where} and {count:,} more {'channels' if count > 1 else 'channel'}",
            f"{where} 외 채널 {count:,}개",
        )
    return {
        "id": f"{change.id}.{change.digest}",
        "reason": "confirmation",
        "message": f"{change.title} ({localize(where, language)}, {change.environment})",
        "responseSchema": schema,
        "expiresAt": change.expires_at.isoformat(timespec="seconds"),
        "metadata": {"changeId": change.id},
    }
