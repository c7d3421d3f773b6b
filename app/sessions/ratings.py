"""What is thought of each answer: its user's thumb, and a judge's scores. No row holds a chat's words."""

from typing import Any

import sqlalchemy as sa

from ..core.errors import NotFound
from ..core.identity import Principal
from ..core.phrases import Phrase
from ..storage.tables import chats, judged_days, ratings, runs

DAY = 86400


def rate(connection: sa.Connection, chat_id: str, run_id: str, **values: Any) -> None:
    """Sets an answer's rating. The caller has locked the chat's row, so the chat cannot be deleted."""
    if not connection.scalar(sa.select(runs.c.id).where(runs.c.id == run_id, runs.c.chat_id == chat_id)):
        raise NotFound(
            "run_not_found", Phrase("This chat has no such run.", "이 대화에는 해당 실행이 없습니다.")
        )
    own = ratings.c.run_id == run_id
    if not connection.execute(sa.update(ratings).where(own).values(**values)).rowcount:
        connection.execute(sa.insert(ratings).values(run_id=run_id, chat_id=chat_id, **values))
    connection.execute(sa.delete(ratings).where(own, ratings.c.thumb.is_(None), ratings.c.judge.is_(None)))


def thumbs(connection: sa.Connection, chat_id: str) -> list[sa.Row[Any]]:
    given = ratings.c.chat_id == chat_id, ratings.c.thumb.is_not(None)
    return list(connection.execute(sa.select(ratings).where(*given).order_by(ratings.c.run_id)))


def page(
    connection: sa.Connection,
    reader: Principal,
    equal: dict[str, str],
    before: tuple[float, str] | None,
    limit: int,
) -> list[sa.Row[Any]]:
    """Lists ratings, the newest first. Others' answers in no channel are for readers of every channel."""
    query = sa.select(ratings, runs.c.owner, runs.c.channel, runs.c.created_at).join(
        runs, runs.c.id == ratings.c.run_id
    )
    query = query.where(*(query.selected_columns[name] == value for name, value in equal.items()))
    if reader.channels is not None:
        own = sa.and_(runs.c.channel.is_(None), runs.c.owner == reader.user)
        query = query.where(sa.or_(runs.c.channel.in_(reader.channels), own))
    if before:
        query = query.where(sa.tuple_(runs.c.created_at, runs.c.id) < before)
    return list(connection.execute(query.order_by(runs.c.created_at.desc(), runs.c.id.desc()).limit(limit)))


def claim_day(connection: sa.Connection, day: int) -> bool:
    """Claims the judging of a day. Returns True for one caller alone, however many ask at once."""
    claim = sa.text(
        f"INSERT INTO {judged_days.name} (day) VALUES (:day) ON CONFLICT DO NOTHING RETURNING day"
    )
    return connection.scalar(claim, {"day": day}) is not None


def sample(connection: sa.Connection, day: int, size: int) -> list[tuple[str, str]]:
    """Picks at random chats that a model answered in on that day, each with the day's last such run."""
    answered = (
        sa.select(runs.c.chat_id, sa.func.max(runs.c.number).label("number"))
        .join(chats, chats.c.id == runs.c.chat_id)
        .where(runs.c.created_at >= day * DAY, runs.c.created_at < (day + 1) * DAY)
        .where(runs.c.status == "finished", runs.c.model_calls > 0)
        .group_by(runs.c.chat_id)
        .order_by(sa.func.random())
        .limit(size)
        .subquery()
    )
    same = sa.and_(runs.c.chat_id == answered.c.chat_id, runs.c.number == answered.c.number)
    rows = connection.execute(sa.select(runs.c.chat_id, runs.c.id).join(answered, same))
    return [(chat_id, run_id) for chat_id, run_id in rows]
