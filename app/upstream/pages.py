"""Asks for one page of a list, and finds the records and the way on in its reply."""

import copy
import json
from dataclasses import replace
from typing import Any

from yarl import URL

from ..core.calls import Call, Record
from ..core.errors import UpstreamError
from ..core.phrases import Phrase
from ..packs.access import Paging
from .replies import Reply, pick


class CutOff(Exception):
    """Ends a walk early."""

    def __init__(self, why: Phrase, paging: Record | None = None) -> None:
        self.why = why
        self.paging = paging


def query_of(url: URL) -> dict[str, Any]:
    """Returns a URL's query as a `Call` holds it."""
    lists = {name: url.query.getall(name) for name in url.query}
    return {name: values[0] if len(values) == 1 else values for name, values in lists.items()}


class Pages:
    """The pages of one list, as the pack describes them. `what` names the list in errors."""

    def __init__(self, what: str, first: Call, paging: Paging, items: str | None, id_from: str) -> None:
        self._what = what
        self._first = first
        self._paging = paging
        self._items = items
        self._id = id_from

    def at(self, position: Any) -> Call:
        """Returns the call for the page at a number, an offset or a cursor."""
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

    def follow(self, address: str, ours: URL) -> Call:
        """Returns the call for a next-page link. Only its query is used: the host and path stay ours."""
        try:
            theirs = ours.join(URL(address))
            same = all(getattr(theirs, p) == getattr(ours, p) for p in ("scheme", "host", "port", "parts"))
        except ValueError:
            same = False
        if not same:
            raise CutOff(
                Phrase(
                    "the next page is on another host or route, which is never followed",
                    "다음 페이지가 다른 호스트나 경로에 있어 따라가지 않았습니다",
                )
            )
        return replace(self._first, query=query_of(theirs), body=self.at(None).body)

    def pointer(self, reply: Reply) -> Any:
        """Returns the link or the cursor that a reply gives for its next page."""
        paging = self._paging
        if paging.style in ("none", "link"):
            return reply.next_link if paging.style == "link" else None
        return reply.headers.get(paging.next_header) if paging.next_header else pick(paging.next, reply.data)

    def records_of(self, reply: Reply) -> list[Record]:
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

    def id_of(self, record: Record) -> Any:
        return record[self._id] if self._id in record else pick(self._id, record)

    def mark(self, record: Record) -> int:
        """Returns a number that stands for a record: for its ID or, where it has none, for all of it."""
        key = self.id_of(record)
        return hash(json.dumps(record if key is None else key))
