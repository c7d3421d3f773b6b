"""Deletes chats: one that its owner removes, or all that have outlived the retention period."""

import asyncio
import logging
import time
from collections.abc import Collection
from functools import partial

import sqlalchemy as sa

from ..core.errors import Conflict, NotFound
from ..core.identity import Caller, Principal
from ..features.context import RunServices
from ..sessions import chats
from ..sessions.chats import Chat
from ..storage import audit, tables
from ..storage.ledger_tables import change_items, change_sets
from ..telemetry.logs import fields

logger = logging.getLogger(__name__)

_BATCH = 500
_DAY = 86400
_ACTOR = Principal(user="retention", channels=None)
_CHATS = tables.chats


def erase_chat(services: RunServices, connection: sa.Connection, chat: Chat, actor: Principal) -> list[str]:
    """Returns the files to discard after the commit."""
    file_ids = chats.delete(connection, chat.id, chat.owner)
    services.changes.forget_chat(connection, chat.id)
    audit.record(
        connection, audit.row(Caller(actor, chat.environment, chat.channel, chat.id), "deleted_chat")
    )
    return file_ids


class Retention:
    """Replicas may all do this at once: each step is a short transaction that checks for itself."""

    def __init__(self, services: RunServices) -> None:
        self._services = services
        self._strays: set[str] = set()

    async def enforce(self) -> None:
        limits = self._services.limits
        gone: dict[str, int] = {}
        if limits.retention_days:
            cutoff = time.time() - limits.retention_days * _DAY
            gone |= {"chats": await self._chats(cutoff), "change_sets": await self._change_sets(cutoff)}
            gone["half_stored"] = await self._half_stored()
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
                return erase_chat(self._services, connection, chat, _ACTOR) if still else None
            except (NotFound, Conflict):
                return None

        count = 0
        for chat_id in await self._services.db.read(lambda connection: connection.scalars(unused).all()):
            # With the store down, a file's row would go and leave its body where nothing could find it.
            await asyncio.to_thread(self._services.files.blobs.ping)
            if (file_ids := await self._services.db.write(partial(erase, chat_id))) is not None:
                await self._services.files.discard(file_ids)
                count += 1
        return count

    async def _change_sets(self, cutoff: float) -> int:
        """A ledger holds the rows that were imported, so it does not outlive its chat for ever."""
        old = sa.select(change_sets.c.id).where(change_sets.c.created_at < cutoff, _has_no_chat(change_sets))
        return await self._erase_sets(await self._services.db.read(lambda c: c.scalars(old).all()))

    async def _half_stored(self) -> int:
        """A crash can leave a large proposal's items with no set. One that is still being stored looks the
        same, so they go only when the pass before found them too."""
        has_set = sa.exists().where(change_sets.c.id == change_items.c.change_id)
        strays = sa.select(change_items.c.change_id).where(change_items.c.position == 0, ~has_set)
        found = set(await self._services.db.read(lambda connection: connection.scalars(strays).all()))
        stale, self._strays = found & self._strays, found
        return await self._erase_sets(stale)

    async def _erase_sets(self, change_ids: Collection[str]) -> int:
        def erase(change_id: str, connection: sa.Connection) -> None:
            connection.execute(sa.delete(change_items).where(change_items.c.change_id == change_id))
            connection.execute(sa.delete(change_sets).where(change_sets.c.id == change_id))

        for change_id in change_ids:
            await self._services.db.write(partial(erase, change_id))
        return len(change_ids)

    async def _rows(self, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> int:
        batch = sa.select(table.c.id).where(*conditions).limit(_BATCH).with_for_update(skip_locked=True)
        deletion, count = sa.delete(table).where(table.c.id.in_(batch)), 0
        while deleted := await self._services.db.write(
            lambda connection: connection.execute(deletion).rowcount
        ):
            count += deleted
        return count


def _has_no_chat(table: sa.Table) -> sa.ColumnElement[bool]:
    return ~sa.exists().where(_CHATS.c.id == table.c.chat_id)
