"""The zip of XML parts that xlsx, ods and docx files are, streamed within a bound on unpacked size."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote
from xml.parsers import expat

from ...core.phrases import Phrase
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
        # Each walk is charged, because a file can list one part many times.
        self._allowance -= self.size(path)
        if self._allowance < 0:
            raise too_large_unpacked()
        depth = 0

        def start(tag: str, attributes: Attributes) -> None:
            nonlocal depth
            depth += 1
            handler.start(tag.rpartition(":")[2] if ":" in tag else tag, attributes)

        def end(tag: str) -> None:
            nonlocal depth
            depth -= 1
            handler.end(tag.rpartition(":")[2] if ":" in tag else tag)

        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = handler.text
        parser.EntityDeclHandler = _refuse_entity
        for chunk in self.chunks(path):
            parser.Parse(chunk, False)
            if depth > _MAX_DEPTH:
                raise corrupt(Phrase("its XML is nested too deeply", "XML이 너무 깊이 중첩되어 있습니다"))
        parser.Parse(b"", True)

    def find(self, path: str, tag: str) -> list[Attributes]:
        """Gives the attributes of each `tag` in a part that lists other parts, and so is small."""
        if self.size(path) > 20 * MB:
            raise too_large_unpacked()
        self.walk(path, finder := _Finder(tag))
        return finder.found

    def related(self, path: str) -> dict[str, tuple[str, str]]:
        """Gives the kind and path of each part that `path` ("" for the root) refers to, by link ID."""
        folder, name = posixpath.split(path)
        listing, found = posixpath.join(folder, "_rels", f"{name}.rels"), {}
        for link in self.find(listing, "Relationship") if listing in self else ():
            target = posixpath.normpath(posixpath.join("/", folder, unquote(link["Target"])))
            found[link["Id"]] = (posixpath.basename(link["Type"]), target.lstrip("/"))
        return found

    def _part(self, path: str) -> zipfile.ZipInfo:
        if path not in self:
            raise corrupt(Phrase("one of its parts is missing", "파일의 일부가 빠져 있습니다"))
        return self._parts[path.lower()]


class _Finder(Handler):
    def __init__(self, tag: str) -> None:
        self._tag = tag
        self.found: list[Attributes] = []

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == self._tag:
            self.found.append(attributes)


def _refuse_entity(*_: object) -> None:
    raise corrupt(
        Phrase(
            "it declares XML entities, which office files never do",
            "오피스 파일에는 없어야 할 XML 엔티티가 선언되어 있습니다",
        )
    )
