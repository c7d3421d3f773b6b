"""`/schedule` drafts a schedule on a card. `/schedules` starts and changes them, for the user alone."""

import asyncio
import time
from dataclasses import replace

from ...core.errors import BadInput, Forbidden, NotFound
from ...core.phrases import Phrase, joined
from ...core.text import new_id
from ...sessions import log
from ..channels import name_some
from ..command import command
from ..context import RunContext
from ..replies import escape
from ..selection.queries import find_channels
from .arguments import read_arguments
from .service import Edit, NewSchedule
from .timing import Timing, find_zone
from .views import ScheduleDraft, ScheduleOverview, ScheduleQueued, ScheduleView, Times
from .wording import in_words, moment

_HOW_TO_DRAFT = Phrase(
    "Give a time and then a message or command: `/schedule every monday 9:00 /diagnose`. The time may be "
    "`hourly`, `daily 9:00`, `weekdays 18:30`, `monthly 1 9:00` or five fields of cron. Before the job, "
    "`timezone=Asia/Seoul` sets the zone, and `channels=1004,1007` or `channels=all` the channels.",
    "시간과 실행할 메시지나 명령어를 차례로 적어 주세요: `/schedule 매주 월요일 9:00 /diagnose`. 시간은 "
    "`매시간`, `매일 9:00`, `평일 18:30`, `매월 1일 9:00` 또는 cron 다섯 칸으로도 적을 수 있습니다. "
    "작업 앞에 `timezone=Asia/Seoul` 로 시간대를, `channels=1004,1007` 이나 "
    "`channels=all` 로 채널을 정합니다.",
)
_HOW_TO_CHANGE = Phrase(
    "Change one with `/schedules pause ID`, or with `resume`, `run` or `delete`. `/schedules edit ID` takes "
    "whichever of a new time, `timezone=`, `channels=` and job you give it.",
    "`/schedules pause ID` 로 일시 정지하고, 같은 방식으로 `resume`(재개), `run`(지금 실행), "
    "`delete`(삭제)를 씁니다. "
    "`/schedules edit ID` 뒤에는 새 시간, `timezone=`, `channels=`, 작업 중 바꿀 것만 적습니다.",
)
_OUTCOMES = {
    "succeeded": Phrase("succeeded", "성공"),
    "failed": Phrase("failed", "실패"),
    "cancelled": Phrase("was stopped", "중지됨"),
}


@command(
    "schedule",
    "WHEN JOB",
    Phrase("Repeat a message or command at set times", "메시지나 명령어를 정해진 시간마다 실행합니다"),
    "proposes",
    verbatim=True,
    hint="repeat any message or command, and notify only of what is new. Like /schedule 0 9 * * 1 /diagnose. "
    "If the user names a zone, put it before JOB: timezone=Asia/Seoul",
)
async def draft_schedule(context: RunContext, text: str) -> None:
    """Shows a card and stores nothing else, which is why the model may run it."""
    _require_person(context)
    journal, chat, given = context.journal, context.journal.chat, read_arguments(text)
    if not text:
        await journal.say(joined([await _listing(context), _HOW_TO_DRAFT], "\n\n"))
        return
    if given.cron is None or given.job is None:
        raise BadInput("bad_schedule", _HOW_TO_DRAFT)
    channels = chat.channels if given.channels is None else await _channel_ids(context, given.channels)
    zone = given.timezone or await _users_zone(context)
    new = NewSchedule(given.job, chat.environment, channels, given.cron, zone or "UTC")
    schedule = await context.services.schedules.prepare(journal.run.principal, new, chat.language)
    card, timing = new_id("draft"), schedule.timing
    draft = ScheduleDraft(
        **dict(Times.of(timing, time.time(), chat.language)),
        id=card,
        text=schedule.text,
        environment=schedule.environment,
        channels=list(schedule.selection),
        channel_names=list(schedule.selection.values()),
        command=f"/schedules confirm {card}",
    )
    await journal.show(card, draft)
    times = joined((moment(timing, each.timestamp()) for each in draft.upcoming), ", ")
    lines = [
        _described(schedule.text, timing, schedule.selection),
        Phrase(f"- Next runs: {times}", f"- 다음 실행: {times.ko}"),
    ]
    unknown = Phrase(
        "Your time zone is not known, so this is UTC. For another, put `timezone=Asia/Seoul` before the job.",
        "시간대를 알 수 없어 UTC로 적었습니다. 바꾸려면 작업 앞에 `timezone=Asia/Seoul` 을 넣으세요.",
    )
    ask = Phrase(
        f"Nothing is scheduled yet. To start this, send `{draft.command}`.",
        f"아직 예약되지 않았습니다. 시작하려면 `{draft.command}` 를 보내세요.",
    )
    if journal.says_to_model:
        ask = Phrase(
            "Nothing is scheduled yet. A card asks the user to confirm. Say so, and stop.",
            "아직 예약되지 않았습니다. 사용자가 카드에서 확인해야 합니다.",
        )
    await journal.say(joined([joined(lines, "\n"), "" if zone else unknown, ask], "\n\n"), covers=card)


