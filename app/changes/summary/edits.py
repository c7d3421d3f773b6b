"""Finds the smallest replacement that turns one value into another, in time linear in their length."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from ...records.values import as_text

SHORT = 60
# A number or a spaced word is never split. Korean and Chinese words are, because their endings vary.
_LETTER = r"[^\W\u1100-\u11ff\u2e80-\ud7ff]"
_INSIDE_WORD = re.compile(rf"(?<={_LETTER})(?={_LETTER})|(?<=\d)(?=[-.,:/]\d)|(?<=\d[-.,:/])(?=\d)")
_WORD_START = re.compile(r"\w*")
_CANDIDATES = 4


class Edit(NamedTuple):
    """`old` becomes `new`: the whole value, or a piece of it in one or more places."""

    old: str
    new: str
    is_whole: bool
    is_text: bool = False
    """Whether both values are texts, and neither is empty."""
    lead: str = ""
    """The letters that stand before the piece, in the same word."""
    trail: str = ""


def find_edit(before: Any, after: Any) -> Edit:
    old, new = as_text(before), as_text(after)
    is_text = isinstance(before, str) and isinstance(after, str)
    if not (old and new) or old == new or (not is_text and max(len(old), len(new)) <= SHORT):
        return Edit(old, new, True)
    start = shared_start(old, new)
    while start and (_INSIDE_WORD.match(old, start) or _INSIDE_WORD.match(new, start)):
        start -= 1
    end = shared_start(old[start:][::-1], new[start:][::-1])
    while end and (_INSIDE_WORD.match(old, len(old) - end) or _INSIDE_WORD.match(new, len(new) - end)):
        end -= 1
    removed, added = old[start : len(old) - end], new[start : len(new) - end]
    lead = _word_at(old[max(0, start - SHORT) : start][::-1])[::-1]
    trail = _word_at(old[len(old) - end :][:SHORT])
    # A word that comes or goes takes a space with it, which the shared end may have taken.
    space = " " if old.startswith(" ", len(old) - end) else ""
    piece = _repeated(removed, added) or _repeated(removed + space, added + space) or (removed, added)
    return Edit(*piece, not (start or end) and piece == (removed, added), is_text, lead, trail)


def shared_start(one: str, other: str) -> int:
    """Returns the length of the start that two texts share. It compares halves, which is done in C."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low


def _word_at(text: str) -> str:
    return found[0] if (found := _WORD_START.match(text)) else ""


def _repeated(removed: str, added: str) -> tuple[str, str] | None:
    """Returns the short replacement that, made everywhere, turns `removed` into `added`.

    A replacement that was made in several places stands at both ends of the stretch that differs.
    """
    olds, news = (list(islice(_ends(text), _CANDIDATES)) for text in (removed, added))
    for old in olds:
        for new in [*news, ""]:
            if removed.replace(old, new) == added:
                return old, new
    return next((("", new) for new in news if added.replace(new, "") == removed), None)


def _ends(text: str) -> Iterator[str]:
    """Yields the runs of whole words with which `text` both starts and ends, the shortest first."""
    last = text[-1:]
    at = text.find(last, 0, SHORT) if last else -1
    while 0 <= at < len(text) // 2:
        if text.endswith(start := text[: at + 1]) and not _INSIDE_WORD.match(text, at + 1):
            yield start
        at = text.find(last, at + 1, SHORT)
