"""Describes allowed operations on demand, so that a spec of any size adds nothing to the prompt."""

from collections import Counter
from functools import lru_cache

from ..pack import Allowed, Pack
from .compact import clip, compact, sentence
from .index import OperationIndex
from .shapes import list_in, literals
from .spec import JSON

MAX_BYTES = 4000
_IN_FULL = 4
_BY_NAME = 12
_FOOTER_BYTES = 80


@lru_cache(maxsize=4)
def _index(pack: Pack) -> OperationIndex:
    return OperationIndex(pack)


def find_operations(pack: Pack, query: str) -> str:
    """Describes the best matches with their schemas, the next by name, and a count of the rest."""
    index = _index(pack)
    matches = index.search(query)
    if not matches:
        return _overview(index, query)
    blocks: list[str] = []
    room = MAX_BYTES - _FOOTER_BYTES
    for rank, entry in enumerate(matches[: _IN_FULL + _BY_NAME]):
        block = _heading(pack, entry)
        if rank < _IN_FULL and room > 900:
            share = room - 200 if len(matches) == 1 else room * 3 // 5 if rank == 0 else room // 2
            block = "\n  ".join([block, *_details(pack, index, entry, share - len(block.encode()))])
        room -= len(block.encode(errors="replace")) + 1
        if room < 0:
            break
        blocks.append(block)
    if len(matches) > len(blocks):
        blocks.append(f"{len(matches) - len(blocks)} more match. Narrow the query to see them.")
    return "\n".join(blocks)


def _heading(pack: Pack, entry: Allowed) -> str:
    operation = pack.spec.operation(entry.route) if pack.spec else None
    kind = "write" if entry.kind == "write" else "read"
    if operation is None:
        return f"{entry.route} ({kind})"
    summary = sentence(operation.summary or operation.description, 100)
    return f"{entry.route} ({kind}{', deprecated' if operation.deprecated else ''}) {summary}".rstrip()


def _details(pack: Pack, index: OperationIndex, entry: Allowed, size: int) -> list[str]:
    operation = pack.spec.operation(entry.route) if pack.spec else None
    hidden = pack.config.hide
    if pack.spec is None or operation is None:
        name, action, _ = index.resources.get(entry.route.shape(), ("", "", None))
        fields = [each for each in pack.fields(name) if each not in hidden] if name else []
        if not fields or action == "delete":
            return []
        label = "body" if action in ("create", "update") else "record"
        return [clip(f"{label} fields include: {', '.join(fields)}", size)]
    schemas, lines = pack.spec.schemas, []
    size -= 100
    if operation.query_schema["properties"]:
        share = size // 4 if operation.body_schema else size * 3 // 4
        lines.append(f"query: {compact(schemas, operation.query_schema, share, hidden)}")
        size -= len(lines[0].encode(errors="replace"))
    if operation.body_schema is not None:
        label = "body" if operation.body_media_type == JSON else f"body ({operation.body_media_type})"
        lines.append(f"{label}: {compact(schemas, operation.body_schema, size, hidden)}")
    elif entry.kind != "write" and operation.reply_schema:
        place, record = list_in(schemas, operation.reply_schema) or (None, operation.reply_schema)
        if names := ", ".join(name for name in schemas.properties(record) if name not in hidden):
            shown = clip(names, min(size, 300))
            lines.append(f"reply: {{{shown}}}" if place is None else f"reply: {place}[{{{shown}}}]")
    return lines


def _overview(index: OperationIndex, query: str) -> str:
    if not index.entries:
        return "This pack allows no operations."
    opening = "No allowed operation matches. " if query.strip() else ""
    if not query.isascii():
        opening += "Try English words. "
    listing = "\n".join(str(entry.route) for entry in index.entries)
    if len(listing.encode()) <= MAX_BYTES // 2:
        return f"{opening}These are all that the pack allows:\n{listing}"
    topics = Counter(name for entry in index.entries for name in literals(entry.route)[-1:])
    names = clip(", ".join(name for name, _ in topics.most_common()), MAX_BYTES // 2)
    return f"{opening}The pack allows {len(index.entries)} operations, on: {names}"
