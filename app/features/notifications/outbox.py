"""Keeps notifications until they are posted. Every function runs inside the caller's transaction.

A notification waits until `due_at`. A sweep then marks it `queued` and hands it to a worker, and the one
worker that clears that mark posts it. Both steps move `due_at` ahead, so a later sweep takes up whatever a
dead process or an emptied Redis has dropped. A notification that needs nothing more has no `due_at`.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from ...core.phrases import localize
from ...sessions import chats
from ...storage.database import Database
from ...storage.tables import notifications

_ROW = notifications.c


@dataclass(frozen=True)
class Notification:
    id: str
    """Names the event, so that an event which is noticed twice is told once."""
    chat_id: str
    lines: Sequence[str]
    """Plain text for everyone who reads the posts. It must hold nothing of a customer's records."""
    change_id: str | None = None
    """The change set that the link opens. Without one, the link opens the chat."""

    @property
    def path(self) -> str:
        return f"/?change={self.change_id}" if self.change_id else f"/?chat={self.chat_id}"


@dataclass(frozen=True)
class Attempt:
    notification: Notification
    number: int
    created_at: float


class Outbox:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, connection: sa.Connection, notification: Notification) -> None:
        """Stores a notification in its chat's language, and marks the chat as unread."""
        chat = chats.get(connection, notification.chat_id, None, lock=True)
        lines = [localize(line, chat.language) for line in notification.lines if line]
        row = self._db.insert(notifications).values(
            id=notification.id,
            chat_id=chat.id,
            change_id=notification.change_id,
            lines=lines,
            due_at=self._db.now,
            created_at=time.time(),
        )
        if connection.scalar(row.on_conflict_do_nothing().returning(_ROW.id)):
            chats.update(connection, chat.id, unread=True)

    def oldest_due(self, connection: sa.Connection) -> str | None:
        due = sa.select(_ROW.id).where(_ROW.due_at <= self._db.now)
        oldest: str | None = connection.scalar(due.order_by(_ROW.due_at, _ROW.created_at).limit(1))
        return oldest

    def queue(self, connection: sa.Connection, notification_id: str, seconds: float) -> bool:
        """Reserves a due notification for a worker. Returns False if another sweep was quicker."""
        due = sa.update(notifications).where(_ROW.id == notification_id, _ROW.due_at <= self._db.now)
        return bool(connection.execute(due.values(queued=True, due_at=self._db.now + seconds)).rowcount)

    def claim(self, connection: sa.Connection, notification_id: str, seconds: float) -> Attempt | None:
        """Takes a queued notification for `seconds`. Returns None if another worker was quicker."""
        queued = sa.update(notifications).where(_ROW.id == notification_id, _ROW.queued)
        taken = queued.values(queued=False, attempts=_ROW.attempts + 1, due_at=self._db.now + seconds)
        if row := connection.execute(taken.returning(notifications)).first():
            notification = Notification(row.id, row.chat_id, row.lines, row.change_id)
            return Attempt(notification, row.attempts, row.created_at)
        return None

    def end(self, connection: sa.Connection, notification_id: str, retry_in: float | None) -> None:
        """Ends an attempt. Without `retry_in`, it was the last."""
        due_at = None if retry_in is None else self._db.now + retry_in
        own = sa.update(notifications).where(_ROW.id == notification_id, _ROW.due_at.is_not(None))
        connection.execute(own.values(queued=False, due_at=due_at))

    def hold_back(self, connection: sa.Connection, seconds: float) -> None:
        """Makes the notifications that would be due within `seconds` wait that long."""
        until = self._db.now + seconds
        soon = sa.select(_ROW.id).where(_ROW.due_at < until).with_for_update(skip_locked=True).correlate(None)
        connection.execute(
            sa.update(notifications).where(_ROW.id.in_(soon)).values(queued=False, due_at=until)
        )
