"""Keeps the fields under `hide` in an object or a list that is written by someone who never saw them."""

from collections.abc import Collection
from typing import Any

from ..guardrails.redaction import hide_fields
from .values import as_text, is_empty


def with_hidden(value: Any, stored: Any, hidden: Collection[str]) -> Any:
    """Puts back the hidden fields inside an object or a list, which its writer never saw."""
    if isinstance(value, dict) and isinstance(stored, dict):
        unseen = {name: each for name, each in stored.items() if name.casefold() in hidden}
        return unseen | {name: with_hidden(each, stored.get(name), hidden) for name, each in value.items()}
    if not (isinstance(value, list) and isinstance(stored, list)):
        return value

    def marks(member: Any) -> list[str]:
        has_id = isinstance(member, dict) and "id" in member
        return [as_text([hide_fields(member, hidden)]), *([f"#{as_text(member['id'])}"] if has_id else [])]

    places: dict[str, list[int]] = {}
    for at, member in reversed(list(enumerate(stored))):
        for mark in marks(member):
            places.setdefault(mark, []).append(at)
    # A member is known by what was seen of it, or by its ID, or else by its place in a list as long.
    found = [next((places[m].pop() for m in marks(each) if places.get(m)), None) for each in value]
    free = set(range(len(stored))) - set(found) if len(value) == len(stored) else set()
    found = [own if at is None and own in free else at for own, at in enumerate(found)]
    pairs = zip(value, found, strict=True)
    return [each if at is None else with_hidden(each, stored[at], hidden) for each, at in pairs]


def count_hidden(value: Any, hidden: Collection[str]) -> int:
    """Returns how many hidden fields have a value inside an object or a list."""
    if isinstance(value, dict):
        return sum(
            not is_empty(each) if name.casefold() in hidden else count_hidden(each, hidden)
            for name, each in value.items()
        )
    return sum(count_hidden(each, hidden) for each in value) if isinstance(value, list) else 0
