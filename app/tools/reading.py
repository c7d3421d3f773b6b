"""The tools that read a chat's files, and the parts of its log that no longer fit in the context."""

import asyncio
from dataclasses import replace

from pydantic import Field

from ..features.context import RunContext
from ..features.reading import grep, open_file
from ..files import view
from .tool import Arguments, tool

_CLAMPED_BYTES = 17 * 1024


class Read(Arguments):
    file_id: str
    start: int | None = Field(None, description="First line or row, from 1")
    limit: int | None = Field(None, description="At most 200")


class Grep(Arguments):
    file_id: str
    pattern: str = Field(description="Regular expression; case is ignored")
    context: int | None = Field(None, description="Lines around each match")


@tool
async def read_file(context: RunContext, arguments: Read) -> str:
    """Read some lines or rows of a file."""
    parsed = await open_file(context, arguments.file_id)
    return await asyncio.to_thread(view.read, parsed, arguments.start, arguments.limit)


@tool
async def grep_file(context: RunContext, arguments: Grep) -> str:
    """Find lines or rows anywhere in a file."""
    return await grep(context, arguments.file_id, arguments.pattern, arguments.context)


# These clamp their own output, and must never answer with yet another file to read.
TOOLS = [replace(each, output_bytes=_CLAMPED_BYTES) for each in (read_file, grep_file)]
