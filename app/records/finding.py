"""Narrows a list to the records that may have one key, and weighs that against reading the whole list."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ..core.calls import Call, Record
from ..packs.access import Paging
from ..packs.routes import Template
from ..upstream.paging import Read
from ..upstream.replies import Reply, pick
from .shape import Shape
from .values import as_text, at, tidy

_COUNTS = "count || total || total_count || totalCount || meta.total || meta.total_count"


class Search(NamedTuple):
    """A part of a list: the records under some parents, or those that a query finds."""

    parents: tuple[tuple[str, Any], ...] = ()
    query: tuple[tuple[str, Any], ...] = ()


def search_for(shape: Shape, values: Record, spell: Callable[[Any], str] = tidy) -> Search | None:
    """Returns the part of the list that holds any record with this key, or None if only all of it does."""
    if shape.parents:
        parents = tuple((name, as_text(values.get(name))) for name in shape.parents)
        return Search(parents) if all(value for _, value in parents) else None
    query = []
    for name, text in shape.resource.find.items():
        template = Template(str(text))
        parts = {field: spell(at(values, field)) for field in template.parameters}
        if not all(parts.values()):
            return None
        query.append((name, template.fill(parts) if parts else text))
    return Search(query=tuple(query)) if query else None


class TooLong(Exception):
    """A list needs more requests than it was allowed. It is worth trying again with `pages` of them."""

    def __init__(self, pages: int, first_page: list[Record]) -> None:
        self.pages = pages
        self.first_page = first_page


def limited(read: Read, allowed: int, paging: Paging | None, items: str | None) -> Read:
    """Returns a `read` for one walk through a list. It raises TooLong as soon as `allowed` will not do.

    The count of records is guessed where the pack does not place it: a wrong guess costs only requests.
    """
    made, expected = 0, 0
    first_page: list[Record] = []

    async def read_within_limit(call: Call) -> Reply:
        nonlocal made, expected
        if made and (expected > allowed + 1 or made >= max(allowed, expected + 1)):
            raise TooLong(max(expected, 2 * made), first_page)
        reply = await read(call)
        made += 1
        if made == 1 and isinstance(page := pick(items, reply.data), list) and page:
            first_page.extend(page)
            header = reply.headers.get((paging and paging.total_header) or "X-Total-Count")
            total = str(header or pick((paging and paging.total) or _COUNTS, reply.data))
            expected = math.ceil(int(total) / len(page)) if total.isdecimal() and len(total) < 16 else 0
        return reply

    return read_within_limit
