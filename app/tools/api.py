"""The tools that reach the company's API, and those that explain it."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from ..core.calls import Call
from ..core.errors import NotFound
from ..core.text import compact_json
from ..features.context import RunContext
from ..guardrails.redaction import hide_fields
from ..packs.openapi import operations
from .tool import OUTPUT_BYTES, Arguments, JsonObject, tool


class CallApi(Arguments):
    method: str = Field(description="GET, POST, PUT, PATCH or DELETE")
    path: str = Field(description="Concrete, with real IDs in it; no host")
    query: JsonObject | None = None
    body: Annotated[JsonObject | list[Any] | None, WithJsonSchema({"type": "object"})] = None


class Query(Arguments):
    query: str = Field(description="A verb and a resource")


class Name(Arguments):
    name: str


@tool
async def call_api(context: RunContext, arguments: CallApi) -> str:
    """Call the product's API in this chat's channel. A read runs now. A write is only added to a
    change set, which the user must approve."""
    services, caller = context.services, context.caller
    call = Call(arguments.method.strip().upper(), arguments.path, arguments.query or {}, arguments.body)
    # The change set checks a write's body itself, since it may hold stand-ins for IDs that are yet to come.
    if services.gateway.check(caller, call, validate=False).kind == "write":
        return await services.changes.add_call(context.journal, caller, call)
    permit = services.gateway.check(caller, call)
    reply = await services.gateway.read(caller, call)
    warnings = "".join(f"Warning: {warning}\n" for warning in permit.warnings)
    data = hide_fields(reply.data, services.pack.config.hide)
    body = reply.text if data is None else compact_json(data)
    if data is not None and len(body.encode()) > OUTPUT_BYTES:
        body = _in_lines(data)
    return f"{warnings}HTTP {reply.status}\n{body}".rstrip()


@tool
async def find_operations(context: RunContext, arguments: Query) -> str:
    """Search the allowed API operations. Gives each one's method, path and fields."""
    return operations.find_operations(context.services.pack, arguments.query)


@tool
async def load_skill(context: RunContext, arguments: Name) -> str:
    """Read the guidance of a listed skill or playbook."""
    pack = context.services.pack
    skills = pack.skills
    if playbook := pack.playbooks.get(arguments.name):
        scenes = (pack.scenes[name].summary() for name in playbook.scenes)
        return "\n- ".join([f"{playbook.text}\n\nIts scenes:", *scenes]) if playbook.scenes else playbook.text
    if arguments.name not in skills:
        raise NotFound(
            "skill_not_found",
            f"There is no such skill. There are: {', '.join([*skills, *pack.playbooks]) or 'none'}.",
        )
    return skills[arguments.name].text


def _in_lines(data: Any, depth: int = 2) -> str:
    """The same JSON with a record to a line, so that `grep_file` finds whole records.

    An object's lists come last: its cursor and totals must be in the part that the model sees first.
    """
    if isinstance(data, list):
        return "[\n" + ",\n".join(map(compact_json, data)) + "\n]"
    if isinstance(data, dict) and depth:
        fields = sorted(data.items(), key=lambda field: isinstance(field[1], list | dict))
        return "{" + ",\n".join(f"{compact_json(k)}:{_in_lines(v, depth - 1)}" for k, v in fields) + "}"
    return compact_json(data)


TOOLS = [call_api, find_operations, replace(load_skill, output_bytes=24 * 1024)]
