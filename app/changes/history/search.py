"""Finds the applied change sets of some channels. Every function runs inside the caller's transaction."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

import sqlalchemy as sa

from ...core.errors import BadInput
from ...core.identity import USER_PREFIX
from ...core.phrases import Phrase
from ...core.text import fold
from ...storage.ledger_tables import change_items as items
from ...storage.ledger_tables import change_sets as sets

MOST_RECORDS = 1000
WRITTEN = items.c.status.in_(("done", "unknown"))
"""The items that changed a record, or may have."""
IS_APPLIED = sa.and_(
    sets.c.approved_at.is_not(None), sa.exists().where(items.c.change_id == sets.c.id, WRITTEN)
)
# A resource with one record, such as the settings, gives it no ID.
_RECORD = (items.c.resource, sa.func.coalesce(items.c.record_id, ""))
Where = list[sa.ColumnElement[bool]]


@dataclass(frozen=True)
class Filter:
    """`since` and `until` are as `read_time` gives them. `record` is an ID, or part of a name."""

    since: float | None = None
    until: float | None = None
    user: str | None = None
    record: str | None = None


def read_time(text: str | None, *, end: bool = False) -> float | None:
    """Reads an ISO 8601 date or time, in UTC unless it names a zone. As an `end`, a date includes its day."""
    if not text:
        return None
    try:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            day = date.fromisoformat(text) + timedelta(days=end)
            return datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        detail = Phrase(
            f"{text[:40]!r} is not a date. Write it like 2026-03-14 or 2026-03-14T09:00+09:00.",
            f"{text[:40]!r} 값은 날짜가 아닙니다. 2026-03-14 또는 2026-03-14T09:00+09:00 처럼 적어 주세요.",
        )
        raise BadInput("bad_date", detail) from None


def in_channels(environment: str, channels: Collection[str]) -> Where:
    return [sets.c.environment == environment, sets.c.channel.in_(channels)]


def about_record(connection: sa.Connection, here: Where, text: str) -> sa.ColumnElement[bool]:
    """Matches every item of each record that has this ID, or has ever had this text in its name."""
    # The label is inside the stored JSON. SQL narrows the items, and only the label then counts, since
    # the rest of a plan holds hidden fields and the names of files.
    in_plan = items.c.plan.icontains(json.dumps(text)[1:-1], autoescape=True)
    query = sa.select(*_RECORD, items.c.plan).join(sets, sets.c.id == items.c.change_id)
    query = query.where(*here, WRITTEN, items.c.resource.is_not(None), in_plan | (items.c.record_id == text))
    found: set[tuple[str, str]] = set()
    wanted = fold(text)
    with connection.execute(query.execution_options(yield_per=1000)) as rows:
        for resource, record_id, plan in rows:
            if (resource, record_id) in found:
                continue
            if record_id == text or wanted in fold(json.loads(plan).get("label", "")):
                found.add((resource, record_id))
            if len(found) > MOST_RECORDS:
                detail = Phrase(
                    f"More than {MOST_RECORDS:,} records match. Give more of the name, or the ID.",
                    f"일치하는 레코드가 {MOST_RECORDS:,}개를 넘습니다. 더 긴 이름이나 ID를 적어 주세요.",
                )
                raise BadInput("too_many_records", detail)
    ids: dict[str, list[str]] = {}
    for resource, record_id in found:
        ids.setdefault(resource, []).append(record_id)
    return sa.or_(sa.false(), *((_RECORD[0] == name) & _RECORD[1].in_(own) for name, own in ids.items()))


def matching(wanted: Filter, rows: Where) -> Where:
    """Returns the conditions on a set. `rows` are those that one of its items must meet."""
    where: Where = [sa.exists().where(items.c.change_id == sets.c.id, WRITTEN, *rows)] if rows else []
    if wanted.since is not None:
        where.append(sets.c.approved_at >= wanted.since)
    if wanted.until is not None:
        where.append(sets.c.approved_at < wanted.until)
    if wanted.user:
        names = (wanted.user, USER_PREFIX + wanted.user)
        where.append(sets.c.approver.in_(names) | sets.c.principal["user"].as_string().in_(names))
    return where


def newest(
    connection: sa.Connection, where: Where, channels: int, limit: int, after: str | None
) -> tuple[list[list[str]], str | None]:
    """Returns the IDs of each set's parts, the newest set first, and the cursor of the next page."""
    order = (sets.c.approved_at, sets.c.id)
    query = sa.select(*order, sets.c.part_of).where(IS_APPLIED, *where)
    if after:
        query = query.where(sa.tuple_(*order) < _position(after))
    # The parts of a set are approved at one instant, so they are next to each other.
    query = query.order_by(*(column.desc() for column in order)).limit(limit * channels + 1)
    found: dict[str, list[Any]] = {}
    for row in connection.execute(query).all():
        found.setdefault(row.part_of or row.id, []).append(row)
    page = list(found.values())[:limit]
    following = f"{page[-1][-1].approved_at!r}:{page[-1][-1].id}" if len(found) > limit else None
    return [[row.id for row in parts] for parts in page], following


def _position(cursor: str) -> tuple[float, str]:
    if found := re.fullmatch(r"(\d{1,12}\.\d{1,20}):(\w+)", cursor, re.ASCII):
        return float(found[1]), found[2]
    detail = Phrase(
        "`after` must be the `next` of an earlier page.",
        "`after`에는 이전 페이지의 `next` 값을 넣어야 합니다.",
    )
    raise BadInput("bad_cursor", detail)