@command(
    "schedules",
    "[pause|resume|run|edit|delete ID]",
    Phrase("List or change your schedules", "내 예약을 보거나 바꿉니다"),
    "schedules",
    verbatim=True,
)
async def manage_schedules(context: RunContext, text: str) -> None:
    _require_person(context)
    journal, user, language = context.journal, context.journal.run.principal, context.journal.chat.language
    verb, key, rest = [*text.split(maxsplit=2), "", "", ""][:3]
    verb, schedules = verb.lower(), context.services.schedules.in_run(journal)
    if not verb:
        await journal.show(card := new_id("schedules"), ScheduleOverview())
        await journal.say(await _listing(context, _HOW_TO_CHANGE, _HOW_TO_DRAFT), covers=card)
    elif not key or bool(rest) != (verb == "edit"):
        raise BadInput("bad_schedule", _HOW_TO_CHANGE)
    elif verb == "confirm":
        await _confirm(context, key)
    elif verb == "delete":
        await schedules.delete(user, key)
        await journal.say(
            Phrase("The schedule is deleted. Its chat stays.", "예약을 삭제했습니다. 대화는 남습니다.")
        )
    elif verb == "run":
        run, view = await schedules.run_now(user, key, language)
        await journal.show(card := new_id("queued"), ScheduleQueued(chat_id=(chat := view.chat_id), run=run))
        said = Phrase(
            f"It runs now, in its own chat `{chat}`.", f"예약 전용 대화 `{chat}` 에서 지금 실행합니다."
        )
        await journal.say(said, covers=card)
    elif verb in ("pause", "resume", "edit"):
        edit = await _edit(context, key, rest) if rest else Edit(paused=verb == "pause")
        await journal.say(_entry(await schedules.edit(user, key, edit, language)))
    else:
        raise BadInput("bad_schedule", _HOW_TO_CHANGE)


def _require_person(context: RunContext) -> None:
    if context.journal.run.kind != "message" or context.worker:
        detail = Phrase(
            "Schedules are made and changed only in a chat with the user.",
            "예약은 사용자와의 대화에서만 만들거나 바꿀 수 있습니다.",
        )
        raise Forbidden("user_only", detail)


