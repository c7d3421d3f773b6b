"""The tool that searches a chat's files and its channel's records."""

import asyncio
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ..features.context import RunContext
from ..features.search import passages_for_model, search
from ..search.service import Filters
from .tool import Arguments, JsonObject, tool


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


class Find(Arguments):
    queries: Annotated[list[str], BeforeValidator(_listed)] = Field(
        description="1-5 wordings of one question, the user's first"
    )
    file_id: str | None = None
    kind: str | None = Field(None, description="pdf, docx, sheet, text, or a resource")
    metadata: JsonObject | None = Field(None, description="{field: value} to filter by; usually omitted")


@tool
async def search_knowledge(context: RunContext, arguments: Find) -> str:
    """Find the best passages in the attached files and the channel's knowledge. Cite their places."""
    filters = Filters(arguments.file_id or None, arguments.kind or None, None, arguments.metadata or {})
    services, selected = context.services, len(context.journal.chat.channels)
    results = await search(
        services.search, services.gateway, context.caller, arguments.queries, filters, selected=selected
    )
    return await asyncio.to_thread(passages_for_model, results, arguments.queries)


TOOLS = [replace(search_knowledge, output_bytes=24 * 1024)]
