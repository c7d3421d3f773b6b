"""Reads all of a resource as a person sees it, for an export, a comparison or a query."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from ..core.calls import Record
from ..core.errors import UpstreamError
from ..core.phrases import Phrase
from ..guardrails.redaction import hide_fields
from .names import Names
from .reader import Reader
from .shape import Shape
from .snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class ShownRecords:
    """A resource's records by ID. A record that the API lists without an ID is under `#` and its place."""

    shape: Shape
    stored: dict[str, Record]
    """As the engine holds them, with IDs for references."""
    shown: dict[str, Record]
    """With names and labels, and without the hidden fields."""
    cut_off: Phrase | None
    """Why these are not all the records."""


async def read_shown(
    reader: Reader,
    name: str,
    is_needed: Callable[[str], bool] = bool,
    found_whole: set[frozenset[str]] | None = None,
) -> ShownRecords:
    """Reads every record with each field that `is_needed`, and the records that they refer to.

    Reads of one resource in many channels share `found_whole`, the fields of the listed records that proved
    to lack nothing. A channel whose list gives the same fields then needs no request to find that out.
    """
    snapshot = await reader.snapshot(name)
    shape = snapshot.shape
    if await _are_summaries(reader, snapshot, is_needed, set() if found_whole is None else found_whole):
        await reader.fill_in(name, [i for i, record in snapshot.records.items() if shape.id_of(record)])
    stored = dict(snapshot.records)
    await reader.read_referenced(shape, list(stored.values()))

    def show() -> dict[str, Record]:
        names, hidden = Names(reader), reader.gateway.pack.config.hide
        shown = {}
        for record_id, record in stored.items():
            without = hide_fields(named := names.shown(shape, record), hidden)
            # Most records hide nothing, and a copy of each would take as much memory again.
            shown[record_id] = named if without == named else without
        return shown

    return ShownRecords(shape, stored, await asyncio.to_thread(show), snapshot.cut_off)


async def _are_summaries(
    reader: Reader, snapshot: Snapshot, is_needed: Callable[[str], bool], found_whole: set[frozenset[str]]
) -> bool:
    """Tells whether the list leaves fields out, as many APIs do, by reading its first record whole."""
    shape, first = snapshot.shape, next(iter(snapshot.records.values()), {})
    if not (shape.resource.get and (record_id := shape.id_of(first))):
        return False
    required = [name for name in shape.required if not shape.fields.get(name, {}).get("writeOnly")]
    required = list(filter(is_needed, required))
    if any(name not in record for record in snapshot.records.values() for name in required):
        return True
    if frozenset(first) in found_whole:
        return False
    with suppress(UpstreamError):
        whole = await reader.current(shape.name, record_id) or {}
        absent = (name for name in whole if name not in first and is_needed(name))
        if any(name in shape.fields or not shape.described for name in absent):
            return True
        if whole:
            found_whole.add(frozenset(first))
    return False
