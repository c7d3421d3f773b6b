"""Finds how one resource differs between two channels. Records are paired by key, since IDs never agree."""

import asyncio
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...core.calls import Record
from ...core.identity import Caller
from ...core.phrases import Language, Phrase, localize
from ...guardrails.redaction import hide_fields
from ...packs.hooks import Hooks
from ...records.reader import Reader
from ...records.shape import Shape
from ...records.values import as_text, is_empty, same
from ...records.whole import read_shown
from ...storage.database import Database
from ...upstream.gateway import Gateway
from ..resources import require_whole

_TIMESTAMP = re.compile(r"(created|updated|modified)_?(at|on)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class PortableRecord:
    """The part of a record that means the same in any channel."""

    id: str | None
    label: str
    values: Record
    masked: frozenset[str]
    """The fields from inside which something hidden was taken."""


@dataclass(frozen=True, slots=True)
class Pair:
    a: PortableRecord
    b: PortableRecord
    fields: Sequence[str]
    described: Sequence[Sequence[Phrase]]
    """The differences in the pack's own words, if it has any for this resource."""

    def details(self, language: Language) -> Iterator[Sequence[Any]]:
        """Yields each smallest part that differs, with both values: in words, or else by its path."""
        yield from ([localize(text, language) for text in line] for line in self.described)
        for name in () if self.described else self.fields:
            yield from _leaves(name, self.a.values.get(name), self.b.values.get(name))


@dataclass(slots=True)
class Difference:
    resource: str
    only_a: list[PortableRecord] = field(default_factory=list)
    only_b: list[PortableRecord] = field(default_factory=list)
    changed: list[Pair] = field(default_factory=list)
    same: int = 0


async def compare(db: Database, gateway: Gateway, resource: str, a: Caller, b: Caller) -> Difference:
    """Compares a resource in two channels. A cut-off list is an error: an unread record is not missing."""
    shape = Shape(gateway.pack, resource)
    first, second = [await read_portable(Reader(db, gateway, caller), shape) for caller in (a, b)]
    return await asyncio.to_thread(pair_up, shape, gateway.pack.hooks, first, second)


async def read_portable(reader: Reader, shape: Shape) -> list[PortableRecord]:
    """Reads a resource's records, without what belongs to their channel alone."""
    gateway, records = reader.gateway, await read_shown(reader, shape.name)
    require_whole(shape.name, records.cut_off)
    key = {shape.field(path).steps[0] for path in shape.key}
    local = {shape.resource.id, *shape.resource.read_only, *gateway.pack.channel_parameters}

    def portable(name: str) -> bool:
        if shape.described:
            return name in shape.fields and name not in local and not shape.fields[name].get("writeOnly")
        return not (name in local or _TIMESTAMP.fullmatch(name))

    def stripped(record_id: str) -> PortableRecord:
        stored, hidden = records.stored[record_id], gateway.pack.config.hide
        values = {
            name: shape.paths[name].writable(value) if name in shape.paths else value
            for name, value in records.shown[record_id].items()
            if name in key or portable(name)
        }
        masked = frozenset(name for name in values if hide_fields(stored[name], hidden) != stored[name])
        own = shape.id_of(stored)
        return PortableRecord(own, shape.label(values) or own or "", values, masked)

    return await asyncio.to_thread(lambda: list(map(stripped, records.shown)))


def pair_up(shape: Shape, hooks: Hooks, a: list[PortableRecord], b: list[PortableRecord]) -> Difference:
    difference = Difference(shape.name)

    def content(record: PortableRecord) -> object:
        return as_text({name: value for name, value in record.values.items() if not is_empty(value)})

    def key(record: PortableRecord) -> object:
        return () if shape.resource.single else shape.key_of(record.values) or content(record)

    # Equal records go first, so that of two with one key, the right one is left over.
    for identity in (content, key):
        waiting: dict[object, deque[PortableRecord]] = defaultdict(deque)
        for each in b:
            waiting[identity(each)].append(each)
        unpaired = []
        for one in a:
            if not (partners := waiting[identity(one)]):
                unpaired.append(one)
                continue
            other = partners.popleft()
            mine = {n: one.values.get(n) for n in one.values | other.values if n not in shape.key}
            if fields := shape.differences(mine, other.values):
                described = hooks.differences(shape.name, one.values, other.values)
                difference.changed.append(Pair(one, other, fields, described))
            else:
                difference.same += 1
        a, b = unpaired, [each for left in waiting.values() for each in left]
    difference.only_a, difference.only_b = a, b
    return difference


def _leaves(path: str, a: Any, b: Any) -> Iterator[tuple[str, Any, Any]]:
    found: list[tuple[str, Any, Any]] = []
    if isinstance(a, dict) and isinstance(b, dict):
        found = [(f"{path}.{name}", a.get(name), b.get(name)) for name in a | b]
    elif isinstance(a, list) and isinstance(b, list):
        first, second = _by_id(a), _by_id(b)
        found = [(f"{path}[{name}]", first.get(name), second.get(name)) for name in first | second]
    parts = [part for part in found if not same(part[1], part[2])]
    for part in parts:
        yield from _leaves(*part)
    if not parts:
        yield path, a, b


def _by_id(items: list[Any]) -> dict[str, Any]:
    named = {as_text(item["id"]): item for item in items if isinstance(item, dict) and "id" in item}
    return named if len(named) == len(items) else {str(place): item for place, item in enumerate(items)}
