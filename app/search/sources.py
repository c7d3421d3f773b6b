"""What passages come from: a file of the chat, or a record of its channel."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..core.calls import Record
from ..core.text import compact_json, fold, storable
from ..files.formats.shown import tidy
from ..files.parsed import Parsed
from ..files.store import File
from .passages import MAX_CHARACTERS, Passage, passages_of

_TITLE = 200
_LONGEST_VALUE = 200


@dataclass(frozen=True, slots=True)
class Source:
    key: str
    """Equal only for equal content: a record that is edited is a new source."""
    name: str
    kind: str
    """A file's kind, or a record's resource."""
    record_id: str | None = None
    """None for a file, whose ID is its key."""

    @classmethod
    def of(cls, file: File) -> "Source":
        return cls(file.id, file.name, file.kind)


@dataclass(frozen=True, slots=True)
class Article:
    source: Source
    text: str
    metadata: frozenset[tuple[str, str]]

    @property
    def file_name(self) -> str:
        """Of the copy that a claim cites. It is the same for the same content."""
        title = "".join(char if char.isalnum() else " " for char in self.source.name[:60])
        return f"{' '.join(title.split())} ({self.source.key[:12]}).md".strip()

    def passages(self) -> Iterator[Passage]:
        """Each under the title, which is often all that says what the text is about."""
        for place, passage in enumerate(passages_of(Parsed("text", lines=self.text.split("\n")))):
            titled = f"{self.source.name}\n{passage.text}"
            yield passage._replace(text=titled) if place and len(titled) <= MAX_CHARACTERS else passage


@dataclass(frozen=True)
class Knowledge:
    """What one user could just read of one channel. `gaps` says what could not be read."""

    channel: str = ""
    """With its environment."""
    articles: Sequence[Article] = ()
    gaps: Sequence[str] = ()


def articles_of(
    resource: str, records: Iterable[Record], id_field: str, fields: Sequence[str]
) -> list[Article]:
    """The first of `fields` is the title. Every short field can be filtered on."""
    articles = {}
    for record in records:
        texts = [tidy(_text(record.get(name))).strip() for name in fields]
        if not (text := "\n".join(filter(None, texts))):
            continue
        record_id = _text(record.get(id_field))
        key = hashlib.sha256(compact_json([resource, record_id, text]).encode()).hexdigest()
        title = " ".join(texts[0][:_TITLE].split()) or f"{resource} {record_id}"
        short = {name: value for name, value in record.items() if len(str(value)) <= _LONGEST_VALUE}
        articles[key] = Article(Source(key, title, resource, record_id), text, pairs(short))
    return list(articles.values())


def pairs(metadata: Mapping[str, object]) -> frozenset[tuple[str, str]]:
    """Names and values as they are compared. A list stands for each of its items."""
    return frozenset(
        (fold(name), fold(_text(each)))
        for name, value in metadata.items()
        for each in (value if isinstance(value, list | tuple) else [value])
    )


def _text(value: object) -> str:
    if value is None:
        return ""
    return storable(value) if isinstance(value, str) else compact_json(value)
