"""Models behind HTTP: OpenAI's `/embeddings`, and `/rerank` as Cohere, Jina, vLLM and llama.cpp serve it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from ..core.errors import UpstreamError
from ..core.phrases import Phrase

Post = Callable[[str, dict[str, Any]], Awaitable[bytes]]
"""Sends JSON to a path under the model's base URL. Raises `Problem` unless it is answered with success."""

Reply = TypeVar("Reply", bound=BaseModel)


class _Embedding(BaseModel):
    index: int
    embedding: list[FiniteFloat] = Field(min_length=1)


class _Embeddings(BaseModel):
    data: list[_Embedding]


class _Verdict(BaseModel):
    index: int
    relevance_score: FiniteFloat


class _Verdicts(BaseModel):
    results: list[_Verdict]


class RemoteEmbedder:
    def __init__(self, name: str, post: Post) -> None:
        self.name = name
        self._post = post

    async def embed(self, texts: Sequence[str], *, query: bool) -> list[list[float]]:
        body = {"model": self.name, "input": list(texts), "encoding_format": "float"}
        reply = await _read(_Embeddings, await self._post("embeddings", body), "embedding")
        found = {each.index: each.embedding for each in reply.data}
        if sorted(found) != list(range(len(texts))) or len(set(map(len, found.values()))) > 1:
            raise _unexpected("embedding")
        return [found[index] for index in range(len(texts))]


class RemoteReranker:
    def __init__(self, name: str, post: Post) -> None:
        self._name = name
        self._post = post

    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        body = {"model": self._name, "query": query, "documents": list(texts), "top_n": len(texts)}
        reply = await _read(_Verdicts, await self._post("rerank", body), "reranking")
        found = {each.index: each.relevance_score for each in reply.results}
        if sorted(found) != list(range(len(texts))):
            raise _unexpected("reranking")
        return [found[index] for index in range(len(texts))]


async def _read(shape: type[Reply], data: bytes, what: str) -> Reply:
    try:
        return await asyncio.to_thread(shape.model_validate_json, data)
    except ValidationError:
        raise _unexpected(what) from None


def _unexpected(what: str) -> UpstreamError:
    return UpstreamError(
        "unexpected_reply",
        Phrase(
            f"The {what} model's reply lacks a result for each text.",
            f"{what} 모델의 응답에 일부 텍스트의 결과가 빠져 있습니다.",
        ),
    )
