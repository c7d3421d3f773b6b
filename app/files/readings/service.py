"""Makes each derived blob once, in a worker, and finds it again on any replica.

A file's derived blobs are in a folder named after it. They can always be made again from the file, so a
backup leaves them out. A file that has none, as after a restore or an upgrade, gets them at its first use.
"""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Sequence
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeVar

from ...core.errors import NotFound
from ...core.spool import spool
from ...core.turns import SMALL_BYTES, Turns
from ...storage.blobs import Blobs, gone
from .. import jobs
from . import form, worker
from .container import Container, Damaged
from .edition import edition

if TYPE_CHECKING:
    from ..store import File

T = TypeVar("T")


class Derived(NamedTuple):
    key: str
    content: Container


class Source(NamedTuple):
    """A blob that a worker goes through, and how many bytes that comes to."""

    key: str
    size: int


class Readings:
    def __init__(
        self, blobs: Blobs, turns: Turns, encodings: Sequence[str], exists: Callable[[str], Awaitable[bool]]
    ) -> None:
        self._blobs = blobs
        self._turns = turns
        self._encodings = encodings
        self._exists = exists
        self._edition = " ".join([edition("files"), *encodings])

    def key(self, file_id: str, name: str = "reading") -> str:
        stamp = hashlib.sha256(f"{self._edition} {name}".encode()).hexdigest()[:16]
        return f"{_folder(file_id)}/{name.partition(' ')[0]}-{stamp}"

    async def read_upload(
        self, owner: str, name: str, body: IO[bytes], size: int, encoding: str | None, output: IO[bytes]
    ) -> Container:
        """Writes the reading of a file that is not stored yet to `output`, or refuses the file."""
        how = worker.How(name, self._encodings, encoding)
        await jobs.run(self._turns, owner, size, worker.read, body, output, how)
        return await asyncio.to_thread(Container.of_file, output)

    async def of(self, file: "File") -> Derived:
        # A file reads as it did when it was stored. A long tool output, or JSON from the first release,
        # keeps the lines that were cited, and that release's sheets have no note on their encoding.
        as_text = file.kind == "text"
        how = worker.How(file.name, self._encodings, file.encoding, as_text, as_text or bool(file.encoding))
        return await self.find(file, "reading") or await self.make(
            file, "reading", Source(file.id, file.size), worker.read, how
        )

    async def source(self, file: "File") -> Source:
        key, reading = await self.of(file)
        return Source(key, reading.head["bytes"])

    async def find(self, file: "File", name: str) -> Derived | None:
        """Looks for what `make` made. A name is a word, and then whatever else the content depends on."""
        key = self.key(file.id, name)

        def read(start: int, length: int) -> bytes:
            return b"".join(self._blobs.chunks(key, start, length))

        try:
            return Derived(key, await asyncio.to_thread(Container.open, read))
        except (NotFound, Damaged):
            return None

    async def make(
        self, file: "File", name: str, source: Source, maker: Callable[..., None], *arguments: Any
    ) -> Derived:
        """Stores the container that `maker(source, output, *arguments)` writes in a worker."""
        async with self._turns.take(file.owner, source.size):
            # The turn before this one may have made it.
            if found := await self.find(file, name):
                return found
            with spool() as output:
                await self.work(file, source, maker, output, *arguments)
                await asyncio.to_thread(self._blobs.put, self.key(file.id, name), output)
        # A deletion removes the row before the blobs. So either it saw this blob, or the row is gone by now.
        if not await self._exists(file.id):
            await asyncio.to_thread(self.delete, file.id)
        if (made := await self.find(file, name)) is None:
            raise gone()
        return made

    async def work(self, file: "File", source: Source, function: Callable[..., T], *arguments: Any) -> T:
        """Calls `function` in a worker, with an open copy of `source` as its first argument."""
        async with self._turns.take(file.owner, source.size):
            with spool() as copy:
                await asyncio.to_thread(copy.writelines, self._blobs.chunks(source.key))
                return await jobs.run(self._turns, file.owner, source.size, function, copy, *arguments)

    async def scan(self, file: "File", function: Callable[..., T], *arguments: Any) -> T:
        """Calls `function(parsed, *arguments)`, which reads the whole file: in a worker, if it is large."""
        key, reading = await self.of(file)
        if (size := reading.head["bytes"]) <= SMALL_BYTES // 8:
            return await asyncio.to_thread(lambda: function(form.opened(reading), *arguments))
        result: T = await self.work(file, Source(key, size), form.scan, function, *arguments)
        return result

    def delete(self, file_id: str) -> None:
        self._blobs.delete_folder(_folder(file_id))


def _folder(file_id: str) -> str:
    return f"readings/{file_id}"
