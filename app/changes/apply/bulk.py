"""Puts many creates into one request to a `bulk` route, and reads each row's outcome from its reply."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...core.calls import Call, Record
from ...core.phrases import Phrase, joined
from ...packs.pack import Pack
from ...records.reader import Reader
from ...records.shape import Shape
from ...records.values import at
from ...upstream.replies import WriteResult, explanation, pick
from ..model import Item

BATCH_REFUSED = "batch_refused"
"""The code of an unknown item whose batch was refused. It has failed, unless its record is then seen."""
_NO_RESULT = Phrase(
    "The reply to its batch does not say what became of this row.",
    "일괄 요청의 응답에 이 행의 결과가 없습니다.",
)
_WITH_OTHERS = Phrase(
    "The batch that held this row was refused. A retry sends each row on its own.",
    "이 행이 포함된 일괄 요청이 거부되었습니다. 다시 시도하면 한 행씩 보냅니다.",
)


def may_join(reader: Reader, batch: Sequence[Item], item: Item) -> bool:
    """Says whether `item` can travel in one request with the items before it."""
    first = batch[0]
    if first.resource is None or (item.resource, item.path) != (first.resource, first.path):
        return False
    shape = reader.shape(first.resource)
    if shape.resource.bulk is None or len(batch) >= shape.resource.bulk.size:
        return False
    # A row that failed once goes alone, so that a bad row cannot take good ones down with it twice.
    return max(item.needs, default=-1) < first.index and all(
        each.action == "create" and not (each.attempt or each.wanted.query) and shape.key_of(each.body)
        for each in (first, item)
    )


def call_for(reader: Reader, batch: Sequence[Item]) -> Call:
    """Returns the one request that carries the items."""
    first, pack = batch[0], reader.gateway.pack
    if len(batch) == 1:
        return first.call
    resource = pack.resource(first.resource or "")
    assert resource.bulk and resource.create and reader.caller.channel
    route = pack.route(resource.bulk.create)
    values = pack.route(resource.create).match(first.call.path) or {}
    rows = [at(item.call.body, resource.wrap) if resource.wrap else item.call.body for item in batch]
    name = resource.bulk.wrap or _list_field(pack, resource.bulk.create)
    path = route.fill(values | pack.channel_values(reader.caller.channel))
    return Call(route.method, path, body={name: rows} if name else rows)


def results_for(reader: Reader, batch: Sequence[Item], result: WriteResult) -> list[WriteResult]:
    """Returns each item's result. A row counts as written only if the reply holds its record or its ID."""
    shape, hidden = reader.shape(batch[0].resource or ""), reader.gateway.pack.config.hide
    assert shape.resource.bulk
    rows = pick(shape.resource.bulk.results, result.data)
    rows = rows if isinstance(rows, list) else result.data if isinstance(result.data, list) else []
    if is_refusal(result):
        own = rows if len(rows) == len(batch) else [result.data] * len(batch)
        reasons = (_refused(row, hidden) if row else "" for row in own)
        return [replace(result, reason=joined([_WITH_OTHERS, reason])) for reason in reasons]
    if result.outcome not in ("done", "failed"):
        return [result] * len(batch)
    results = []
    for item, row in zip(batch, _in_order(shape, batch, rows), strict=True):
        written = row is not None and shape.from_reply(row, item.after) is not None
        failed = row is not None and _is_error(row, item.body, shape, written)
        if written == failed:
            reason = result.reason or _NO_RESULT
            results.append(WriteResult("unknown", result.status, reason=reason))
        else:
            why = _refused(row, hidden) if failed else None
            results.append(WriteResult("failed" if failed else "done", result.status, row, why))
    return results


def is_refusal(result: WriteResult) -> bool:
    """Says whether a whole batch was refused. The API may still have written the rows before a bad one."""
    return result.outcome == "failed" and (result.status or 0) >= 300


def _in_order(shape: Shape, batch: Sequence[Item], rows: list[Any]) -> list[Record | None]:
    """Returns each item's entry of the reply: by its key or, where the reply keeps the order, by position."""
    entries = [
        row if isinstance(row, dict) else {shape.resource.id: row} if row and row is not True else None
        for row in rows
    ]
    places = {shape.key_of(item.body): place for place, item in enumerate(batch)}
    found: dict[int, Record | None] = {}
    in_order = len(entries) == len(batch)
    for position, entry in enumerate(entries):
        record = entry and shape.from_reply(entry, batch[0].after)
        if record and (place := places.get(shape.key_of(record))) is not None:
            found[place] = entry
            in_order &= place == position
    return entries if in_order else [found.get(place) for place in range(len(batch))]


def _is_error(row: Record, sent: Record, shape: Shape, written: bool) -> bool:
    said = {
        name: value for name, value in row.items() if not (written and (name in sent or name in shape.fields))
    }
    status = said.get("status", said.get("status_code"))
    bad_status = status in ("error", "failed") or (isinstance(status, int) and status >= 400)
    declared = pick(shape.resource.success, row) if shape.resource.success and not written else None
    flags = (said.get("ok"), said.get("success"), declared)
    return bool(said.get("error") or said.get("errors") or bad_status or any(flag is False for flag in flags))


def _refused(row: Any, hidden: Sequence[str]) -> Phrase:
    end = explanation(row, hidden)
    return Phrase(f"The API said{end}", f"API의 응답{end}")


def _list_field(pack: Pack, route: str) -> str | None:
    """Returns the name of the one list in the route's body, where the spec describes an object."""
    operation = pack.spec.operation(pack.route(route)) if pack.spec else None
    fields = pack.spec.schemas.properties(operation.body_schema) if pack.spec and operation else {}
    lists = [name for name, schema in fields.items() if schema.get("type") == "array"]
    return lists[0] if len(lists) == 1 else None
