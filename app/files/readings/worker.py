"""What a worker does with a file's own bytes."""

from collections.abc import Sequence
from typing import IO, NamedTuple

from .. import pictures
from ..reading import parse
from . import form


class How(NamedTuple):
    """The arguments of `parse`."""

    name: str
    encodings: Sequence[str]
    encoding: str | None = None
    as_text: bool = False
    note_encoding: bool = True


def read(body: IO[bytes], output: IO[bytes], how: How) -> None:
    """Writes the file's reading to `output`."""
    parsed = parse(
        how.name,
        body,
        how.encodings,
        encoding=how.encoding,
        as_text=how.as_text,
        note_encoding=how.note_encoding,
    )
    form.write(parsed, output)


def draw(body: IO[bytes], name: str, page: int, side: int) -> pictures.Picture:
    return pictures.picture(name, body.read(), page, side)
