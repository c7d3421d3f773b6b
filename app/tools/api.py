"""The tools that reach the company's API, and those that explain it."""

import asyncio
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from ..core.calls import Call
from ..features import edit, skills
from ..features.context import RunContext
from ..packs.openapi import operations
from .tool import OUTPUT_BYTES, Arguments, JsonObject, tool


class CallApi(Arguments):
    method: str = Field(description="GET, POST, etc.")
    path: str = Field(description="With real IDs, and no host")
    query: JsonObject | None = None
    body: Annotated[JsonObject | list[Any] | None, WithJsonSchema({"type": "object"})] = None


class Query(Arguments):
    query: str = Field(description="A verb and a resource")


class Name(Arguments):
    name: str


@tool
async def call_api(context: RunContext, arguments: CallApi) -> str:
    """Call the API in this chat's channel. A read runs now. A write is only proposed."""
    call = Call(arguments.method.strip().upper(), arguments.path, arguments.query or {}, arguments.body)
    return await edit.read_or_propose(context, call, OUTPUT_BYTES)


@tool
async def find_operations(context: RunContext, arguments: Query) -> str:
    """Find API operations, with their paths and fields."""
    return await asyncio.to_thread(operations.find_operations, context.services.pack, arguments.query)


@tool
async def load_skill(context: RunContext, arguments: Name) -> str:
    """Read a listed skill or playbook."""
    return skills.guidance(context.services.pack, arguments.name)


TOOLS = [call_api, find_operations, replace(load_skill, output_bytes=24 * 1024)]
