"""Begins a schedule's run: checks the owner's rights as they are now, and logs the job as a message."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime

import sqlalchemy as sa

from ..core.events import Draft
from ..core.text import new_id
from ..features.context import RunContext
from ..features.schedules import store
from ..features.schedules.rights import rights_now
from ..features.schedules.timing import zone_named
from ..features.schedules.views import ScheduleRun
from ..sessions import chats
from .intake import open_turn

_UNATTENDED = (
    "The user's schedule sends the next message. Do the job now, with fresh data. Nobody is there to answer "
    "a question."
)


async def open_run(context: RunContext) -> None:
    """Every attempt at the run passes through here, so rights that ended while it waited do not count."""
    journal, services = context.journal, context.services
    chat, run = journal.chat, journal.run
    schedule = await services.db.read(lambda c: store.get(c, run.input["schedule"], chat.owner))
    if not any(entry.kind == "activity" for entry in journal.entries):
        await _log_job(context, schedule)
    days = services.limits.schedule_sign_in_days
    run.principal = await services.db.read(lambda c: rights_now(c, schedule, run.principal, days))
    await asyncio.to_thread(zone_named, schedule.timezone)
    services.schedules.require_runnable(run.input["text"])


async def _log_job(context: RunContext, schedule: store.Schedule) -> None:
    """Also puts back the schedule's channels, since its owner may have selected others in its chat."""
    journal, run = context.journal, context.journal.run
    chats.select(chat := replace(journal.chat), schedule.selection)
    mark = ScheduleRun(schedule=schedule.id, event="started", at=datetime.now(UTC))
    # A retry has logged its own opening.
    turn, record = ([], None) if "retry_of" in run.input else open_turn(chat, run, [])

    def work(connection: sa.Connection) -> None:
        chats.save_selection(connection, chat)
        if record:
            record(connection)

    notes = [Draft("note", {"text": _UNATTENDED})] if turn else []
    await journal.transact(work, mark.draft(new_id("scheduled")), *notes, *turn)
    for name in (*chats.SELECTION_COLUMNS, "title", "language", "told", "notices"):
        setattr(journal.chat, name, getattr(chat, name))
