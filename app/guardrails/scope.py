"""Looks through a call's query and body for another channel, or a field that changes what the call is."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from ..core.errors import BadInput, Blocked

DEEPEST = 64
# Frameworks read the first four as the real method. Gitea and GitLab read `sudo` as the real user.
_OVERRIDE = re.compile(
    r"\s*(?:[_. ]method|[_$]http_?method"
    r"|x[-_]http[-_]method(?:[-_]override)?|x[-_]method[-_]override|sudo)\s*(?:\[.*)?",
    re.IGNORECASE | re.DOTALL,
)
_ROLES = ("", "source", "src", "from", "target", "destination", "dest", "to", "new", "parent")
_NOT_A_NAME = re.compile(r"[\W_]+")
_NESTING = re.compile(r"[\[\].]+")


class Scope:
    """Knows the channel's parameters in their usual spellings.

    For `channel_id` those are `channelId`, `channel_ids`, `target_channel_id`, `filter[channel_id]` and
    `channel: {id}`. `slack_channel_id` is left alone, as is a bare `id`, which any record may have.
    """

    def __init__(self, parameters: Iterable[str]) -> None:
        self._spellings = {
            role + _plain(name) + plural: name
            for name in parameters
            for role in _ROLES
            for plural in ("", "s")
            if _plain(name) != "id"
        }

    def check(self, query: Mapping[str, Any], body: Any, own: Mapping[str, str]) -> None:
        """`own` holds the parameter values of the one channel that the call may name."""
        if query:
            self._walk({name: _unpacked(value) for name, value in query.items()}, "query", own, "", None, 0)
        self._walk(body, "body", own, "", None, 0)

    def _walk(
        self, node: Any, place: str, own: Mapping[str, str], parent: str, names: str | None, depth: int
    ) -> None:
        """`names` is the channel parameter that `node` is a value of, if any."""
        if depth > DEEPEST:
            raise BadInput("invalid_request", f"The {place} is nested more than {DEEPEST} levels deep.")
        if isinstance(node, dict):
            for key, value in node.items():
                overrides, parts = _read_key(str(key))
                if overrides and depth == 0:
                    raise Blocked(
                        "override", f"The {place} cannot hold {key!s:.40}: it changes what a call does."
                    )
                above, named = parent, names
                for part in parts:
                    named = (
                        self._spellings.get(part) or self._spellings.get(above + part) or _inner(named, part)
                    )
                    above = part
                if named or isinstance(value, dict | list | tuple):
                    self._walk(value, place, own, above, named, depth + 1)
        elif isinstance(node, list | tuple):
            for value in node:
                self._walk(value, place, own, parent, names, depth + 1)
        elif names and node is not None and str(node) != own.get(names):
            fix = f"must be {own[names]} or be left out" if names in own else "needs a selected channel"
            raise Blocked(
                "outside_channel", f"A call must stay in this chat's channel: {names} in the {place} {fix}."
            )


def _inner(named: str | None, part: str) -> str | None:
    """`channel_id: {in: [2]}` still names a channel. The fields of `owner: {email: ...}` do not."""
    return (
        named
        if named and (_plain(named).endswith("id") or part in ("eq", "ne", "in", "not", "login", "name"))
        else None
    )


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return _NOT_A_NAME.sub("", name).casefold()


def _read_key(key: str) -> tuple[bool, tuple[str, ...]]:
    return (_read_short_key if len(key) < 100 else _read_short_key.__wrapped__)(key)


@lru_cache(maxsize=4096)
def _read_short_key(key: str) -> tuple[bool, tuple[str, ...]]:
    parts = (_NOT_A_NAME.sub("", part).casefold() for part in _NESTING.split(key))
    return _OVERRIDE.fullmatch(key) is not None, tuple(part for part in parts if part and not part.isdigit())


def _unpacked(value: Any) -> Any:
    """A query value may be JSON, as in `filter={"channel_id": 2}`."""
    try:
        return (
            json.loads(value) if isinstance(value, str) and value.lstrip().startswith(("{", "[")) else value
        )
    except (ValueError, RecursionError):
        return value
