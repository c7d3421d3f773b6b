"""The layout of a derived blob: a head that describes it, and then a body that is read by range."""

import struct
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import IO, Any

from ..packing import from_json, to_json

ReadRange = Callable[[int, int], bytes]
"""Takes a start and a length, and gives fewer bytes at the end of the blob."""

_HEAD_LENGTH = struct.Struct("!I")
# One request fetches most heads, and the whole of a small blob.
_FIRST_BYTES = 64 * 1024


class Damaged(Exception):
    """The blob is not what `write` wrote."""


def write(output: IO[bytes], head: dict[str, Any], body: Iterable[bytes]) -> None:
    data = zlib.compress(to_json(head), 1)
    output.truncate(0)
    output.write(_HEAD_LENGTH.pack(len(data)) + data)
    output.writelines(body)


@dataclass(frozen=True)
class Container:
    head: dict[str, Any]
    body_start: int
    _first: bytes
    _read: ReadRange

    @classmethod
    def open(cls, read: ReadRange) -> "Container":
        first = read(0, _FIRST_BYTES)
        if len(first) < _HEAD_LENGTH.size:
            raise Damaged
        end = _HEAD_LENGTH.size + _HEAD_LENGTH.unpack_from(first)[0]
        if end > len(first) == _FIRST_BYTES:
            first += read(len(first), end - len(first))
        return cls(from_json(unzipped(first[_HEAD_LENGTH.size : end])), end, first, read)

    @classmethod
    def of_file(cls, file: IO[bytes]) -> "Container":
        def read(start: int, length: int) -> bytes:
            file.seek(start)
            return file.read(length)

        return cls.open(read)

    def body(self, start: int, length: int) -> bytes:
        start += self.body_start
        known = self._first[start : start + length]
        return known if len(known) == length else self._read(start, length)


def unzipped(data: bytes) -> bytes:
    try:
        return zlib.decompress(data)
    except zlib.error as error:
        raise Damaged from error
