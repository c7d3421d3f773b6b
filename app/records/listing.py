"""Reads the records of a pack's resources, in the caller's channel."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

from ..core.calls import Call, Record
from ..core.errors import BadInput, Blocked, UpstreamError
from ..core.identity import Caller
from ..core.phrases import Phrase, joined
from ..upstream.gateway import Gateway
from ..upstream.paging import Listing, Pager, Read
from ..upstream.replies import Reply, pick
from .filters import DAY, Wanted, spelled, start_of_day
from .finding import Search, limited
from .shape import Shape, shape_of

__all__ = ["Listing", "for_each", "get_record", "list_part", "list_records", "read_one"]

T = TypeVar("T")


async def list_records(
    gateway: Gateway, caller: Caller, resource_name: str, wanted: Wanted | None = None
) -> Listing:
    """Reads every page, and raises UpstreamError if one fails: an unread list is never an empty one.

    With `wanted`, the listing is complete if it has all of those records. Where the pack limits a list to
    its last days and `wanted` has no start, only those days are read, and the listing is not complete.
    """
    shape = shape_of(gateway.pack, resource_name)
    declared = shape.resource.filter
    if not (declared and declared.days) or (wanted and wanted.since):
        return await _list_wanted(gateway, caller, shape, wanted)
    wanted = wanted or Wanted()
    since = start_of_day(min(filter(None, [wanted.until, datetime.now(UTC)]))) - declared.days * DAY
    listing = await _list_wanted(gateway, caller, shape, replace(wanted, since=since))
    start = f"'{since:%Y-%m-%d}'" if declared.format.startswith("date") else spelled(since, declared)
    condition = f"{declared.time} >= {start}"
    reason = Phrase(
        f"Only the {shape.name} since {since:%Y-%m-%d} were read. For another period, query with a "
        f"condition such as WHERE {condition}.",
        f"{since:%Y-%m-%d} 이후의 {shape.name}만 읽었습니다. 다른 기간은 WHERE {condition} 같은 조건으로 "
        "조회하세요.",
    )
    return replace(listing, complete=False, reason=joined([listing.reason or "", reason]))


async def _list_wanted(gateway: Gateway, caller: Caller, shape: Shape, wanted: Wanted | None) -> Listing:
    if not shape.parents:
        return await list_part(gateway, caller, shape, Search(), wanted=wanted)
    *outer, last = shape.parents
    parent = shape_of(gateway.pack, shape.field(last).rule.ref or "")
    parents = await list_records(gateway, caller, parent.name)
    searches = [
        Search((*((name, record[name]) for name in outer), (last, record[parent.resource.id])))
        for record in parents.records
        if parent.id_of(record)
    ]
    parts: dict[Search, Listing] = {}

    async def read(search: Search) -> None:
        parts[search] = await list_part(gateway, caller, shape, search, wanted=wanted)

    await for_each(gateway, searches, read)
    records = [record for search in dict.fromkeys(searches) for record in parts[search].records]
    cut = next((each for each in (parents, *parts.values()) if not each.complete), parents)
    return Listing(records, cut.complete, cut.reason)


async def list_part(
    gateway: Gateway,
    caller: Caller,
    shape: Shape,
    search: Search,
    requests: int | None = None,
    wanted: Wanted | None = None,
) -> Listing:
    """Reads the part of a list that `search` names. Raises TooLong if it needs more than `requests`."""
    config, resource, under = gateway.pack.config, shape.resource, dict(search.parents)
    first = _call(caller, shape, resource.list, under=under)
    read: Read = partial(gateway.read, caller, validate=False)
    if resource.single:
        return Listing([_record(shape, await read(first), resource.items or resource.record)])
    paging = resource.paging or config.paging
    if requests is not None:
        read = limited(read, requests, paging, resource.items)

    declared = resource.filter
    query = dict(search.query) | (wanted.query(declared) if wanted and declared else {})

    async def read_page(call: Call) -> Reply:
        if paging and paging.send_in == "body" and query:
            return await read(replace(call, body=call.body | query))
        return await read(replace(call, query=call.query | query))

    pager = Pager(shape.name, first, paging, resource.items, resource.id)
    if wanted and declared:
        is_past = partial(wanted.is_before, declared=declared) if declared.newest_first else None
        listing = await pager.read_all(read_page, is_past, wanted.most)
        listing = replace(listing, records=await asyncio.to_thread(wanted.kept, listing.records, declared))
    else:
        listing = await pager.read_all(read_page)
    if not resource.fields:
        return listing
    records = await asyncio.to_thread(lambda: [shape.read(record, under) for record in listing.records])
    return replace(listing, records=records)


async def get_record(
    gateway: Gateway, caller: Caller, resource_name: str, record_id: object
) -> Record | None:
    """Reads one record. Returns None when the API says that there is no such record."""
    return (await read_one(gateway, caller, shape_of(gateway.pack, resource_name), record_id))[0]


async def read_one(
    gateway: Gateway, caller: Caller, shape: Shape, record_id: object
) -> tuple[Record | None, Reply]:
    """Reads one record as `get_record` does, and also returns the reply that held it."""
    if shape.resource.get is None:
        raise BadInput(
            "no_get_route",
            Phrase(
                f"The pack gives {shape.name} no `get` route.",
                f"팩에 {shape.name}의 `get` 경로가 없습니다.",
            ),
        )
    reply = await gateway.read(caller, _call(caller, shape, shape.resource.get, record_id), validate=False)
    if reply.status in (404, 410):
        return None, reply
    record = _record(shape, reply, shape.resource.record)
    return {**shape.parents_in(str(record_id)), **record}, reply


async def for_each(gateway: Gateway, items: Iterable[T], read: Callable[[T], Awaitable[None]]) -> None:
    """Runs `read` on each item, as many at a time as the pack allows writes. An error ends them all."""
    queue = iter(items)

    async def work() -> None:
        for item in queue:
            await read(item)

    workers = [asyncio.create_task(work()) for _ in range(gateway.pack.config.writes.concurrency)]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()


def _call(
    caller: Caller, shape: Shape, route: str, record_id: object = None, under: Record | None = None
) -> Call:
    if caller.channel is None:
        raise Blocked(
            "no_channel",
            Phrase(
                "This chat has no channel yet. Select one first.",
                "이 대화에는 아직 채널이 없습니다. 먼저 채널을 선택해 주세요.",
            ),
        )
    return Call(*shape.path(route, caller.channel, record_id, under))


def _record(shape: Shape, reply: Reply, expression: str | None) -> Record:
    name = shape.name
    if not reply.ok:
        raise UpstreamError(
            "upstream_error",
            joined([Phrase(f"Could not read {name}.", f"{name} 조회에 실패했습니다."), reply.reason or ""]),
        )
    record = pick(expression, reply.data) if expression else shape.unwrapped(reply.data)
    if not isinstance(record, dict):
        place = (
            Phrase(f"at `{expression}`", f"`{expression}` 부분")
            if expression
            else Phrase("as a whole", "전체")
        )
        raise UpstreamError(
            "unexpected_reply",
            Phrase(
                f"Could not read {name}: the reply {place} is not a record.",
                f"{name} 조회에 실패했습니다. 응답({place.ko})이 레코드가 아닙니다.",
            ),
        )
    return shape.read(record)
