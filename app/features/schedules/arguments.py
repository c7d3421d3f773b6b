"""Reads what follows `/schedule`: a time, as cron or in words, then options, then the job."""

import re
from dataclasses import dataclass

from ...core.errors import BadInput
from ...core.phrases import Phrase
from .wording import WEEKDAYS

_DAY_NUMBERS = {
    name: number
    for number, day in enumerate(WEEKDAYS)
    for name in (day.lower(), f"{day.lower()}s", day[:3].lower(), day.ko, day.ko[0])
}
_DAY = "|".join(sorted(_DAY_NUMBERS, key=len, reverse=True))
_FIELD = r"(?:[0-9*,/#LW-]|SUN|MON|TUE|WED|THU|FRI|SAT|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)+"
_CRON = rf"""["'`]?(?P<cron>[0-9*][0-9*,/-]*(?: +{_FIELD}){{4}})["'`]?"""
_CLOCK = (
    r"(?:at +)?(?P<before>오전|오후)? *(?P<hour>[0-9]{1,2})"
    r"(?::(?P<minute>[0-9]{2})|시(?: *(?P<minutes>[0-9]{1,2})분| *(?P<half>반))?)?(?: *(?P<after>am|pm))?에?"
)
_DAYS = (
    r"daily|every +day|매일"
    r"|(?P<weekdays>weekdays|every +weekday|평일(?:마다)?)"
    r"|(?:monthly|매월|매달) +(?P<date>[0-9]{1,2}|last|말일)일?"
    rf"|(?:(?:every|weekly|매주) +)?(?P<names>(?:{_DAY})(?:, *(?:{_DAY}))*)(?:마다)?"
)
_WHEN = re.compile(
    rf"(?:{_CRON}|(?P<hourly>hourly|every +hour|매시간)|(?:{_DAYS}) +{_CLOCK}),?(?:\s+|$)", re.IGNORECASE
)
_OPTION = re.compile(r"""(timezone|channels)=(?:"([^"]*)"|(\S*))\s*""", re.IGNORECASE)


@dataclass(frozen=True)
class Arguments:
    """Each is None if the text leaves it out."""

    cron: str | None
    timezone: str | None
    channels: str | None
    job: str | None


def read_arguments(text: str) -> Arguments:
    cron, options = None, {}
    while True:
        if found := _OPTION.match(text):
            options[found[1].lower()] = found[2] or found[3] or ""
        elif cron is None and (found := _WHEN.match(text)):
            cron = _as_cron(found)
        else:
            return Arguments(cron, options.get("timezone"), options.get("channels"), text or None)
        text = text[found.end() :]


def _as_cron(when: re.Match[str]) -> str:
    if when["cron"] or when["hourly"]:
        return when["cron"] or "0 * * * *"
    hour, minute = int(when["hour"]), 30 if when["half"] else int(when["minute"] or when["minutes"] or 0)
    half = (when["before"] or when["after"] or "").lower()
    if hour > (12 if half else 23) or minute > 59:
        given = when[0].strip()
        raise BadInput(
            "bad_cron", Phrase(f"{given!r} is no time of day.", f"{given!r}은(는) 없는 시각입니다.")
        )
    if half:
        hour = hour % 12 + (12 if half in ("pm", "오후") else 0)
    date = when["date"] or "*"
    names = when["names"] and ",".join(
        str(_DAY_NUMBERS[each.strip().lower()]) for each in when["names"].split(",")
    )
    weekdays = "1-5" if when["weekdays"] else names or "*"
    return f"{minute} {hour} {'L' if date.isalpha() else date} * {weekdays}"
