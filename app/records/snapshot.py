"""A channel's records as they were read, found by ID or by key."""

import asyncio
import copy
from collections.abc import Collection, Iterable

from ..core.calls import Record
from ..core.errors import Conflict
from ..core.identity import Caller
from ..core.phrases import Phrase, joined
from ..storage.database import Database
from ..upstream.gateway import Gateway
from .echoes import read_echoes
from .listing import Listing, get_record, list_records
from .shape import Key, Shape
from .values import same


class Snapshot:
    def __init__(self, shape: Shape, listing: Listing, echoes: dict[str, Record]) -> None:
        self.shape = shape
        self.records: dict[str, Record] = {}
        self._cut_off = (
            None
            if listing.complete
            else listing.reason or Phrase("it was cut off", "목록이 중간에 끊겼습니다")
        )
        self._echoes = echoes
        self._by_key: dict[Key, tuple[str, ...]] = {}
        for number, record in enumerate(listing.records):
            record_id = shape.id_of(record)
            self.put(f"#{number}" if record_id is None else record_id, record)

    def copy(self) -> "Snapshot":
        other = copy.copy(self)
        other.records, other._by_key = dict(self.records), dict(self._by_key)
        return other

    def put(self, record_id: str, record: Record) -> None:
        self.remove(record_id)
        self.records[record_id] = record
        for key in self._keys(record_id):
            self._by_key[key] = (*self._by_key.get(key, ()), record_id)

    def remove(self, record_id: str) -> None:
        if record_id in self.records:
            for key in self._keys(record_id):
                self._by_key[key] = tuple(each for each in self._by_key[key] if each != record_id)
            del self.records[record_id]

    def matching(self, values: Record, but: Collection[str | None] = ()) -> list[str]:
        """Returns the IDs with that key. Those that spell it alike win over those that differ in case."""
        key = self.shape.key_of(values)
        found = [each for each in self._by_key.get(key, ()) if each not in but] if key else []
        if len(found) < 2:
            return found
        spelled = self.shape.key_values(values)
        return [each for each in found if same(spelled, self.shape.key_values(self.records[each]))] or found

    def differences(self, values: Record, record_id: str, *, by_key: bool = False) -> list[str]:
        """Returns the fields that differ, other than by formatting that the API applied to our last write."""
        names = self.shape.differences(values, self.records[record_id])
        if by_key:
            names = [name for name in names if name not in self.shape.resource.key]
        return self.shape.differences({name: values[name] for name in names}, self._as_written(record_id))

    def require_complete(self) -> None:
        if self._cut_off:
            name = self.shape.name
            risk = Phrase(
                f"The list of {name} could not be read to its end, so a record that exists "
                "might be created again.",
                f"{name} 목록을 끝까지 읽지 못해, 이미 있는 레코드를 또 만들 위험이 있습니다.",
            )
            raise Conflict("listing_incomplete", joined([risk, self._cut_off]))

    def _as_written(self, record_id: str) -> Record:
        record, echo = self.records[record_id], self._echoes.get(record_id)
        if not echo:
            return record
        return record | {
            name: sent for name, (sent, stored) in echo.items() if same(stored, record.get(name))
        }

    def _keys(self, record_id: str) -> set[Key]:
        keys = {self.shape.key_of(self.records[record_id])}
        if record_id in self._echoes:
            keys.add(self.shape.key_of(self._as_written(record_id)))
        return {key for key in keys if key}


class Reader:
    """Reads each list of one channel once."""

    def __init__(self, db: Database, gateway: Gateway, caller: Caller) -> None:
        self.db = db
        self.gateway = gateway
        self.caller = caller
        self.snapshots: dict[str, Snapshot] = {}
        self._shapes: dict[str, Shape] = {}
        self._listing = asyncio.Lock()

    def shape(self, name: str) -> Shape:
        if name not in self._shapes:
            self._shapes[name] = Shape(self.gateway.pack, name)
        return self._shapes[name]

    async def snapshot(self, name: str) -> Snapshot:
        async with self._listing:
            if name not in self.snapshots:
                listing = await list_records(self.gateway, self.caller, name)
                echoes = await self.db.read(lambda connection: read_echoes(connection, self.caller, name))
                self.snapshots[name] = await asyncio.to_thread(Snapshot, self.shape(name), listing, echoes)
        return self.snapshots[name]

    async def current(self, name: str, record_id: str) -> Record | None:
        """Returns the record as it is now or, where the API has no route for that, as it was listed."""
        if self.shape(name).resource.get:
            return await get_record(self.gateway, self.caller, name, record_id)
        snapshot = await self.snapshot(name)
        if record_id not in snapshot.records:
            snapshot.require_complete()
        return snapshot.records.get(record_id)

    async def fill_in(self, name: str, record_ids: Iterable[str]) -> None:
        """Replaces listed records, which may be summaries, by whole ones."""
        snapshot, queue = await self.snapshot(name), iter(record_ids)

        async def work() -> None:
            for record_id in queue:
                if record := await self.current(name, record_id):
                    snapshot.put(record_id, snapshot.records.get(record_id, {}) | record)
                else:
                    snapshot.remove(record_id)

        workers = [asyncio.create_task(work()) for _ in range(self.gateway.pack.config.writes.concurrency)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
