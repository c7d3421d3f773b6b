"""Reads a channel's history from the ledger, which outlives the chats."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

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
from ..model import Action, ChangeSet, Item, Status
from . import search, views
from .search import WRITTEN, Filter, Where
from .views import HistoryEntry, HistoryPage, HistoryRows

_DAY = 86400
_IDS_AT_ONCE = 10_000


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
            by_id = {part.id: part for ids in _batches(page) for part in ledger.find(c, sets.c.id.in_(ids))}
            read = ([by_id[each] for each in ids if each in by_id] for ids in page)
            return _found(
                c, [parts for parts in read if parts], rows, views.NAMED, caller.principal, language
            ), following

        return await self.db.read(work)

    async def open(
        self, caller: Caller, channels: Collection[str], change_id: str, language: Language, examples: int
    ) -> Found:
        """Returns one set as it concerns `channels`. `change_id` is its own, or that of one of its parts."""
        parts = await self.parts(caller, channels, change_id)
        return await self.db.read(lambda c: _found(c, [parts], [], examples, caller.principal, language)[0])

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
    page: Sequence[Sequence[ChangeSet]],
    rows: Where,
    named: int,
    reader: Principal,
    language: Language,
) -> list[Found]:
    """Describes each set of a page, which is given as its parts."""
    whole_of = {part.id: part.whole_id for parts in page for part in parts}
    counts: dict[str, Counter[tuple[str | None, Action, Status]]] = defaultdict(Counter)
    groups = (items.c.resource, items.c.action, items.c.status, items.c.change_id)
    counting = sa.select(*groups, sa.func.count()).where(WRITTEN).group_by(*groups)
    for ids in _batches([whole_of]):
        for resource, action, status, part_id, n in connection.execute(
            counting.where(items.c.change_id.in_(ids))
        ):
            counts[whole_of[part_id]][resource, action, status] += n
    found = []
    for unsorted in page:
        parts = sorted(unsorted, key=lambda part: part.place)
        examples = ledger.read(connection, parts[0], WRITTEN, *rows, limit=named)
        entry = views.entry_view(parts, counts[parts[0].whole_id], examples, reader, language)
        found.append(Found(entry, examples))
    return found


def _batches(groups: Iterable[Iterable[str]]) -> list[list[str]]:
    """Regroups IDs into lists that one statement can name."""
    ids = list(chain.from_iterable(groups))
    return [ids[start : start + _IDS_AT_ONCE] for start in range(0, len(ids), _IDS_AT_ONCE)]


def _not_found() -> NotFound:
    detail = Phrase(
        "The history has no such change set in the selected channels.",
        "선택한 채널의 기록에 그런 변경안이 없습니다.",
    )
    return NotFound("change_not_found", detail)
