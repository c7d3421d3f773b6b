"""Reads all that a `Planner` will look at, so that planning itself does no I/O."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ...core.calls import Record
from ...core.errors import Blocked, UpstreamError
from ...records.fields import Field
from ...records.names import Misnamed, Names, naming
from ...records.reader import Reader
from ...records.referrers import read_referrers
from ...records.shape import Shape
from ...records.snapshot import Snapshot
from ...records.values import loose
from ..model import DesiredRecord
from . import new_ids

_PAGES_FOR_A_HINT = 20
"""How many requests are spent on a list that only offers near names, or gives a warning."""


async def read_for(reader: Reader, records: Sequence[DesiredRecord]) -> None:
    groups: dict[str, list[DesiredRecord]] = {}
    for wanted in (each for each in records if each.resource):
        groups.setdefault(wanted.resource or "", []).append(wanted)
    for name in groups:
        for validator in reader.gateway.pack.hooks.validators.get(name, ()):
            for needed in validator.needs:
                (await reader.snapshot(needed)).require_complete()
    for name, rows in groups.items():
        for field in reader.shape(name).references:
            await _read_named(reader, reader.shape(name), field, rows, groups.get(field.rule.ref or "", ()))
    for name, rows in groups.items():
        # An undo must not take other records with it, so it reads every list that may hold one.
        if undone := [row.expected or {} for row in rows if row.delete and row.reverses is not None]:
            await read_referrers(reader, reader.shape(name), undone)
    for name, rows in groups.items():
        await _read_own(reader, reader.shape(name), rows, groups)
    await _read_for_risks(reader, groups)


async def _read_for_risks(reader: Reader, groups: dict[str, list[DesiredRecord]]) -> None:
    """Reads what the preview's warnings need. An undo has read its own."""
    read = dict(reader.snapshots)
    for name, rows in groups.items():
        shape, snapshot, names = reader.shape(name), read[name], Names(reader)
        rows = [row for row in rows if row.reverses is None]
        deleted = (snapshot.records.get(i) for _, i in _found(names, snapshot, [r for r in rows if r.delete]))
        if records := await asyncio.to_thread(list, filter(None, deleted)):
            with suppress(UpstreamError, Blocked):
                await read_referrers(reader, shape, records, _PAGES_FOR_A_HINT)
        if not snapshot.searched:
            continue
        if await asyncio.to_thread(_has_new_key, names, snapshot, rows):
            await reader.check_case(name)
    for name, rows in groups.items():
        if reader.snapshots[name] is not read[name]:
            await _read_own(reader, reader.shape(name), rows, groups)


async def _read_named(
    reader: Reader, shape: Shape, field: Field, rows: Sequence[DesiredRecord], others: Sequence[DesiredRecord]
) -> None:
    """Reads the records that one field of `rows` names. `others` are the rows for that resource."""
    target = reader.shape(field.rule.ref or "")
    way, lenient = naming(field, target), field.rule.missing == "warn"
    given = await asyncio.to_thread(
        lambda: [row.values for row in rows if (row.named or lenient) and field.given(row.values)]
    )
    if not given:
        return
    if not field.types and not (shape.resource.find or shape.parents):
        # With no type, only the listed records say whether the field holds one name or several.
        await reader.snapshot(shape.name)
    # A name that this set takes from one record, or gives to one, cannot be looked up.
    if lenient or way[1:] or target.parents or any(other.record_id for other in others):
        await reader.snapshot(target.name)
        return
    names = Names(reader)
    wanted = await asyncio.to_thread(lambda: {n for each in given for n in names.given(shape, field, each)})
    keys = [{way[0]: spelled} for name in wanted for spelled in {name, name.rpartition(" #")[0] or name}]
    snapshot = await reader.covering(target.name, keys)
    if snapshot.searched is not None:
        coming = {loose(target.field(way[0]).given(other.values)) for other in others}
        if any(loose(name) not in coming and not names.find(field, name) for name in wanted):
            if field.rule.missing == "refuse":
                await reader.list_within(target.name, _PAGES_FOR_A_HINT)
            else:
                await reader.check_case(target.name)


