"""Reads a channel's records into snapshots, in the fewest requests."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress

from ..core.calls import Record
from ..core.errors import UpstreamError
from ..core.identity import Caller
from ..storage.database import Database
from ..upstream.gateway import Gateway
from .echoes import read_echoes
from .fields import Field
from .filters import Wanted
from .finding import Search, TooLong, search_for
from .listing import Listing, for_each, list_part, list_records, read_one
from .shape import Shape, shape_of
from .snapshot import Snapshot
from .values import as_text, loose, tidy

_PAGES_OF_A_SEARCH = 3


class Reader:
    """Reads each list of one channel once: all of it, or the parts that a small job needs."""

    def __init__(self, db: Database, gateway: Gateway, caller: Caller) -> None:
        self.db = db
        self.gateway = gateway
        self.caller = caller
        self.snapshots: dict[str, Snapshot] = {}
        self.etags: dict[tuple[str, str], str | None] = {}
        """The ETag that `current` last read each record with, by resource and ID."""
        self._listing = asyncio.Lock()
        self._spent: Counter[str] = Counter()
        self._worth_listing_at: dict[str, int] = {}
        self._first_pages: dict[str, list[Record]] = {}

    def shape(self, name: str) -> Shape:
        return shape_of(self.gateway.pack, name)

    async def snapshot(self, name: str) -> Snapshot:
        """Returns the whole list."""
        async with self._listing:
            if not self._is_whole(name):
                await self._keep(name, await list_records(self.gateway, self.caller, name))
        return self.snapshots[name]

    async def covering(self, name: str, keys: Sequence[Record] = (), ids: Collection[str] = ()) -> Snapshot:
        """Returns a snapshot with every record that has one of the keys, in the fewest requests.

        `ids` are records that the caller will then `fill_in`, unless the snapshot has them.
        """
        shape = self.shape(name)
        if self._is_whole(name) or not (shape.resource.find or shape.parents):
            return await self.snapshot(name)
        async with self._listing:
            if name not in self.snapshots:
                (await self._keep(name, Listing([]))).searched = set()
        snapshot = self.snapshots[name]
        searches = await asyncio.to_thread(
            _searches, snapshot, [*keys, *filter(None, map(shape.parents_in, ids))]
        )
        unread = [each for each in ids if each not in snapshot.records]
        if searches is None or (unread and not (shape.resource.get or shape.id_has_parents)):
            return await self.snapshot(name)
        self._spent[name] += len(searches) + len(unread)
        if await self.list_within(name, self._spent[name]):
            return self.snapshots[name]
        try:
            await for_each(self.gateway, searches.items(), lambda each: self._search(snapshot, *each))
        except TooLong:
            # The API ignores the query, or matches it too widely.
            return await self.snapshot(name)
        # Read by its own ID alone, a record would not say which parent it is under.
        if shape.parents and not shape.id_has_parents and any(each not in snapshot.records for each in ids):
            return await self.snapshot(name)
        return self.snapshots[name]

    async def list_within(self, name: str, requests: int) -> bool:
        """Reads the whole list if about that many requests are enough. Returns whether it is now read."""
        shape = self.shape(name)
        async with self._listing:
            is_long = shape.parents or (shape.resource.filter and shape.resource.filter.days)
            if not (self._is_whole(name) or is_long or requests < self._worth_listing_at.get(name, 2)):
                try:
                    await self._keep(
                        name, await list_part(self.gateway, self.caller, shape, Search(), requests)
                    )
                except TooLong as long:
                    self._worth_listing_at[name] = long.pages
                    self._first_pages[name] = list(map(shape.read, long.first_page))
        return self._is_whole(name)

    async def check_case(self, name: str) -> None:
        """Finds out whether `find` minds letter case, by asking for a known record in the other case."""
        snapshot = self.snapshots[name]
        shape = snapshot.shape
        if snapshot.searched is None or shape.parents or snapshot.minds_case is not None:
            return
        known = [*snapshot.records.values(), *self._first_pages.get(name, ())]
        if not known and await self.list_within(name, 2):
            return
        snapshot.minds_case = True
        for record in known or self._first_pages.get(name, []):
            search = search_for(shape, record, lambda value: tidy(value).swapcase())
            if search and search != search_for(shape, record):
                with suppress(TooLong):
                    found = await self._list_part(shape, search)
                    snapshot.minds_case = shape.key_of(record) not in map(shape.key_of, found.records)
                return

    async def read_referenced(
        self, shape: Shape, records: Sequence[Record], is_new: Callable[[str], bool] = lambda _: False
    ) -> None:
        """Reads the records that these refer to, so that `Names` can name them."""
        for field in shape.references:
            name = field.rule.ref or ""
            ids = [each for each in await asyncio.to_thread(_referenced, field, records) if not is_new(each)]
            if not ids or field.rule.by == self.shape(name).resource.id:
                continue
            if self.shape(name).parents:
                await self.snapshot(name)
            elif (snapshot := await self.covering(name, ids=ids)).searched is not None:
                await self.fill_in(name, [each for each in ids if each not in snapshot.records])

    async def current(self, name: str, record_id: str, like: Record | None = None) -> Record | None:
        """Returns the record as it is now or, where the API has no route for that, as it was listed.

        `like` has the key that the record is expected to have, which may spare reading the whole list.
        """
        if (shape := self.shape(name)).resource.get:
            record, reply = await read_one(self.gateway, self.caller, shape, record_id)
            self.etags[name, record_id] = reply.headers.get("ETag")
            return record
        if like and record_id in (snapshot := await self.covering(name, [like])).records:
            return snapshot.records[record_id]
        snapshot = await self.snapshot(name)
        if record_id not in snapshot.records:
            snapshot.require_complete()
        return snapshot.records.get(record_id)

    async def fill_in(self, name: str, record_ids: Iterable[str]) -> None:
        """Replaces listed records, which may be summaries, by whole ones."""
        snapshot = self.snapshots.get(name) or await self.snapshot(name)

        async def read(record_id: str) -> None:
            if record := await self.current(name, record_id):
                snapshot.put(record_id, snapshot.records.get(record_id, {}) | record)
            else:
                snapshot.remove(record_id)

        await for_each(self.gateway, record_ids, read)

    async def apart(self, name: str, wanted: Wanted | None, record_id: object = None) -> "Reader":
        """Returns another reader, whose list of `name` is only the `wanted` records, or the one with an ID.

        This reader never holds such a part, so nothing that it plans or names can take it for the whole.
        """
        other = Reader(self.db, self.gateway, self.caller)
        if record_id is None:
            listing = await list_records(self.gateway, self.caller, name, wanted)
        else:
            record = await other.current(name, str(record_id))
            listing = Listing([record] if record else [])
        await other._keep(name, listing)
        return other

    def _is_whole(self, name: str) -> bool:
        return name in self.snapshots and self.snapshots[name].searched is None

    async def _keep(self, name: str, listing: Listing) -> Snapshot:
        echoes = await self.db.read(lambda connection: read_echoes(connection, self.caller, name))
        self.snapshots[name] = await asyncio.to_thread(Snapshot, self.shape(name), listing, echoes)
        return self.snapshots[name]

    async def _search(self, snapshot: Snapshot, search: Search, others: Sequence[Search]) -> None:
        """Adds what a search finds or, if it does not find its key, what its other spellings do."""
        shape = snapshot.shape
        for each in (search, *others):
            listing = await self._list_part(shape, each)
            snapshot.add(
                [record for record in listing.records if shape.id_of(record) not in snapshot.records]
            )
            snapshot.cut_off = snapshot.cut_off or listing.reason
            if any(loose(search_for(shape, record)) == loose(each) for record in listing.records):
                break
        if snapshot.searched is not None:
            snapshot.searched.add(search)

    async def _list_part(self, shape: Shape, search: Search) -> Listing:
        """Reads what a search finds. Nothing lies under a parent that is gone, whatever its list answers."""
        if not shape.parents:
            return await list_part(self.gateway, self.caller, shape, search, _PAGES_OF_A_SEARCH)
        try:
            return await list_part(self.gateway, self.caller, shape, search)
        except UpstreamError:
            *outer, (last, own) = search.parents
            parent = self.shape(shape.field(last).rule.ref or "")
            if await self.current(parent.name, parent.id_of(dict(outer) | {parent.resource.id: own}) or ""):
                raise
            return Listing([])


def _referenced(field: Field, records: Sequence[Record]) -> set[str]:
    return {as_text(value) for record in records for value in field.listed(record)}


def _searches(snapshot: Snapshot, keys: Sequence[Record]) -> dict[Search, list[Search]] | None:
    """Returns the searches yet to be made, each with its other spellings, or None if none will do."""
    shape, respelled, found = snapshot.shape, snapshot.respellings(), {}
    for key in keys:
        if (search := search_for(shape, key)) is None:
            return None
        if search not in (snapshot.searched or ()):
            stored = dict(key)
            for name in shape.key:
                stored |= respelled.get((name, loose(key.get(name))), {})
            others = dict.fromkeys([search_for(shape, stored), search_for(shape, key, loose)])
            found[search] = [other for other in others if other and other != search]
    return found
