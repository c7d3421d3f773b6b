"""When a schedule is due: a cron expression in a time zone."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice, pairwise, takewhile
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from ...core.errors import BadInput
from ...core.phrases import Phrase

CRON_LENGTH = 200
_FORMAT = Phrase(
    "A cron expression has five fields: minute, hour, day of the month, month and weekday, as in 0 9 * * 1.",
    "cron 식은 0 9 * * 1처럼 분, 시, 일, 월, 요일의 다섯 칸으로 적습니다.",
)


@dataclass(frozen=True)
class Timing:
    cron: str
    timezone: str

    @classmethod
    def checked(cls, cron: str, timezone: str, least_minutes: int) -> "Timing":
        """Returns the timing in its usual spelling, or raises `BadInput`. The first call reads the disk."""
        timing = cls(" ".join(cron.split()), zone_named(timezone))
        if len(timing.cron) > CRON_LENGTH or len(timing.cron.split()) != 5:
            raise _bad_cron(cron)
        try:
            comes = bool(timing.upcoming(datetime.now(UTC).timestamp(), 1))
        except CronSimError as error:
            raise _bad_cron(cron, f" ({error})") from None
        if not comes:
            detail = Phrase(f"The time {timing.cron} never comes.", f"{timing.cron}에 맞는 날짜가 없습니다.")
            raise BadInput("bad_cron", detail)
        if timing._shortest_gap() < timedelta(minutes=least_minutes):
            detail = Phrase(
                f"A schedule's runs must be at least {least_minutes} minutes apart.",
                f"예약 실행 사이의 간격은 {least_minutes}분 이상이어야 합니다.",
            )
            raise BadInput("schedule_too_frequent", detail)
        return timing

    def upcoming(self, after: float, count: int) -> list[float]:
        """Returns the first due times that are later than `after`.

        On the night when clocks go back, cronsim gives a fixed time as it first occurs. Asked during the
        repeated hour, it can therefore give a time that has passed, which would run the job twice.
        """
        times = (each.timestamp() for each in CronSim(self.cron, self.local(after)))
        return list(islice((each for each in times if each > after), count))

    def local(self, at: float) -> datetime:
        return datetime.fromtimestamp(at, ZoneInfo(self.timezone))

    def _shortest_gap(self) -> timedelta:
        """Returns the least time between two runs, on the clock's face, as if every day matched."""
        minute, hour, *_ = self.cron.split()
        start = datetime(2000, 1, 1, tzinfo=UTC)
        times: Iterator[datetime] = CronSim(f"{minute} {hour} * * *", start)
        two_days = takewhile(lambda each: each <= start + timedelta(days=2), times)
        return min(later - earlier for earlier, later in pairwise(two_days))


def zone_named(name: str) -> str:
    if found := find_zone(name):
        return found
    detail = Phrase(
        f"There is no time zone {name[:60]!r}. Give a name such as Asia/Seoul or America/New_York.",
        f"{name[:60]!r} 시간대는 없습니다. Asia/Seoul이나 America/New_York 같은 이름을 적어 주세요.",
    )
    raise BadInput("bad_timezone", detail)


def find_zone(name: str) -> str | None:
    return _zones().get(name.strip().lower())


@cache
def _zones() -> dict[str, str]:
    # Some systems list `localtime`, which would be another zone on each replica.
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def _bad_cron(cron: str, cause: str = "") -> BadInput:
    detail = Phrase(
        f"{cron[:60]!r} cannot be read as a time{cause}. {_FORMAT}",
        f"{cron[:60]!r}을(를) 시간으로 읽을 수 없습니다{cause}. {_FORMAT.ko}",
    )
    return BadInput("bad_cron", detail)