async def _read_own(
    reader: Reader, shape: Shape, rows: Sequence[DesiredRecord], groups: dict[str, list[DesiredRecord]]
) -> None:
    names = Names(reader)
    if shape.resource.find or shape.parents:
        keys = await asyncio.to_thread(lambda: list(_keys(names, shape, rows)))
        ids = {row.record_id for row in rows if row.record_id and not new_ids.is_token(row.record_id)}
        renamed = (other.record_id for f in shape.references for other in groups.get(f.rule.ref or "", ()))
        is_unsure = any(row.named for row in rows) and any(renamed)
        snapshot = await (
            reader.snapshot(shape.name) if is_unsure else reader.covering(shape.name, keys, ids)
        )
    else:
        snapshot = await reader.snapshot(shape.name)
    if shape.resource.get and not shape.resource.single:
        await reader.fill_in(shape.name, await asyncio.to_thread(_too_little_known, names, snapshot, rows))
    if snapshot.searched is not None:
        # A record's twins matter to an undo, and its new key must be free.
        keys = await asyncio.to_thread(lambda: list(_keys_by_id(names, snapshot, rows)))
        if await reader.covering(shape.name, keys) is not snapshot:
            await _read_own(reader, shape, rows, groups)
            return
    if shape.named:

        def shown() -> list[Record]:
            found = [snapshot.records[i] for _, i in _found(names, snapshot, rows) if i in snapshot.records]
            return found + [row.values for row in rows if not row.named]

        await reader.read_referenced(shape, await asyncio.to_thread(shown), new_ids.is_token)
        if reader.snapshots[shape.name] is not snapshot:
            await _read_own(reader, shape, rows, groups)


def _keys(names: Names, shape: Shape, rows: Sequence[DesiredRecord]) -> Iterator[Record]:
    """Yields the keys to look for. One that refers to a record which is yet to be made finds nothing."""
    for row in rows:
        if row.record_id is not None and not shape.parents:
            continue
        with suppress(Misnamed):
            key = names.key(shape, row.values) if row.named else (row.expected or {}) | row.values
            is_new = any(map(new_ids.is_token, new_ids.strings(shape.key_values(key))))
            if shape.key_of(key) and not is_new and all(key.get(name) is not None for name in shape.parents):
                yield key


def _keys_by_id(names: Names, snapshot: Snapshot, rows: Sequence[DesiredRecord]) -> Iterator[Record]:
    shape = snapshot.shape
    for row in rows:
        if (before := snapshot.records.get(row.record_id or "")) is not None:
            after = before | _values(names, shape, row, before)
            if row.delete or shape.key_of(after) != shape.key_of(before):
                keys = (before, after)
                yield from _keys(names, shape, [DesiredRecord(shape.name, key) for key in keys])


def _has_new_key(names: Names, snapshot: Snapshot, rows: Sequence[DesiredRecord]) -> bool:
    keys = (*_keys(names, snapshot.shape, rows), *_keys_by_id(names, snapshot, rows))
    return not all(map(snapshot.matching, keys))


def _values(names: Names, shape: Shape, row: DesiredRecord, before: Record) -> Record:
    """Returns a row's values as the planner will see them, leaving the names that it cannot resolve yet."""
    with suppress(Misnamed):
        return names.stored(shape, row.values, before) if row.named else row.values
    return row.values


def _found(
    names: Names, snapshot: Snapshot, rows: Sequence[DesiredRecord]
) -> Iterator[tuple[DesiredRecord, str]]:
    """Yields each row with the ID of each record that it may be about."""
    shape = snapshot.shape
    for row in rows:
        if shape.resource.single or row.record_id:
            yield row, "" if shape.resource.single else row.record_id or ""
            continue
        try:
            key = names.key(shape, row.values) if row.named else row.values
        except Misnamed:
            continue
        for record_id in snapshot.matching(key):
            yield row, record_id


def _too_little_known(names: Names, snapshot: Snapshot, rows: Sequence[DesiredRecord]) -> set[str]:
    """Returns the IDs of records that the list leaves out, or may give only in part."""
    shape, found = snapshot.shape, set()
    for row, record_id in _found(names, snapshot, rows):
        listed = snapshot.records.get(record_id)
        if listed is None:
            if not new_ids.is_token(record_id.rpartition("/")[2]):
                found.add(record_id)
        elif shape.id_of(listed) is not None:
            whole = row.delete or (
                shape.replaces and snapshot.differences(_values(names, shape, row, listed), record_id)
            )
            given = [shape.field(path).steps[0] for path in row.values] if row.named else row.values
            needed = [*given, *(row.expected or ()), *(shape.fields if whole else ())]
            if any(name not in listed for name in needed) or (whole and not shape.described):
                found.add(record_id)
    return found
