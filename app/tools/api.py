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
    call = Call(arguments.method.strip().upper(), arguments.path, arguments.query or {}, arguments.body)
    return await edit.read_or_propose(context, call, OUTPUT_BYTES)


@tool
async def find_operations(context: RunContext, arguments: Query) -> str:
    """Search the allowed API operations. Gives each one's method, path and fields."""
    return await asyncio.to_thread(operations.find_operations, context.services.pack, arguments.query)


@tool
async def load_skill(context: RunContext, arguments: Name) -> str:
    """Read the guidance of a listed skill or playbook."""
    return skills.guidance(context.services.pack, arguments.name)


TOOLS = [call_api, find_operations, replace(load_skill, output_bytes=24 * 1024)]
