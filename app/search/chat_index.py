"""One chat's index, in memory. It is only a cache: any replica rebuilds it from SQL.

Chats share no index, so neither a passage nor a word's frequency can pass from one user to another.
"""

import asyncio
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from . import ranking
from .keywords import KeywordIndex
from .passages import Passage
from .sources import Source

MAX_PASSAGES = 250_000
_CANDIDATES = 100


@dataclass(slots=True)
class IndexedSource:
    source: Source
    number: int
    scope: str
    """What its vectors are stored under."""
    parts: int = 0
    passages: int = 0
    whole: bool = False
    job: asyncio.Task[None] | None = None
    awaited: bool = False


class ChatIndex:
    """It only grows. The indexer's one thread writes to it, and searches read it from others."""

    def __init__(self, *, semantic: bool) -> None:
        self.sources: dict[str, IndexedSource] = {}
        self.passages: list[tuple[IndexedSource, Passage]] = []
        self.keywords = KeywordIndex()
        self.vectors = None
        if semantic:
            # NumPy is slow to import, and keyword search does without it.
            from .vectors import VectorIndex

            self.vectors = VectorIndex()
        self.unembedded: dict[str, deque[int]] = {}
        """Passage IDs by scope."""
        self.jobs: set[asyncio.Task[None]] = set()
        self.embedding: asyncio.Task[None] | None = None
        self.embedding_error: str | None = None
        self.unflushed = False
        self.wanted = asyncio.Event()
        """Set by a search. Until then, indexing gives way to everything else."""
        self.patient_until = 0.0
        self.used_at = 0.0
        self._characters = 0

    @property
    def weight(self) -> int:
        """Roughly how many bytes it takes."""
        vectors = self.vectors.weight if self.vectors else 0
        return 500_000 + 3 * self._characters + 300 * len(self.passages) + vectors

    @property
    def full(self) -> bool:
        return len(self.passages) >= MAX_PASSAGES

    def hold(self, source: Source, scope: str) -> IndexedSource:
        if source.key not in self.sources:
            self.sources[source.key] = IndexedSource(source, len(self.sources) + 1, scope)
        return self.sources[source.key]

    def add(self, indexed: IndexedSource, passages: Sequence[Passage]) -> range:
        ids = range(len(self.passages), len(self.passages) + len(passages))
        self.passages += [(indexed, passage) for passage in passages]
        self.keywords.add(indexed.number, ((n, p.page, p.text) for n, p in zip(ids, passages, strict=True)))
        self._characters += sum(len(passage.text) for passage in passages)
        indexed.parts, indexed.passages = indexed.parts + 1, indexed.passages + len(passages)
        self.unflushed = True
        return ids

    def flush(self) -> None:
        self.keywords.flush()
        self.unflushed = False

    def rank(
        self,
        queries: Sequence[str],
        embedded: Sequence[Sequence[float]] | None,
        allowed: Sequence[IndexedSource],
        page: int | None,
        semantic_weight: float,
    ) -> list[tuple[IndexedSource, Passage, float]]:
        """The best first, and only from `allowed`."""
        numbers = {indexed.number for indexed in allowed}
        sources = None if len(numbers) == len(self.sources) else list(numbers)
        keyword = [self.keywords.best(query, _CANDIDATES, sources, page) for query in queries]
        semantic: list[dict[int, float]] = [{} for _ in queries]
        if embedded and self.vectors:
            semantic = self.vectors.best(embedded, _CANDIDATES, sources, page, set[int]().union(*keyword))
        variants = [ranking.hybrid(*pair, semantic_weight) for pair in zip(keyword, semantic, strict=True)]
        found = ((*self.passages[number], score) for number, score in ranking.merged(variants))
        # A source may have been added since `sources` was chosen.
        return [each for each in found if each[0].number in numbers]
