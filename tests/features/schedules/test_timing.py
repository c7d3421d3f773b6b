"""When a schedule is due, how that is said, and how it is typed."""

import subprocess
import sys
from datetime import UTC, datetime

import pytest

from deskhand.core.errors import BadInput
from deskhand.features.schedules.arguments import Arguments, read_arguments
from deskhand.features.schedules.timing import Timing
from deskhand.features.schedules.wording import in_words


def due(cron, zone, after, count):
    """Each time is worked out from the one before, as a server that fires them does."""
    at, found = datetime.fromisoformat(after).timestamp(), []
    for _ in range(count):
        [at] = Timing(cron, zone).upcoming(at + 0.3, 1)
        found.append(f"{datetime.fromtimestamp(at, UTC):%d %H:%M}")
    return found


@pytest.mark.parametrize(
    ("cron", "zone", "after", "in_utc"),
    [
        ("0 9 * * 1", "Asia/Seoul", "2027-01-01T00:00Z", ["04 00:00", "11 00:00"]),
        # New York skips 02:00 to 03:00 on 14 March 2027, and repeats 01:00 to 02:00 on 7 November.
        ("0 9 * * *", "America/New_York", "2027-03-13T00:00Z", ["13 14:00", "14 13:00"]),
        ("30 2 * * *", "America/New_York", "2027-03-13T00:00Z", ["13 07:30", "14 07:00", "15 06:30"]),
        ("0 2,3 * * *", "America/New_York", "2027-03-14T00:00Z", ["14 07:00", "15 06:00"]),
        ("30 1 * * *", "America/New_York", "2027-11-07T00:00Z", ["07 05:30", "08 06:30"]),
        ("30 1 * * *", "America/New_York", "2027-11-07T06:10Z", ["08 06:30"]),
        ("0 * * * *", "America/New_York", "2027-11-07T04:30Z", ["07 05:00", "07 06:00", "07 07:00"]),
        ("0 * * * *", "America/New_York", "2027-03-14T05:30Z", ["14 06:00", "14 07:00", "14 08:00"]),
        # Santiago skips midnight itself.
        ("0 0 * * *", "America/Santiago", "2027-09-04T00:00Z", ["04 04:00", "05 04:00", "06 03:00"]),
    ],
)
def test_due_times_through_daylight_saving(cron, zone, after, in_utc):
    assert due(cron, zone, after, len(in_utc)) == in_utc


@pytest.mark.parametrize(
    ("cron", "zone", "code", "cause"),
    [
        ("* * * * *", "UTC", "schedule_too_frequent", "15 minutes"),
        ("0,5 9 1 1 *", "UTC", "schedule_too_frequent", "15 minutes"),
        ("*/25 * * * *", "UTC", "schedule_too_frequent", "15 minutes"),
        ("0 0 9 * * 1", "UTC", "bad_cron", "five fields"),
        ("0 25 * * *", "UTC", "bad_cron", "Bad hour"),
        ("0 0 30 2 *", "UTC", "bad_cron", "day-of-month"),
        ("0 0 */31 * 1#2", "UTC", "bad_cron", "never comes"),
        ("0 9 * * 1", "../../etc/passwd", "bad_timezone", "Asia/Seoul"),
        ("0 9 * * 1", "localtime", "bad_timezone", "Asia/Seoul"),
    ],
)
def test_a_bad_time_is_refused_with_its_cause(cron, zone, code, cause):
    with pytest.raises(BadInput) as refused:
        Timing.checked(cron, zone, 15)
    assert refused.value.code == code and cause in refused.value.detail


def test_zones_are_known_on_a_system_that_has_none():
    script = "import zoneinfo; assert 'Asia/Seoul' in zoneinfo.available_timezones() and not zoneinfo.TZPATH"
    subprocess.run([sys.executable, "-c", script], env={"PYTHONTZPATH": ""}, check=True)


@pytest.mark.parametrize(
    ("cron", "english", "korean"),
    [
        ("0 9 * * 1", "Every Monday at 09:00", "매주 월요일 9시"),
        ("30 18 * * MON-FRI", "Every weekday at 18:30", "평일마다 18시 30분"),
        ("0 9,18 * * *", "Every day at 09:00, at 18:00", "매일 9시, 18시"),
        ("0 9 * * 6,7", "Every Saturday, Sunday at 09:00", "매주 토요일, 일요일 9시"),
        ("*/15 * * * *", "Every 15 minutes", "15분마다"),
        (
            "0 9-17 * * *",
            "Every day from 09:00 to 17:00, every hour, on the hour",
            "매일 09:00부터 17:00까지 매시 정각",
        ),
        ("0 9 L * *", "On the last day of the month at 09:00", "매월 마지막 날 9시"),
        ("0 9 * * 1#2", "On the second Monday of the month at 09:00", "매월 둘째 월요일 9시"),
        # With both day fields given, cron runs on either.
        ("0 9 1 * 1", "On day 1 of the month and every Monday at 09:00", "매월 1일 및 매주 월요일 9시"),
        ("0 9 1-31 * 1", "Every day at 09:00", "매일 9시"),
        ("0 9 1 1,7 *", "In January, July, on day 1 of the month at 09:00", "1월, 7월 1일 9시"),
    ],
)
def test_a_time_is_said_in_both_languages(cron, english, korean):
    said = in_words(cron)
    assert (said, said.ko) == (english, korean)


@pytest.mark.parametrize(
    ("typed", "cron"),
    [
        ("0 9 * * 1", "0 9 * * 1"),
        ('"0 9 * * mon"', "0 9 * * mon"),
        ("Every Monday at 9,", "0 9 * * 1"),
        ("mon, thu 6:30pm", "30 18 * * 1,4"),
        ("daily 12am", "0 0 * * *"),
        ("weekdays 18:30", "30 18 * * 1-5"),
        ("monthly last 9:00", "0 9 L * *"),
        ("hourly", "0 * * * *"),
        ("매주 월요일 9시에", "0 9 * * 1"),
        ("평일 오후 6시 반", "30 18 * * 1-5"),
        ("매월 1일 9:05", "5 9 1 * *"),
    ],
)
def test_a_time_is_typed_as_cron_or_in_words(typed, cron):
    assert read_arguments(f"{typed} /query SELECT 1\n  FROM t") == Arguments(
        cron, None, None, "/query SELECT 1\n  FROM t"
    )


def test_options_stand_before_the_job_and_the_job_is_kept_whole():
    text = 'timezone=UTC daily 9:00 channels="1004 1007" daily 8:00 is wrong, channels=all'
    assert read_arguments(text) == Arguments(
        "0 9 * * *", "UTC", "1004 1007", "daily 8:00 is wrong, channels=all"
    )
