"""Knows which writes the API has queued and not finished, so that no other change set sends them again."""

import asyncio
import json
import time
from collections.abc import Hashable, Iterable, Sequence

import sqlalchemy as sa

from ..core.phrases import Phrase
from ..records.reader import Reader
from ..storage.ledger_tables import change_items as items
from ..storage.ledger_tables import change_sets as sets
from ..storage.tables import chats
from . import ledger
from .model import Item

ACCEPTED = "accepted"
"""The code of an unknown item that was answered with 202. Its `result` holds its job, if it has one."""
SENT_EARLIER = "accepted_earlier"
# Nobody can decide on the items of a deleted chat, so they cannot hold others back for ever.
_WITHOUT_CHAT_SECONDS = 7 * 24 * 3600
_ANY_UNKNOWN = sa.select(
    sa.exists().where(
        sets.c.channel == sa.bindparam("channel"),
        sets.c.environment == sa.bindparam("environment"),
        sets.c.status.in_(("applying", "partial")),
        items.c.change_id == sets.c.id,
        items.c.status == "unknown",
    )
)


class AcceptedWrites:
    """The writes of a channel's other change sets that may still be in the API's queue."""

    def __init__(self, reader: Reader, writes: Iterable[tuple[str, Item]] = ()) -> None:
        self._reader = reader
        self._sets = {self._identity(item): change_id for change_id, item in writes}

    @classmethod
    async def read(cls, reader: Reader, change_id: str) -> "AcceptedWrites":
        where = {"channel": reader.caller.channel, "environment": reader.caller.environment}
        if not await reader.db.look_up(lambda c: c.scalar(_ANY_UNKNOWN, where)):
            return cls(reader)
        with_job = [name for name, each in reader.gateway.pack.config.resources.items() if each.job]
        # Where writes are known to be queued, one whose answer was lost may well be in the queue.
        queued = sa.and_(
            items.c.status == "unknown", sa.or_(items.c.code == ACCEPTED, items.c.resource.in_(with_job))
        )
        others = (
            ledger.in_channel(reader.caller),
            sets.c.status.in_(("applying", "partial")),
            sets.c.id != change_id,
            sa.exists().where(items.c.change_id == sets.c.id, queued),
            sa.exists().where(chats.c.id == sets.c.chat_id)
            | (sets.c.created_at > time.time() - _WITHOUT_CHAT_SECONDS),
        )

        def work(c: sa.Connection) -> AcceptedWrites:
            found = ledger.find(c, *others)
            return cls(
                reader, ((each.whole_id, item) for each in found for item in ledger.read(c, each, queued))
            )

        return await reader.db.read(work)

    def objection(self, item: Item) -> Phrase | None:
        """Returns why `item` must not be sent, if it repeats one of these writes."""
        change_id = self._sets.get(self._identity(item)) if self._sets else None
        if change_id is None:
            return None
        return Phrase(
            f"An earlier change set ({change_id}) sent this write, and the API may still be working on it. "
            "Resume that set, or decide on its unknown items.",
            f"이전 변경안({change_id})에서 이미 보낸 요청이며 API가 아직 처리 중일 수 있습니다. "
            "그 변경안을 재개하거나 결과 불명 항목을 결정해 주세요.",
        )

    async def leave_out(self, planned: Sequence[Item]) -> None:
        """Marks as skipped those of the newly planned items that repeat one of these writes."""

        def work() -> None:
            for item in planned:
                if item.status == "pending" and (reason := self.objection(item)):
                    item.status, item.code, item.reason = "skipped", SENT_EARLIER, reason

        if self._sets:
            await asyncio.to_thread(work)

    def _identity(self, item: Item) -> Hashable:
        """Returns what two items share when they are one write: a new record's key, or else the request."""
        known = item.resource in self._reader.gateway.pack.config.resources and item.action == "create"
        key = self._reader.shape(item.resource).key_of(item.body) if known and item.resource else None
        call = item.call
        return call.method, call.path, key or json.dumps([call.query, call.body], sort_keys=True)
