"""Records how a scheduled run ended, replaces the schedule's older proposal, and stops a broken schedule."""

from datetime import UTC, datetime

import sqlalchemy as sa

from ...changes import decisions, ledger
from ...changes.parts import whole as wholes
from ...core.errors import NotFound
from ...core.events import Ending
from ...core.phrases import Phrase, localize, reworded
from ...core.text import new_id
from ...sessions.journal import Journal
from ...storage import audit, tables
from ...storage.ledger_tables import change_sets as sets
from ..context import RunContext
from ..notifications import news
from ..notifications.outbox import Outbox
from ..replies import escape, shorten
from . import store
from .rights import RIGHTS_GONE
from .store import Outcome, Reason, Result, Schedule
from .views import ScheduleRun

FAILURES = 5
"""A schedule stops after this many failed runs in a row."""
_DETAIL_LENGTH = 300
# No later run can succeed until a person acts.
_STOPS_AT_ONCE = (RIGHTS_GONE, "role_forbidden", "bad_timezone")
# The budget returns at midnight, so a schedule waits for it.
_NOT_COUNTED = ("day_budget",)
_NOTHING_TO_DO = ("nothing_to_propose", "nothing_to_resume", "nothing_to_undo")


async def end_run(context: RunContext, ending: Ending, error: tuple[str, str] | None) -> None:
    """Is called once the job is over, before the run frees its chat. A second call counts nothing twice."""
    journal = context.journal
    result = _result(journal, ending, error)

    def work(connection: sa.Connection) -> Reason | None:
        try:
            schedule, _ = store.lock(connection, journal.run.input["schedule"], journal.chat.owner)
        except NotFound:
            return None
        _replace_proposal(connection, schedule, journal.run.id)
        stopped = _count(schedule, result) if not schedule.last or schedule.last.run != result.run else None
        schedule.last = result
        store.save(connection, schedule)
        if stopped:
            store.record(connection, schedule, "schedule_stopped")
            notification = news.stopped(context, keeps_failing=stopped.code == "keeps_failing")
            Outbox(context.services.db).add(connection, notification)
        return stopped

    if reason := await journal.transact(work):
        await _say_stopped(journal, reason)


def _result(journal: Journal, ending: Ending, error: tuple[str, str] | None) -> Result:
    code, detail = error or (journal.refusal, _answer(journal))
    status: Outcome = "failed" if code and code not in _NOTHING_TO_DO else "succeeded"
    return Result.model_construct(
        run=journal.run.id,
        at=datetime.now(UTC),
        status="cancelled" if ending == "cancelled" else status,
        code=code,
        detail=reworded(detail, lambda each: shorten(each, _DETAIL_LENGTH)),
    )


def _answer(journal: Journal) -> str:
    """Returns the first paragraph of the run's last message that is not a heading or a table."""
    texts = [entry.data for entry in journal.entries if entry.kind == "text" and not entry.step]
    message = "".join(each["text"] for each in texts if each["id"] == texts[-1]["id"])
    paragraphs = (each for each in message.split("\n\n") if each.strip() and each.lstrip()[0] not in "#|")
    return next(paragraphs, "")


def _count(schedule: Schedule, result: Result) -> Reason | None:
    """Counts a failure or clears the count. Returns the reason if this stops the schedule."""
    if result.status == "succeeded":
        schedule.failures = 0
    if result.status != "failed" or result.code in _NOT_COUNTED:
        return None
    schedule.failures += 1
    if schedule.status != "active":
        return None
    if result.code in _STOPS_AT_ONCE:
        schedule.stop(result.code or "", result.detail)
    elif schedule.failures >= FAILURES:
        last = reworded(result.detail, str)
        detail = Phrase(
            f"It failed {FAILURES} times in a row. The last time: {last}",
            f"{FAILURES}번 연속 실패했습니다. 마지막 오류: {last.ko}",
        )
        schedule.stop("keeps_failing", detail)
    return schedule.reason


def _replace_proposal(connection: sa.Connection, schedule: Schedule, run_id: str) -> None:
    """If this run has proposed something, closes what the schedule proposed before and still waits."""
    proposed = sa.exists().where(
        sets.c.chat_id == schedule.chat_id, sets.c.run_id == run_id, sets.c.status != "rejected"
    )
    if schedule.proposed_by == run_id or not connection.scalar(sa.select(proposed)):
        return
    earlier, schedule.proposed_by = schedule.proposed_by, run_id
    for found in wholes.find(connection, ledger.is_open(), sets.c.run_id == earlier) if earlier else ():
        # An approval locks the same rows, so whichever comes second sees what the first has done.
        chats = tables.chats.c
        connection.execute(sa.select(chats.id).where(chats.id == found.first.chat_id).with_for_update())
        whole = wholes.load(connection, found.id, lock=True)
        if whole and whole.status == "proposed":
            decisions.reject(connection, whole, "The schedule's newer proposal replaced it.")
            ledger.save(connection, *whole.parts)
            rows = (audit.row(p.caller(p.principal), "withdrew", change_id=whole.id) for p in whole.parts)
            audit.record(connection, *rows)


async def _say_stopped(journal: Journal, reason: Reason) -> None:
    key, card, why = (
        journal.run.input["schedule"],
        new_id("stopped"),
        escape(reason.detail, 2 * _DETAIL_LENGTH),
    )
    detail = localize(reason.detail, journal.chat.language)
    await journal.show(card, ScheduleRun(schedule=key, event="stopped", at=datetime.now(UTC), detail=detail))
    said = Phrase(
        f"This schedule has stopped. {why} To start it again, send `/schedules resume {key}`.",
        f"이 예약이 중지되었습니다. {why.ko} 다시 시작하려면 `/schedules resume {key}` 를 보내세요.",
    )
    await journal.say(said, covers=card)
