"""What a person does with their schedules, through a route or a command that they typed."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import sqlalchemy as sa

from ...core.config import Limits
from ...core.errors import OverLimit
from ...core.identity import Caller, Principal
from ...core.phrases import Language, Phrase
from ...core.text import language_of, storable
from ...sessions import chats
from ...sessions.journal import Journal
from ...storage.database import Database, Work
from ...storage.tables import schedules
from ...upstream.channels import ChannelDirectory, as_selection
from . import store
from .firing import Firing, open_chat, title_of
from .rights import require_may_run, require_person
from .store import Schedule
from .timing import Timing
from .views import ScheduleView, view_of

T = TypeVar("T")


@dataclass(frozen=True)
class NewSchedule:
    text: str
    environment: str
    channels: Sequence[str]
    cron: str
    timezone: str
    draft: str | None = None
    """Names the request. Repeating it returns the schedule that it made."""


@dataclass(frozen=True)
class Edit:
    """What is to change. None leaves a value as it is."""

    text: str | None = None
    channels: Sequence[str] | None = None
    cron: str | None = None
    timezone: str | None = None
    paused: bool | None = None


@dataclass(frozen=True)
class Schedules:
    """Every method treats another user's schedule as one that does not exist."""

    _db: Database
    _channels: ChannelDirectory
    _firing: Firing
    _limits: Limits
    _clean: Callable[[str], str]
    require_runnable: Callable[[str], None]
    _transact: Callable[[Work[Any]], Awaitable[Any]] | None = None

    def in_run(self, journal: Journal) -> "Schedules":
        """Returns the same service, with each write checked against the run's lease."""
        return replace(self, _transact=journal.transact)

    async def timing(self, cron: str, timezone: str) -> Timing:
        return await asyncio.to_thread(Timing.checked, cron, timezone, self._limits.schedule_minutes)

    async def of(self, user: Principal, language: Language) -> list[ScheduleView]:
        return await self._db.read(
            lambda c: [view_of(c, each, language) for each in store.find(c, schedules.c.owner == user.user)]
        )

    async def view(self, user: Principal, schedule_id: str, language: Language) -> ScheduleView:
        return await self._db.read(lambda c: view_of(c, store.get(c, schedule_id, user.user), language))

    async def prepare(self, user: Principal, new: NewSchedule, language: Language) -> Schedule:
        """Returns the schedule that `create` would store, or raises what `create` would."""
        require_person(user)
        timing, text = await self.timing(new.cron, new.timezone), self._job(new.text)
        schedule = Schedule(
            owner=user.user,
            principal=user,
            draft=new.draft,
            environment=new.environment,
            channels=await self._find(user, new.environment, new.channels),
            text=text,
            cron=timing.cron,
            timezone=timing.timezone,
            language=language_of(text) or language,
        )
        await self._db.read(lambda connection: self._made_already(connection, schedule))
        return schedule

    async def create(self, user: Principal, new: NewSchedule, language: Language) -> ScheduleView:
        schedule = await self.prepare(user, new, language)

        def work(connection: sa.Connection) -> ScheduleView:
            self._db.serialize_on(connection, f"schedules:{user.user}")
            if earlier := self._made_already(connection, schedule):
                return view_of(connection, earlier, language)
            schedule.start(time.time())
            open_chat(connection, schedule)
            store.insert(connection, schedule)
            store.record(connection, schedule, "scheduled")
            return view_of(connection, schedule, language)

        return await self._write(work)

    async def edit(self, user: Principal, schedule_id: str, edit: Edit, language: Language) -> ScheduleView:
        """Changes a schedule. Unless it is only paused, it has this user's rights from now on."""
        require_person(user)
        before = await self._db.read(lambda connection: store.get(connection, schedule_id, user.user))
        values: dict[str, Any] = {}
        if edit.text is not None or edit.paused is False:
            text = self._job(before.text if edit.text is None else edit.text)
            values |= {} if edit.text is None else {"text": text}
        if edit.channels is not None:
            values["channels"] = await self._find(user, before.environment, edit.channels)
        if edit.cron is not None or edit.timezone is not None or edit.paused is False:
            cron = before.cron if edit.cron is None else edit.cron
            timing = await self.timing(cron, before.timezone if edit.timezone is None else edit.timezone)
            values |= {name: getattr(timing, name) for name in ("cron", "timezone") if getattr(edit, name)}

        def work(connection: sa.Connection) -> ScheduleView:
            old, chat = store.lock(connection, schedule_id, user.user)
            new = old.model_copy(update=values)
            if values or edit.paused is False:
                require_may_run(user, new)
                new.principal, new.seen_at, new.failures = user, time.time(), 0
            if edit.paused:
                new.status, new.next_at, new.reason = "paused", None, None
            elif (edit.paused is False) if old.status != "active" else new.timing != old.timing:
                new.start(time.time())
            if chat and chat.title == title_of(old):
                chats.update(connection, chat.id, title=title_of(new))
            store.save(connection, new)
            store.record(connection, new, "changed_schedule")
            return view_of(connection, new, language)

        return await self._write(work)

    async def run_now(
        self, user: Principal, schedule_id: str, language: Language
    ) -> tuple[str, ScheduleView]:
        """Queues a run, also of a paused schedule, and returns its ID. The due times stay as they are."""

        def work(connection: sa.Connection) -> tuple[str, ScheduleView]:
            schedule, chat = store.lock(connection, schedule_id, user.user)
            require_may_run(user, schedule)
            run_id = self._firing.queue(connection, schedule, chat, user)
            return run_id, view_of(connection, schedule, language)

        run_id, view = await self._write(work)
        await self._firing.dispatch(run_id)
        return run_id, view

    async def delete(self, user: Principal, schedule_id: str) -> None:
        """Deletes a schedule and stops its runs. Its chat stays, with any proposal that waits there."""
        require_person(user)

        def work(connection: sa.Connection) -> None:
            schedule, _ = store.lock(connection, schedule_id, user.user)
            store.cancel_runs(connection, schedule)
            store.delete(connection, schedule.id)
            store.record(connection, schedule, "deleted_schedule")

        await self._write(work)

    def _job(self, text: str) -> str:
        self.require_runnable(text)
        return self._clean(storable(text.strip()))

    async def _find(self, user: Principal, environment: str, queries: Sequence[str]) -> list[tuple[str, str]]:
        found = await self._channels.find_all(Caller(user, environment), queries)
        return list(as_selection(found).items())

    def _made_already(self, connection: sa.Connection, schedule: Schedule) -> Schedule | None:
        """Returns what the same draft made before. Otherwise it requires room for one more schedule."""
        theirs, limit = store.find(connection, schedules.c.owner == schedule.owner), self._limits.schedules
        earlier = next((each for each in theirs if schedule.draft and each.draft == schedule.draft), None)
        if earlier is None and len(theirs) >= limit:
            detail = Phrase(
                f"You may have {limit} schedules. Delete one first.",
                f"예약은 {limit}개까지 만들 수 있습니다. 먼저 하나를 삭제하세요.",
            )
            raise OverLimit("too_many_schedules", detail)
        return earlier

    async def _write(self, work: Work[T]) -> T:
        result: T = await (self._transact(work) if self._transact else self._db.write(work, durable=True))
        return result
