"""Finds the items of a stored change set that are in a group, or that hold a text."""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, TypeVar, cast

import sqlalchemy as sa
from cachetools import LRUCache

from ...core.errors import Conflict
from ...core.phrases import Phrase
from ...core.text import fold
from ...guardrails.redaction import hide_fields
from ...packs.pack import Pack
from ...records.values import as_text
from ..model import Item
from ..parts.whole import Whole
from ..views import shown_values
from .groups import Group, summarize

T = TypeVar("T")
_KEPT = 32


class Finder:
    """Reads a whole set for each answer, and keeps the last answers so that paging through one is quick.

    An answer is kept under the set's digest and revision, so a replica never gives one of an older proposal.
    """

    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        self._answers: LRUCache[Hashable, Any] = LRUCache(_KEPT)
        self._lock = threading.Lock()

    def groups(self, connection: sa.Connection, whole: Whole) -> list[Group]:
        return self._kept(whole, None, lambda: summarize(self._pack, whole.every(connection)))

    def indexes(self, connection: sa.Connection, whole: Whole, group: str | None, text: str) -> list[int]:
        """Returns the items that are in `group`, if one is given, and hold every word of `text`."""
        members = members_of(self.groups(connection, whole), [group]) if group else []
        if not (words := tuple(dict.fromkeys(fold(text).split()))):
            return members

        def search() -> list[int]:
            texts = ((item.index, _searched(self._pack, item)) for item in whole.every(connection))
            return [index for index, held in texts if all(word in held for word in words)]

        found = self._kept(whole, words, search)
        return sorted({*found} & {*members}) if group else found

    def _kept(self, whole: Whole, question: Hashable, work: Callable[[], T]) -> T:
        change = whole.change
        # Two readers may see different parts of one set.
        seen = tuple(part.id for part in whole.parts)
        key = change.id, seen, change.digest, change.revision, change.size, change.status, question
        with self._lock:
            answer = self._answers.get(key)
        if answer is None:
            answer = work()
            with self._lock:
                self._answers[key] = answer
        return cast("T", answer)


def members_of(groups: Sequence[Group], group_ids: Sequence[str]) -> list[int]:
    by_id = {group.id: group for group in groups}
    if not by_id.keys() >= set(group_ids):
        detail = Phrase(
            "The change set has no such group now. Read its summary again.",
            "변경안에 그 묶음이 더 이상 없습니다. 요약을 다시 확인해 주세요.",
        )
        raise Conflict("no_such_group", detail)
    return [index for each in dict.fromkeys(group_ids) for index in by_id[each].indexes]


def _searched(pack: Pack, item: Item) -> str:
    """Returns the texts that a person can see in an item. A search must not reveal a hidden field."""
    sides = [item.shown_before, item.shown_after, item.body if item.action == "call" else None]
    values = [item.label, hide_fields(sides, pack.config.hide), shown_values(pack, item), item.wanted.texts]
    return fold(" ".join(dict.fromkeys(_leaves(values))))


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    elif value is not None:
        yield as_text(value)
