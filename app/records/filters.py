"""Narrows a list to a period, or to some values, with the query parameters that the pack names."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from ..core.calls import Record
from ..packs.conversations import ListFilter

DAY = timedelta(days=1)
_FIRST_MILLISECONDS = 10**11


@dataclass(frozen=True)
class Wanted:
    """The records from `since` until just before `until`, whose fields have the values in `equals`."""

    since: datetime | None = None
    until: datetime | None = None
    equals: Mapping[str, Any] = field(default_factory=dict)
    most: int | None = None
    """Reading stops after about so many records, and the list then counts as cut off."""

    @classmethod
    def last_days(cls, days: int, most: int | None = None) -> "Wanted":
        """Today and the `days` whole days before it, in UTC."""
        return cls(start_of_day(datetime.now(UTC)) - days * DAY, most=most)

    def query(self, declared: ListFilter) -> Record:
        """Returns the query, which asks for a little more where an API may take a bound as exclusive."""
        query = {declared.equals[name]: value for name, value in self.equals.items()}
        step = DAY if declared.format == "date" else timedelta(seconds=1)
        if declared.since and self.since:
            query[declared.since] = spelled(self.since - step, declared)
        if declared.until and self.until:
            query[declared.until] = spelled(self.until + (step if step == DAY else timedelta()), declared)
        return query

    def is_before(self, record: Record, declared: ListFilter) -> bool:
        moment = time_of(record.get(declared.time or ""))
        return bool(moment and self.since and moment < self.since)

    def kept(self, records: list[Record], declared: ListFilter) -> list[Record]:
        """Returns the records in the period, and those whose time cannot be read."""

        def is_outside(moment: datetime | None) -> bool:
            return bool(
                moment and ((self.since and moment < self.since) or (self.until and moment >= self.until))
            )

        return [each for each in records if not is_outside(time_of(each.get(declared.time or "")))]


def start_of_day(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)


def time_of(value: Any) -> datetime | None:
    """Reads ISO 8601, in UTC unless it names a zone, or the seconds or milliseconds since 1970."""
    with suppress(ValueError, OverflowError, OSError):
        if type(value) in (int, float):
            return datetime.fromtimestamp(value / 1000 if value >= _FIRST_MILLISECONDS else value, UTC)
        if isinstance(value, str):
            moment = datetime.fromisoformat(value)
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    return None


def spelled(moment: datetime, declared: ListFilter) -> str | int:
    if declared.format in ("seconds", "milliseconds"):
        return math.floor(moment.timestamp()) * (1000 if declared.format == "milliseconds" else 1)
    return moment.date().isoformat() if declared.format == "date" else f"{moment:%Y-%m-%dT%H:%M:%SZ}"
