"""Streams XML, within bounds on nesting and on what is held at once. Names come without their prefixes."""

from collections.abc import Collection, Iterable, Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ...core.phrases import Phrase
from .limits import ELEMENTS, corrupt

Attributes = dict[str, str]
_MAX_DEPTH = 200
_ALTERNATIVES = frozenset(("AlternateContent", "Choice", "Fallback"))


class Handler:
    """Receives XML as it streams by. Tags have lost their prefixes, and attributes have not."""

    def start(self, tag: str, attributes: Attributes) -> None: ...

    def end(self, tag: str) -> None: ...

    def text(self, data: str) -> None: ...


def stream(chunks: Iterable[bytes | str], handler: Handler) -> Iterator[None]:
    """Feeds `handler`, and yields after each chunk.

    `AlternateContent` holds one thing several times over, for programs of different ages. Only the first is
    passed on, so that a style is not counted twice, and a text box is not read twice.
    """
    depth = skipping = 0
    chosen: list[bool] = []

    def start(tag: str, attributes: Attributes) -> None:
        nonlocal depth, skipping
        depth += 1
        if depth > _MAX_DEPTH:
            raise corrupt(
                Phrase(
                    f"its XML is nested more than {_MAX_DEPTH} levels deep",
                    f"XML이 {_MAX_DEPTH}단계보다 깊이 중첩되어 있습니다",
                )
            )
        if skipping:
            return
        tag = tag.rpartition(":")[2] if ":" in tag else tag
        if tag not in _ALTERNATIVES:
            if chosen:
                chosen[-1] = True
            handler.start(tag, attributes)
        elif tag == "AlternateContent":
            chosen.append(False)
        elif chosen and chosen[-1]:
            skipping = depth

    def end(tag: str) -> None:
        nonlocal depth, skipping
        depth -= 1
        if skipping:
            skipping = skipping if depth >= skipping else 0
        elif (tag := tag.rpartition(":")[2] if ":" in tag else tag) not in _ALTERNATIVES:
            handler.end(tag)
        elif tag == "AlternateContent" and chosen.pop() and chosen:
            chosen[-1] = True

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda data: None if skipping else handler.text(data)
    parser.EntityDeclHandler = _refuse_entity
    for chunk in chunks:
        parser.Parse(chunk, False)
        yield
    parser.Parse(b"", True)
    yield


def elements(
    chunks: Iterable[bytes | str], tags: Collection[str], empty: Collection[str] = ()
) -> Iterator[Element]:
    """Gives each outermost element that has one of `tags` as a tree, with bare names for its attributes.

    Elements named in `empty` come without their children, and before them.
    """
    collector = _Collector(tags, empty)
    for _ in stream(chunks, collector):
        found, collector.found = collector.found, []
        yield from found


def attribute(element: Element | None, path: str, name: str = "val") -> str | None:
    """Gives an attribute of the element at `path`, if there are both."""
    found = None if element is None else element.find(path)
    return None if found is None else found.get(name)


class _Collector(Handler):
    def __init__(self, tags: Collection[str], empty: Collection[str]) -> None:
        self.found: list[Element] = []
        self._tags, self._empty = tags, empty
        self._builder = TreeBuilder()
        self._depth = self._size = 0
        self._childless: Element | None = None

    def start(self, tag: str, attributes: Attributes) -> None:
        if not self._depth:
            self._childless = Element(tag, _bare(attributes)) if tag in self._empty else None
            if self._childless is not None:
                self.found.append(self._childless)
            if tag not in self._tags:
                return
            self._builder, self._size = TreeBuilder(), 0
        self._depth += 1
        self._size += 1
        ELEMENTS.check(self._size)
        self._builder.start(tag, _bare(attributes))

    def text(self, data: str) -> None:
        if self._depth:
            self._builder.data(data)
        elif self._childless is not None:
            self._childless.text = data[:100]

    def end(self, tag: str) -> None:
        self._childless = None
        if self._depth:
            self._depth -= 1
            element = self._builder.end(tag)
            if not self._depth:
                self.found.append(element)


def _bare(attributes: Attributes) -> Attributes:
    """Drops the prefixes. Of a slide's `id` and `r:id`, the second, which refers to a part, wins."""
    return {name.rpartition(":")[2]: attributes[name] for name in sorted(attributes, key=len)}


def _refuse_entity(*_: object) -> None:
    raise corrupt(
        Phrase(
            "it declares XML entities, which office files never do",
            "오피스 파일에는 없어야 할 XML 엔티티가 선언되어 있습니다",
        )
    )
