"""Reads every page of a list, within bounds, and says when it could not."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from ..core.calls import Call, Record
from ..core.phrases import Phrase
from ..packs.access import Paging
from .next_page import Sign, find_next_page, find_total
from .pages import CutOff, Pages
from .replies import Reply, pick

MAX_CHARACTERS = 500_000_000
WALKS = 3

Read = Callable[[Call], Awaitable[Reply]]


@dataclass(frozen=True, slots=True)
class Listing:
    """The records of a list. `reason` says why they are not all of it."""

    records: list[Record]
    complete: bool = True
    reason: Phrase | None = None
    paging: Record | None = None
    """The pack's `paging` that would probably read the rest."""


class _Moved(Exception):
    """Records may have moved from one page to another during a walk, so the walk may have missed one."""


class Pager:
    """Reads one list. `what` names the list in errors.

    Offsets and page numbers count from the start of the list. When someone deletes a record that was read
    already, an unread one moves onto a page that was read too. The cheapest check that the API allows finds
    this: offsets overlap by one record, or the total stays the same, or the pages are read a second time.
    """

    def __init__(
        self, what: str, first: Call, paging: Paging | None, items: str | None, id_from: str
    ) -> None:
        self._what = what
        self._declared = paging is not None
        self._paging = paging or Paging(style="none")
        self._list = Pages(what, first, self._paging, items, id_from)
        self._overlaps = self._paging.style == "offset"
        self._trusts_total = True

    async def read_all(
        self, read: Read, is_past: Callable[[Record], bool] | None = None, most: int | None = None
    ) -> Listing:
        """Reads to the end or, in a sorted list, to a record that `is_past` those that are wanted."""
        self._is_past = is_past
        if most is not None and most < self._paging.max_records:
            self._paging = self._paging.model_copy(update={"max_records": most})
        try:
            for _ in range(WALKS):
                try:
                    await self._walk(read)
                    return Listing(self._records)
                except _Moved:
                    self._overlaps = self._trusts_total = False
            raise CutOff(
                Phrase(
                    "it kept changing while it was being read, so a record may have been missed",
                    "읽는 동안 목록이 계속 바뀌어 빠진 레코드가 있을 수 있습니다",
                )
            )
        except CutOff as cut:
            reason = Phrase(
                f"The list of {self._what} is cut off: {cut.why}.",
                f"{self._what} 목록을 끝까지 읽지 못했습니다. {cut.why.ko}.",
            )
            return Listing(self._records[: self._paging.max_records], False, reason, cut.paging)

    async def _walk(self, read: Read) -> None:
        paging = self._paging
        self._records: list[Record] = []
        self._by_id: dict[str | int, Record] = {}
        self._seen: set[int] = set()
        self._pages = self._offset = self._characters = 0
        self._total: int | None = None
        self._first_total: int | None = None
        self._first_sign: Sign | None = None
        self._last: int | None = None
        self._to_confirm: list[tuple[Call, frozenset[int]]] = []
        call: Call | None = self._list.at({"page": paging.first, "offset": 0}.get(paging.style))
        while call is not None:
            if self._pages >= paging.max_pages or self._characters > MAX_CHARACTERS:
                raise CutOff(
                    Phrase(
                        f"reading stopped at its limit, after {self._pages:,} pages",
                        f"{self._pages:,}페이지를 읽고 한도에 도달했습니다",
                    )
                )
            call = self._take(call, await read(call))
            if self._is_past and self._records and self._is_past(self._records[-1]):
                await self._confirm(read)
                return
        await self._confirm(read)
        if self._total is not None and self._total > len(self._records):
            raise CutOff(
                Phrase(
                    f"the API counts {self._total:,} records but gave {len(self._records):,}",
                    f"API가 밝힌 {self._total:,}건 중 {len(self._records):,}건만 받았습니다",
                ),
                self._first_sign.paging if self._first_sign and self._pages == 1 else None,
            )

    async def _confirm(self, read: Read) -> None:
        """Reads the pages again, and raises `_Moved` if one of them now holds other records."""
        sizes = [len(marks) for _, marks in self._to_confirm]
        # Nothing followed a last page that had room left, so nothing can have moved onto it.
        full = sizes[0] if sizes[1:] else self._paging.size or 0
        had_room = sizes and sizes[-1] < full and sum(sizes) == self._offset
        for call, marks in self._to_confirm[: -1 if had_room else None]:
            reply = await read(call)
            if reply.status == 404 or frozenset(map(self._list.mark, self._list.records_of(reply))) != marks:
                raise _Moved

    def _take(self, call: Call, reply: Reply) -> Call | None:
        """Keeps one page's records, and gives the call for the next page."""
        paging = self._paging
        if reply.status == 404 and paging.style == "page" and self._pages:
            # The page may be gone because a record is.
            if (self._first_total or 0) > len(self._records):
                raise _Moved
            return None
        # Some APIs take only offsets that are multiples of the page size.
        if reply.status in (400, 422) and self._overlaps and self._pages:
            raise _Moved
        page = self._list.records_of(reply)
        self._pages += 1
        self._characters += len(reply.text)
        header = reply.headers.get(paging.total_header or "X-Total-Count")
        total = pick(paging.total, reply.data) if paging.total else header
        if str(total).isdecimal():
            self._total = int(str(total))
        if self._pages == 1:
            self._first_sign = find_next_page(reply, page)
        if paging.style in ("page", "offset"):
            return self._take_counted(call, reply, page)
        self._keep(page)
        if paging.more and not pick(paging.more, reply.data):
            return None
        pointer = self._list.pointer(reply)
        if pointer is None or pointer is False or pointer == "":
            self._require_last(page)
            return None
        if self._repeats(pointer):
            raise CutOff(Phrase("the API's pages go round in a circle", "API의 페이지가 되풀이됩니다"))
        return (
            self._list.at(pointer) if paging.style == "cursor" else self._list.follow(str(pointer), reply.url)
        )

    def _take_counted(self, call: Call, reply: Reply, page: list[Record]) -> Call | None:
        paging, marks = self._paging, [self._list.mark(record) for record in page]
        if self._overlaps and self._pages > 1:
            if marks[:1] != [self._last]:
                raise _Moved
            page = page[1:]
        elif len(page) < 2:
            self._overlaps = False
        if not self._overlaps:
            self._compare_totals(reply, page)
        if self._repeats(marks):
            self._require_repeat_is_last(page)
            return None
        self._keep(page)
        self._offset += len(page)
        declared = self._total if paging.total or paging.total_header else None
        # A short page proves nothing: some APIs silently give fewer records than were asked for.
        if not page or (paging.more and not pick(paging.more, reply.data)):
            return None
        if declared is not None and len(self._records) >= declared:
            return None
        self._last = marks[-1]
        if not self._overlaps and self._first_total is None:
            self._to_confirm.append((call, frozenset(marks)))
        position = paging.first + self._pages if paging.style == "page" else self._offset - self._overlaps
        return self._list.at(position)

    def _compare_totals(self, reply: Reply, page: list[Record]) -> None:
        """Notes the first page's total, and raises `_Moved` if a later page has another."""
        total = find_total(reply, page) if self._total is None else self._total
        if self._pages == 1 and self._trusts_total and total is not None:
            # A count that the pack does not name may be that of the page.
            if self._total is not None or total > len(page):
                self._first_total = total
        elif self._first_total not in (None, total):
            raise _Moved

    def _require_repeat_is_last(self, page: list[Record]) -> None:
        """Ends a walk at a page that came twice: the API ignores the parameter, or repeats its last page."""
        paging = self._paging
        if self._pages == 2:
            if self._total is None and (len(page) == paging.size or self._first_sign):
                raise CutOff(
                    Phrase(
                        f"the API gave one full page twice, so it seems to ignore {paging.parameter}",
                        f"같은 페이지가 두 번 왔습니다. API가 {paging.parameter} 값을 무시하는 듯합니다",
                    ),
                    self._first_sign.paging if self._first_sign else None,
                )
            self._to_confirm.clear()

    def _require_last(self, page: list[Record]) -> None:
        """Raises `CutOff` if a page that gives the pack's paging no way on shows that there is more."""
        style = self._paging.style
        if self._paging.more:
            raise CutOff(
                Phrase(
                    "the API says that there is more, but not where",
                    "API가 더 있다고만 하고 다음 위치를 알려 주지 않았습니다",
                )
            )
        # Paging that has led to a second page is right, so its word on the last page is taken.
        sign = self._first_sign if self._pages == 1 else None
        if sign is None or (self._declared and not sign.certain) or (style != "none" and not page):
            return
        fault = (
            Phrase("declares no paging", "팩에 페이징 설정이 없습니다")
            if style == "none"
            else Phrase("has paging that does not find them", "팩의 페이징 설정으로는 찾을 수 없습니다")
        )
        raise CutOff(
            Phrase(
                f"the API shows more pages in `{sign.place[:80]}`, and the pack {fault}",
                f"API 응답의 `{sign.place[:80]}` 값을 보면 페이지가 더 있지만 {fault.ko}",
            ),
            sign.paging,
        )

    def _keep(self, page: list[Record]) -> None:
        """Adds the new records: one that someone adds during the walk pushes another onto two pages."""
        ids = zip(map(self._list.id_of, page), page, strict=True)
        keyed = [(key if isinstance(key, str | int) else "", record) for key, record in ids]
        self._records += [record for key, record in keyed if self._by_id.get(key) != record]
        self._by_id.update((key, record) for key, record in keyed if key != "")
        if len(self._records) > self._paging.max_records:
            raise CutOff(
                Phrase(
                    f"it has more than {self._paging.max_records:,} records",
                    f"레코드가 {self._paging.max_records:,}건을 넘습니다",
                )
            )

    def _repeats(self, value: Any) -> bool:
        known = len(self._seen)
        self._seen.add(hash(json.dumps(value)))
        return len(self._seen) == known
