"""Fills shelves in the background, a small step at a time.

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

from ...core.errors import NotFound, Problem
from ..store import File, FileStore
from .models import Embedder
from .passages import Passage, passages_of
from .shelf import Holding, Shelf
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

    def take_file(self, shelf: Shelf, file: File) -> Holding:
        holding = shelf.hold(Source.of(file), file.id)
        if _due(holding):
            holding.job = self._start(shelf, self._index_file(shelf, holding, file))
        return holding

    def take_knowledge(self, shelf: Shelf, knowledge: Knowledge) -> list[Holding]:
        holdings = [shelf.hold(each.source, CHANNEL + knowledge.channel) for each in knowledge.articles]
        if due := [pair for pair in zip(holdings, knowledge.articles, strict=True) if _due(pair[0])]:
            job = self._start(shelf, self._index_articles(shelf, due))
            for holding, _ in due:
                holding.job = job
        return holdings

    def embed(self, shelf: Shelf) -> None:
        if self._embedder and shelf.unembedded and (shelf.embedding is None or shelf.embedding.done()):
            shelf.embedding = self._start(shelf, self._embed_all(shelf, self._embedder))

    async def flush(self, shelf: Shelf) -> None:
        if shelf.unflushed:
            await self._run(shelf.flush)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _start(self, shelf: Shelf, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        def ended(job: asyncio.Task[None]) -> None:
            shelf.jobs.discard(job)
            if not job.cancelled() and (error := job.exception()) and not isinstance(error, NotFound):
                logger.error("Indexing stopped until the chat's next search", exc_info=error)

        job = asyncio.create_task(work)
        shelf.jobs.add(job)
        job.add_done_callback(ended)
        return job

    async def _index_file(self, shelf: Shelf, holding: Holding, file: File) -> None:
        await _give_way(shelf, _SETTLE_SECONDS)
        fresh: Iterator[Passage] | None = None
        async with self._small if file.size <= _SMALL_BYTES else self._large:
            while not holding.whole and not shelf.full:
                part = None if fresh else await self._stored.part(file.id, holding.parts)
                if part is None and fresh is None:
                    fresh = islice(passages_of(await self._files.parsed(file)), holding.passages, None)
                began = time.monotonic()
                if part is None:
                    assert fresh
                    passages: list[Passage] = await self._run(list, islice(fresh, _PART))
                    part = passages, len(passages) < _PART
                    await self._stored.put_part(file.id, holding.parts, *part)
                self._queue(shelf, holding, await self._run(shelf.add, holding, part[0]))
                holding.whole = part[1]
                if not holding.whole:
                    await _give_way(shelf, 4 * (time.monotonic() - began))
        await self._finish(shelf, holding)

    async def _index_articles(self, shelf: Shelf, due: Sequence[tuple[Holding, Article]]) -> None:
        def add(some: Sequence[tuple[Holding, Article]]) -> list[tuple[Holding, range]]:
            return [(holding, shelf.add(holding, list(article.passages()))) for holding, article in some]

        for at in range(0, len(due), _PART):
            if shelf.full:
                break
            for holding, ids in await self._run(add, due[at : at + _PART]):
                self._queue(shelf, holding, ids)
                holding.whole = True
        await self._finish(shelf, due[0][0])

    def _queue(self, shelf: Shelf, holding: Holding, ids: range) -> None:
        if self._embedder and ids:
            shelf.unembedded.setdefault(holding.scope, deque()).extend(ids)

    async def _finish(self, shelf: Shelf, holding: Holding) -> None:
        holding.job = None
        self.embed(shelf)
        # One flush serves a burst of uploads.
        if not any(
            other.job and not other.whole and not other.job.done() for other in shelf.holdings.values()
        ):
            await self.flush(shelf)

    async def _embed_all(self, shelf: Shelf, embedder: Embedder) -> None:
        try:
            while shelf.unembedded:
                scope, queue = min(shelf.unembedded.items(), key=lambda pair: len(pair[1]))
                for _ in range(await self._embed_some(shelf, embedder, scope, queue)):
                    queue.popleft()
                if not queue:
                    del shelf.unembedded[scope]
                shelf.embedding_error = None
        except Problem as problem:
            logger.warning("Embedding stopped until the chat's next search: %s", problem.detail)
            shelf.embedding_error = problem.detail

    async def _embed_some(self, shelf: Shelf, embedder: Embedder, scope: str, queue: deque[int]) -> int:
        """Gives vectors to the first passages of the queue, from SQL or the model, and says to how many."""
        from .vectors import pack

        assert shelf.vectors
        held = [(number, *shelf.passages[number]) for number in islice(queue, _LOOKED_UP_AT_ONCE)]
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
        places = [(number, holding.number, passage.page) for number, holding, passage in held[:count]]
        await self._run(
            shelf.vectors.put, places, [found[key] for key in hashes[:count]], len(shelf.passages)
        )
        return count

    async def _run(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)


def _due(holding: Holding) -> bool:
    return not holding.whole and (holding.job is None or holding.job.done())


async def _give_way(shelf: Shelf, seconds: float) -> None:
    """Indexing shares the GIL with the streams, so it mostly rests until someone searches."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await shelf.wanted.wait()
