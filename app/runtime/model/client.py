"""The OpenAI client, without its walk over every message and tool of every request.

That walk converts Python values to JSON ones, which the SDK has done already, and it is most of what a
long chat's turn would cost. `extra_body` is merged into the request as it is.
"""

from functools import cached_property
from typing import Any

import openai
from openai.resources.chat import AsyncChat, AsyncCompletions
from openai.resources.responses import AsyncResponses


def _as_extra(arguments: dict[str, Any], *names: str) -> dict[str, Any]:
    moved = {name: arguments[name] for name in names if isinstance(arguments.get(name), list)}
    extra = moved | (arguments.get("extra_body") or {})
    return arguments | {name: [] for name in moved} | {"extra_body": extra}


class _Completions(AsyncCompletions):
    async def create(self, **arguments: Any) -> Any:  # type: ignore[override]
        return await super().create(**_as_extra(arguments, "messages", "tools"))


class _Responses(AsyncResponses):
    async def create(self, **arguments: Any) -> Any:  # type: ignore[override]
        return await super().create(**_as_extra(arguments, "input", "tools"))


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