async def _confirm(context: RunContext, card: str) -> None:
    """Starts exactly what the card showed. The card's ID names the request, so a repeat starts nothing."""
    journal, chat = context.journal, context.journal.chat
    shown = await context.services.db.read(
        lambda c: log.newest_activity(c, chat.id, ScheduleDraft.type, card)
    )
    if shown is None or shown.kind != "activity":
        detail = Phrase("This chat has no such draft.", "이 대화에는 그런 예약 초안이 없습니다.")
        raise NotFound("draft_not_found", detail)
    draft = ScheduleDraft.model_validate(shown.data["content"])
    new = NewSchedule(draft.text, draft.environment, draft.channels, draft.cron, draft.timezone, card)
    view = await context.services.schedules.in_run(journal).create(journal.run.principal, new, chat.language)
    # The console may have made it already, from an edited copy of the card.
    made = {name: value for name, value in view if name in ScheduleDraft.model_fields and name != "id"}
    await journal.show(card, draft.model_copy(update=made | {"schedule": view.id}))
    said = [Phrase(f"It is scheduled, as `{view.id}`.", f"예약했습니다(`{view.id}`)."), _state(view)]
    await journal.say(joined(said))


async def _edit(context: RunContext, key: str, text: str) -> Edit:
    given, channels = read_arguments(text), None
    if given.channels is not None:
        view = await context.services.schedules.view(context.journal.run.principal, key, "en")
        channels = await _channel_ids(context, given.channels, view.environment)
    return Edit(given.job, channels, given.cron, given.timezone)


async def _channel_ids(context: RunContext, text: str, environment: str | None = None) -> list[str]:
    caller = replace(context.caller, environment=environment or context.caller.environment)
    return [each.id for each in await find_channels(context.services.channels, caller, text)] if text else []


async def _users_zone(context: RunContext) -> str | None:
    """Returns the zone that the client sent with the message, or else that of the user's newest schedule."""
    run = context.journal.run
    if zone := await asyncio.to_thread(find_zone, run.input.get("timezone", "")):
        return zone
    return next(
        (each.timezone for each in (await context.services.schedules.of(run.principal, "en"))[::-1]), None
    )


async def _listing(context: RunContext, if_any: str = "", if_none: str = "") -> Phrase:
    views = await context.services.schedules.of(context.journal.run.principal, context.journal.chat.language)
    none = [Phrase("You have no schedules.", "예약이 없습니다."), if_none]
    return joined([*map(_entry, views), if_any] if views else none, "\n\n")


def _described(job: str, timing: Timing, selection: dict[str, str]) -> Phrase:
    text, when, zone = escape(job, len(job)), in_words(timing.cron), escape(timing.timezone)
    channels = name_some(selection) if selection else Phrase("none selected", "선택하지 않음")
    return Phrase(
        f"- Job: {text}\n- Channels: {channels}\n- When: {when} ({zone})",
        f"- 작업: {text}\n- 채널: {channels.ko}\n- 시간: {when.ko} ({zone})",
    )


def _state(view: ScheduleView) -> Phrase:
    if view.next:
        at = moment(Timing(view.cron, view.timezone), view.next.timestamp())
        return Phrase(f"Next run: {at}", f"다음 실행: {at.ko}")
    if view.reason:
        return joined([Phrase("Stopped:", "중지됨:"), escape(view.reason.detail, 600)])
    return Phrase("Paused", "일시 정지됨")


def _entry(view: ScheduleView) -> Phrase:
    timing = Timing(view.cron, view.timezone)
    selection = dict(zip(view.channels, view.channel_names, strict=True))
    lines = [f"`{view.id}`", _described(view.text, timing, selection)]
    lines.append(joined(["-", _state(view)]))
    if last := view.last:
        detail = escape(last.detail, 300) if last.status == "failed" else last.detail
        result = joined([joined([moment(timing, last.at.timestamp()), _OUTCOMES[last.status]]), detail], ". ")
        lines.append(joined([Phrase("- Last run:", "- 마지막 실행:"), result]))
    if view.change:
        lines.append(joined([Phrase("- Waiting for approval:", "- 승인 대기:"), f"`{view.change}`"]))
    if view.chat_id:
        lines.append(joined([Phrase("- Chat:", "- 대화:"), f"`{view.chat_id}`"]))
    return joined(lines, "\n")
