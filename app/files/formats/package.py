"""The zip of XML parts that most office files are, streamed within a bound on unpacked size."""

import io
import posixpath
import zipfile
from collections.abc import Collection, Iterator
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from ...core.phrases import Phrase
from .limits import MB, corrupt, password_protected, too_large_unpacked, unpacked_limit
from .markup import Attributes, Handler, elements, stream

_LISTING_BYTES = 40 * MB


class Package:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._parts = {part.filename.replace("\\", "/").lower(): part for part in self._zip.infolist()}
        self._limit = self._allowance = unpacked_limit(len(data))
        if any(part.flag_bits & 1 for part in self._parts.values()):
            raise password_protected()
        # zipfile never gives more than a part's declared size, so the declarations can be relied on.
        if sum(part.file_size for part in self._parts.values()) > self._limit:
            raise too_large_unpacked(self._limit)
        # OpenDocument and HWPX encrypt their parts themselves, and say so in this list.
        if "META-INF/manifest.xml" in self and self.find("META-INF/manifest.xml", "encryption-data"):
            raise password_protected()

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._parts

    def size(self, path: str) -> int:
        return self._part(path).file_size

    def chunks(self, path: str) -> Iterator[bytes]:
        with self._zip.open(self._part(path)) as part:
            while chunk := part.read(MB):
                yield chunk

    def walk(self, path: str, handler: Handler) -> None:
        for _ in stream(self._charged(path), handler):
            pass

    def elements(self, path: str, tags: Collection[str]) -> Iterator[Element]:
        """Gives each outermost element with one of `tags` as a tree, without holding the whole part."""
        return elements(self._charged(path), tags)

    def find(self, path: str, tag: str) -> list[Attributes]:
        """Gives the attributes of each `tag` in a part that lists other parts or links, and so is small."""
        if self.size(path) > _LISTING_BYTES:
            raise too_large_unpacked(_LISTING_BYTES)
        return [element.attrib for element in elements(self._charged(path), (), empty=(tag,))]

    def related(self, path: str) -> dict[str, tuple[str, str]]:
        """Gives the kind and path of each part that `path` ("" for the root) refers to, by link ID."""
        found = {}
        for link in self._relationships(path):
            target = posixpath.join("/", posixpath.dirname(path), unquote(link.get("Target", "")))
            found[link["Id"]] = (posixpath.basename(link["Type"]), posixpath.normpath(target).lstrip("/"))
        return found

    def links(self, path: str) -> dict[str, str]:
        """Gives the address of each hyperlink in a part, by link ID."""
        links = self._relationships(path)
        return {link["Id"]: link.get("Target", "") for link in links if link["Type"].endswith("/hyperlink")}

    def _relationships(self, path: str) -> list[Attributes]:
        folder, name = posixpath.split(path)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return self.find(listing, "Relationship") if listing in self else []

    def _charged(self, path: str) -> Iterator[bytes]:
        """Charges each reading of a part to the limit, because a file can list one part many times."""
        self._allowance -= self.size(path)
        if self._allowance < 0:
            raise too_large_unpacked(self._limit)
        return self.chunks(path)

    def _part(self, path: str) -> zipfile.ZipInfo:
        if path not in self:
            raise corrupt(Phrase("one of its parts is missing", "파일의 일부가 빠져 있습니다"))
        return self._parts[path.lower()]
