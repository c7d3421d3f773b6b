"""Lists the items of a change set a page at a time, through all its parts."""

from bisect import bisect_right
from dataclasses import dataclass

import sqlalchemy as sa

from ...core.phrases import Language
from ...packs.pack import Pack
from ...storage.ledger_tables import change_items as items
from .. import ledger
from ..model import ChangeSet, Item, Status
from ..revisions import Since
from ..summary.finder import Finder
from ..views import ItemPage, ItemView, item_view
from .whole import Whole


@dataclass(frozen=True)
class Page:
    """Which items to list. With `since`, only those that differ from what that digest covered."""

    status: Status | None
    after: int | None
    offset: int
    limit: int
    since: str | None
    group: str | None = None
    q: str = ""
    channel: str | None = None


def read_page(
    connection: sa.Connection, pack: Pack, finder: Finder, whole: Whole, page: Page, language: Language
) -> ItemPage:
    parts = [whole.part_in(page.channel)] if page.channel else whole.parts
    since = {part.id: Since(part, page.since) for part in parts if page.since}

    def where(part: ChangeSet) -> list[sa.ColumnElement[bool]]:
        changed = [since[part.id].changed] if since else []
        return [*changed, *([items.c.status == page.status] if page.status else [])]

    parts = [part for part in parts if not page.status or whole.tallies[part.id].count(page.status)]
    after, room = -1 if page.after is None else page.after, page.limit + 1
    found: list[tuple[ChangeSet, list[Item]]] = []
    if page.group or page.q.strip() or since:
        indexes = [index for part in parts for index in whole.indexes(connection, part, *where(part))]
        if page.group or page.q.strip():
            indexes = sorted({*indexes} & {*finder.indexes(connection, whole, page.group, page.q)})
        start, total = bisect_right(indexes, after) + page.offset, len(indexes)
        found += whole.read(connection, indexes[start : start + room])
    else:
        sizes = [whole.tallies[part.id].count(page.status) if page.status else part.size for part in parts]
        total, offset = sum(sizes), page.offset
        for part in parts:
            own = max(after - whole.starts[part.id], -1)
            if not room or own >= part.size - 1:
                continue
            read = ledger.read(connection, part, *where(part), after=own, offset=offset, limit=room)
            offset = (
                0 if read else offset - ledger.count(connection, part, *where(part), items.c.position > own)
            )
            room -= len(read)
            found.append((part, read))
    shown: list[ItemView] = []
    for part, read in found:
        was = since[part.id].items(connection, [item.index for item in read]) if since else {}
        for item, numbered in zip(read, whole.numbered(part, read), strict=True):
            shown.append(item_view(pack, part, numbered, language, was.get(item.index)))
    following = str(shown[page.limit - 1].index) if shown[page.limit :] else None
    return ItemPage(items=shown[: page.limit], total=total, next=following)
