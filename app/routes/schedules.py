"""Routes for schedules."""

import time

from pydantic import BaseModel, Field

from ..features.schedules.service import Edit, NewSchedule
from ..features.schedules.views import ScheduleView, Times
from .chats import Channels
from .http.endpoint import Api, Input, Name, Text, UserRequest

api = Api("Schedules")

_CRON = "Five fields: minute, hour, day of the month, month and weekday."
_ZONE = "An IANA name such as Asia/Seoul. By default the `Time-Zone` header's, or else UTC."


class When(Input):
    cron: Name = Field(description=_CRON)
    timezone: Name | None = Field(None, description=_ZONE)


class ScheduleRequest(When):
    text: Text = Field(description="The message or command to run.")
    channels: Channels | None = None
    environment: Name | None = None
    request_id: Name | None = Field(None, description="Sending it again returns the same schedule.")


class ScheduleChange(Input):
    text: Text | None = None
    channels: Channels | None = None
    cron: Name | None = Field(None, description=_CRON)
    timezone: Name | None = None
    paused: bool | None = Field(None, description="False resumes a schedule that is paused or stopped.")


class ScheduleList(BaseModel):
    items: list[ScheduleView]


class RunQueued(BaseModel):
    run: str
    chat_id: str | None


@api.route("POST /v1/schedules", status=201)
async def create_schedule(request: UserRequest, body: ScheduleRequest) -> ScheduleView:
    """Run a message or command at set times, as you, in a chat of its own."""
    environment = request.services.chats.environment(body.environment)
    zone = body.timezone or request.timezone or "UTC"
    new = NewSchedule(body.text, environment, body.channels or [], body.cron, zone, body.request_id)
    return await request.services.schedules.create(request.principal, new, request.language)


@api.route("GET /v1/schedules")
async def list_schedules(request: UserRequest) -> ScheduleList:
    """List your schedules, each with its next run and last result."""
    return ScheduleList(items=await request.services.schedules.of(request.principal, request.language))


@api.route("GET /v1/schedule-times")
async def preview_times(request: UserRequest, query: When) -> Times:
    """Check a cron expression, and see it in plain words with its next times."""
    timing = await request.services.schedules.timing(query.cron, query.timezone or request.timezone or "UTC")
    return Times.of(timing, time.time(), request.language)


@api.route("GET /v1/schedules/{id}")
async def get_schedule(request: UserRequest) -> ScheduleView:
    """One schedule."""
    return await request.services.schedules.view(request.principal, request.id, request.language)


@api.route("PATCH /v1/schedules/{id}")
async def change_schedule(request: UserRequest, body: ScheduleChange) -> ScheduleView:
    """Edit, pause or resume a schedule."""
    edit = Edit(**dict(body))
    return await request.services.schedules.edit(request.principal, request.id, edit, request.language)


@api.route("DELETE /v1/schedules/{id}")
async def delete_schedule(request: UserRequest) -> None:
    """Delete a schedule and stop its run. Its chat stays."""
    await request.services.schedules.delete(request.principal, request.id)


@api.route("POST /v1/schedules/{id}/run", status=202, new_work=True)
async def run_schedule(request: UserRequest) -> RunQueued:
    """Run a schedule now. Follow the run at its chat's events."""
    run, view = await request.services.schedules.run_now(request.principal, request.id, request.language)
    return RunQueued(run=run, chat_id=view.chat_id)
