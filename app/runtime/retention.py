"""Deletes the chats, change sets and audit records that have outlived their retention period."""

import asyncio
import logging
import time
from collections.abc import Collection
from functools import partial

import sqlalchemy as sa

from ..changes import ledger
from ..core.config import Limits
from ..core.errors import Conflict, NotFound
from ..core.identity import Principal
from ..files.store import FileStore
from ..sessions import chats
from ..storage import tables
from ..storage.database import Database
from ..storage.ledger_tables import change_items, change_sets, revised_items
from ..telemetry.logs import fields
from .chats import Chats

logger = logging.getLogger(__name__)

_BATCH = 500
_DAY = 86400
_ACTOR = Principal(user="retention", channels=None)
_CHATS = tables.chats


class Retention:
    """Deletes in short transactions that each check again, so all replicas may do it at once."""

    def __init__(self, db: Database, files: FileStore, owned: Chats, limits: Limits) -> None:
        self._db, self._files, self._erase_chat, self._limits = db, files, owned.erase, limits
        self._strays: set[tuple[str, int]] = set()

    async def enforce(self) -> None:
        limits = self._limits
        gone = {"half_stored": await self._half_stored()}
        # By then it is no longer retried, and the proposal that it told of has expired.
        settled = tables.notifications.c.created_at < time.time() - 2 * _DAY
        gone["notifications"] = await self._rows(tables.notifications, settled)
        if limits.retention_days:
            cutoff = time.time() - limits.retention_days * _DAY
            gone |= {"chats": await self._chats(cutoff), "change_sets": await self._change_sets(cutoff)}
            schedule = tables.schedules.c
            abandoned = (
                schedule.status == "stopped",
                schedule.chat_id.is_(None),
                schedule.updated_at < cutoff,
            )
            gone["schedules"] = await self._rows(tables.schedules, *abandoned)
            orphaned = tables.schedule_memory.c.schedule_id.not_in(sa.select(schedule.id))
            await self._db.write(lambda c: c.execute(sa.delete(tables.schedule_memory).where(orphaned)))
        if limits.audit_retention_days:
            cutoff = time.time() - limits.audit_retention_days * _DAY
            runs = tables.runs
            gone["audit"] = await self._rows(tables.audit, tables.audit.c.at < cutoff)
            gone["runs"] = await self._rows(runs, runs.c.created_at < cutoff, _has_no_chat(runs))
        if any(gone.values()):
            logger.info("retention", extra=fields(**gone))

    async def _chats(self, cutoff: float) -> int:
        recent_file = sa.exists().where(
            tables.files.c.chat_id == _CHATS.c.id, tables.files.c.created_at >= cutoff
        )
        unused = sa.select(_CHATS.c.id).where(
            _CHATS.c.updated_at < cutoff, _CHATS.c.run_id.is_(None), ~recent_file
        )

        def erase(chat_id: str, connection: sa.Connection) -> list[str] | None:
            try:
                chat = chats.get(connection, chat_id, None, lock=True)
                still = connection.scalar(unused.where(_CHATS.c.id == chat_id))
                return self._erase_chat(connection, chat, _ACTOR) if still else None
            except (NotFound, Conflict):
                return None

        count = 0
        for chat_id in await self._db.read(lambda connection: connection.scalars(unused).all()):
            # With the store down, a file's row would go and leave its body where nothing could find it.
            await asyncio.to_thread(self._files.blobs.ping)
            if (file_ids := await self._db.write(partial(erase, chat_id))) is not None:
                await self._files.discard(file_ids)
                count += 1
        return count

    async def _change_sets(self, cutoff: float) -> int:
        """Deletes the old change sets of deleted chats, since their ledgers hold imported rows."""
        old = sa.select(change_sets.c.id).where(change_sets.c.created_at < cutoff, _has_no_chat(change_sets))
        # An undo is all that says that its original was undone, so it stays while that one has a chat.
        original = change_sets.alias("original")
        old = old.where(
            ~sa.exists().where(original.c.id == change_sets.c.undo_of, original.c.chat_id == _CHATS.c.id)
        )
        return await self._erase_sets(await self._db.read(lambda c: c.scalars(old).all()))

    async def _half_stored(self) -> int:
        """Deletes the items that a crash left outside any change set, whether or not retention is on.

        A proposal that is still being stored looks the same, so they go only when the pass before found
        them too. They begin at position 0 if the set was new, and otherwise at the set's size.
        """
        items, of_set = change_items.c, change_sets.c.id == change_items.c.change_id
        start = sa.select(items.change_id, items.position)
        new = start.where(items.position == 0, ~sa.exists().where(of_set))
        added = start.join(change_sets, sa.and_(of_set, items.position == change_sets.c.size))
        found = {(row[0], row[1]) for row in await self._db.read(lambda c: c.execute(new.union(added)).all())}
        stale, self._strays = found & self._strays, found

        def erase(change_id: str, connection: sa.Connection) -> None:
            stored = ledger.get(connection, change_id, lock=True)
            ledger.drop_from(connection, change_id, stored.size if stored else 0)

        for change_id, _ in stale:
            await self._db.write(partial(erase, change_id))
        return len(stale)

    async def _erase_sets(self, change_ids: Collection[str]) -> int:
        def erase(change_id: str, connection: sa.Connection) -> None:
            for table in (change_items, revised_items):
                connection.execute(sa.delete(table).where(table.c.change_id == change_id))
            connection.execute(sa.delete(change_sets).where(change_sets.c.id == change_id))

        for change_id in change_ids:
            await self._db.write(partial(erase, change_id))
        return len(change_ids)

    async def _rows(self, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> int:
        batch = sa.select(table.c.id).where(*conditions).limit(_BATCH).with_for_update(skip_locked=True)
        deletion, count = sa.delete(table).where(table.c.id.in_(batch)), 0
        while deleted := await self._db.write(lambda connection: connection.execute(deletion).rowcount):
            count += deleted
        return count


def _has_no_chat(table: sa.Table) -> sa.ColumnElement[bool]:
    return ~sa.exists().where(_CHATS.c.id == table.c.chat_id)
