"""Sorts a change set's writes into a few groups that get the same change, in one pass over the items."""

import hashlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from heapq import nlargest
from itertools import chain
from typing import NamedTuple

from ...core.excerpts import from_difference
from ...guardrails.redaction import hide_fields
from ...packs.pack import Pack
from ..model import Action, Item
from ..views import differences
from .edits import SHORT, Edit, find_edit, shared_start

MOST_GROUPS = 12


@dataclass(slots=True)
class Change:
    """What happens to `fields` in every item of a group. A side is None where it varies or is hidden."""

    fields: set[str]
    old: str | None = None
    new: str | None = None
    is_whole: bool = True
    lead: str = ""
    trail: str = ""

    @classmethod
    def of(cls, name: str, edit: Edit | None) -> "Change":
        return cls({name}, edit.old, edit.new, edit.is_whole, edit.lead, edit.trail) if edit else cls({name})

    def merge(self, other: "Change") -> None:
        """Keeps only what is also true of `other`."""
        self.fields |= other.fields
        self.is_whole &= other.is_whole
        if not self.is_whole and None in (self.old, self.new):
            self.old = self.new = None
        if (self.old, self.new) != (other.old, other.new):
            # Half of a replacement says nothing, unless it is of the whole value.
            self.old = self.old if self.is_whole and self.old == other.old else None
            self.new = self.new if self.is_whole and self.new == other.new else None
        if self.lead != other.lead:
            self.lead = self.lead[len(self.lead) - shared_start(self.lead[::-1], other.lead[::-1]) :]
        self.trail = self.trail[: shared_start(self.trail, other.trail)]

    def sides(self) -> tuple[str | None, str | None]:
        """Returns the old and the new text, as whole words and cut short."""
        old, new = self.old, self.new
        if old and new:
            old, new = from_difference(self.lead + old + self.trail, self.lead + new + self.trail, SHORT)
        return _short(old), _short(new)


@dataclass(slots=True)
class Group:
    """Items that get the same change. `action` is None for the last group, which holds all the rest."""

    action: Action | None
    changes: list[Change]
    indexes: list[int]
    left_out: int
    resources: Counter[str]

    @property
    def id(self) -> str:
        """Names exactly these items, so it stays the same when they are left out or taken in."""
        return hashlib.sha256(repr(self.indexes).encode()).hexdigest()[:12]

    @property
    def count(self) -> int:
        return len(self.indexes) - self.left_out


class _Write(NamedTuple):
    position: int
    action: Action
    resource: str
    is_left_out: bool
    edits: list[tuple[str, Edit | None]]


def summarize(pack: Pack, items: Iterable[Item]) -> list[Group]:
    """Returns at most `MOST_GROUPS` groups, the largest first. Each write is in exactly one.

    Updates that make the same replacements are a group, in whatever texts and resources they make them.
    An update that is like no other joins those that change the same fields.
    """
    alike: dict[Hashable, list[_Write]] = {}
    for item in items:
        if item.action != "none" and item.status not in ("unchanged", "quarantined"):
            write = _Write(
                item.index, item.action, item.resource or "", item.status == "skipped", _edits(pack, item)
            )
            key = frozenset(_identity(*each) for each in write.edits) or (write.action, write.resource)
            alike.setdefault(key, []).append(write)
    common = nlargest(
        MOST_GROUPS // 3 * 2, (key for key in alike if alike[key][1:]), key=lambda key: len(alike[key])
    )
    groups = [_group(alike.pop(key), _identity) for key in common]
    by_fields: dict[Hashable, list[_Write]] = {}
    for write in chain.from_iterable(alike.values()):
        names = frozenset(name for name, _ in write.edits)
        by_fields.setdefault((write.action, write.resource, names), []).append(write)
    room = MOST_GROUPS - len(groups)
    largest = nlargest(room - (len(by_fields) > room), by_fields, key=lambda key: len(by_fields[key]))
    groups += [_group(by_fields.pop(key), lambda name, _: name) for key in largest]
    groups.sort(key=lambda group: -len(group.indexes))
    if rest := [write._replace(edits=[]) for write in chain.from_iterable(by_fields.values())]:
        groups.append(replace(_group(rest, _identity), action=None))
    return groups


def _edits(pack: Pack, item: Item) -> list[tuple[str, Edit | None]]:
    """Returns each field that an update changes, with its edit unless the pack hides the field."""
    if item.action != "update":
        return []
    if worded := differences(pack, item):
        return [(name, find_edit(str(old), str(new))) for name, old, new in worded]
    before, after = hide_fields(
        [
            {name: (side or {}).get(name) for name in item.changed}
            for side in (item.shown_before, item.shown_after)
        ],
        pack.config.hide,
    )
    return [(name, find_edit(before[name], after[name]) if name in after else None) for name in item.changed]


def _identity(name: str, edit: Edit | None) -> Hashable:
    """Says when two edits are the same. One between texts is the same in any field."""
    if edit is None:
        return name
    return edit.old, edit.new, None if edit.is_text else name


def _group(writes: list[_Write], pair_by: Callable[[str, Edit | None], Hashable]) -> Group:
    changes: dict[Hashable, Change] = {}
    for write in writes:
        for name, edit in write.edits:
            change = Change.of(name, edit)
            if (known := changes.setdefault(pair_by(name, edit), change)) is not change:
                known.merge(change)
    return Group(
        writes[0].action,
        list(changes.values()),
        sorted(write.position for write in writes),
        sum(write.is_left_out for write in writes),
        Counter(write.resource for write in writes if write.resource),
    )


def _short(text: str | None) -> str | None:
    return text if text is None or len(text) <= SHORT else f"{text[: SHORT - 1]}…"
