"""Search over a chat's files and its channel's records, for the model and for the route."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ..core.errors import BadInput, Problem
from ..core.identity import Caller
from ..core.text import clip, compact_json
from ..features.context import RunContext, RunServices
from ..guardrails.redaction import hide_fields
from ..records.listing import list_records
from ..search.service import BEST, Filters, Hit, Results, checked
from ..search.sources import Article, Knowledge, articles_of
from ..upstream.auth.tokens import ReconnectNeeded
from .tool import Arguments, JsonObject, tool

_FILE_KINDS = ("sheet", "text", "pdf", "docx")
_PASSAGES_BYTES = 12_000
_LEAST_BYTES = 600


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
    results = await search(context.services, context.caller, arguments.queries, filters)
    blocks, room = [], _PASSAGES_BYTES
    for place, hit in enumerate(results.hits, 1):
        # The best passages are whole, and each later one is left enough to be recognised by.
        text = clip(hit.passage.text, room - _LEAST_BYTES * (len(results.hits) - place))
        room -= len(text.encode())
        blocks.append(f"[{place}] {_cited(hit)}\n{text}{'' if text == hit.passage.text else '…'}")
    notes = [f"[Incomplete: {gap}]" for gap in results.gaps]
    return "\n\n".join([*(blocks or ["[No passage matches. Try other words, or say so.]"]), *notes])


async def search(
    services: RunServices, caller: Caller, queries: Sequence[str], filters: Filters, limit: int = BEST
) -> Results:
    """`caller` is in a chat of their own. Records are read as them, so their grants hold on every search."""
    assert caller.chat_id
    queries = checked(queries)
    resources = [name for name, resource in services.pack.config.resources.items() if resource.search]
    if filters.kind not in (None, *_FILE_KINDS, *resources):
        raise BadInput("bad_kind", f"`kind` is one of: {', '.join([*_FILE_KINDS, *resources])}.")
    wanted = [name for name in resources if filters.kind in (None, name)]
    knowledge = None
    if caller.channel and wanted and not filters.file_id and not filters.page:
        knowledge = await _knowledge(services, caller, wanted)
    return await services.search.find(
        caller.chat_id, caller.principal.user, queries, filters, knowledge, limit
    )


async def _knowledge(services: RunServices, caller: Caller, resources: Sequence[str]) -> Knowledge:
    # Nothing that a run proposes is applied before it ends, so its searches can share one reading.
    key = (caller.run_id, caller.channel, *resources)
    if known := services.search.recent.get(key):
        return known
    config, gaps = services.pack.config, []

    async def read(name: str) -> list[Article]:
        try:
            listing = await list_records(services.gateway, caller, name)
        except Problem as problem:
            if isinstance(problem, ReconnectNeeded) and caller.run_id:
                raise
            gaps.append(f"The channel's {name} could not be searched. {problem.detail}")
            return []
        if not listing.complete:
            gaps.append(f"Only part of the channel's {name} was searched. {listing.reason}")
        resource = config.resources[name]
        return await asyncio.to_thread(
            lambda: articles_of(name, hide_fields(listing.records, config.hide), resource.id, resource.search)
        )

    articles = [article for some in await asyncio.gather(*map(read, resources)) for article in some]
    knowledge = Knowledge(f"{caller.environment}/{caller.channel}", articles, gaps)
    if caller.run_id and not gaps:
        services.search.recent[key] = knowledge
    return knowledge


def _cited(hit: Hit) -> str:
    source, passage = hit.source, hit.passage
    facts = [compact_json(source.name), f"file_id {hit.file_id}"]
    if source.record_id is not None:
        facts.append(f"the channel's {source.kind} {compact_json(source.record_id)}")
    if passage.page:
        facts.append(f"page {passage.page}")
    else:
        unit = "line" if passage.sheet is None else f"sheet {compact_json(passage.sheet)} row"
        several = passage.last > passage.first
        facts.append(f"{unit}s {passage.first}-{passage.last}" if several else f"{unit} {passage.first}")
    return f"{', '.join(facts)} (start={passage.start})"


TOOLS = [replace(search_knowledge, output_bytes=24 * 1024)]
