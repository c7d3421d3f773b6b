"""Starts search, with the models that the settings name."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.util import find_spec
from typing import Any

import httpx2

from ..core.errors import SetupError, UpstreamError
from ..core.phrases import Phrase, joined
from ..core.tasks import watched
from ..core.tls import ssl_context
from ..files.store import FileStore
from ..guardrails.redaction import redact
from ..search.config import SearchConfig, Served
from ..search.local import LocalEmbedder, LocalReranker
from ..search.models import Embedder, Models, Reranker
from ..search.remote import Post, RemoteEmbedder, RemoteReranker
from ..search.service import Search
from ..storage.database import Database

_TIMEOUT_SECONDS = 60


@asynccontextmanager
async def open_search(
    config: SearchConfig, db: Database, files: FileStore, stopping: asyncio.Event | None = None
) -> AsyncIterator[Search]:
    served = [each for each in (config.embedder, config.reranker) if each]
    if any(each.base_url is None for each in served) and not find_spec("sentence_transformers"):
        raise SetupError("A local: model needs the search extra: pip install 'deskhand[search]'.")
    async with AsyncExitStack() as stack:
        embedder: Embedder | None = None
        reranker: Reranker | None = None
        if it := config.embedder:
            embedder = RemoteEmbedder(it.name, _poster(it, stack)) if it.base_url else LocalEmbedder(it.name)
        if it := config.reranker:
            reranker = RemoteReranker(it.name, _poster(it, stack)) if it.base_url else LocalReranker(it.name)
        search = Search(db, files, Models(embedder, reranker, config.semantic_weight))
        async with watched(search.serve(), stopping or asyncio.Event()):
            yield search


def _poster(model: Served, stack: AsyncExitStack) -> Post:
    client = httpx2.AsyncClient(
        base_url=model.base_url or "",
        headers={"Authorization": f"Bearer {model.api_key}"} if model.api_key else {},
        proxy=model.proxy,
        timeout=_TIMEOUT_SECONDS,
        trust_env=False,
        verify=ssl_context(),
    )
    stack.push_async_callback(client.aclose)

    async def post(path: str, body: dict[str, Any]) -> bytes:
        try:
            reply = await client.post(path, json=body)
        except httpx2.HTTPError:
            raise UpstreamError(
                "model_unreachable",
                Phrase(
                    f"The model {model.name} could not be reached.",
                    f"{model.name} 모델에 연결할 수 없습니다.",
                ),
            ) from None
        if not reply.is_success:
            # A refusal of the key tends to quote some of it.
            said = "" if reply.status_code == 401 else redact(reply.text[:2000], [model.api_key or ""])
            status = Phrase(
                f"The model {model.name} answered HTTP {reply.status_code}.",
                f"{model.name} 모델이 HTTP {reply.status_code} 오류로 응답했습니다.",
            )
            raise UpstreamError("model_error", joined([status, " ".join(said.split())[:200].strip()]))
        return reply.content

    return post
