"""Works out which part of a long list a statement is about, so that the rest is not read."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from ...records.filters import DAY, Wanted, start_of_day, time_of
from ...records.shape import Shape
from ...tables.conditions import Condition, conditions
from ...tables.statements import Sql

_EARLIEST, _LATEST = datetime(1000, 1, 3, tzinfo=UTC), datetime(9999, 1, 1, tzinfo=UTC)


def wanted_by(sql: Sql, shape: Shape) -> Wanted | None:
    """Returns a part of the list that holds every record that can count for the statement."""
    if shape.resource.filter is None or any(each.rule.ref == shape.name for each in shape.references):
        return None
    parts = [_part(each, shape) for each in conditions(sql.text, shape.name)]
    starts, ends = [each.since for each in parts], [each.until for each in parts]
    if not parts:
        return None
    return Wanted(
        None if None in starts else min(filter(None, starts)),
        None if None in ends else max(filter(None, ends)),
        {
            name: value
            for name, value in parts[0].equals.items()
            if all(p.equals.get(name) == value for p in parts)
        },
    )


def only_id(sql: Sql, shape: Shape) -> Any:
    """Returns the ID of the one record that a statement is about, if it is about only one."""
    places = conditions(sql.text, shape.name)
    if not (shape.resource.filter and shape.resource.get and len(places) == 1) or shape.parents:
        return None
    return next((each.value for each in places[0] if _equates(each, shape.resource.id)), None) or None


def _part(found: list[Condition], shape: Shape) -> Wanted:
    declared, wanted = shape.resource.filter, Wanted()
    assert declared
    for each in found:
        if each.column == (declared.time or "").lower() and (moment := _moment(each.value)):
            # SQL compares the texts of times, whatever their zones, so each bound gets a day to spare.
            day = min(max(start_of_day(moment), _EARLIEST), _LATEST)
            if "<" not in each.operator:
                wanted = replace(wanted, since=day - DAY)
            if ">" not in each.operator:
                wanted = replace(wanted, until=day + 2 * DAY)
        for name in declared.equals:
            if _equates(each, name) and isinstance(each.value, str) and name not in shape.converted:
                wanted = replace(wanted, equals={**wanted.equals, name: each.value})
    return wanted


def _moment(value: Any) -> datetime | None:
    """Also reads a year or a month, which as a text sorts just before its first day, and `strftime('%s')`."""
    if isinstance(value, str) and re.fullmatch(r"[0-9]{4}(-[0-9]{2})?", value):
        return time_of(f"{value}-01-01"[:10])
    return time_of(int(value) if re.fullmatch(r"[0-9]{9,13}", str(value)) else value)


def _equates(condition: Condition, field: str) -> bool:
    return condition.column == field.lower() and condition.operator in ("=", "==") and not condition.by_day
