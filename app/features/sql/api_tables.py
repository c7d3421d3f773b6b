"""The schema `api`: reads the resources that a statement names, and lays their records out as tables."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from ...core.calls import Record
from ...core.errors import BadInput, Conflict
from ...core.identity import Caller
from ...core.phrases import Phrase, joined
from ...core.text import storable
from ...packs.pack import Pack
from ...records.across import Unread, read_each, unread_note
from ...records.reader import Reader
from ...records.shape import Shape, shape_of
from ...records.whole import ShownRecords, read_shown
from ...tables.channels import ChannelTable
from ...tables.names import API, CHANNEL, ROW, free_name, spelled
from ...tables.sheets import MAX_COLUMNS
from ...tables.statements import Sql
from ..context import RunContext, RunServices
from .columns import Column, to_sql
from .earlier import Earlier
from .filtering import only_id, wanted_by

_RESERVED = (CHANNEL, ROW, "rowid", "oid", "_rowid_")


@dataclass
class ResourceTable:
    shape: Shape
    columns: dict[str, Column]
    records: dict[str, list[tuple[str, Record]]] = field(repr=False)
    """By channel, each row's record ID and its record as a person sees it."""

    def for_sql(self) -> ChannelTable:
        fields = [(column.field, to_sql) for column in self.columns.values()]
        rows = {
            channel: [
                (*[convert(record.get(name)) for name, convert in fields], channel) for _, record in records
            ]
            for channel, records in self.records.items()
        }
        declared = [(name, column.affinity) for name, column in self.columns.items()]
        return ChannelTable(self.shape.name, [*declared, (CHANNEL, "TEXT")], rows)


class ApiTables:
    """The records that one statement runs on. They are read as `caller`, in each of `channels`.

    A table for `writing` is never made of an incomplete list. It shows the records as each
    channel's `earlier` items will leave them.
    """

    def __init__(
        self,
        services: RunServices,
        caller: Caller,
        channels: Sequence[str],
        *,
        writing: bool = False,
        earlier: Mapping[str, Earlier] | None = None,
    ) -> None:
        self.names = list(services.pack.config.resources)
        self.channels = list(channels)
        """A channel leaves this very list once it turns out to be `unread`."""
        self.unread: Unread = {}
        self.readers = {
            each: Reader(services.db, services.gateway, replace(caller, channel=each)) for each in channels
        }
        self.tables: dict[str, ResourceTable] = {}
        self._cut_off: dict[str, list[Phrase]] = {}
        self._gateway = services.gateway
        self._pack, self._writing, self.earlier = services.pack, writing, earlier or {}

    @property
    def warnings(self) -> list[Phrase]:
        """Says what a result lacks, in words that do not grow with the channels."""
        found = [unread_note({each: problem.detail for each, problem in self.unread.items()})]
        for name, cut_off in self._cut_off.items():
            found.append(cut_off[0])
            if more := len(cut_off[1:]):
                found.append(
                    Phrase(
                        f"Other channels whose {name} were also read only in part: {more:,}.",
                        f"{name} 일부만 조회한 다른 채널: {more:,}개.",
                    )
                )
        return list(filter(None, found))

    async def load(self, names: Sequence[str], sql: Sql) -> list[ChannelTable]:
        tables = [await self.read(name, sql.mentions, sql) for name in names]
        return await asyncio.to_thread(lambda: [table.for_sql() for table in tables])

    async def read(
        self, name: str, is_needed: Callable[[str], bool], sql: Sql | None = None
    ) -> ResourceTable:
        """Reads one resource in every channel. `is_needed` says which fields must be there.

        Where the pack can filter the list, only the records that can count for `sql` are read.
        """
        if not self.channels:
            detail = Phrase(
                "This chat has no channel yet. Choose one first: /channel ID.",
                "이 대화에는 아직 채널이 없습니다. 먼저 /channel ID 로 채널을 선택하세요.",
            )
            raise BadInput("no_channel", detail)
        shape = shape_of(self._pack, name)
        found_whole: set[frozenset[str]] = set()
        part = None
        if sql and shape.resource.filter and not (self._writing and shape.allowed):
            part = await asyncio.to_thread(lambda: (wanted_by(sql, shape), only_id(sql, shape)))

        async def read_in(channel: str) -> list[tuple[str, Record]]:
            reader = self.readers[channel]
            reader.caller.principal.require_channel(channel)
            reader = await reader.apart(name, *part) if part else reader
            return await self._records(channel, await read_shown(reader, name, is_needed, found_whole))

        records, unread = await read_each(self._gateway, self.channels, read_in)
        self.unread |= unread
        self.channels[:] = records
        for table in self.tables.values():
            table.records = {each: table.records[each] for each in records}
        every = [record for rows in records.values() for _, record in rows]
        if shape.resource.filter and not every:
            # A period with no records must give no rows, not an error about a column.
            every = [dict.fromkeys(self._pack.listed_fields(name))]
        columns = await asyncio.to_thread(columns_of, shape, every)
        self.tables[name] = ResourceTable(shape, columns, records)
        return self.tables[name]

    def describe(self, name: str) -> str:
        return _outline(name, self.tables[name].columns.values())

    async def _records(self, channel: str, read: ShownRecords) -> list[tuple[str, Record]]:
        shape, shown, cut_off = read.shape, read.shown, read.cut_off
        if cut_off and self._writing:
            detail = Phrase(
                f"Nothing is proposed, because some {shape.name} could not be read.",
                f"{shape.name} 일부를 읽지 못해 변경을 제안하지 않았습니다.",
            )
            raise Conflict("listing_incomplete", joined([detail, cut_off]))
        if cut_off:
            warning = Phrase(
                f"This result is incomplete: it has only {len(shown):,} {shape.name} of channel {channel}.",
                f"불완전한 결과입니다. {channel} 채널의 {shape.name} {len(shown):,}건만 조회했습니다.",
            )
            self._cut_off.setdefault(shape.name, []).append(joined([warning, cut_off]))
        if earlier := self.earlier.get(channel):
            shown = await asyncio.to_thread(earlier.applied_to, read)
        return list(shown.items())


