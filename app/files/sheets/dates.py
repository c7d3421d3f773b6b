"""Reads dates as people spell them, with their column as evidence for the order of day and month."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Literal

from ...core.errors import BadInput
from ...core.phrases import Phrase
from ..notes import quote

Order = Literal["ymd", "dmy", "mdy"]

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: number for number, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, len(name))
}
_WEEKDAY = re.compile(
    r"\([월화수목금토일]\)|[월화수목금토일]요일|\(?\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b[.,)]*"
)
_CLOCK = re.compile(
    r"(?:[ ,]+(?:at )?|(?<=\d)t)(?P<half>오전|오후|am|pm)? ?(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?P<fraction>[.,]\d+)?)?"
    r"|시(?: ?(?P<bun>\d\d?)분)?(?: ?(?P<cho>\d\d?)초)?)"
    r" ?(?P<meridiem>am|pm)? ?(?P<zone>z|utc|gmt|kst|[-+]\d\d(?::?\d\d)?)?$"
)
_ZONES = {"z": "+00:00", "utc": "+00:00", "gmt": "+00:00", "kst": "+09:00"}
_THREE_PARTS = re.compile(r"([0-9]{1,4}|[a-z]+)[-/., ]+([0-9]{1,2}|[a-z]+)[-/., ]+([0-9]{1,4})\.?")
_KOREAN = re.compile(r"([0-9]{2}|[0-9]{4}) ?[년年] ?([0-9]{1,2}) ?[월月] ?([0-9]{1,2}) ?[일日]")
_COMPACT = re.compile(r"((?:19|20)[0-9]{2})([0-9]{2})([0-9]{2})")


def date_orders(texts: Iterable[str]) -> set[Order]:
    """Finds the orders that fit every date of a column which could be written in more than one."""
    possible: set[Order] = {"ymd", "dmy", "mdy"}
    for text in set(texts):
        readings, order_is_spelled = _days(_split(text)[0])
        if readings and not order_is_spelled:
            possible.intersection_update(readings)
    return possible


def read_date(text: str, orders: set[Order]) -> date | datetime:
    # A date that has lost its format shows as days since 1900. These are the years 1970 to 2099.
    if re.fullmatch(r"[0-9]{5}(\.[0-9]+)?", text) and 25_569 <= float(text) < 73_051:
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(text) * 86_400))
    day_text, clock = _split(text)
    readings, _ = _days(day_text)
    if not readings:
        raise BadInput(
            "not_a_date",
            Phrase(
                f"{quote(text)} is not a date; write it as YYYY-MM-DD",
                f"{quote(text)} 값은 날짜가 아닙니다. YYYY-MM-DD 형식으로 적어 주세요",
            ),
        )
    days = sorted({day for order, day in readings.items() if order in orders} or set(readings.values()))
    if len(days) > 1:
        raise BadInput(
            "ambiguous_date",
            Phrase(
                f"{quote(text)} could be {' or '.join(map(str, days))}, and its column does not settle it; "
                "write it as YYYY-MM-DD",
                f"{quote(text)} 값이 {', '.join(map(str, days))} 중 어느 날인지 같은 열의 다른 값으로도 "
                "알 수 없습니다. YYYY-MM-DD 형식으로 적어 주세요",
            ),
        )
    if clock is None:
        return days[0]
    try:
        return datetime.combine(days[0], _time(clock))
    except ValueError:
        raise BadInput(
            "not_a_date",
            Phrase(f"{quote(text)} has no valid time of day", f"{quote(text)} 값의 시각이 올바르지 않습니다"),
        ) from None


def _split(text: str) -> tuple[str, re.Match[str] | None]:
    if len(text) > 80:
        return "", None
    plain = " ".join(_WEEKDAY.sub(" ", unicodedata.normalize("NFKC", text).lower()).split()).removeprefix("'")
    clock = _CLOCK.search(plain)
    return (plain[: clock.start()] if clock else plain), clock


def _days(text: str) -> tuple[dict[Order, date], bool]:
    """Gives each day that a text can mean, and whether its spelling alone gives the order."""
    year_first = _KOREAN.fullmatch(text) or _COMPACT.fullmatch(text)
    match = year_first or _THREE_PARTS.fullmatch(re.sub(r"(?<=\d)(st|nd|rd|th)\b( of)?", "", text))
    if match is None:
        return {}, False
    first, second, third = match.groups()
    orders: tuple[Order, ...]
    if first.isalpha():
        orders = ("mdy",)
    elif year_first or len(first) == 4:
        orders = ("ymd",)
    elif second.isalpha():
        orders = ("dmy",)
    else:
        orders = ("dmy", "mdy") if len(third) == 4 else ("ymd", "dmy", "mdy")
    readings: dict[Order, date] = {}
    for order in orders:
        part = dict(zip(order, (first, second, third), strict=True))
        with suppress(ValueError):
            month = _MONTH_NUMBERS.get(part["m"]) or int(part["m"])
            readings[order] = date(_year(part["y"]), month, int(part["d"]))
    return readings, len(orders) == 1


def _year(digits: str) -> int:
    if len(digits) not in (2, 4):
        raise ValueError(digits)
    # POSIX's rule for two digits: 1969 to 2068.
    return int(digits) if len(digits) == 4 else datetime.strptime(digits, "%y").year


def _time(clock: re.Match[str]) -> time:
    hour, half = int(clock["hour"]), clock["half"] or clock["meridiem"]
    if half and hour <= 12:
        hour = hour % 12 + (12 if half in ("오후", "pm") else 0)
    minute, second = int(clock["minute"] or clock["bun"] or 0), int(clock["second"] or clock["cho"] or 0)
    zone = _ZONES.get(clock["zone"], clock["zone"] or "")
    return time.fromisoformat(f"{hour:02}:{minute:02}:{second:02}{clock['fraction'] or ''}{zone}")
