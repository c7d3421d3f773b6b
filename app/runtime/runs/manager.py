"""Owns the runs of this process, from taking the lock to the last event."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import sqlalchemy as sa

from ...core.errors import Problem, Unavailable
from ...core.events import Draft, Ending
from ...core.phrases import Phrase
from ...features.context import RunContext, RunServices
from ...features.waiting import showing_waits
from ...sessions import chats, runs
from ...sessions.follower import RunFollower
from ...sessions.journal import Journal
from ...sessions.lease import Lease, LeaseLost, Leases
from ...telemetry.observer import Report
from .background import Background

logger = logging.getLogger(__name__)

T = TypeVar("T")
Outcome = tuple[Ending, tuple[str, str] | None]
_INTERRUPTED: Outcome = (
    "failed",
    (
        "interrupted",
        Phrase(
            "The server stopped before this run finished. Try again.",
            "실행이 끝나기 전에 서버가 중지되었습니다. 다시 시도하세요.",
        ),
    ),
)
_BACKGROUND_RUNS = 100
_REQUEUE_SECONDS = _RETRY_SECONDS = 0.5


@dataclass(frozen=True)
class RunKind:
    handle: Callable[[RunContext], Awaitable[None]]
    watches_stop: bool = False
    """The handler winds up by itself when `journal.stop` is set. Any other is cancelled."""
    may_go_on: sa.ColumnElement[bool] | None = None
    """For a kind that parks: the condition, on its chat's row, under which a parked run is woken."""
    on_end: Callable[[RunContext, Ending, tuple[str, str] | None], Awaitable[None]] | None = None
    """Is told the outcome while the run still holds its chat. After a crash it may be told again."""


