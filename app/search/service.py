"""The search pipeline: filters, keywords and embeddings for each query variant, then the reranker."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from cachetools import TTLCache

from ..core.errors import BadInput, Problem, Unavailable
from ..core.phrases import Phrase, joined
from ..core.text import fold, language_of, storable
from ..files.store import UNSENT, UPLOADS, File, FileStore
from ..storage.database import Database
from . import ranking
from .chat_index import MAX_PASSAGES, ChatIndex, IndexedSource
from .indexer import Indexer
from .models import Models, reads_korean
from .passages import Passage
from .sources import Article, Knowledge, Source, pairs
from .stored import Stored

logger = logging.getLogger(__name__)

T = TypeVar("T")

BEST = 7
MAX_VARIANTS = 5
MAX_QUERY = 1_000
# A longer sheet is usually meant for an import, so it is indexed only once someone searches.
_EAGER_ROWS = 5_000
_MEMORY_BYTES = 768 * 1024 * 1024
_IDLE_SECONDS = 1_800
_STALE_PASSAGES = 1_000
_ONLY_KEYWORDS = Phrase("Only keywords were searched.", "키워드로만 검색했습니다.")
_NOT_RERANKED = Phrase("The results were not reranked.", "결과의 순위를 다시 매기지 못했습니다.")


@dataclass(frozen=True)
class Filters:
    """A passage must pass all that are given."""

    file_id: str | None = None
    kind: str | None = None
    page: int | None = None
    metadata: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Hit:
    source: Source
    passage: Passage
    score: float
    file_id: str
    """What a claim cites. For a channel's record it is a copy, made when the record is first found."""


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    gaps: list[str]
    """Why a better passage may have been missed. Empty when the search was complete."""


