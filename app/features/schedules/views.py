"""What clients are told of schedules: the routes' replies, and the cards in a chat."""

from datetime import UTC, datetime
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from ...changes import ledger
from ...core.events import Activity
from ...core.phrases import Language, localize
from ...storage.ledger_tables import change_sets as sets
from . import store
from .store import Outcome, Schedule, Status
from .timing import Timing
from .wording import in_words

_UPCOMING = 3


class Times(BaseModel):
    cron: str
    timezone: str
    when: str = Field(description="The cron expression in plain words.")
    upcoming: list[datetime] = Field(description="The next three due times.")

    @classmethod
    def of(cls, timing: Timing, now: float, language: Language) -> "Times":
        return cls(
            cron=timing.cron,
            timezone=timing.timezone,
            when=localize(in_words(timing.cron), language),
            upcoming=[datetime.fromtimestamp(each, UTC) for each in timing.upcoming(now, _UPCOMING)],
        )


class StopReason(BaseModel):
    code: str
    detail: str


class LastResult(BaseModel):
    run: str
    at: datetime
    status: Outcome
    code: str | None
    detail: str = Field(description="Why it failed, as text, or else the start of its answer, as Markdown.")


class ScheduleView(BaseModel):
    id: str
    chat_id: str | None = Field(description="Null from when its chat is deleted until its next run.")
    text: str
    environment: str
    channels: list[str]
    channel_names: list[str]
    cron: str
    timezone: str
    when: str = Field(description="The cron expression in plain words.")
    status: Status = Field(description="A person pauses a schedule. It stops by itself, with a `reason`.")
    paused: bool = Field(description="True unless it is active.")
    reason: StopReason | None
    next: datetime | None
    run: str | None = Field(description="Its run that is queued or running now.")
    last: LastResult | None
    change: str | None = Field(description="Its proposal that waits for approval.")
    created_at: datetime


def view_of(connection: sa.Connection, schedule: Schedule, language: Language) -> ScheduleView:
    reason, last, change = schedule.reason, schedule.last, None
    if schedule.proposed_by:
        waiting = (ledger.is_open(), sets.c.run_id == schedule.proposed_by, ledger.HAS_PENDING)
        change = connection.scalar(sa.select(sa.func.coalesce(sets.c.part_of, sets.c.id)).where(*waiting))
    return ScheduleView(
        **schedule.model_dump(include={"id", "chat_id", "text", "environment", "cron", "timezone", "status"}),
        channels=list(schedule.selection),
        channel_names=list(schedule.selection.values()),
        when=localize(in_words(schedule.cron), language),
        paused=schedule.status != "active",
        reason=reason and StopReason(code=reason.code, detail=localize(reason.detail, language)),
        next=None if schedule.next_at is None else datetime.fromtimestamp(schedule.next_at, UTC),
        run=next(iter(store.unfinished_runs(connection, schedule)), None),
        last=last and LastResult(**dict(last) | {"detail": localize(last.detail, language)}),
        change=change,
        created_at=datetime.fromtimestamp(schedule.created_at, UTC),
    )


class ScheduleDraft(Activity, Times):
    """A schedule that starts only if the user sends `command`. It then has a `schedule`."""

    type = "schedule_draft"
    id: str
    text: str
    environment: str
    channels: list[str]
    channel_names: list[str]
    command: str
    schedule: str | None = None


class ScheduleRun(Activity):
    """Marks where a schedule's run begins in its chat, or where the schedule stopped itself."""

    type = "schedule_run"
    schedule: str
    event: Literal["started", "stopped"]
    at: datetime
    detail: str = ""


class ScheduleQueued(Activity):
    """A run that the user asked for, which a client can follow in the schedule's chat."""

    type = "schedule_queued"
    chat_id: str | None
    run: str


class ScheduleOverview(Activity):
    """Asks a client to show the user's schedules as they are now, which `GET /v1/schedules` gives."""

    type = "schedules"
