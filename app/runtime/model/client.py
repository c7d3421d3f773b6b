"""The OpenAI client, without its walks over every message and tool of every request.

They convert Python values to JSON ones, which the SDK has done already, and they would be most of what a
long chat's turn costs.
"""

from functools import cached_property
from typing import Any

import openai
from openai.resources.chat import AsyncChat, AsyncCompletions
from openai.resources.responses import AsyncResponses
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from pydantic_core import to_json

_CHUNKS = openai.AsyncStream[ChatCompletionChunk]


class _Completions(AsyncCompletions):
    async def create(self, *, extra_headers: Any, **fields: Any) -> Any:  # type: ignore[override]
        body = {name: value for name, value in fields.items() if value not in (None, openai.omit)}
        return await self._client.post(
            "/chat/completions",
            content=to_json(body),
            options={"headers": extra_headers, "security": {"bearer_auth": True}},
            cast_to=ChatCompletion,
            stream=True,
            stream_cls=_CHUNKS,
        )


class _Responses(AsyncResponses):
    async def create(self, **fields: Any) -> Any:
        """`extra_body` is merged into the request as it is."""
        moved = {name: fields.pop(name) for name in ("input", "tools") if isinstance(fields.get(name), list)}
        fields["extra_body"] = moved | (fields.get("extra_body") or {})
        return await super().create(**fields)


class _Chat(AsyncChat):
    @cached_property
    def completions(self) -> AsyncCompletions:
        return _Completions(self._client)


class Client(openai.AsyncOpenAI):
    @cached_property
    def chat(self) -> AsyncChat:
        return _Chat(self)

    @cached_property
    def responses(self) -> AsyncResponses:
        return _Responses(self)
