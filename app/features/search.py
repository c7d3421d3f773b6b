"""Searches a chat's files and its channel's records."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from ..core.errors import BadInput, Problem
from ..core.identity import Caller
from ..core.phrases import Phrase, joined
from ..core.text import clip, compact_json
from ..guardrails.redaction import hide_fields
from ..records.listing import list_records
from ..search.keywords import coverage
from ..search.service import BEST, Filters, Hit, Results, Search, checked
from ..search.sources import Article, Knowledge, articles_of
from ..upstream.auth.tokens import ReconnectNeeded
from ..upstream.gateway import Gateway

_FILE_KINDS = ("sheet", "text", "pdf", "docx")
_PASSAGES_BYTES = 12_000
_LEAST_BYTES = 600
_WEAK = (
    "[No close match: each passage has under half of the words of any query. "
    "Unless one does answer, try other words, or say that nothing was found.]"
)


def passages_for_model(results: Results, queries: Sequence[str]) -> str:
    blocks, room = [], _PASSAGES_BYTES
    for place, hit in enumerate(results.hits, 1):
        # The best passages are whole, and each later one is left enough to be recognised by.
        text = clip(hit.passage.text, room - _LEAST_BYTES * (len(results.hits) - place))
        room -= len(text.encode())
        blocks.append(f"[{place}] {_cited(hit)}\n{text}{'' if text == hit.passage.text else '…'}")
    texts = [f"{hit.source.name} {hit.passage.text}" for hit in results.hits]
    if texts and all(coverage(query, texts) < 0.5 for query in queries if query.strip()):
        blocks.insert(0, _WEAK)
    notes = [f"[Incomplete: {gap}]" for gap in results.gaps]
    return "\n\n".join([*(blocks or ["[No passage matches. Try other words, or say so.]"]), *notes])


async def search(
    index: Search,
    gateway: Gateway,
    caller: Caller,
    queries: Sequence[str],
    filters: Filters,
    limit: int = BEST,
    *,
    selected: int,
) -> Results:
    """Finds the best passages in the caller's own chat. Records are read as the caller, so grants hold.

    Only the records of the caller's channel are searched, which is a gap if more are `selected`.
    """
    assert caller.chat_id
    queries = checked(queries)
    resources = [name for name, resource in gateway.pack.config.resources.items() if resource.search]
    if filters.kind not in (None, *_FILE_KINDS, *resources):
        kinds = ", ".join([*_FILE_KINDS, *resources])
        raise BadInput(
            "bad_kind", Phrase(f"`kind` is one of: {kinds}.", f"`kind`는 다음 중 하나여야 합니다: {kinds}.")
        )
    wanted = [name for name in resources if filters.kind in (None, name)]
    knowledge = None
    if caller.channel and wanted and not filters.file_id and not filters.page:
        knowledge = await _knowledge(index, gateway, caller, wanted)
        if selected > 1:
            gap = Phrase(
                f"Of the {selected:,} selected channels, only the records of {caller.channel} were searched. "
                "An SQL query covers them all.",
                f"선택한 채널 {selected:,}개 중 {caller.channel} 채널의 레코드만 검색했습니다. "
                "모두 찾으려면 SQL 쿼리를 쓰세요.",
            )
            knowledge = replace(knowledge, gaps=[*knowledge.gaps, gap])
    user, outside_run = caller.principal.user, caller.run_id is None
    return await index.find(caller.chat_id, user, queries, filters, knowledge, limit, unsent=outside_run)


async def _knowledge(index: Search, gateway: Gateway, caller: Caller, resources: Sequence[str]) -> Knowledge:
    # Nothing that a run proposes is applied before it ends, so its searches can share one reading.
    key = (caller.run_id, caller.channel, *resources)
    if known := index.recent.get(key):
        return known
    config = gateway.pack.config
    gaps: list[str] = []

    async def read(name: str) -> list[Article]:
        try:
            listing = await list_records(gateway, caller, name)
        except Problem as problem:
            if isinstance(problem, ReconnectNeeded) and caller.run_id:
                raise
            gap = Phrase(
                f"The channel's {name} could not be searched.", f"채널의 {name} 항목을 검색하지 못했습니다."
            )
            gaps.append(joined([gap, problem.detail]))
            return []
        if not listing.complete:
            gap = Phrase(
                f"Only part of the channel's {name} was searched.",
                f"채널의 {name} 항목 중 일부만 검색했습니다.",
            )
            gaps.append(joined([gap, listing.reason or ""]))
        resource = config.resources[name]
        return await asyncio.to_thread(
            lambda: articles_of(name, hide_fields(listing.records, config.hide), resource.id, resource.search)
        )

    articles = [article for some in await asyncio.gather(*map(read, resources)) for article in some]
    knowledge = Knowledge(f"{caller.environment}/{caller.channel}", articles, gaps)
    if caller.run_id and not gaps:
        index.recent[key] = knowledge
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