def for_reading(context: RunContext) -> ApiTables:
    return ApiTables(context.services, context.caller, context.journal.chat.channels)


def columns_of(shape: Shape, records: Sequence[Record] = ()) -> dict[str, Column]:
    """Returns the columns by name: the ID, the writable fields, and any other that a record has."""
    fields = dict.fromkeys([] if shape.resource.single else [shape.resource.id])
    fields |= dict.fromkeys(shape.fields)
    if declared := shape.resource.filter:
        fields |= dict.fromkeys(filter(None, [declared.time, *declared.equals]))
    for record in records:
        if not record.keys() <= fields.keys():
            fields |= dict.fromkeys(record)
    taken = set(_RESERVED)
    names = {name: free_name(storable(name), taken) for name in fields if name.casefold() not in shape.hidden}
    if len(names) > MAX_COLUMNS - 2:
        detail = Phrase(
            f"{shape.name} has more fields than SQL's {MAX_COLUMNS:,} columns.",
            f"{shape.name}의 필드가 SQL의 한도인 {MAX_COLUMNS:,}열을 넘습니다.",
        )
        raise BadInput("too_many_columns", detail)
    return {
        column: Column(shape, name, column, (record.get(name) for record in records))
        for name, column in names.items()
    }


@cache
def outlines(pack: Pack) -> dict[str, str]:
    """Returns each resource's table in one line, as far as the pack and its spec tell."""
    return {name: _outline(name, columns_of(shape_of(pack, name)).values()) for name in pack.config.resources}


def _outline(name: str, columns: Iterable[Column]) -> str:
    return f"{API}.{spelled(name)}({', '.join(column.describe() for column in columns)})"
