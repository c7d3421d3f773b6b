"""Asks each model for one tool call, streamed, as a chat would."""

from contextlib import aclosing

from agents import FunctionTool

from ...core.config import Limits, ModelConfig
from ...runtime.model.call import ask
from ...runtime.model.provider import Provider, Request
from .verdict import Note, Verdict, judge

_FIXES = {
    "model": "Check OPENAI_BASE_URL, OPENAI_API_KEY, DESKHAND_MODEL and DESKHAND_MODEL_API.",
    "fallback model": "Check DESKHAND_FALLBACK_MODEL, and its DESKHAND_FALLBACK_BASE_URL and _API_KEY.",
}


async def check(configs: tuple[ModelConfig, ...]) -> list[Verdict]:
    return [
        await judge(name, _ask(each), fix) for (name, fix), each in zip(_FIXES.items(), configs, strict=False)
    ]


async def _ask(config: ModelConfig) -> str:
    async def never_run(_: object, __: str) -> str:
        raise NotImplementedError

    tool = FunctionTool("ping", "Checks the connection.", {"type": "object", "properties": {}}, never_run)
    request = Request(None, [{"role": "user", "content": "Call the tool ping."}], [tool])
    async with aclosing(Provider(config)) as provider:
        response = await ask(provider, request, Limits.model_timeout)
    if not any(item.type == "function_call" for item in response.output):
        raise Note(
            f"{provider.name} answers, but called no tool when asked to. Without tools it can only talk."
        )
    return f"{provider.name} streams and calls tools, over {provider.api}."
