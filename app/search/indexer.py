"""Fills chat indexes in the background, a small step at a time.

Each step is stored as it is made, so no queue is needed: after a crash, or on another replica, the chat's
next search loads what SQL has and carries on from there.
"""

import asyncio
import hashlib
import logging
import time
from collections import deque
from collections.abc import Callable, Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from ..core.errors import NotFound, Problem, Unavailable
from ..files.store import File, FileStore
from .chat_index import ChatIndex, IndexedSource
from .models import Embedder
from .passages import Passage, passages_of
from .sources import Article, Knowledge, Source
from .stored import CHANNEL, Stored

logger = logging.getLogger(__name__)

T = TypeVar("T")

_PART = 100
_EMBEDDED_AT_ONCE = 32
_LOOKED_UP_AT_ONCE = 256
_SMALL_BYTES = 512 * 1024
_SETTLE_SECONDS = 1.0


class Indexer:
    def __init__(self, files: FileStore, stored: Stored, embedder: Embedder | None) -> None:
        self._files = files
        self._stored = stored
        self._embedder = embedder
        self._thread = ThreadPoolExecutor(1, "search-index")
        # Two lanes, so that a small file never waits for a large one.
        self._small, self._large = asyncio.Semaphore(2), asyncio.Semaphore(2)
        self._embedding = asyncio.Semaphore(2)

    def take_file(self, chat_index: ChatIndex, file: File) -> IndexedSource:
        indexed = chat_index.hold(Source.of(file), file.id)
        if _due(indexed):
            indexed.job = self._start(chat_index, self._index_file(chat_index, indexed, file))
        return indexed

    def take_knowledge(self, chat_index: ChatIndex, knowledge: Knowledge) -> list[IndexedSource]:
        sources = [chat_index.hold(each.source, CHANNEL + knowledge.channel) for each in knowledge.articles]
        if due := [pair for pair in zip(sources, knowledge.articles, strict=True) if _due(pair[0])]:
            job = self._start(chat_index, self._index_articles(chat_index, due))
            for indexed, _ in due:
                indexed.job = job
        return sources

    def embed(self, chat_index: ChatIndex) -> None:
        if (
            self._embedder
            and chat_index.unembedded
            and (chat_index.embedding is None or chat_index.embedding.done())
        ):
            chat_index.embedding = self._start(chat_index, self._embed_all(chat_index, self._embedder))

    async def flush(self, chat_index: ChatIndex) -> None:
        if chat_index.unflushed:
            await self._run(chat_index.flush)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _start(self, chat_index: ChatIndex, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        def ended(job: asyncio.Task[None]) -> None:
            chat_index.jobs.discard(job)
            error = None if job.cancelled() else job.exception()
            if isinstance(error, Unavailable):
                logger.warning("Indexing stopped until the chat's next search: %s", error.detail)
            elif error and not isinstance(error, NotFound):
                logger.error("Indexing stopped until the chat's next search", exc_info=error)

        job = asyncio.create_task(work)
        chat_index.jobs.add(job)
        job.add_done_callback(ended)
        return job

    async def _index_file(self, chat_index: ChatIndex, indexed: IndexedSource, file: File) -> None:
        await _give_way(chat_index, _SETTLE_SECONDS)
        fresh: Iterator[Passage] | None = None
        async with self._small if file.size <= _SMALL_BYTES else self._large:
            while not indexed.whole and not chat_index.full:
                part = None if fresh else await self._stored.part(file.id, indexed.parts)
                if part is None and fresh is None:
                    fresh = islice(passages_of(await self._files.opened(file)), indexed.passages, None)
                began = time.monotonic()
                if part is None:
                    assert fresh
                    passages: list[Passage] = await self._run(list, islice(fresh, _PART))
                    part = passages, len(passages) < _PART
                    await self._stored.put_part(file.id, indexed.parts, *part)
                self._queue(chat_index, indexed, await self._run(chat_index.add, indexed, part[0]))
                indexed.whole = part[1]
                if not indexed.whole:
                    await _give_way(chat_index, 4 * (time.monotonic() - began))
        await self._finish(chat_index, indexed)

    async def _index_articles(
        self, chat_index: ChatIndex, due: Sequence[tuple[IndexedSource, Article]]
    ) -> None:
        def add(some: Sequence[tuple[IndexedSource, Article]]) -> list[tuple[IndexedSource, range]]:
            return [(indexed, chat_index.add(indexed, list(article.passages()))) for indexed, article in some]

        for at in range(0, len(due), _PART):
            if chat_index.full:
                break
            for indexed, ids in await self._run(add, due[at : at + _PART]):
                self._queue(chat_index, indexed, ids)
                indexed.whole = True
        await self._finish(chat_index, due[0][0])

    def _queue(self, chat_index: ChatIndex, indexed: IndexedSource, ids: range) -> None:
        if self._embedder and ids:
            chat_index.unembedded.setdefault(indexed.scope, deque()).extend(ids)

    async def _finish(self, chat_index: ChatIndex, indexed: IndexedSource) -> None:
        indexed.job = None
        self.embed(chat_index)
        # One flush serves a burst of uploads.
        if not any(
            other.job and not other.whole and not other.job.done() for other in chat_index.sources.values()
        ):
            await self.flush(chat_index)

    async def _embed_all(self, chat_index: ChatIndex, embedder: Embedder) -> None:
        try:
            while chat_index.unembedded:
                scope, queue = min(chat_index.unembedded.items(), key=lambda pair: len(pair[1]))
                for _ in range(await self._embed_some(chat_index, embedder, scope, queue)):
                    queue.popleft()
                if not queue:
                    del chat_index.unembedded[scope]
                chat_index.embedding_error = None
        except Problem as problem:
            logger.warning("Embedding stopped until the chat's next search: %s", problem.detail)
            chat_index.embedding_error = problem.detail

    async def _embed_some(
        self, chat_index: ChatIndex, embedder: Embedder, scope: str, queue: deque[int]
    ) -> int:
        """Gives vectors to the first passages of the queue, from SQL or the model, and says to how many."""
        from .vectors import pack

        assert chat_index.vectors
        held = [(number, *chat_index.passages[number]) for number in islice(queue, _LOOKED_UP_AT_ONCE)]
        texts = [passage.text for _, _, passage in held]
        hashes = [hashlib.sha256(f"{embedder.name}\n{text}".encode()).hexdigest()[:32] for text in texts]
        found = await self._stored.vectors(scope, hashes)
        lacking = {key: text for key, text in zip(hashes, texts, strict=True) if key not in found}
        if keys := list(lacking)[:_EMBEDDED_AT_ONCE]:
            async with self._embedding:
                vectors = await embedder.embed([lacking[key] for key in keys], query=False)
            made = dict(zip(keys, await self._run(pack, vectors), strict=True))
            await self._stored.put_vectors(scope, made)
            found |= made
        count = next((at for at, key in enumerate(hashes) if key not in found), len(hashes))
        places = [(number, indexed.number, passage.page) for number, indexed, passage in held[:count]]
        await self._run(
            chat_index.vectors.put, places, [found[key] for key in hashes[:count]], len(chat_index.passages)
        )
        return count

    async def _run(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)


def _due(indexed: IndexedSource) -> bool:
    return not indexed.whole and (indexed.job is None or indexed.job.done())


async def _give_way(chat_index: ChatIndex, seconds: float) -> None:
    """Indexing shares the GIL with the streams, so it mostly rests until someone searches."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await chat_index.wanted.wait()
