"""Reads a channel's history from the ledger, which outlives the chats."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from ...core.errors import Forbidden, NotFound
from ...core.identity import Caller, Principal
from ...core.phrases import Language, Phrase, localize
from ...packs.pack import Pack
from ...storage.database import Database
from ...storage.ledger_tables import change_items as items
from ...storage.ledger_tables import change_sets as sets
from ...upstream.channels import ChannelDirectory
from .. import ledger
from ..model import ChangeSet, Item
from . import search, views
from .search import WRITTEN, Filter, Where
from .views import Counts, HistoryEntry, HistoryPage, HistoryRows

_DAY = 86400


@dataclass(frozen=True)
class Found:
    entry: HistoryEntry
    examples: list[Item]
    """The items that `entry.records` names."""


@dataclass(frozen=True)
class History:
    """A change set that is older than `retention_days` is left out, even while its chat keeps it."""

    db: Database
    pack: Pack
    directory: ChannelDirectory
    retention_days: float | None

    async def of_channel(
        self, caller: Caller, channel: str, wanted: Filter, limit: int, after: str | None, language: Language
    ) -> HistoryPage:
        channels = [(await self.directory.find(caller, channel)).id]
        found, following = await self.find(caller, channels, wanted, language, limit, after)
        notice = localize(views.NOTICE, language)
        return HistoryPage(items=[each.entry for each in found], next=following, notice=notice)

    async def find(
        self,
        caller: Caller,
        channels: Collection[str],
        wanted: Filter,
        language: Language,
        limit: int,
        after: str | None = None,
    ) -> tuple[list[Found], str | None]:
        """Returns a page of the sets that wrote to `channels`, and the next page's cursor."""
        here = self._here(caller, channels)

        def work(c: sa.Connection) -> tuple[list[Found], str | None]:
            rows = [search.about_record(c, here, wanted.record)] if wanted.record else []
            where = [*here, *search.matching(wanted, rows)]
            page, following = search.newest(c, where, len(channels), limit, after)
            read = (ledger.find(c, sets.c.id.in_(ids)) for ids in page)
            found = [
                _found(c, parts, rows, views.NAMED, caller.principal, language) for parts in read if parts
            ]
            return found, following

        return await self.db.read(work)

    async def open(
        self, caller: Caller, channels: Collection[str], change_id: str, language: Language, examples: int
    ) -> Found:
        """Returns one set as it concerns `channels`. `change_id` is its own, or that of one of its parts."""
        parts = await self.parts(caller, channels, change_id)
        return await self.db.read(lambda c: _found(c, parts, [], examples, caller.principal, language))

    async def parts(self, caller: Caller, channels: Collection[str], change_id: str) -> list[ChangeSet]:
        """Returns the parts of a set that wrote to `channels`."""
        here = [*self._here(caller, channels), search.IS_APPLIED]

        def work(c: sa.Connection) -> list[ChangeSet]:
            whole = c.scalar(sa.select(sets.c.part_of).where(sets.c.id == change_id, *here)) or change_id
            return ledger.find(c, (sets.c.id == whole) | (sets.c.part_of == whole), *here)

        if parts := await self.db.read(work):
            return sorted(parts, key=lambda part: part.place)
        raise _not_found()

    async def rows(
        self,
        reader: Principal,
        change_id: str,
        record: str | None,
        limit: int,
        after: int,
        language: Language,
    ) -> HistoryRows:
        """Returns a page of what one set, or one part of a set, wrote to its channel."""
        ours = [sets.c.id == change_id, search.IS_APPLIED, *self._kept()]
        found = await self.db.read(lambda c: ledger.find(c, *ours))
        if not found or not await self._may_read(reader, found[0]):
            raise _not_found()
        [part] = found

        def work(c: sa.Connection) -> HistoryRows:
            here = search.in_channels(part.environment, [part.channel])
            where = [WRITTEN, *([search.about_record(c, here, record)] if record else [])]
            read = ledger.read(c, part, *where, after=after, limit=limit + 1)
            return HistoryRows(
                items=[views.row_view(self.pack, part, item, language) for item in read[:limit]],
                total=ledger.count(c, part, *where),
                next=str(read[limit - 1].index) if read[limit:] else None,
            )

        return await self.db.read(work)

    async def _may_read(self, reader: Principal, part: ChangeSet) -> bool:
        if not reader.may_reach(part.channel):
            return False
        try:
            return (
                await self.directory.find(Caller(reader, part.environment), part.channel)
            ).id == part.channel
        except Forbidden:
            return False

    def _here(self, caller: Caller, channels: Collection[str]) -> Where:
        for channel in channels:
            caller.principal.require_channel(channel)
        return [*search.in_channels(caller.environment, channels), *self._kept()]

    def _kept(self) -> Where:
        days = self.retention_days
        return [sets.c.created_at >= time.time() - days * _DAY] if days else []


def _found(
    connection: sa.Connection,
    parts: Sequence[ChangeSet],
    rows: Where,
    named: int,
    reader: Principal,
    language: Language,
) -> Found:
    parts = sorted(parts, key=lambda part: part.place)
    groups = (items.c.resource, items.c.action, items.c.status)
    theirs = items.c.change_id.in_([part.id for part in parts])
    counted = connection.execute(sa.select(*groups, sa.func.count()).where(theirs, WRITTEN).group_by(*groups))
    counts: Counts = {(resource, action, status): n for resource, action, status, n in counted}
    examples = ledger.read(connection, parts[0], WRITTEN, *rows, limit=named)
    return Found(views.entry_view(parts, counts, examples, reader, language), examples)


def _not_found() -> NotFound:
    detail = Phrase(
        "The history has no such change set in the selected channels.",
        "선택한 채널의 기록에 그런 변경안이 없습니다.",
    )
    return NotFound("change_not_found", detail)
