"""Says in plain words when a schedule runs."""

from datetime import UTC, datetime

from cronsim import CronSim

from ...core.phrases import Phrase, joined
from .timing import Timing

WEEKDAYS = (
    Phrase("Sunday", "일요일"),
    Phrase("Monday", "월요일"),
    Phrase("Tuesday", "화요일"),
    Phrase("Wednesday", "수요일"),
    Phrase("Thursday", "목요일"),
    Phrase("Friday", "금요일"),
    Phrase("Saturday", "토요일"),
)
_TIMES_LISTED = 6


def in_words(cron: str) -> Phrase:
    """Describes a valid cron expression. cronsim's own description is in English only."""
    parsed = CronSim(cron, datetime.now(UTC))
    days, times = _days(parsed), _times(sorted(parsed.hours), sorted(parsed.minutes))
    if days is None and len(parsed.hours) == 24:
        return Phrase(times.capitalize(), times.ko)
    days = days or Phrase("every day", "매일")
    return Phrase(f"{days[0].upper()}{days[1:]} {times}", f"{days.ko} {times.ko}")


def moment(timing: Timing, at: float) -> Phrase:
    """Writes a time as the clock in the schedule's zone shows it."""
    local = timing.local(at)
    day, date, clock = WEEKDAYS[local.isoweekday() % 7], f"{local:%Y-%m-%d}", f"{local:%H:%M}"
    return Phrase(f"{day[:3]} {date} {clock}", f"{date}({day.ko[0]}) {clock}")


def _times(hours: list[int], minutes: list[int]) -> Phrase:
    if len(hours) * len(minutes) <= _TIMES_LISTED:
        return joined((_clock(hour, minute) for hour in hours for minute in minutes), ", ")
    past, step = ", ".join(map(str, minutes)), 60 // len(minutes)
    within = Phrase(f"at {past} minutes past the hour", f"{past}분")
    if minutes == [0]:
        within = Phrase("on the hour", "정각")
    often = Phrase(f"every hour, {within}", f"매시 {within.ko}")
    if minutes[1:] and minutes == list(range(0, 60, step)):
        often = Phrase(f"every {step} minutes", f"{step}분마다")
    if len(hours) == 24:
        return often
    if hours == list(range(hours[0], hours[-1] + 1)):
        first, last = f"{hours[0]:02}:{minutes[0]:02}", f"{hours[-1]:02}:{minutes[-1]:02}"
        return Phrase(f"from {first} to {last}, {often}", f"{first}부터 {last}까지 {often.ko}")
    listed = ", ".join(map(str, hours))
    return Phrase(f"in the hours {listed}, {within}", f"{listed}시 {within.ko}")


def _clock(hour: int, minute: int) -> Phrase:
    if minute:
        return Phrase(f"at {hour:02}:{minute:02}", f"{hour}시 {minute}분")
    return Phrase(f"at {hour:02}:00", f"{hour}시")


def _days(parsed: CronSim) -> Phrase | None:
    """Names the days that match, or returns None if every day does."""
    dates, weekdays = _dates(parsed), _weekdays(parsed)
    if dates and weekdays and parsed.day_and:
        days: Phrase | None = Phrase(f"{dates}, if it is also {weekdays}", f"{dates.ko} 중 {weekdays.ko}")
    elif dates and weekdays:
        days = Phrase(f"{dates} and {weekdays}", f"{dates.ko} 및 {weekdays.ko}")
    else:
        days = (dates or weekdays) if parsed.day_and else None
    if len(parsed.months) == 12:
        return days
    days, numbers = days or Phrase("every day", "매일"), sorted(parsed.months)
    firsts = (datetime(2000, each, 1, tzinfo=UTC) for each in numbers)
    months = joined((Phrase(f"{each:%B}", f"{each.month}월") for each in firsts), ", ")
    return Phrase(f"in {months}, {days}", f"{months.ko} {days.ko.replace('매월 ', '')}")


def _dates(parsed: CronSim) -> Phrase | None:
    numbers = sorted(day for day in parsed.days if day > 0)
    if len(numbers) == 31:
        return None
    listed = ", ".join(map(str, numbers))
    parts = [Phrase(f"day {listed}", f"{listed}일")] if numbers else []
    parts += [Phrase("the last day", "마지막 날")] if CronSim.LAST in parsed.days else []
    parts += [Phrase("the last weekday", "마지막 평일")] if CronSim.LAST_WEEKDAY in parsed.days else []
    named = joined(parts, ", ")
    return Phrase(f"on {named} of the month", f"매월 {named.ko}")


def _weekdays(parsed: CronSim) -> Phrase | None:
    weekly = {day % 7 for day in parsed.weekdays if isinstance(day, int)}
    if len(weekly) == 7:
        return None
    names = joined((WEEKDAYS[day % 7] for day in range(1, 8) if day % 7 in weekly), ", ")
    parts = [Phrase(f"every {names}", f"매주 {names.ko}")] if weekly else []
    if weekly == {1, 2, 3, 4, 5}:
        parts = [Phrase("every weekday", "평일마다")]
    for day, nth in sorted(each for each in parsed.weekdays if isinstance(each, tuple)):
        name, which = WEEKDAYS[day % 7], _ORDINALS.get(nth, Phrase("last", "마지막"))
        parts.append(Phrase(f"on the {which} {name} of the month", f"매월 {which.ko} {name.ko}"))
    return joined(parts, ", ")


_ORDINALS = {
    1: Phrase("first", "첫째"),
    2: Phrase("second", "둘째"),
    3: Phrase("third", "셋째"),
    4: Phrase("fourth", "넷째"),
    5: Phrase("fifth", "다섯째"),
}
