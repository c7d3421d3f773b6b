"""Reads every page of a list, within bounds, and says when it could not."""

import copy
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from yarl import URL

from ..core.calls import Call, Record
from ..core.errors import UpstreamError
from ..packs.access import Paging
from .replies import Reply

MAX_CHARACTERS = 500_000_000


@dataclass(frozen=True, slots=True)
class Listing:
    """`reason` says why a list is not complete."""

    records: list[Record]
    complete: bool = True
    reason: str | None = None


class _CutOff(Exception):
    pass


def pick(expression: str | None, data: Any) -> Any:
    """None where the data does not have the shape that the expression expects."""
    try:
        return data if expression is None else jmespath.search(expression, data)
    except JMESPathError:
        return None


class Pager:
    """One walk through one list. `what` names the list in errors."""

    def __init__(
        self, what: str, first: Call, base_url: str, paging: Paging | None, items: str | None, id_from: str
    ) -> None:
        self._what = what
        self._first = first
        self._base_url = base_url
        self._paging = paging or Paging(style="none")
        self._items = items
        self._id = id_from
        self._records: list[Record] = []
        self._by_id: dict[str | int, Record] = {}
        self._seen: set[int] = set()
        self._pages = self._offset = self._characters = 0
        self._total: int | None = None

    async def read_all(self, read: Callable[[Call], Awaitable[Reply]]) -> Listing:
        paging = self._paging
        call: Call | None = self._at({"page": paging.first, "offset": 0}.get(paging.style))
        try:
            while call is not None:
                if self._pages >= paging.max_pages or self._characters > MAX_CHARACTERS:
                    raise _CutOff(f"reading stopped at its limit, after {self._pages:,} pages")
                call = self._take(await read(call))
            if self._total is not None and self._total > len(self._records):
                raise _CutOff(f"the API counts {self._total:,} records but gave {len(self._records):,}")
        except _CutOff as cut:
            return Listing(
                self._records[: paging.max_records], False, f"The list of {self._what} is cut off: {cut}."
            )
        return Listing(self._records)

    def _take(self, reply: Reply) -> Call | None:
        """Keeps one page's records, and gives the call for the next page."""
        paging = self._paging
        counted = paging.style in ("page", "offset")
        if reply.status == 404 and paging.style == "page" and self._pages:
            return None
        page = self._records_of(reply)
        self._pages += 1
        self._offset += len(page)
        self._characters += len(reply.text)
        total = (
            pick(paging.total, reply.data)
            if paging.total
            else reply.headers.get(paging.total_header or "X-Total-Count")
        )
        if str(total).isdecimal():
            self._total = int(str(total))

        ids = [record[self._id] if self._id in record else pick(self._id, record) for record in page]
        if counted and self._repeats(page if None in ids else ids):
            # The API ignores the parameter, or gives its last page again for any later one.
            if self._pages == 2 and len(page) == paging.size and self._total is None:
                raise _CutOff(f"the API gave one full page twice, so it seems to ignore {paging.parameter}")
            return None
        self._keep(page, ids)

        if paging.more and not pick(paging.more, reply.data):
            return None
        if counted:
            declared = self._total if paging.total or paging.total_header else None
            # A short page proves nothing: some APIs silently give fewer records than were asked for.
            if not page or (declared is not None and len(self._records) >= declared):
                return None
            return self._at(paging.first + self._pages if paging.style == "page" else self._offset)
        if paging.style == "none":
            if reply.next_link:
                raise _CutOff("the API has more pages, and the pack declares no paging")
            return None
        pointer = reply.next_link if paging.style == "link" else pick(paging.next, reply.data)
        if pointer is None or pointer is False or pointer == "":
            if paging.more:
                raise _CutOff("the API says that there is more, but not where")
            return None
        if self._repeats(pointer):
            raise _CutOff("the API's pages go round in a circle")
        return self._at(pointer) if paging.style == "cursor" else self._follow(str(pointer))

    def _records_of(self, reply: Reply) -> list[Record]:
        if not reply.ok:
            raise UpstreamError("upstream_error", f"Could not read {self._what}. {reply.reason}")
        page = [] if reply.status == 204 or self._is_null(reply) else pick(self._items, reply.data)
        if not isinstance(page, list) or not all(isinstance(record, dict) for record in page):
            place = f"at `{self._items}`" if self._items else "as a whole"
            raise UpstreamError(
                "unexpected_reply",
                f"Could not read {self._what}: the reply {place} is not a list of records. "
                "Check `items` in the pack.",
            )
        return page

    def _is_null(self, reply: Reply) -> bool:
        """Go writes an empty list as null. A key that is absent is another matter: `items` may be wrong."""
        if self._items is None:
            return reply.data is None and reply.text.strip() == "null"
        return isinstance(reply.data, dict) and reply.data.get(self._items, ...) is None

    def _keep(self, page: list[Record], ids: list[Any]) -> None:
        """A record that someone adds during the walk pushes another onto two pages."""
        keyed = [
            (key if isinstance(key, str | int) else "", record) for key, record in zip(ids, page, strict=True)
        ]
        self._records += [record for key, record in keyed if self._by_id.get(key) != record]
        self._by_id.update((key, record) for key, record in keyed if key != "")
        if len(self._records) > self._paging.max_records:
            raise _CutOff(f"it has more than {self._paging.max_records:,} records")

    def _repeats(self, value: Any) -> bool:
        known = len(self._seen)
        self._seen.add(hash(json.dumps(value)))
        return len(self._seen) == known

    def _at(self, position: Any) -> Call:
        paging = self._paging
        sent: dict[str, Any] = copy.deepcopy(paging.send)
        for name, value in ((paging.size_param, paging.size), (paging.parameter, position)):
            if name is None or value is None:
                continue
            *parents, last = name.split(".") if paging.send_in == "body" else [name]
            holder = sent
            for parent in parents:
                holder = holder.setdefault(parent, {})
            holder[last] = value
        return (
            replace(self._first, body=sent) if paging.send_in == "body" else replace(self._first, query=sent)
        )

    def _follow(self, address: str) -> Call:
        """Only the query is taken from the API: the host and the path stay ours."""
        ours = URL(self._base_url.rstrip("/") + self._first.path)
        try:
            theirs = ours.join(URL(address))
            same = all(
                getattr(theirs, part) == getattr(ours, part) for part in ("scheme", "host", "port", "parts")
            )
        except ValueError:
            same = False
        if not same:
            raise _CutOff("the next page is on another host or route, which is never followed")
        query: dict[str, Any] = {name: theirs.query.getall(name) for name in theirs.query}
        body = self._at(None).body
        return replace(
            self._first, query={name: v[0] if len(v) == 1 else v for name, v in query.items()}, body=body
        )
