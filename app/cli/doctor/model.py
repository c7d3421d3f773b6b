"""Tries each model as a chat would use it: a tool call, its follow-up, two calls at once, and an image."""

import base64
import io
import json
import random
from collections.abc import Mapping
from contextlib import aclosing

from agents import FunctionTool
from PIL import Image

from ...core.config import Limits, ModelConfig
from ...core.errors import SetupError
from ...runtime.model.history import Item
from ...runtime.model.providers.call import ask
from ...runtime.model.providers.failures import ModelFailure
from ...runtime.model.providers.provider import Provider, Request
from ...runtime.model.providers.quirks import Quirk
from .verdict import Note, Verdict, judge

# The name of each model's check, its setting, and what to look at when it fails.
_MODELS = (
    (
        "model",
        "DESKHAND_MODEL",
        "Check OPENAI_BASE_URL, OPENAI_API_KEY, DESKHAND_MODEL and DESKHAND_MODEL_API.",
    ),
    (
        "fallback model",
        "DESKHAND_FALLBACK_MODEL",
        "Check DESKHAND_FALLBACK_MODEL, and its DESKHAND_FALLBACK_BASE_URL and _API_KEY.",
    ),
)
_COLOURS = ("red", "green", "blue", "yellow", "purple")
_ASK_ONE = "Call open_box for box A. Then tell me what is in the box."
_ASK_TWO = "Call open_box for box A and for box B. Make both calls at once, in this reply."
_ASK_IMAGE = "Call open_box for box A. Then name the two colours of the image in the box, in English."


async def check(configs: tuple[ModelConfig, ...]) -> list[Verdict]:
    return [
        await judge(name, _try_model(config, setting), fix)
        for (name, setting, fix), config in zip(_MODELS, configs, strict=False)
    ]


async def _try_model(config: ModelConfig, setting: str) -> str:
    async with aclosing(Provider(config)) as provider:
        reply = await _first_call(provider, setting)
        if not _calls(reply):
            raise Note(
                f"{provider.name} answers, but called no tool when asked to. Without tools it can only talk."
            )
        number = str(random.randrange(1000, 10_000))
        try:
            answer = await _follow_up(provider, _ASK_ONE, reply, f"A ticket with the number {number}.")
        except ModelFailure as failure:
            detail = f"{provider.name} calls tools, but failed on the request that carries a tool's result."
            raise SetupError(
                f"{detail} {failure.detail} Try another {setting}_API, or another model."
            ) from None
        found = {
            "reads a tool's result": "" if number in answer else "It did not repeat what a tool returned.",
            "makes two calls at once": await _two_calls(provider),
        }
        if config.images:
            found["sees images"] = await _image(provider, reply, setting)
    works = ", ".join(["streams", "calls tools", *(name for name, fault in found.items() if not fault)])
    summary = f"{provider.name}, over {provider.api}: {works}."
    notes = [fault for fault in found.values() if fault]
    if Quirk.NO_REASONING_WITH_TOOLS in provider.quirks:
        notes.append(
            f"It takes tools only with reasoning off. Set {setting}_REASONING_EFFORT=none, or "
            f"{setting}_API=responses to keep its reasoning."
        )
    if notes:
        raise Note(" ".join([summary, *notes]))
    return summary


async def _first_call(provider: Provider, setting: str) -> list[Item]:
    try:
        return await _reply(provider, [_user(_ASK_ONE)])
    except ModelFailure as failure:
        if Quirk.NO_REASONING_WITH_TOOLS.explains(failure.detail):
            advice = f"Set {setting}_API=responses, or {setting}_REASONING_EFFORT=none."
        elif provider.config.reasoning_effort and "effort" in failure.detail:
            advice = f"Change or unset {setting}_REASONING_EFFORT."
        elif provider.config.max_output_tokens and (
            "output limit" in failure.detail or "_tokens" in failure.detail
        ):
            advice = f"Change or unset {setting}_MAX_OUTPUT_TOKENS."
        else:
            raise
        raise SetupError(f"{failure.detail} {advice}") from None


async def _two_calls(provider: Provider) -> str:
    """Returns what is wrong with parallel calls, or "" if they work."""
    try:
        reply = await _reply(provider, [_user(_ASK_TWO)])
        if len({call["arguments"] for call in _calls(reply) if json.loads(call["arguments"])}) < 2:
            return "It made one call at a time, so a job will take more model calls."
        await _follow_up(provider, _ASK_TWO, reply, "It is empty.")
    except ValueError:
        return "Its parallel calls came with arguments that are not JSON."
    except ModelFailure as failure:
        return f"Two calls at once failed. {failure.detail}"
    return ""


async def _image(provider: Provider, reply: list[Item], setting: str) -> str:
    """Returns what is wrong with images, or "" if they work."""
    left, right = random.sample(_COLOURS, 2)
    picture, png = Image.new("RGB", (256, 128), left), io.BytesIO()
    picture.paste(right, (128, 0, 256, 128))
    picture.save(png, "PNG")
    images = {"box": f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"}
    advice = f"If it takes no images, set {setting}_IMAGES=off, and users will be told so."
    try:
        answer = (await _follow_up(provider, _ASK_IMAGE, reply, "An image.", images)).lower()
    except ModelFailure as failure:
        return f"It refused an image. {failure.detail} {advice}"
    return "" if left in answer and right in answer else f"It did not name the colours of an image. {advice}"


async def _follow_up(
    provider: Provider, asked: str, reply: list[Item], output: str, images: Mapping[str, str] | None = None
) -> str:
    """Answers each call in `reply` with `output`, and returns what the model then says."""
    result = {"type": "function_call_output", "output": output} | ({"image": "box"} if images else {})
    outputs = [result | {"call_id": call["call_id"]} for call in _calls(reply)]
    answer = await _reply(provider, [_user(asked), *reply, *outputs], images)
    return " ".join(item["content"] for item in answer if "role" in item)


async def _reply(
    provider: Provider, items: list[Item], images: Mapping[str, str] | None = None
) -> list[Item]:
    """Returns the model's reply as the items that a chat's history would hold."""

    async def never_run(_: object, __: str) -> str:
        raise NotImplementedError

    schema = {"type": "object", "properties": {"box": {"type": "string"}}, "required": ["box"]}
    tool = FunctionTool("open_box", "Shows what is in a box.", schema, never_run, strict_json_schema=False)
    made = await ask(provider, Request(None, items, [tool], images=images or {}), Limits.model_timeout)
    response, fields = made.completed.response, {"type", "call_id", "name", "arguments", "provider_data"}
    calls = [item.model_dump(include=fields) for item in response.output if item.type == "function_call"]
    for number, call in enumerate(calls):
        call["call_id"] = call["call_id"] or f"call_{number}"
    text = [{"role": "assistant", "content": response.output_text}] if response.output_text else []
    return [*made.reasoning(), *text, *calls]


def _calls(reply: list[Item]) -> list[Item]:
    return [item for item in reply if item.get("type") == "function_call"]


def _user(text: str) -> Item:
    return {"role": "user", "content": text}
