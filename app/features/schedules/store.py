"""The rows of schedules. Every function runs inside the caller's transaction."""

import time
from datetime import datetime
from typing import Annotated, Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field, PlainSerializer, PlainValidator

from ...core.errors import NotFound
from ...core.identity import Caller, Principal
from ...core.phrases import Language, Phrase, dump_phrase, load_phrase
from ...core.text import new_id
from ...sessions import chats, runs
from ...sessions.chats import Chat
from ...storage import audit, tables
from ...storage.tables import schedules
from .timing import Timing

RUN_KIND = "schedule"
Status = Literal["active", "paused", "stopped"]
Outcome = Literal["succeeded", "failed", "cancelled"]
_Stored = Annotated[str, PlainValidator(load_phrase), PlainSerializer(dump_phrase)]


class Reason(BaseModel):
    code: str
    detail: _Stored


class Result(BaseModel):
    run: str
    at: datetime
    status: Outcome
    code: str | None
    detail: _Stored


class Schedule(BaseModel):
    """One row. The table's definition explains the columns."""

    id: str = Field(default_factory=lambda: new_id("sched"))
    owner: str
    principal: Principal
    seen_at: float = Field(default_factory=time.time)
    draft: str | None = None
    chat_id: str | None = None
    environment: str
    channels: list[tuple[str, str]]
    text: str
    cron: str
    timezone: str
    language: Language
    status: Status = "active"
    next_at: float | None = None
    reason: Reason | None = None
    failures: int = 0
    last: Result | None = None
    proposed_by: str | None = None
    created_at: float = Field(default_factory=time.time)
    updated_at: float = Field(default_factory=time.time)

    @property
    def timing(self) -> Timing:
        return Timing(self.cron, self.timezone)

    @property
    def selection(self) -> dict[str, str]:
        return dict(self.channels)

    def start(self, now: float) -> None:
        """Makes the schedule active, and due at its first time after `now`."""
        self.status, self.reason, self.next_at = "active", None, self.timing.upcoming(now, 1)[0]

    def stop(self, code: str, detail: str) -> None:
        self.status, self.next_at = "stopped", None
        self.reason = Reason.model_construct(code=code, detail=detail)


def find(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> list[Schedule]:
    query = sa.select(schedules).where(*where).order_by(schedules.c.created_at, schedules.c.id)
    return [Schedule.model_validate(row._asdict()) for row in connection.execute(query)]


def get(connection: sa.Connection, schedule_id: str, owner: str | None) -> Schedule:
    """Returns the schedule. Another user's is not found. `owner` is None only for the system itself."""
    found = find(connection, schedules.c.id == schedule_id)
    if not found or owner not in (None, found[0].owner):
        raise NotFound("schedule_not_found", Phrase("There is no such schedule.", "예약을 찾을 수 없습니다."))
    return found[0]


def lock(connection: sa.Connection, schedule_id: str, owner: str | None) -> tuple[Schedule, Chat | None]:
    """Locks a schedule's chat and then the schedule, which is the order in which a run locks them."""
    chat_id = get(connection, schedule_id, owner).chat_id
    for table, key in ((tables.chats, chat_id), (schedules, schedule_id)):
        connection.execute(sa.select(table.c.id).where(table.c.id == key).with_for_update())
    schedule = get(connection, schedule_id, owner)
    return schedule, chats.get(connection, schedule.chat_id, None, lock=True) if schedule.chat_id else None


def insert(connection: sa.Connection, schedule: Schedule) -> None:
    connection.execute(sa.insert(schedules), schedule.model_dump(mode="json"))


def save(connection: sa.Connection, schedule: Schedule) -> None:
    schedule.updated_at = time.time()
    connection.execute(
        sa.update(schedules).where(schedules.c.id == schedule.id).values(schedule.model_dump(mode="json"))
    )


def delete(connection: sa.Connection, schedule_id: str) -> None:
    connection.execute(sa.delete(schedules).where(schedules.c.id == schedule_id))
    connection.execute(sa.delete(tables.schedule_memory).filter_by(schedule_id=schedule_id))


def unfinished_runs(connection: sa.Connection, schedule: Schedule) -> dict[str, str]:
    """Returns the status of each of the schedule's runs that is queued or running, by ID, oldest first."""
    run = tables.runs.c
    query = sa.select(run.id, run.status).where(
        run.chat_id == schedule.chat_id, run.status.in_(("queued", "running")), run.kind == RUN_KIND
    )
    return {row.id: row.status for row in connection.execute(query.order_by(run.number))}


def cancel_runs(connection: sa.Connection, schedule: Schedule) -> None:
    for run_id in unfinished_runs(connection, schedule):
        runs.request_cancel(connection, schedule.chat_id or "", run_id)


def record(connection: sa.Connection, schedule: Schedule, action: str, by: Principal | None = None) -> None:
    """Adds to the audit trail of each of the schedule's channels. By default its owner is the actor."""
    channels: list[str | None] = [*schedule.selection] or [None]
    actor = by or schedule.principal
    callers = (Caller(actor, schedule.environment, each, schedule.chat_id) for each in channels)
    audit.record(connection, *(audit.row(caller, action) for caller in callers))
