"""Looks through a call's query and body for another channel, or a field that changes what the call is."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from ..core.errors import BadInput, Blocked
from ..core.phrases import Phrase

MAX_DEPTH = 64
# Frameworks read the first four as the real method. Gitea and GitLab read `sudo` as the real user.
_OVERRIDE = re.compile(
    r"\s*(?:[_. ]method|[_$]http_?method"
    r"|x[-_]http[-_]method(?:[-_]override)?|x[-_]method[-_]override|sudo)\s*(?:\[.*)?",
    re.IGNORECASE | re.DOTALL,
)
_ROLES = ("", "source", "src", "from", "target", "destination", "dest", "to", "new", "parent")
_SELECTORS = ("eq", "ne", "in", "not", "login", "name")
_NOT_A_NAME = re.compile(r"[\W_]+")
_NESTING = re.compile(r"[\[\].]+")


class Scope:
    """Finds the channel's parameters in a query or a body, in their usual spellings.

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
        """Raises Blocked if the call names any channel but the one whose parameter values are `own`."""
        if query:
            self._walk({name: _unpacked(value) for name, value in query.items()}, "query", own, "", None, 0)
        self._walk(body, "body", own, "", None, 0)

    def _walk(
        self, node: Any, place: str, own: Mapping[str, str], parent: str, names: str | None, depth: int
    ) -> None:
        """Checks `node` and all below it. `names` is the channel parameter that it is a value of, if any."""
        if depth > MAX_DEPTH:
            raise BadInput(
                "invalid_request",
                Phrase(
                    f"The {place} is nested more than {MAX_DEPTH} levels deep.",
                    f"{place}의 중첩이 {MAX_DEPTH}단계를 넘습니다.",
                ),
            )
        if isinstance(node, dict):
            for key, value in node.items():
                overrides, parts = (_read_key if len(str(key)) < 100 else _read_key.__wrapped__)(str(key))
                if overrides and depth == 0:
                    raise Blocked(
                        "override",
                        Phrase(
                            f"The {place} cannot hold {key!s:.40}: it changes what a call does.",
                            f"{place}에 {key!s:.40} 필드는 호출의 동작을 바꾸므로 넣을 수 없습니다.",
                        ),
                    )
                above, named = parent, names
                for part in parts:
                    named = (
                        self._spellings.get(part)
                        or self._spellings.get(above + part)
                        or _inherited(named, part)
                    )
                    above = part
                if named or isinstance(value, dict | list | tuple):
                    self._walk(value, place, own, above, named, depth + 1)
        elif isinstance(node, list | tuple):
            for value in node:
                self._walk(value, place, own, parent, names, depth + 1)
        elif names and node is not None and str(node) != own.get(names):
            fix = (
                Phrase(f"must be {own[names]} or be left out", f"값은 {own[names]}이거나 없어야 합니다")
                if names in own
                else Phrase("needs a selected channel", "값을 쓰려면 채널을 선택해야 합니다")
            )
            raise Blocked(
                "outside_channel",
                Phrase(
                    f"A call must stay in this chat's channel: {names} in the {place} {fix}.",
                    f"이 대화의 채널만 호출할 수 있습니다. {place}의 {names} {fix.ko}.",
                ),
            )


def _inherited(named: str | None, part: str) -> str | None:
    """Returns `named` for a key as in `channel_id: {in: [2]}`, and None for one as in `owner: {email: x}`."""
    return named if named and (_plain(named).endswith("id") or part in _SELECTORS) else None


def _plain(name: str) -> str:
    return _NOT_A_NAME.sub("", name).casefold()


@lru_cache(maxsize=4096)
def _read_key(key: str) -> tuple[bool, list[str]]:
    """Returns whether a key overrides the call, and the names that are nested in it."""
    parts = map(_plain, _NESTING.split(key))
    return _OVERRIDE.fullmatch(key) is not None, [part for part in parts if part and not part.isdigit()]


def _unpacked(value: Any) -> Any:
    """Parses a query value that is JSON, as in `filter={"channel_id": 2}`."""
    is_json = isinstance(value, str) and value.lstrip().startswith(("{", "["))
    try:
        return json.loads(value) if is_json else value
    except (ValueError, RecursionError):
        return value
