"""Looks at the channel just before a write, and just after one whose answer said too little."""

import asyncio
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...core.calls import Record
from ...core.errors import BadInput, UpstreamError
from ...core.phrases import Phrase
from ...records.reader import Reader
from ...records.shape import Shape
from ...records.values import is_empty, resembles, same
from .. import ledger
from ..model import WORDS, Item, Status
from ..plan import new_ids


class Verdict(NamedTuple):
    """Why an item is not sent."""

    status: Status
    code: str | None
    reason: str


async def before_sending(reader: Reader, item: Item, needed: Sequence[Item]) -> Verdict | None:
    if item.resource is None:
        return None
    shape = reader.shape(item.resource)
    if item.action == "create":
        return await _before_creating(reader, shape, item)
    assert item.record_id is not None and item.before is not None
    try:
        now = await reader.current(shape.name, item.record_id, item.before)
    except UpstreamError as error:
        if not _concerns_one_record(shape, error):
            raise
        return Verdict("failed", "unreadable", error.detail)
    if now is None and item.action == "delete":
        return Verdict(
            "unchanged", None, Phrase("The record was already gone.", "레코드가 이미 삭제되어 있었습니다.")
        )
    if now is None:
        return Verdict(
            "failed",
            "conflict",
            Phrase("The record was deleted after the preview.", "미리보기 이후에 레코드가 삭제되었습니다."),
        )
    # After an earlier item has written this record, the before-image is a forecast, which lacks defaults.
    is_forecast = any(
        (other.resource, other.record_id) == (item.resource, item.record_id) for other in needed
    )
    # A list and a single read may give a field in different forms, or not at all.
    drift = shape.drift({name: value for name, value in item.before.items() if name in now}, now, item.body)
    if drift and shape.resource.get and not is_forecast:
        listed = await _as_listed(reader, shape, item)
        drift = [
            n
            for n in drift
            if type(now[n]) is type(listed.get(n)) or not _is_listed_form(item, listed, now, n)
        ]
    drift += await _set_since(reader, shape, item, now, is_forecast)
    if not drift:
        return None
    if item.action == "update" and not shape.differences(item.body, now):
        return Verdict(
            "unchanged",
            None,
            Phrase(
                "The record had been changed in this way already.",
                "레코드가 이미 같은 내용으로 변경되어 있었습니다.",
            ),
        )
    return Verdict(
        "failed",
        "conflict",
        Phrase(
            f"The record was changed after the preview: {', '.join(drift)}.",
            f"미리보기 이후에 레코드가 변경되었습니다: {', '.join(drift)}.",
        ),
    )


async def _set_since(reader: Reader, shape: Shape, item: Item, now: Record, is_forecast: bool) -> list[str]:
    """Returns the fields that were set since the preview, allowing for a before-image that is a summary."""
    watched = item.changed if is_forecast else dict.fromkeys([*item.changed, *shape.fields])
    names = [name for name in watched if name not in (item.before or {}) and not is_empty(now.get(name))]
    was_read_whole = item.action == "delete" or shape.replaces or not shape.resource.get
    if was_read_whole or set(names) <= set(item.changed):
        return names
    listed = await _as_listed(reader, shape, item)
    return [name for name in names if name in item.changed or name in listed]


async def _as_listed(reader: Reader, shape: Shape, item: Item) -> Record:
    return (await reader.covering(shape.name, [item.before or {}])).records.get(item.record_id or "", {})


def _concerns_one_record(shape: Shape, error: UpstreamError) -> bool:
    """Whether only one record is unreadable, which must not hold up the items behind it."""
    return bool(shape.resource.get) and error.code not in ("upstream_unreachable", "rate_limited")


def _is_listed_form(item: Item, listed: Record, now: Record, name: str) -> bool:
    """Whether a field differs only in form, as when a list gives an owner's ID and a read the owner."""
    both_set = listed.get(name) is not None and now[name] is not None
    return both_set and same((item.before or {}).get(name), listed[name])


async def _before_creating(reader: Reader, shape: Shape, item: Item) -> Verdict | None:
    if shape.key_of(item.body) is None:
        return None
    snapshot = await reader.covering(shape.name, [item.body])
    snapshot.require_complete(item.body)
    found = snapshot.matching(item.body, but=item.wanted.beside)
    if not found:
        return None
    if shape.resource.get and any(name not in snapshot.records[found[0]] for name in item.body):
        await reader.fill_in(shape.name, found)
    for record_id in found:
        if record_id in snapshot.records and not snapshot.differences(item.body, record_id, by_key=True):
            item.result = snapshot.records[record_id]
            item.record_id = shape.id_of(item.result)
            return Verdict(
                "unchanged",
                None,
                Phrase(
                    "The same record was created after the preview.",
                    "미리보기 이후에 같은 레코드가 만들어졌습니다.",
                ),
            )
    return Verdict(
        "failed",
        "conflict",
        Phrase(
            "A different record with this key was created after the preview.",
            "미리보기 이후에 키가 같은 다른 레코드가 만들어졌습니다.",
        ),
    )


