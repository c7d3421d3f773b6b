"""Works out what follows from a proposal's items: its digest, its order and its cautions."""

import hashlib
import json
import re
from collections.abc import Sequence

from ...core.phrases import Phrase
from ...records.values import at, is_empty
from ..model import ChangeSet, Item
from . import new_ids, risks
from .references import unmatched_caution

_LINK = re.compile(r"(?:https?://|www\.)[^\s<>\"'`)\]]+", re.IGNORECASE)
_HOST = re.compile(r"(?:https?://)?(?:[^/?#\\]*@)?([^/?#\\]*)", re.IGNORECASE)
_HOSTS_NAMED = 5


def links(*parts: object) -> list[str]:
    texts = new_ids.strings(list(parts))
    return list(dict.fromkeys(link.rstrip(".,;") for text in texts for link in _LINK.findall(text)))


def update(change: ChangeSet, items: Sequence[Item]) -> list[str]:
    """Updates `change`, and returns each item's plan as the digest covers it. It blocks."""
    plans = [item.plan() for item in items]
    digest = hashlib.sha256(json.dumps([change.id, change.environment, change.channel]).encode())
    for item, plan in zip(items, plans, strict=True):
        digest.update(f"\n{item.status} {item.action} {plan}".encode())
    writes = [item for item in items if item.status == "pending"]
    resources = {item.resource for item in items}
    change.digest, change.size = digest.hexdigest(), len(items)
    change.resource = next(iter(resources)) if len(resources) == 1 else None
    # Only rows of one resource are known not to count on each other.
    change.ordered |= change.resource is None or any(item.needs for item in writes)
    change.cautions = _cautions(items, writes)
    if change.part_of:
        seen = sorted(json.dumps(_seen(item), sort_keys=True) for item in items if item.status != "unchanged")
        change.likeness = hashlib.sha256(json.dumps(seen).encode()).hexdigest()[:16]
    return plans


def _seen(item: Item) -> list[object]:
    """Returns a write as a person sees it, which is the same in two channels whose IDs differ."""
    before, after = item.shown_before or {}, item.shown_after or {}
    what: object = None
    if item.status == "quarantined":
        what = item.reason
    elif item.action == "update":
        what = {name: [before.get(name), after.get(name)] for name in item.changed}
    elif item.action == "create":
        what = after
    elif item.action == "call":
        what = [item.method, item.path, item.wanted.query, item.body]
    return [item.status, item.action, item.resource, item.label, what]


def _cautions(items: Sequence[Item], writes: Sequence[Item]) -> list[str]:
    cautions: list[str] = []
    found = (_HOST.match(link) for item in writes for link in links(item.wanted.query, item.body))
    if hosts := list(dict.fromkeys(match[1].lower()[:100] for match in found if match)):
        named = ", ".join(hosts[:_HOSTS_NAMED]) + (
            f" (+{len(hosts) - _HOSTS_NAMED})" if hosts[_HOSTS_NAMED:] else ""
        )
        cautions.append(Phrase(f"The requests hold links to: {named}.", f"요청에 링크가 있습니다: {named}."))
    if unmatched := unmatched_caution(writes):
        cautions.append(unmatched)
    cautions += risks.cautions(writes)
    if count := sum(map(_clears_a_value, writes)):
        cautions.append(Phrase(f"Rows that clear a value: {count}.", f"값을 지우는 행: {count}건."))
    if count := sum(not item.reversible for item in writes):
        cautions.append(Phrase(f"Writes that cannot be undone: {count}.", f"되돌릴 수 없는 변경: {count}건."))
    if count := sum(item.action == "delete" and item.reversible for item in writes):
        cautions.append(
            Phrase(
                f"Records to delete: {count}. An undo can create them again, but with new IDs.",
                f"삭제할 레코드: {count}건. 되돌리면 다시 만들어지지만 ID는 달라집니다.",
            )
        )
    if count := sum(map(_keeps_a_value, items)):
        cautions.append(
            Phrase(
                f"An empty cell leaves a record's value as it is. Rows where that matters: {count}.",
                f"빈 셀은 기존 값을 지우지 않습니다. 해당하는 행: {count}건.",
            )
        )
    return cautions


def _clears_a_value(item: Item) -> bool:
    """Whether a sheet's `#CLEAR` takes a value away."""
    cleared = (name for name, value in item.wanted.values.items() if value is None and item.wanted.file_id)
    return item.before is not None and any(not is_empty(at(item.before, name)) for name in cleared)


def _keeps_a_value(item: Item) -> bool:
    blank = (name for name, text in (item.wanted.texts or {}).items() if not text)
    return item.before is not None and any(not is_empty(at(item.before, name)) for name in blank)
