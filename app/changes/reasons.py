"""Groups the unknown or quarantined items of a change set by their reason, to decide them together."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable

from ..core.errors import Conflict
from ..core.phrases import Phrase, joined
from .model import Item

_VALUES = re.compile(r"""(?<!\w)'[^']*'(?!\w)|"[^"]*"|“[^”]*”""")
_NUMBERS = re.compile(r"\d+")
_MANY_CAUSES = ("invalid", "unsound")


def grouped(items: Iterable[Item]) -> dict[str, list[Item]]:
    """Returns the items by the ID of their reason. Reasons that differ only in a row's own value are one."""
    groups = defaultdict(list)
    for item in items:
        groups[_reason_id(item)].append(item)
    return groups


def with_reason(items: Iterable[Item], reason_id: str | None) -> list[Item]:
    """Returns the items that have the reason, or all of them. Having none to decide is a conflict."""
    if found := [item for item in items if reason_id in (None, _reason_id(item))]:
        return found
    detail = Phrase("No such item is left to decide.", "해당하는 항목이 더 이상 없습니다.")
    raise Conflict("nothing_to_decide", detail)


def describe(group: list[Item]) -> Phrase:
    first = _text(group[0])
    if all(_text(item) == first for item in group):
        return first
    return Phrase(f"For example: {first}", f"예: {first.ko}")


def _text(item: Item) -> Phrase:
    flaws = (joined([f"{flaw.column}:" if flaw.column else "", flaw.reason]) for flaw in item.flaws)
    return joined(flaws, "; ") or joined([item.reason or ""])


def _reason_id(item: Item) -> str:
    if item.status == "unknown":
        cause: object = _VALUES.sub("", item.reason or "")
    elif item.code in _MANY_CAUSES:
        cause = [(flaw.field, _NUMBERS.sub("", _VALUES.sub("", flaw.reason))) for flaw in item.flaws]
    else:
        cause = None
    return hashlib.sha256(ascii((item.status, item.code, cause)).encode()).hexdigest()[:12]
