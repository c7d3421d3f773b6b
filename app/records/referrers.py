"""Finds the records that refer to a record. Many APIs delete them with it, or clear their reference."""

from collections.abc import Iterator, Mapping, Sequence

from ..core.calls import Record
from .fields import Field
from .reader import Reader
from .shape import Shape
from .snapshot import Snapshot
from .values import as_text


async def read_referrers(
    reader: Reader, shape: Shape, records: Sequence[Record], requests: int | None = None
) -> None:
    """Reads the lists that may hold referrers. It leaves out one that needs more than `requests`."""
    for other, field in _referring_fields(reader, shape):
        if field.path in other.parents:
            under = [record | {field.path: record.get(shape.resource.id)} for record in records]
            await reader.covering(other.name, under)
        elif requests is None:
            await reader.snapshot(other.name)
        else:
            await reader.list_within(other.name, requests)


def referrers(
    reader: Reader, snapshots: Mapping[str, Snapshot], shape: Shape, record: Record
) -> Iterator[tuple[Shape, Field, str]]:
    """Yields the resource, the field and the ID of each record in `snapshots` that refers to `record`."""
    for other, field in _referring_fields(reader, shape):
        if snapshot := snapshots.get(other.name):
            for each in snapshot.referring(field, as_text(record.get(shape.resource.id))):
                is_itself = other is shape and each == shape.id_of(record)
                if not is_itself and refers_to(snapshot.records[each], field, shape, record):
                    yield other, field, each


def refers_to(referrer: Record, field: Field, shape: Shape, record: Record) -> bool:
    """Whether `field` of `referrer` holds `record`, whose ID may be unique only under its parents."""
    parents = (name for name in shape.parents if shape.id_has_parents and name in referrer)
    return as_text(record.get(shape.resource.id)) in map(as_text, field.listed(referrer)) and all(
        as_text(referrer[name]) == as_text(record.get(name)) for name in parents
    )


def _referring_fields(reader: Reader, shape: Shape) -> Iterator[tuple[Shape, Field]]:
    """Leaves out the fields with `missing: warn`, since the API does not tie those to a record."""
    for other in map(reader.shape, reader.gateway.pack.config.resources):
        for field in other.references:
            if field.rule.ref == shape.name and field.rule.missing != "warn":
                yield other, field