class Search:
    def __init__(self, db: Database, files: FileStore, models: Models, *, patience: float = 5) -> None:
        """A search waits `patience` seconds for a new source, and `model_patience` for a model."""
        self.models = models
        self.recent: TTLCache[tuple[str | None, ...], Knowledge] = TTLCache(16, 120)
        """What runs have just read of their channels."""
        self._files = files
        self.patience = patience
        self.model_patience = max(20, patience)
        self._stored = Stored(db)
        self._indexer = Indexer(files, self._stored, models.embedder)
        self._chat_indexes: dict[str, ChatIndex] = {}
        self._korean: bool | None = None
        files.watchers.append(self)

    async def find(
        self,
        chat_id: str,
        owner: str,
        queries: Sequence[str],
        filters: Filters | None = None,
        knowledge: Knowledge | None = None,
        limit: int = BEST,
        unsent: bool = False,
    ) -> Results:
        """Finds passages. `queries` are wordings of one question; the reranker reads the first.

        With `unsent`, it also searches the uploads that no message has taken yet.
        """
        queries, filters, knowledge = checked(queries), filters or Filters(), knowledge or Knowledge()
        if filters.file_id:
            files = [await self._files.get(filters.file_id, owner, chat_id)]
        else:
            files = await self._files.of_chat(chat_id, owner, "upload", *(UNSENT if unsent else ()))
        articles = knowledge.articles
        if wanted := pairs(filters.metadata):
            known = await self._stored.metadata([file.id for file in files])
            files = [file for file in files if wanted <= pairs(known.get(file.id, {}))]
        files = [file for file in files if filters.kind in (None, file.kind)]
        gaps = list(knowledge.gaps)
        if not files and not articles:
            return Results([], gaps)

        chat_index = self._chat_index(chat_id, knowledge)
        allowed = [self._indexer.take_file(chat_index, file) for file in files]
        for indexed, article in zip(
            self._indexer.take_knowledge(chat_index, knowledge), articles, strict=True
        ):
            if (
                wanted <= article.metadata
                and filters.kind in (None, article.source.kind)
                and not filters.file_id
            ):
                allowed.append(indexed)
        if not allowed:
            return Results([], gaps)
        embedded, _ = await asyncio.gather(
            self._embedded(queries, gaps), self._catch_up(chat_index, allowed, gaps)
        )
        rest = allowed, filters.page, self.models.semantic_weight
        try:
            found = await asyncio.to_thread(chat_index.rank, queries, embedded, *rest)
        except Problem as problem:
            gaps.append(joined([_ONLY_KEYWORDS, problem.detail]))
            found = await asyncio.to_thread(chat_index.rank, queries, None, *rest)
        hits = [Hit(indexed.source, passage, score, indexed.source.key) for indexed, passage, score in found]
        hits = (await self._reranked(queries[0], hits, gaps))[:limit]
        return Results(await self._citable(chat_id, owner, hits, knowledge), gaps)

    async def annotate(self, file: File, metadata: Mapping[str, object]) -> None:
        """Attaches named JSON values to a file, for `Filters.metadata`. A name given again is replaced."""
        if any(not 0 < len(fold(name)) <= 100 for name in metadata):
            raise BadInput(
                "bad_metadata",
                Phrase(
                    "A metadata name has between 1 and 100 characters.",
                    "메타데이터 이름은 1~100자여야 합니다.",
                ),
            )
        await self._stored.put_metadata(file.id, {fold(name): value for name, value in metadata.items()})

    async def note_corrections(self, file: File, corrections: Sequence[tuple[str, str, str]]) -> None:
        """Remembers, for each name and extracted value, the value that a person accepted in its place."""
        await self._stored.put_corrections(file.id, corrections)

    async def corrections(self, file: File) -> list[tuple[str, str, str]]:
        return await self._stored.corrections(file.id)

    async def metadata(self, file: File) -> dict[str, Any]:
        return (await self._stored.metadata([file.id])).get(file.id, {})

    def added(self, file: File) -> None:
        if file.origin in UPLOADS and sum(sheet["rows"] for sheet in file.sheets or ()) <= _EAGER_ROWS:
            self._indexer.take_file(self._chat_index(file.chat_id), file)

    async def discarded(self, file_ids: Sequence[str]) -> None:
        for chat_id, chat_index in list(self._chat_indexes.items()):
            if any(file_id in chat_index.sources for file_id in file_ids):
                self._drop(chat_id)
        await self._stored.forget(file_ids)

    async def serve(self) -> None:
        """Tidies up until it is cancelled, and then ends all indexing."""
        try:
            while True:
                try:
                    await self._stored.sweep()
                except Unavailable as error:
                    logger.warning("%s", error.detail)
                except Exception:
                    logger.exception("What search had stored could not be tidied")
                for _ in range(60):
                    await asyncio.sleep(60)
                    self._trim()
        finally:
            jobs = [job for chat_index in self._chat_indexes.values() for job in chat_index.jobs]
            for chat_id in list(self._chat_indexes):
                self._drop(chat_id)
            await asyncio.gather(*jobs, return_exceptions=True)
            self._indexer.close()

    async def _citable(self, chat_id: str, owner: str, hits: list[Hit], knowledge: Knowledge) -> list[Hit]:
        """Copies each record that was found to a file, since a claim needs the text as it was."""
        if not (keys := {hit.source.key for hit in hits if hit.source.record_id is not None}):
            return hits
        kept = {file.name: file for file in await self._files.of_chat(chat_id, owner, "record")}

        async def copy(article: Article) -> tuple[str, str]:
            name, data = article.file_name, article.text.encode()
            file = kept.get(name) or await self._files.add(chat_id, owner, name, data, "record")
            return article.source.key, file.id

        ids = dict(await asyncio.gather(*(copy(a) for a in knowledge.articles if a.source.key in keys)))
        return [replace(hit, file_id=ids.get(hit.source.key, hit.file_id)) for hit in hits]

    def _chat_index(self, chat_id: str, knowledge: Knowledge | None = None) -> ChatIndex:
        chat_index = self._chat_indexes.pop(chat_id, None)
        if chat_index and knowledge and knowledge.articles and not chat_index.jobs:
            # Edited and deleted records are filtered out of every search, but still take room.
            current = {article.source.key for article in knowledge.articles}
            stale = sum(
                h.passages for k, h in chat_index.sources.items() if h.scope != k and k not in current
            )
            if stale > max(_STALE_PASSAGES, len(chat_index.passages) // 2):
                chat_index = None
        self._trim()
        chat_index = self._chat_indexes[chat_id] = chat_index or ChatIndex(
            semantic=self.models.embedder is not None
        )
        chat_index.used_at = time.monotonic()
        return chat_index

    def _trim(self) -> None:
        """Drops idle indexes, and the least recently used ones while memory is over its limit."""
        weight = sum(chat_index.weight for chat_index in self._chat_indexes.values())
        for chat_id, chat_index in list(self._chat_indexes.items()):
            if not chat_index.jobs and (
                weight > _MEMORY_BYTES or time.monotonic() - chat_index.used_at > _IDLE_SECONDS
            ):
                weight -= self._chat_indexes.pop(chat_id).weight

    def _drop(self, chat_id: str) -> None:
        for job in self._chat_indexes.pop(chat_id).jobs:
            job.cancel()

    async def _catch_up(
        self, chat_index: ChatIndex, allowed: Sequence[IndexedSource], gaps: list[str]
    ) -> None:
        chat_index.wanted.set()
        self._indexer.embed(chat_index)
        if new := [indexed for indexed in allowed if not indexed.awaited]:
            chat_index.patient_until = time.monotonic() + self.patience
            for indexed in new:
                indexed.awaited = True
        scopes = {indexed.scope for indexed in allowed}
        while (left := chat_index.patient_until - time.monotonic()) > 0:
            jobs = {indexed.job for indexed in allowed if not indexed.whole}
            if not scopes.isdisjoint(chat_index.unembedded):
                jobs.add(chat_index.embedding)
            if not (running := [job for job in jobs if job and not job.done()]):
                break
            await asyncio.wait(running, timeout=left)
        if names := [indexed.source.name for indexed in allowed if not indexed.whole]:
            more = len(names) - 3
            listed = joined(
                [", ".join(names[:3]), Phrase(f"and {more} more", f"외 {more}개") if more > 0 else ""]
            )
            why = Phrase("Search again shortly.", "잠시 후 다시 검색하세요.")
            if chat_index.full:
                why = Phrase(
                    f"A chat's index holds {MAX_PASSAGES:,} passages.",
                    f"한 대화에서 구절 {MAX_PASSAGES:,}개까지 색인합니다.",
                )
            gaps.append(
                Phrase(
                    f"Not fully indexed: {listed}. {why}", f"색인이 끝나지 않았습니다: {listed.ko}. {why.ko}"
                )
            )
        if waiting := sum(len(chat_index.unembedded.get(scope, ())) for scope in scopes):
            gap = Phrase(
                f"{waiting:,} passages were searched by keyword only.",
                f"구절 {waiting:,}개는 키워드로만 검색했습니다.",
            )
            gaps.append(
                joined(
                    [
                        gap,
                        chat_index.embedding_error
                        or Phrase("They are being embedded.", "임베딩하는 중입니다."),
                    ]
                )
            )
        await self._indexer.flush(chat_index)

    async def _embedded(self, queries: Sequence[str], gaps: list[str]) -> list[list[float]] | None:
        if self.models.embedder is None:
            return None
        embedding = self.models.embedder.embed(queries, query=True)
        return await self._attempt(embedding, _ONLY_KEYWORDS, gaps)

    async def _reranked(self, query: str, hits: list[Hit], gaps: list[str]) -> list[Hit]:
        reranker, texts = self.models.reranker, [hit.passage.text for hit in hits[: self.models.rerank_depth]]
        if reranker is None or len(texts) < 2:
            return hits

        async def judge() -> list[float] | None:
            if any(language_of(f"-{text}") == "ko" for text in (query, *texts)):
                if self._korean is None:
                    self._korean = await reads_korean(reranker)
                    logger.info("The reranker is %s for Korean", "used" if self._korean else "not used")
                if not self._korean:
                    return None
            return await reranker.score(query, texts)

        if not (judged := await self._attempt(judge(), _NOT_RERANKED, gaps)):
            return hits
        order = ranking.reranked(
            list(enumerate(hit.score for hit in hits)), judged, self.models.rerank_weight
        )
        return [replace(hits[place], score=score) for place, score in order]

    async def _attempt(self, work: Awaitable[T], otherwise: Phrase, gaps: list[str]) -> T | None:
        """Awaits a model. One that fails costs its stage, not the search."""
        try:
            return await asyncio.wait_for(work, self.model_patience)
        except Problem as problem:
            gaps.append(joined([otherwise, problem.detail]))
        except TimeoutError:
            gaps.append(
                Phrase(
                    f"{otherwise} The model did not answer within {self.model_patience:g} s.",
                    f"{otherwise.ko} 모델이 {self.model_patience:g}초 안에 응답하지 않았습니다.",
                )
            )
        return None


def checked(queries: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(filter(None, (storable(query).strip() for query in queries))))
    if not 0 < len(distinct) <= MAX_VARIANTS or max(map(len, distinct)) > MAX_QUERY:
        raise BadInput(
            "bad_query",
            Phrase(
                f"Give 1 to {MAX_VARIANTS} queries of up to {MAX_QUERY:,} characters.",
                f"검색어는 1~{MAX_VARIANTS}개, 각각 {MAX_QUERY:,}자까지 쓸 수 있습니다.",
            ),
        )
    return distinct
