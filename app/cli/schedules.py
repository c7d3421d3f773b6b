"""`deskhand schedules`: an operator lists or stops any user's schedules, such as those of a person who left.

It goes to the database, so it works before or beside a running server.
"""

import asyncio
import json
import sys
from argparse import Namespace
from datetime import UTC, datetime
from functools import partial
from typing import Any

import sqlalchemy as sa

from ..core.errors import NotFound
from ..core.identity import Principal
from ..core.phrases import Phrase, localize
from ..features.schedules import store
from ..features.schedules.store import Schedule
from ..settings import load_settings
from ..storage.tables import schedules
from ..stores import open_database
from .language import language_for

_OPERATOR = Principal(user="operator", channels=None, role="admin")
_STOPPED = Phrase("The server's operator stopped it.", "서버 운영자가 중지했습니다.")
_JOB_SHOWN = 60


def show(arguments: Namespace) -> int:
    async def read() -> list[Schedule]:
        theirs = [] if arguments.user is None else [schedules.c.owner == arguments.user]
        async with open_database(load_settings()) as db:
            return await db.read(lambda connection: store.find(connection, *theirs))

    rows = [_described(each) for each in asyncio.run(read())]
    if arguments.json:
        print(json.dumps({"items": rows}, ensure_ascii=False))
        return 0
    for row in rows:
        print(
            f"{row['id']}  {row['user']}  {row['status']}  {row['cron']} ({row['timezone']})  "
            f"{row['text'][:_JOB_SHOWN]!r}"
        )
    if not rows:
        print(
            localize(Phrase("There are no schedules.", "예약이 없습니다."), language_for(arguments)),
            file=sys.stderr,
        )
    return 0


def stop(arguments: Namespace) -> int:
    async def write() -> list[str]:
        which = schedules.c.id == arguments.id if arguments.id else schedules.c.owner == arguments.user
        async with open_database(load_settings()) as db:
            found = await db.read(lambda connection: store.find(connection, which))
            # One transaction each, since a server locks its chats in another order.
            for each in found:
                await db.write(partial(_stop, each.id), durable=True)
        return [each.id for each in found]

    if not (stopped := asyncio.run(write())):
        detail = Phrase(
            "No schedule has that ID or owner. See `deskhand schedules list`.",
            "그 ID나 소유자의 예약이 없습니다. `deskhand schedules list` 로 확인하세요.",
        )
        raise NotFound("schedule_not_found", detail)
    for key in stopped:
        print(localize(Phrase(f"{key} is stopped.", f"{key} 예약을 중지했습니다."), language_for(arguments)))
    return 0


def _stop(schedule_id: str, connection: sa.Connection) -> None:
    try:
        schedule, _ = store.lock(connection, schedule_id, None)
    except NotFound:
        return  # Its owner deleted it just now.
    store.cancel_runs(connection, schedule)
    if schedule.status != "stopped":
        schedule.stop("stopped_by_operator", _STOPPED)
        store.save(connection, schedule)
        store.record(connection, schedule, "schedule_stopped", by=_OPERATOR)


def _described(schedule: Schedule) -> dict[str, Any]:
    due = schedule.next_at and datetime.fromtimestamp(schedule.next_at, UTC).isoformat(timespec="seconds")
    return schedule.model_dump(include={"id", "status", "text", "environment", "cron", "timezone"}) | {
        "user": schedule.owner,
        "channels": list(schedule.selection),
        "reason": schedule.reason and schedule.reason.code,
        "next": due,
    }
