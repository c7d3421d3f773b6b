"""Groups the channels of a change set by what they get, and merges their warnings."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...core.phrases import Phrase, joined
from ...records.across import named
from ..model import ChangeSet, Tally
from ..views import GroupKind
from .whole import Whole

_ORDER: tuple[GroupKind, ...] = ("same", "different", "unchanged", "skipped", "unread")
_COUNT = re.compile(r"(?<= )\d[\d,]*(?=\.?(?: |$))")


class ChannelGroup(NamedTuple):
    kind: GroupKind
    parts: list[ChangeSet]

    @property
    def channels(self) -> list[str]:
        return [part.channel for part in self.parts]


def has_nothing_to_do(tally: Tally) -> bool:
    return sum(tally.counts.values()) == tally.count("unchanged")


def groups(whole: Whole) -> list[ChannelGroup]:
    """Returns the channels that get the same change first, the most first, and then those set apart."""
    alike: dict[tuple[GroupKind, str], list[ChangeSet]] = {}
    for part in whole.parts:
        key: tuple[GroupKind, str] = "same", part.likeness
        if part.left_out:
            key = part.left_out, part.pause.detail if part.left_out == "unread" and part.pause else ""
        alike.setdefault(key, []).append(part)
    found = [
        ChannelGroup("different" if kind == "same" and not parts[1:] else kind, parts)
        for (kind, _), parts in alike.items()
    ]
    return sorted(found, key=lambda group: (_ORDER.index(group.kind), -len(group.parts)))


def warnings(parts: Sequence[ChangeSet]) -> list[Phrase]:
    """Says each warning once, with the channels that have it. Those that differ only in a count are one."""
    alike: dict[str, dict[str, str]] = {}
    for part in parts:
        for text in (*part.cautions, *part.notes):
            key = _COUNT.sub("#", text)
            # Two warnings of one channel are never the same warning.
            alike.setdefault(text if part.channel in alike.get(key, ()) else key, {})[part.channel] = text
    return [_merged(texts, len(parts)) for texts in alike.values()]


def _merged(texts: dict[str, str], total: int) -> Phrase:
    (first, text), names = next(iter(texts.items())), named(texts)
    if len(set(texts.values())) > 1:
        where = Phrase(
            f"In {len(texts):,} channels ({names}), with counts that vary. For example, in {first}:",
            f"채널 {len(texts):,}개({names.ko})에 해당하며 건수는 채널마다 다릅니다. {first} 채널의 예:",
        )
    elif len(texts) == total > 1:
        where = Phrase("In each channel:", "각 채널:")
    else:
        where = Phrase(f"In {names}:", f"{names.ko} 채널:")
    return joined([where, text])
