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
from ..core.phrases import Phrase
from ..packs.access import Paging
from .replies import Reply

MAX_CHARACTERS = 500_000_000


@dataclass(frozen=True, slots=True)
class Listing:
    """The records of a list. `reason` says why they are not all of it."""

    records: list[Record]
    complete: bool = True
    reason: Phrase | None = None


class _CutOff(Exception):
    """Ends a walk early. Its argument is the reason, as a `Phrase`."""


def pick(expression: str | None, data: Any) -> Any:
    """Evaluates a JMESPath expression. Returns None where the data does not have the shape for it."""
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
                    raise _CutOff(
                        Phrase(
                            f"reading stopped at its limit, after {self._pages:,} pages",
                            f"{self._pages:,}페이지를 읽고 한도에 도달했습니다",
                        )
                    )
                call = self._take(await read(call))
            if self._total is not None and self._total > len(self._records):
                raise _CutOff(
                    Phrase(
                        f"the API counts {self._total:,} records but gave {len(self._records):,}",
                        f"API가 밝힌 {self._total:,}건 중 {len(self._records):,}건만 받았습니다",
                    )
                )
        except _CutOff as cut:
            reason = Phrase(
                f"The list of {self._what} is cut off: {cut}.",
                f"{self._what} 목록을 끝까지 읽지 못했습니다. {cut.args[0].ko}.",
            )
            return Listing(self._records[: paging.max_records], False, reason)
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
        header = reply.headers.get(paging.total_header or "X-Total-Count")
        total = pick(paging.total, reply.data) if paging.total else header
        if str(total).isdecimal():
            self._total = int(str(total))

        ids = [record[self._id] if self._id in record else pick(self._id, record) for record in page]
        if counted and self._repeats(page if None in ids else ids):
            # The API ignores the parameter, or gives its last page again for any later one.
            if self._pages == 2 and len(page) == paging.size and self._total is None:
                raise _CutOff(
                    Phrase(
                        f"the API gave one full page twice, so it seems to ignore {paging.parameter}",
                        f"같은 페이지가 두 번 왔습니다. API가 {paging.parameter} 값을 무시하는 듯합니다",
                    )
                )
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
                raise _CutOff(
                    Phrase(
                        "the API has more pages, and the pack declares no paging",
                        "API에 페이지가 더 있지만 팩에 페이징 설정이 없습니다",
                    )
                )
            return None
        pointer = reply.next_link if paging.style == "link" else pick(paging.next, reply.data)
        if pointer is None or pointer is False or pointer == "":
            if paging.more:
                raise _CutOff(
                    Phrase(
                        "the API says that there is more, but not where",
                        "API가 더 있다고만 하고 다음 위치를 알려 주지 않았습니다",
                    )
                )
            return None
        if self._repeats(pointer):
            raise _CutOff(Phrase("the API's pages go round in a circle", "API의 페이지가 되풀이됩니다"))
        return self._at(pointer) if paging.style == "cursor" else self._follow(str(pointer))

    def _records_of(self, reply: Reply) -> list[Record]:
        if why := reply.reason:
            raise UpstreamError(
                "upstream_error",
                Phrase(
                    f"Could not read {self._what}. {why}", f"{self._what} 목록을 읽지 못했습니다. {why.ko}"
                ),
            )
        page = [] if reply.status == 204 or self._is_null(reply) else pick(self._items, reply.data)
        if not isinstance(page, list) or not all(isinstance(record, dict) for record in page):
            place = (
                Phrase(f"at `{self._items}`", f"응답의 `{self._items}` 값이")
                if self._items
                else Phrase("as a whole", "응답이")
            )
            raise UpstreamError(
                "unexpected_reply",
                Phrase(
                    f"Could not read {self._what}: the reply {place} is not a list of records. "
                    "Check `items` in the pack.",
                    f"{self._what} 목록을 읽지 못했습니다. {place.ko} 레코드 목록이 아닙니다. "
                    "팩의 `items`를 확인해 주세요.",
                ),
            )
        return page

    def _is_null(self, reply: Reply) -> bool:
        """Says whether the list is null, as Go writes an empty one. An absent key means a wrong `items`."""
        if self._items is None:
            return reply.data is None and reply.text.strip() == "null"
        return isinstance(reply.data, dict) and reply.data.get(self._items, ...) is None

    def _keep(self, page: list[Record], ids: list[Any]) -> None:
        """Adds the new records: one that someone adds during the walk pushes another onto two pages."""
        keyed = [
            (key if isinstance(key, str | int) else "", record) for key, record in zip(ids, page, strict=True)
        ]
        self._records += [record for key, record in keyed if self._by_id.get(key) != record]
        self._by_id.update((key, record) for key, record in keyed if key != "")
        if len(self._records) > self._paging.max_records:
            raise _CutOff(
                Phrase(
                    f"it has more than {self._paging.max_records:,} records",
                    f"레코드가 {self._paging.max_records:,}건을 넘습니다",
                )
            )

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
        first = self._first
        return replace(first, body=sent) if paging.send_in == "body" else replace(first, query=sent)

    def _follow(self, address: str) -> Call:
        """Returns the call for a next-page link. Only its query is used: the host and path stay ours."""
        ours = URL(self._base_url.rstrip("/") + self._first.path)
        try:
            theirs = ours.join(URL(address))
            same = all(getattr(theirs, p) == getattr(ours, p) for p in ("scheme", "host", "port", "parts"))
        except ValueError:
            same = False
        if not same:
            raise _CutOff(
                Phrase(
                    "the next page is on another host or route, which is never followed",
                    "다음 페이지가 다른 호스트나 경로에 있어 따라가지 않았습니다",
                )
            )
        lists = {name: theirs.query.getall(name) for name in theirs.query}
        query = {name: values[0] if len(values) == 1 else values for name, values in lists.items()}
        return replace(self._first, query=query, body=self._at(None).body)
