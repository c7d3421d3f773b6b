"""Finds the signs by which a reply says that its list goes on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from ..core.calls import Record
from ..core.text import compact_json
from .replies import Reply

# Names are compared in lower case, without punctuation, and without a header's `X-` or `X-WP-`.
_POINTER = re.compile(
    r"(odata)?next(page|records)?(url|uri|link|href|cursor|token|offset|marker|key|range|number)?"
    r"|(ms)?continuation(token)?|lastevaluatedkey"
)
_MAY_POINT = re.compile(r"(after|end)?cursor|after|offset")
_MORE = re.compile(
    r"has(more|next)(pages?|results|items)?|more(results|records|itemsincollection)?|istruncated"
)
_LAST = re.compile(r"(is)?last(page)?|done|endofstream")
_TOTAL = re.compile(r"(odata)?count|total(count|size|items|records|results|elements|entries|objects|rows)?")
_PAGES = re.compile(r"(total|num|nb)?pages|pagecount|lastpage")
_ABOUT_THE_LIST = re.compile(r".*(meta|metadata|paging|pagination|info)|links|pages?|cursors?")
_RANGE_TOTAL = re.compile(r"/(\d+)$")
_DEPTH = 3
_WIDTH = 200


@dataclass(frozen=True, slots=True)
class Sign:
    """A sign of a next page. `paging` is the pack's key that would follow it, where that can be told."""

    place: str
    paging: Record | None = None
    certain: bool = True
    """False for a count or a bare cursor, which may mean something else."""


@dataclass(frozen=True, slots=True)
class _Field:
    """A header, or a value beside the list. `place` is the header's name, or a JMESPath expression."""

    place: str
    name: str
    value: Any
    in_header: bool = False

    @property
    def number(self) -> int | None:
        text = str(self.value) if isinstance(self.value, int | str) else ""
        return int(text) if text.isdecimal() and len(text) < 20 else None

    @property
    def flag(self) -> bool | None:
        text = str(self.value).lower() if isinstance(self.value, bool | str) else ""
        return {"true": True, "false": False}.get(text)


def find_next_page(reply: Reply, page: Sequence[Record]) -> Sign | None:
    """Returns the clearest sign that more records follow `page`, the records of the first reply."""
    if reply.next_link:
        return Sign("Link", {"style": "link"})
    fields = _fields(reply, page)
    flags = [
        (each, each.flag is bool(_MORE.fullmatch(each.name)))
        for each in fields
        if each.flag is not None and (_MORE.fullmatch(each.name) or _LAST.fullmatch(each.name))
    ]
    more = next((each for each, goes_on in flags if goes_on), None)
    # Some APIs give a cursor on the last page too, beside a flag that says that it is the last.
    if more is None and any(each.name != "done" for each, _ in flags):
        return None
    for each in fields:
        if _POINTER.fullmatch(each.name) and each.value and str(each.value) not in ("0", "-1"):
            return Sign(each.place, _following(each))
    if more:
        return Sign(more.place)
    # A filter in the pack's `items` makes the page shorter than the list that the API counts.
    given = max([len(page), *(len(each.value) for each in fields if isinstance(each.value, list))])
    given = len(reply.data) if isinstance(reply.data, list) else given
    for each in fields:
        if _TOTAL.fullmatch(each.name) and (each.number or 0) > given:
            counted = {"style": "page", _key("total", each): each.place}
            return Sign(each.place, None if each.place == "Content-Range" else counted, certain=False)
        if _PAGES.fullmatch(each.name) and (each.number or 0) > 1:
            return Sign(each.place, {"style": "page"}, certain=False)
    if not page or any(_TOTAL.fullmatch(each.name) and each.name != "count" for each in fields):
        return None
    for each in fields:
        if (
            _MAY_POINT.fullmatch(each.name)
            and isinstance(each.value, str)
            and each.value
            and each.number is None
        ):
            return Sign(each.place, _following(each), certain=False)
    return None


def find_total(reply: Reply, page: Sequence[Record]) -> int | None:
    """Returns the largest number that looks like a count of the whole list."""
    counts = (each.number for each in _fields(reply, page) if _TOTAL.fullmatch(each.name))
    return max((count for count in counts if count is not None), default=None)


def _following(field: _Field) -> Record | None:
    place, value = field.place, field.value
    if isinstance(value, dict):
        inner = next((name for name in ("href", "url", "uri", "link") if value.get(name)), None)
        return {"style": "url", "next": f"{place}.{inner}"} if inner else None
    if field.number is not None and field.name in ("nextpage", "nextpagenumber", "nextoffset"):
        return {"style": "offset" if field.name == "nextoffset" else "page"}
    if not isinstance(value, str | int) or isinstance(value, bool):
        return None
    style = "url" if str(value).startswith(("http://", "https://", "/", "?")) else "cursor"
    return {"style": style, _key("next", field): place}


def _key(name: str, field: _Field) -> str:
    return f"{name}_header" if field.in_header else name


def _fields(reply: Reply, page: Sequence[Record]) -> list[_Field]:
    fields = [
        _Field(name, _plain(re.sub(r"(?i)^x-(wp-|pagination-)?", "", name)), value.strip(), True)
        for name, value in reply.headers.items()
    ]
    if total := _RANGE_TOTAL.search(reply.headers.get("Content-Range", "")):
        fields.append(_Field("Content-Range", "total", total[1], True))
    return [*fields, *_beside_the_list(reply.data, "", {id(record) for record in page}, _DEPTH)]


def _beside_the_list(data: Any, path: str, records: set[int], depth: int) -> Iterator[_Field]:
    """Yields the values of the envelope. A record's own `next` or `count` says nothing of the list."""
    if not isinstance(data, dict) or id(data) in records or not depth:
        return
    for key, value in islice(data.items(), _WIDTH):
        place = path + (key if key.isascii() and key.isidentifier() else compact_json(key))
        name = _plain(key)
        if id(value) in records:
            continue
        yield _Field(place, name, value)
        if name == "links" and isinstance(value, list):
            for link in value:
                if isinstance(link, dict) and link.get("rel") == "next":
                    yield _Field(f"{place}[?rel=='next'].href | [0]", "next", link.get("href"))
        elif isinstance(value, dict) and (_ABOUT_THE_LIST.fullmatch(name) or _holds(value, records)):
            yield from _beside_the_list(value, f"{place}.", records, depth - 1)


def _holds(data: Record, records: set[int]) -> bool:
    return any(isinstance(each, list) and each and id(each[0]) in records for each in data.values())


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()