class Runs:
    def __init__(
        self,
        services: RunServices,
        leases: Leases,
        follower: RunFollower,
        background: Background,
        kinds: Mapping[str, RunKind],
        stopping: asyncio.Event | None = None,
    ) -> None:
        self.stopping = stopping or asyncio.Event()
        """Set once this process takes no new runs."""
        self._services = services
        self._leases = leases
        self._follower = follower
        self._background = background
        self._kinds = kinds
        self._may_go_on = {name: each.may_go_on for name, each in kinds.items() if each.may_go_on is not None}
        self._tasks: set[asyncio.Task[None]] = set()
        self._slots = asyncio.Semaphore(_BACKGROUND_RUNS)

    def require_open(self) -> None:
        if self.stopping.is_set():
            raise Unavailable(
                "server_stopping",
                Phrase(
                    "This server is stopping. Send that again.", "서버가 종료되는 중입니다. 다시 보내 주세요."
                ),
            )

    def start(self, lease: Lease) -> asyncio.Task[None]:
        """Starts the run in a task of its own, so that a dropped connection ends nothing."""
        journal = Journal(self._leases, lease, self._follower.announce)
        self._follower.add(journal)
        if self.stopping.is_set() and lease.run.resumable:
            journal.stop.set()
        task = asyncio.create_task(self._observe(journal), name=lease.run.id)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def dispatch(self, run_id: str) -> None:
        """Hands a queued run to a worker. If that fails, a sweep finds it."""
        await self._background.enqueue(run_id)

    async def execute(self, run_id: str) -> None:
        """Starts a queued run. It may be asked twice, or too early: the claim in SQL decides.

        It returns once the run has begun. Docket reconnects only when its tasks have ended, so a task that
        lasted as long as its run would leave this process deaf after each loss of Redis.
        """
        if self.stopping.is_set() or self._slots.locked():
            # Back to the queue, for another worker: a sweep would find it only after a lease.
            await asyncio.sleep(_REQUEUE_SECONDS)
            await self.dispatch(run_id)
            return
        await self._slots.acquire()
        lease = None
        try:
            lease = await self._services.db.write(lambda connection: self._leases.claim(connection, run_id))
        except Unavailable as error:
            logger.warning("Run %s waits for the next sweep: %s", run_id, error.detail)
        finally:
            if lease:
                self.start(lease).add_done_callback(lambda _: self._slots.release())
            else:
                self._slots.release()

    async def cancel(self, chat_id: str, owner: str) -> None:
        """Stops the chat's runs, and returns once they have ended and freed the lock."""

        def work(connection: sa.Connection) -> list[runs.Run]:
            chats.get(connection, chat_id, owner, lock=True)
            found = (runs.get(connection, each) for each in runs.request_cancel(connection, chat_id))
            return [run for run in found if run]

        await self.end(await self._services.db.write(work))

    async def end(self, cancelled: Sequence[runs.Run]) -> None:
        """Tells runs of a cancel that is already stored, and returns once they have ended."""
        for run in cancelled:
            self._follower.cancel(run.id)
        if any(run.kind in self._may_go_on for run in cancelled):
            await self.wake()
        for run in cancelled:
            await self._follower.wait(run)

    async def wake(self) -> None:
        """Hands to workers the parked runs that can go on.

        It is called when a run that may park has ended or parked, so one of two that do so at once sees
        the other. It is also called every second, which covers a process that died in between.
        """
        db, leases = self._services.db, self._leases
        if due := await db.read(lambda connection: leases.parked(connection, self._may_go_on)):
            woken = await db.write(lambda connection: leases.wake(connection, due))
            await asyncio.gather(*map(self.dispatch, woken))

    async def drain(self) -> None:
        """Takes no new runs. Resumable ones are handed over; the rest get a while to finish."""
        self.stopping.set()
        for journal in self._follower.journals.values():
            if journal.run.resumable:
                journal.stop.set()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=self._services.limits.drain_seconds)
        self.stop_all()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=self._leases.lease_seconds)
        self._follower.close()

    def stop_all(self) -> None:
        """Stops every run now, which ends the wait of a drain."""
        for journal in self._follower.journals.values():
            journal.stop.set()

    async def _observe(self, journal: Journal) -> None:
        run = journal.run
        with self._services.observer.run(run.kind, run.id, run.chat_id) as report:
            report.usage = run.usage
            report.span.content("input", run.input.get("text", ""))
            following = await self._attempt(journal, report)
        if following:
            await self.dispatch(following)
        if run.kind in self._may_go_on:
            with suppress(Unavailable):
                await self.wake()
        while journal.lost and journal.hand_in:
            with suppress(Unavailable):
                if await journal.hand_in():
                    return
            if self.stopping.is_set():
                return
            await asyncio.sleep(_RETRY_SECONDS)

    async def _attempt(self, journal: Journal, report: Report) -> str | None:
        """Takes the run to its end. Returns the run that now needs a worker, if one does."""
        run, following, report.outcome = journal.run, None, "abandoned"
        try:
            if not journal.entries:
                await journal.append(Draft("started", {"kind": run.kind}))
            if journal.lease.taken_over and not run.resumable:
                outcome: Outcome | None = ("cancelled", None) if run.cancel else _INTERRUPTED
            else:
                outcome = await self._work(journal)
            if outcome is None:
                await self._patiently(journal.hand_over)
                following, report.outcome = (None, "parked") if journal.parks else (run.id, "handed_over")
            else:
                await self._tell_end(journal, outcome)
                following = await self._patiently(partial(journal.finish, *outcome))
                report.outcome, report.error = outcome[0], outcome[1][0] if outcome[1] else None
        except LeaseLost:
            report.outcome = "lease_lost"
            logger.warning("Run %s lost its lease and was taken over", run.id)
        except Unavailable as error:
            report.error = error.code
            logger.warning("Run %s is left to a sweep: %s", run.id, error.detail)
        except Exception:
            logger.exception("Run %s could not be closed. A sweep will see to it", run.id)
        finally:
            self._follower.remove(journal)
        return following

    async def _work(self, journal: Journal) -> Outcome | None:
        """Runs the handler. Returns None when the run is to be carried on by another attempt."""
        run, kind = journal.run, self._kinds[journal.run.kind]
        work = asyncio.ensure_future(_handle(kind, RunContext(self._services, journal)))
        stop = asyncio.ensure_future(journal.stop.wait())
        try:
            await asyncio.wait([work, stop], return_when=asyncio.FIRST_COMPLETED)
            whole = work.done() and not (kind.watches_stop and journal.stop.is_set())
            if journal.lost or not kind.watches_stop:
                work.cancel()
            # Unlike `await work`, this raises `CancelledError` only if the run's own task is cancelled.
            await asyncio.wait([work])
            if not work.cancelled():
                _raise_failure(work)
            elif not journal.stop.is_set():
                raise RuntimeError("The handler was cancelled, although nothing stopped the run")
        except LeaseLost:
            raise
        except Problem as problem:
            if run.resumable and problem.code == "database_unavailable":
                logger.warning("Run %s waits for the database: %s", run.id, problem.detail)
                await asyncio.sleep(_RETRY_SECONDS)
                return None
            journal.fail(problem)
        except Exception:
            logger.exception("Run %s failed", run.id)
            journal.fail(
                Problem(
                    "internal",
                    Phrase(
                        f"Something went wrong in the server. Its log has run {run.id}.",
                        f"서버에서 오류가 발생했습니다. 서버 로그에서 실행 {run.id} 항목을 확인하세요.",
                    ),
                )
            )
        finally:
            stop.cancel()
            work.cancel()
        if journal.failure:
            return "failed", (journal.failure.code, journal.failure.detail)
        if journal.parks:
            return None
        if whole:
            return "finished", None
        if run.cancel:
            return "cancelled", None
        return None if run.resumable else _INTERRUPTED

    async def _tell_end(self, journal: Journal, outcome: Outcome) -> None:
        """A fault in `on_end` must not leave the run open, or every sweep would do its job again."""
        if on_end := self._kinds[journal.run.kind].on_end:
            try:
                await self._patiently(partial(on_end, RunContext(self._services, journal), *outcome))
            except (LeaseLost, Unavailable):
                raise
            except Exception:
                logger.exception("The end of run %s could not be recorded", journal.run.id)

    async def _patiently(self, write: Callable[[], Awaitable[T]]) -> T:
        """Makes an attempt's last write, retrying for a lease, so that a database's restart loses nothing."""
        for _ in range(int(self._leases.lease_seconds / _RETRY_SECONDS)):
            with suppress(Unavailable):
                return await write()
            await asyncio.sleep(_RETRY_SECONDS)
        return await write()


async def _handle(kind: RunKind, context: RunContext) -> None:
    with showing_waits(context.journal):
        await kind.handle(context)


def _raise_failure(work: asyncio.Future[None]) -> None:
    """Raises what a handler raised. If a tool's result could not be logged, the SDK wrapped the reason."""
    if error := work.exception():
        wrapped = isinstance(error.__cause__, LeaseLost | Unavailable) and not isinstance(error, Problem)
        raise error.__cause__ if wrapped and error.__cause__ else error