def resolve(reader: Reader, change_id: str, item: Item, needed: Sequence[Item]) -> Verdict | None:
    """Puts the IDs that earlier items made into the request, and their results into its before-image."""
    ids: dict[str, Any] = {}
    for other in needed:
        if other.status not in ("done", "unchanged"):
            return Verdict(
                "skipped",
                "dependency",
                Phrase(
                    f"It needs item {other.index}, which is {other.status}.",
                    f"먼저 필요한 {other.index}번 항목이 '{WORDS[other.status].ko}' 상태입니다.",
                ),
            )
        if other.index in item.references:
            name = reader.shape(other.resource).resource.id if other.resource else "id"
            if (made := (other.result or {}).get(name)) is None:
                return Verdict(
                    "failed",
                    "no_id",
                    Phrase(
                        f"The API did not say which ID item {other.index} got.",
                        f"API가 {other.index}번 항목의 ID를 알려 주지 않았습니다.",
                    ),
                )
            ids[new_ids.token(change_id, other.index)] = made
    if ids:
        call = new_ids.resolved(item.call, ids)
        try:
            reader.gateway.check(reader.caller, call)
        except BadInput:
            ids = {token: str(made) for token, made in ids.items()}
            call = new_ids.resolved(item.call, ids)
        item.path, item.wanted.query = call.path, call.query or None
        item.body, item.request = new_ids.replaced([item.body, item.request], ids)
        item.wanted.values = new_ids.replaced(item.wanted.values, ids)
        item.before, item.references = new_ids.replaced(item.before, ids), ()
        if item.record_id:
            item.record_id = "/".join(str(ids.get(part, part)) for part in item.record_id.split("/"))
    for other in needed:
        if (
            item.before
            and other.result
            and (other.resource, other.record_id) == (item.resource, item.record_id)
        ):
            item.before = item.before | other.result
    return None


def learn_from_reply(reader: Reader, item: Item, data: Any) -> None:
    if item.resource is None:
        item.result = data if isinstance(data, dict) else None
    elif item.action != "delete":
        shape = reader.shape(item.resource)
        if (record := shape.from_reply(data, item.after)) is not None:
            learn(shape, item, record)


def learn(shape: Shape, item: Item, record: Record) -> None:
    """Keeps the record that a write left behind, and how the API respelled what was sent."""
    item.result = record
    if item.action == "create":
        item.record_id = shape.id_of(record)
    respelled = [name for name in shape.differences(item.body, record) if name in record]
    item.echo = {name: [item.body[name], record[name]] for name in respelled} or None


async def look_up(reader: Reader, items: Sequence[Item]) -> list[Item]:
    """Returns those of `items` whose write can be seen in the channel. Not seeing one proves nothing."""
    seen, made = [], {}
    for number, item in enumerate(items):
        if number % 200 == 0:
            await asyncio.sleep(0)
        if item.resource is None:
            continue
        shape = reader.shape(item.resource)
        if item.action == "create":
            if shape.name not in made:
                made[shape.name] = await _created(reader, shape.name)
            snapshot = await reader.covering(shape.name, [item.body])
            found = [i for i in snapshot.matching(item.body, item.wanted.beside) if i not in made[shape.name]]
            record = snapshot.records[found[0]] if len(found) == 1 else None
            landed = record is not None and resembles(*map(shape.comparable, (item.body, record)))
        else:
            assert item.record_id is not None
            try:
                record = await reader.current(shape.name, item.record_id, item.after or item.before)
            except UpstreamError as error:
                if not _concerns_one_record(shape, error):
                    raise
                continue
            landed = record is None if item.action == "delete" else _shows_update(shape, item, record)
        if landed:
            if record is not None:
                learn(shape, item, record)
            seen.append(item)
    return seen


async def _created(reader: Reader, name: str) -> set[str]:
    return await reader.db.read(lambda connection: ledger.created(connection, reader.caller, name))


def _shows_update(shape: Shape, item: Item, record: Record | None) -> bool:
    before, sent, now = map(shape.comparable, (item.before or {}, item.body, record or {}))
    return record is not None and all(
        resembles(sent[name], now.get(name)) and not same(before.get(name), now.get(name))
        for name in item.changed
    )
