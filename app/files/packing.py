"""Keeps a row's cells as one line of JSON, which takes a tenth of the memory of as many `Cell` objects."""

import json
import os
import tempfile
import weakref
from array import array
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any, overload

from ..core.phrases import dump_phrase, load_phrase
from .parsed import EMPTY, Cell

Dumped = str | list[Any]
"""A cell as JSON: its text alone if it has nothing else, and "" for `EMPTY`."""

_UNWRITTEN_BYTES = 256 * 1024
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_MOMENTS: dict[str, Callable[[str], Any]] = {
    kind.__name__: kind.fromisoformat for kind in (datetime, date, time)
}


def to_json(value: Any) -> bytes:
    return _ENCODER.encode(value).encode(errors="surrogatepass")


def from_json(data: bytes) -> Any:
    return json.loads(data.decode(errors="surrogatepass"))


# A row is often read cell by cell.
_values_of: Callable[[bytes], list[Dumped]] = lru_cache(8)(from_json)


def dump_cell(cell: Cell) -> Dumped:
    value: Any = cell.value
    if cell is EMPTY or (cell.text and value is None and cell.error is None and cell.link is None):
        return cell.text
    if isinstance(value, date | time):
        value = [type(value).__name__, value.isoformat()]
    elif isinstance(value, timedelta):
        value = [value.days, value.seconds, value.microseconds]
    if cell.error is None and cell.link is None:
        return [cell.text, value]
    return [cell.text, value, cell.error and dump_phrase(cell.error), cell.link]


def load_cell(dumped: Dumped, plain: Callable[[str], Cell] = Cell) -> Cell:
    """Reverses `dump_cell`. With a cache as `plain`, equal texts share one cell."""
    if isinstance(dumped, str):
        return plain(dumped) if dumped else EMPTY
    text, value, *rest = dumped
    if isinstance(value, list):
        value = _MOMENTS[value[0]](value[1]) if len(value) == 2 else timedelta(*value)
    return Cell(text, value, rest[0] and load_phrase(rest[0]), rest[1]) if rest else Cell(text, value)


class RowSpool:
    """Holds a large file's packed rows on the disk while it is read. They go when the last row does."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._ends, self._unwritten = array("Q", [0]), bytearray()

    def add(self, values: list[Dumped]) -> "PackedCells":
        self._unwritten += (data := to_json(values))
        self._ends.append(self._ends[-1] + len(data))
        if len(self._unwritten) > _UNWRITTEN_BYTES:
            self._flush()
        return PackedCells(self, len(values), len(self._ends) - 2)

    def read(self, index: int) -> bytes:
        self._flush()
        self._file.seek(self._ends[index])
        return self._file.read(self._ends[index + 1] - self._ends[index])

    def _flush(self) -> None:
        while self._unwritten:
            self._file.seek(0, os.SEEK_END)
            del self._unwritten[: self._file.write(self._unwritten)]


class PackedCells(Sequence[Cell]):
    """`width` cells, of which those that `data` does not reach are empty."""

    __slots__ = ("_index", "_source", "width")

    def __init__(self, source: bytes | RowSpool, width: int, index: int = 0) -> None:
        self._source, self.width, self._index = source, width, index

    @property
    def data(self) -> bytes:
        return self._source if isinstance(self._source, bytes) else self._source.read(self._index)

    def widened(self, width: int) -> "PackedCells":
        return PackedCells(self._source, width, self._index)

    def replaced(self, values: list[Dumped]) -> "PackedCells":
        """Gives other cells, which are kept where these are."""
        return PackedCells.of(values) if isinstance(self._source, bytes) else self._source.add(values)

    @classmethod
    def of(cls, values: list[Dumped]) -> "PackedCells":
        return cls(to_json(values), len(values))

    def __len__(self) -> int:
        return self.width

    def __iter__(self) -> Iterator[Cell]:
        return map(load_cell, self.values())

    @overload
    def __getitem__(self, index: int) -> Cell: ...
    @overload
    def __getitem__(self, index: slice) -> "PackedCells": ...
    def __getitem__(self, index: int | slice) -> "Cell | PackedCells":
        if isinstance(index, slice):
            return PackedCells.of(self.values()[index])
        return load_cell(self.values()[index])

    def values(self) -> list[Dumped]:
        values = _values_of(self.data)
        return values if len(values) == self.width else values + [""] * (self.width - len(values))


def packed(cells: Sequence[Cell]) -> PackedCells:
    return cells if isinstance(cells, PackedCells) else PackedCells.of(dumped(cells))


def dumped(cells: Sequence[Cell]) -> list[Dumped]:
    return cells.values() if isinstance(cells, PackedCells) else list(map(dump_cell, cells))


def texts_of(cells: Sequence[Cell]) -> list[str]:
    """Gives each cell's text, without making cells of a packed row."""
    if isinstance(cells, PackedCells):
        return [each if isinstance(each, str) else each[0] for each in cells.values()]
    return [cell.text for cell in cells]


def padded(cells: Sequence[Cell], width: int) -> Sequence[Cell]:
    if isinstance(cells, PackedCells):
        return cells.widened(width)
    return (*cells, *[EMPTY] * (width - len(cells)))


def in_place_of(old: Sequence[Cell], cells: Sequence[Cell]) -> Sequence[Cell]:
    """Gives `cells` in the form that `old` has."""
    return old.replaced(dumped(cells)) if isinstance(old, PackedCells) else tuple(cells)
