"""Shows a drafted schedule, and asks whether to start it."""

from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfoNotFoundError

import tzlocal

from ...core.phrases import Phrase, joined
from ...features.schedules.timing import Timing
from ...features.schedules.wording import moment
from .remote import Json
from .screen import Screen

NEEDS_SERVER = Phrase(
    "A schedule runs only while `deskhand serve` is running with the same settings.",
    "예약은 같은 설정으로 `deskhand serve` 가 실행 중일 때만 동작합니다.",
)


def zone_header() -> dict[str, str]:
    """Names this computer's time zone for the server, if the zone has a name."""
    try:
        zone = tzlocal.get_localzone_name()
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return {}
    return {"Time-Zone": zone} if zone and zone.isascii() and zone.isprintable() else {}


def show_draft(screen: Screen, draft: Json) -> None:
    """Shows the whole job and every channel, since the user is about to confirm them."""
    if draft["schedule"]:
        return
    timing, pairs = (
        Timing(draft["cron"], draft["timezone"]),
        zip(draft["channel_names"], draft["channels"], strict=True),
    )
    rows = [
        (Phrase("Job:", "작업:"), draft["text"]),
        (
            Phrase("Channels:", "채널:"),
            ", ".join(f"{name} ({key})" for name, key in pairs) or Phrase("none selected", "선택하지 않음"),
        ),
        (Phrase("When:", "시간:"), f"{draft['when']} ({timing.timezone})"),
        (
            Phrase("Next runs:", "다음 실행:"),
            joined(
                (moment(timing, datetime.fromisoformat(each).timestamp()) for each in draft["upcoming"]), ", "
            ),
        ),
    ]
    for row in rows:
        screen.line(joined(row))


def offer(screen: Screen, draft: Json) -> bool:
    """Asks whether to start a draft. With nobody to ask, or after a no, it says how to start it later."""
    question = Phrase(
        "Start this schedule? y = yes, Enter = no:", "이 예약을 시작할까요? y = 예, Enter = 아니요:"
    )
    with suppress(KeyboardInterrupt):
        if screen.can_ask and screen.ask(question) in ("y", "yes"):
            return True
    later = Phrase(
        f"Nothing is scheduled. To start it, send in this chat: {draft['command']}",
        f"예약되지 않았습니다. 시작하려면 이 대화에서 다음을 보내세요: {draft['command']}",
    )
    screen.line(later)
    return False
