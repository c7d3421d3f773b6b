"""The zip of XML parts that xlsx, ods and docx files are, streamed within a bound on unpacked size."""

import io
import posixpath
import zipfile
from collections.abc import Callable, Iterator
from urllib.parse import unquote
from xml.parsers import expat

from .limits import MAX_UNPACKED, MB, corrupt, password_protected, too_large_unpacked

Attributes = dict[str, str]
# Real documents pack at up to about 100 to 1; only filler comes near deflate's 1,000 to 1.
_MAX_RATIO = 400
_MAX_DEPTH = 1_000


class Handler:
    """Receives a part's XML as it streams by. Tags come without their namespace prefix."""

    def start(self, tag: str, attributes: Attributes) -> None: ...

    def end(self, tag: str) -> None: ...

    def text(self, data: str) -> None: ...


class Package:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._parts = {part.filename.replace("\\", "/").lower(): part for part in self._zip.infolist()}
        self._allowance = min(MAX_UNPACKED, max(20 * MB, len(data) * _MAX_RATIO))
        if any(part.flag_bits & 1 for part in self._parts.values()):
            raise password_protected()
        # zipfile never gives more than a part's declared size, so the declarations can be relied on.
        if sum(part.file_size for part in self._parts.values()) > self._allowance:
            raise too_large_unpacked()

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._parts

    def size(self, path: str) -> int:
        return self._part(path).file_size

    def chunks(self, path: str) -> Iterator[bytes]:
        with self._zip.open(self._part(path)) as stream:
            while chunk := stream.read(MB):
                yield chunk

    def walk(self, path: str, handler: Handler) -> None:
        self._allowance -= self.size(path)
        if self._allowance < 0:
            raise too_large_unpacked()
        depth = 0

        def start(tag: str, attributes: Attributes) -> None:
            nonlocal depth
            depth += 1
            handler.start(_local(tag) if ":" in tag else tag, attributes)

        def end(tag: str) -> None:
            nonlocal depth
            depth -= 1
            handler.end(_local(tag) if ":" in tag else tag)

        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = handler.text
        parser.EntityDeclHandler = _refuse_entity
        for chunk in self.chunks(path):
            parser.Parse(chunk, False)
            if depth > _MAX_DEPTH:
                raise corrupt("its XML is nested too deeply")
        parser.Parse(b"", True)

    def each(self, path: str, visit: Callable[[str, Attributes], None]) -> None:
        """For parts whose attributes say everything. These are lists of other parts, and small."""
        if self.size(path) > 20 * MB:
            raise too_large_unpacked()
        self.walk(path, _Visitor(visit))

    def related(self, path: str) -> dict[str, tuple[str, str]]:
        """The kind and path of each part that one refers to, by relationship ID. The root's path is ""."""
        folder, name = posixpath.split(path)
        found: dict[str, tuple[str, str]] = {}

        def visit(tag: str, attributes: Attributes) -> None:
            if tag == "Relationship":
                target = posixpath.normpath(posixpath.join("/", folder, unquote(attributes["Target"])))
                found[attributes["Id"]] = (posixpath.basename(attributes["Type"]), target.lstrip("/"))

        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing in self:
            self.each(listing, visit)
        return found

    def _part(self, path: str) -> zipfile.ZipInfo:
        if path not in self:
            raise corrupt("one of its parts is missing")
        return self._parts[path.lower()]


class _Visitor(Handler):
    def __init__(self, visit: Callable[[str, Attributes], None]) -> None:
        self._visit = visit

    def start(self, tag: str, attributes: Attributes) -> None:
        self._visit(tag, attributes)


def _local(tag: str) -> str:
    return tag.rpartition(":")[2]


def _refuse_entity(*_: object) -> None:
    raise corrupt("it declares XML entities, which office files never do")
