"""Stores a `Parsed` as a reading, and opens it again.

The body holds the rows and the lines in compressed blocks, with one of them on each line of a block. The head
holds everything else, and says where each block is. So one row costs two small reads in a file of any size.
"""

import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from tempfile import SpooledTemporaryFile
from typing import IO, Any, Generic, NamedTuple, TypeVar, overload

from ...core.phrases import Phrase
from .. import view
from ..packing import PackedCells, dumped, from_json, load_cell, packed, to_json
from ..parsed import Cell, Mark, Parsed, Row, Sheet
from . import container
from .container import Container

T = TypeVar("T")

_BLOCK_BYTES = 128 * 1024
# `Cell` objects are quicker to read than packed rows, and are worth their memory up to here.
_UNPACKED_WEIGHT = 128 * 1024 * 1024
_PACKED_ITEM_BYTES = 200


class _Block(NamedTuple):
    end: int
    """How many items this block and those before it hold."""
    start: int
    length: int


class _Body:
    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.items = self.unzipped_bytes = 0

    def add(self, items: Iterable[bytes]) -> list[_Block]:
        listed, count = [], 0
        for batch in _batches(items):
            data = b"\n".join(batch)
            count += len(batch)
            listed.append(_Block(count, self.file.tell(), self.file.write(zlib.compress(data, 1))))
            self.unzipped_bytes += len(data)
        self.items += count
        return listed


class _Stored(Sequence[T], Generic[T]):
    """Fetches a block when one of its items is asked for, and keeps only the last."""

    def __init__(self, source: Container, blocks: list[list[int]], load: Callable[[bytes], T]) -> None:
        self._source, self._load = source, load
        self._blocks = [_Block(*each) for each in blocks]
        self._kept: tuple[int, list[bytes]] = (0, [])

    def __len__(self) -> int:
        return self._blocks[-1].end if self._blocks else 0

    def __iter__(self) -> Iterator[T]:
        for block in self._blocks:
            yield from map(self._load, self._items(block))

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        first, items = self._kept
        if not 0 <= index - first < len(items):
            index = range(len(self))[index]
            block = self._blocks[bisect_right(self._blocks, index, key=lambda each: each.end)]
            items = self._items(block)
            first, _ = self._kept = block.end - len(items), items
        return self._load(items[index - first])

    def _items(self, block: _Block) -> list[bytes]:
        return container.unzipped(self._source.body(block.start, block.length)).split(b"\n")


def write(parsed: Parsed, output: IO[bytes]) -> None:
    with SpooledTemporaryFile(_BLOCK_BYTES) as blocks:
        head = _write_body(parsed, _Body(blocks))
        blocks.seek(0)
        container.write(output, head, iter(lambda: blocks.read(_BLOCK_BYTES), b""))


def _write_body(parsed: Parsed, body: _Body) -> dict[str, Any]:
    """Returns the head that describes it."""
    sheets = [
        {
            "name": sheet.name,
            "header_row": sheet.header_row,
            "columns": sheet.columns,
            "hidden": sheet.hidden,
            "first_column": sheet.first_column,
            "named": sheet.named,
            "notes": [[note, note.ko] for note in sheet.notes],
            "lines": list(sheet.lines.items()),
            "rows": body.add(map(_dump_row, sheet.rows)),
            "asides": body.add(map(_dump_row, sheet.asides)),
        }
        for sheet in parsed.sheets
    ]
    head = {
        "kind": parsed.kind,
        "sheets": sheets,
        "lines": body.add(map(to_json, parsed.lines)),
        "page_starts": parsed.page_starts,
        "notes": [[note, note.ko] for note in parsed.notes],
        "encoding": parsed.encoding,
        "weight": parsed.weight,
        "marks": view.marks(parsed),
    }
    return head | {"bytes": body.unzipped_bytes, "items": body.items}


def opened(source: Container) -> Parsed:
    """Gives a `Parsed` whose rows and lines stay in `source` until they are asked for."""
    head = source.head
    sheets = [
        Sheet(
            **sheet
            | {
                "notes": [Phrase(*note) for note in sheet["notes"]],
                "lines": dict(sheet["lines"]),
                "rows": _Stored(source, sheet["rows"], _load_row),
                "asides": _Stored(source, sheet["asides"], _load_row),
            }
        )
        for sheet in head["sheets"]
    ]
    return Parsed(
        head["kind"],
        sheets,
        _Stored(source, head["lines"], from_json),
        head["page_starts"],
        [Phrase(*note) for note in head["notes"]],
        head["encoding"],
        head["weight"],
        [Mark(*mark) for mark in head["marks"]],
    )


def loaded(source: Container) -> Parsed:
    """Gives a `Parsed` that is all in memory."""
    parsed, plain = opened(source), lru_cache(4096)(Cell)
    parsed.lines = list(parsed.lines)
    for sheet in parsed.sheets:
        sheet.rows, sheet.asides = list(sheet.rows), list(sheet.asides)
    if parsed.weight > _UNPACKED_WEIGHT:
        parsed.weight = source.head["bytes"] + _PACKED_ITEM_BYTES * source.head["items"]
        return parsed
    for row in (row for sheet in parsed.sheets for row in sheet.rows):
        row.cells = tuple([load_cell(each, plain) for each in dumped(row.cells)])
    return parsed


def scan(reading: IO[bytes], function: Callable[..., T], *arguments: Any) -> T:
    """In a worker, calls a function that goes through a whole reading."""
    return function(opened(Container.of_file(reading)), *arguments)


def _batches(items: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if (size := size + len(item)) >= _BLOCK_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _dump_row(row: Row) -> bytes:
    return b"%d %d %d %d %b" % (row.number, row.hidden, row.struck, len(row.cells), packed(row.cells).data)


def _load_row(line: bytes) -> Row:
    number, hidden, struck, width, cells = line.split(b" ", 4)
    return Row(int(number), PackedCells(cells, int(width)), hidden == b"1", struck == b"1")
