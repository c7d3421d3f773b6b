"""Models that run in this process, through sentence-transformers: the `search` extra."""

import asyncio
import importlib
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ..core.errors import Unavailable
from ..core.phrases import Phrase

logger = logging.getLogger(__name__)

# Few enough that a query never waits long behind a file that is being indexed.
_AT_ONCE = 4


class _Local:
    def __init__(self, name: str, kind: str, dtype: str) -> None:
        self.name = name
        self._kind = kind
        self._dtype = dtype
        self._model: Any = None
        # Its tokenizer must not be shared between threads.
        self._thread = ThreadPoolExecutor(1, "search-model")

    async def _each(self, texts: Sequence[str], work: Callable[[Any, list[str]], Any]) -> list[Any]:
        def run(batch: list[str]) -> Any:
            if self._model is None:
                library = importlib.import_module("sentence_transformers")
                self._model = getattr(library, self._kind)(self.name, model_kwargs={"dtype": self._dtype})
            return work(self._model, batch).tolist()

        loop, results = asyncio.get_running_loop(), []
        try:
            for at in range(0, len(texts), _AT_ONCE):
                results += await loop.run_in_executor(self._thread, run, list(texts[at : at + _AT_ONCE]))
        except Exception as error:
            logger.exception("The model %s failed", self.name)
            raise Unavailable(
                "model_failed",
                Phrase(
                    f"The model {self.name} failed: see the log.",
                    f"{self.name} 모델이 실패했습니다. 로그를 확인하세요.",
                ),
            ) from error
        return results


class LocalEmbedder(_Local):
    def __init__(self, name: str) -> None:
        super().__init__(name, "SentenceTransformer", "float32")

    async def embed(self, texts: Sequence[str], *, query: bool) -> list[list[float]]:
        def work(model: Any, batch: list[str]) -> Any:
            return (model.encode_query if query else model.encode_document)(batch, show_progress_bar=False)

        return await self._each(texts, work)


class LocalReranker(_Local):
    def __init__(self, name: str, dtype: str = "float32") -> None:
        super().__init__(name, "CrossEncoder", dtype)

    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        def work(model: Any, batch: list[str]) -> Any:
            # One at a time: on a CPU, padding costs more than batching saves.
            return model.predict([(query, text) for text in batch], batch_size=1, show_progress_bar=False)

        return await self._each(texts, work)
