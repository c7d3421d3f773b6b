"""Asks each model for one tool call, streamed, as a chat would."""

from agents import FunctionTool, ModelTracing

from ...core.config import ModelConfig
from ...runtime.model.provider import Provider
from ...runtime.model.transport import TAP, Tap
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

    async def unheard(_: str) -> None: ...

    TAP.set(Tap(unheard))
    provider, called = Provider(config), False
    tool = FunctionTool("ping", "Checks the connection.", {"type": "object", "properties": {}}, never_run)
    try:
        while True:
            settings = provider.settings(None, "doctor")
            try:
                async for event in provider.model.stream_response(
                    None, "Call the tool ping.", settings, [tool], None, [],
                    ModelTracing.DISABLED, previous_response_id=None, conversation_id=None, prompt=None,
                ):  # fmt: skip
                    if event.type == "response.completed":
                        called = any(item.type == "function_call" for item in event.response.output)
                break
            except Exception as error:
                if not provider.adapt_to(error, settings):
                    raise provider.explain(error) from None
    finally:
        await provider.aclose()
    if not called:
        raise Note(
            f"{provider.name} answers, but called no tool when asked to. Without tools it can only talk."
        )
    return f"{provider.name} streams and calls tools, over {provider.api}."
