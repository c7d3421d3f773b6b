"""Declares tools, and runs each call of one: it validates the arguments, caps the output and logs it."""

import inspect
import json
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Self, get_type_hints

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from ..core.errors import BadInput, Problem
from ..core.events import Draft, Result
from ..core.phrases import Phrase
from ..core.text import clip, storable
from ..core.validation import TOO_DEEP, message_of
from ..features.context import RunContext
from ..guardrails.redaction import redact
from ..sessions.lease import LeaseLost
from ..upstream.auth.tokens import ReconnectNeeded

logger = logging.getLogger(__name__)

OUTPUT_BYTES = 8 * 1024
_HEAD_BYTES = 3 * 1024
_LONGEST_STATED = 500


def unquoted(value: Any) -> Any:
    """Decodes an object that was sent as a string of JSON, as small models often do."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except RecursionError:
        raise ValueError(TOO_DEEP) from None


JsonObject = Annotated[dict[str, Any], BeforeValidator(unquoted)]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class WithImage(str):
    """A tool's output that comes with an image, which is a PNG or JPEG file of the chat."""

    file_id: str

    def __new__(cls, text: str, file_id: str) -> Self:
        output = super().__new__(cls, text)
        output.file_id = file_id
        return output


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]
    run: Callable[[RunContext, Any], Awaitable[str]]
    output_bytes: int = OUTPUT_BYTES

    @cached_property
    def schema(self) -> dict[str, Any]:
        return schema_of(self.arguments)


def schema_of(arguments: type[BaseModel]) -> dict[str, Any]:
    schema: dict[str, Any] = _compact(arguments.model_json_schema())
    schema.pop("description", None)
    return schema


def tool(function: Callable[[RunContext, Any], Awaitable[str]]) -> Tool:
    """Makes a function a tool. The model reads its name and docstring on every request: keep them short."""
    _, arguments = inspect.signature(function).parameters
    description = " ".join((function.__doc__ or "").split())
    return Tool(function.__name__, description, get_type_hints(function)[arguments], function)


async def invoke(context: RunContext, called: Tool, call_id: str, arguments: str) -> str:
    """Runs a logged call and logs its result at once, so that a Stop cannot lose it."""
    with context.services.observer.tool_call(called.name, call_id) as report:
        result = await _result_of(context, called, call_id, arguments)
        report.error = result.get("error")
        report.span.content("input", arguments)
        report.span.content("output", result["text"])
    await context.journal.append(Draft("result", result, context.step))
    return result["text"]


async def _result_of(context: RunContext, called: Tool, call_id: str, arguments: str) -> Result:
    try:
        output = await called.run(context, _validated(called, arguments))
        result: Result = {"id": call_id, "text": await _capped(context, called, storable(output))}
        return result | {"image": output.file_id} if isinstance(output, WithImage) else result
    except LeaseLost:
        raise
    except Problem as problem:
        code, detail = problem.code, clip(problem.detail, OUTPUT_BYTES)
        if isinstance(problem, ReconnectNeeded):
            context.journal.fail(problem)
    except Exception:
        logger.exception("The tool %s failed", called.name)
        code, detail = "internal", "the tool failed. Tell the user; do not retry."
    return {"id": call_id, "text": f"Error ({code}): {detail}", "error": code}


def _validated(called: Tool, arguments: str) -> BaseModel:
    try:
        return called.arguments.model_validate_json(arguments.strip() or "{}")
    except ValidationError as error:
        faults = "; ".join(
            f"{'.'.join(map(str, e['loc'])) or 'arguments'}: {message_of(e)}" for e in error.errors()[:8]
        )
        required = called.schema.get("required", ())
        names = ", ".join(
            name if name in required else f"{name}?" for name in called.schema.get("properties", ())
        )
        faults, usage = redact(faults), f"{called.name}({names})"
        detail = Phrase(
            f"{faults}. Call it again as {usage}.", f"{faults}. {usage} 형식으로 다시 호출하세요."
        )
        raise BadInput("bad_arguments", detail) from None


async def _capped(context: RunContext, called: Tool, output: str) -> str:
    data = output.encode()
    if len(data) <= called.output_bytes:
        return output
    chat = context.journal.chat
    file = await context.services.files.add(chat.id, chat.owner, f"{called.name}-output.log", data, "output")
    notice = (
        f"[Cut: this is the start of {len(data)} bytes. Use grep_file or read_file on file_id {file.id}.]"
    )
    return f"{clip(output, _HEAD_BYTES)}\n{notice}"


def _compact(schema: Any) -> Any:
    """Drops what costs tokens and tells the model nothing: titles, defaults, and "or null"."""
    if isinstance(schema, list):
        return [_compact(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    kept: dict[str, Any] = {}
    for key, value in schema.items():
        if key in ("properties", "$defs"):
            kept[key] = {name: _compact(each) for name, each in value.items()}
        elif key not in ("title", "default") and not (key == "additionalProperties" and value is False):
            kept[key] = _compact(value)
    if kept.get("maxLength", 0) > _LONGEST_STATED:
        # llama.cpp unrolls a length into its grammar, and past a limit constrains no call at all.
        del kept["maxLength"]
    options = [option for option in kept.get("anyOf", ()) if option != {"type": "null"}]
    if len(options) == 1:
        del kept["anyOf"]
        kept |= options[0]
    return kept
