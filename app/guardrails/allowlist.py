"""Decides whether a call may be made. Whatever the pack does not list is denied."""

import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from ..core.calls import Call
from ..core.errors import BadInput, Blocked
from ..core.identity import Caller
from ..core.phrases import Phrase
from ..packs.pack import Allowed, Kind, Pack
from ..packs.routes import METHODS, Route, Template
from .paths import loose_readings, safe_path
from .scope import Scope

_PARAMETER = re.compile(r"\{[^{}]*\}")


@dataclass(frozen=True, slots=True)
class Permit:
    """A call that the pack allows. `path` is the one spelling of the call's path that may be sent."""

    route: Route
    kind: Kind
    values: dict[str, str]
    path: str
    warnings: tuple[str, ...] = ()


def authorize(pack: Pack, caller: Caller, call: Call) -> Permit:
    """Permits a call, or raises Blocked. No refusal depends on whether another channel exists."""
    return _allowlist(pack).authorize(caller, call)


def authorize_channel_list(pack: Pack, call: Call) -> Permit:
    """Permits the channel list, which `authorize` refuses, for the code that filters it by grants."""
    route = _allowlist(pack).channel_list
    if route is None or (call.method, call.path) != (route.method, route.fill({})):
        raise Blocked(
            "not_allowed", Phrase("This is not the pack's channel list.", "팩의 채널 목록이 아닙니다.")
        )
    return Permit(route, "shared", {}, call.path)


class _Allowlist:
    def __init__(self, pack: Pack) -> None:
        self._pack = pack
        self._scope = Scope([*pack.config.channel.query, *pack.channel_parameters])
        self.channel_list = pack.route(pack.config.channel.list) if pack.config.channel.list else None
        self._overlaps: dict[Route, list[tuple[Route, Template]]] = {}
        self._listed = {entry.route.shape() for entry in pack.allowed}
        self._entries: dict[tuple[str, int], list[Allowed]] = {}
        # The most specific template comes first and, of two that are the same, the write.
        for entry in sorted(
            pack.allowed, key=lambda e: (_specificity(e.route), e.kind == "write"), reverse=True
        ):
            self._entries.setdefault((entry.route.method, entry.route.template.count("/")), []).append(entry)

    def authorize(self, caller: Caller, call: Call) -> Permit:
        method = call.method.upper()
        if method not in METHODS:
            raise Blocked(
                "not_allowed",
                Phrase(
                    f"The method must be one of {', '.join(METHODS)}.",
                    f"메서드는 {', '.join(METHODS)} 중 하나여야 합니다.",
                ),
            )
        if caller.environment not in self._pack.config.environments:
            raise Blocked(
                "not_allowed",
                Phrase(
                    f"This pack has no environment {caller.environment:.80}.",
                    f"이 팩에는 {caller.environment:.80} 환경이 없습니다.",
                ),
            )
        entry, values = self._match(method, safe_path(call.path))
        if entry.kind == "write" and caller.principal.role == "viewer":
            raise Blocked(
                "role_forbidden",
                Phrase(
                    "Your role is viewer: you can read, but not change anything.",
                    "뷰어 역할은 조회만 할 수 있고 변경은 할 수 없습니다.",
                ),
            )
        own = self._own_values(caller)
        self._check_channel(caller, entry, values, own)
        in_query = self._pack.config.channel.query.items() if own else ()
        self._scope.check(call.query, call.body, own | {n: Template(text).fill(own) for n, text in in_query})
        return Permit(entry.route, entry.kind, values, entry.route.fill(values))

    def _match(self, method: str, path: str) -> tuple[Allowed, dict[str, str]]:
        lister = self.channel_list
        if lister and lister.method == method and lister.match(path) is not None:
            raise Blocked(
                "not_allowed",
                Phrase(
                    "The channel list cannot be called directly. Use select_channel.",
                    "채널 목록은 직접 호출할 수 없습니다. select_channel을 사용하세요.",
                ),
            )
        for entry in self._entries.get((method, path.count("/")), ()):
            if (values := entry.route.match(path)) is not None:
                if not self._is_another_operation(entry.route, path):
                    return entry, values
                break
        allowed = {entry.route.method for entry in self._pack.allowed if entry.route.match(path) is not None}
        others = ", ".join(sorted(allowed - {method}))
        hint = (
            Phrase(f"That path allows {others}.", f"이 경로에 허용된 메서드: {others}")
            if others
            else Phrase(
                "find_operations lists those that are.", "허용된 작업은 find_operations로 찾을 수 있습니다."
            )
        )
        raise Blocked(
            "not_allowed",
            Phrase(
                f"{method} {path:.200} is not an allowed operation. {hint}",
                f"{method} {path:.200} 작업은 허용되지 않습니다. {hint.ko}",
            ),
        )

    def _is_another_operation(self, route: Route, path: str) -> bool:
        """Says whether the API may route `path` elsewhere, as with `/rules/all`, which fits `/rules/{id}`."""
        if route not in self._overlaps:
            self._overlaps[route] = [(other, _loose(other)) for other in self._find_overlaps(route)]
        overlaps = self._overlaps[route]
        readings = loose_readings(path) if overlaps else ()
        return any(
            other.shape() not in self._listed or other == self.channel_list or other.match(path) is None
            for other, loose in overlaps
            if any(loose.match(reading) is not None for reading in readings)
        )

    def _find_overlaps(self, route: Route) -> list[Route]:
        """Returns the known routes that have fixed text where `route` has a parameter."""
        known = [entry.route for entry in self._pack.allowed] + self._spec_routes(route)
        known += [self.channel_list] if self.channel_list else []
        ours = _specificity(route)
        return [
            other
            for other in dict.fromkeys(known)
            if other.method == route.method and len(theirs := _specificity(other)) == len(ours)
            if any(their > our for their, our in zip(theirs, ours, strict=True) if not our[0])
            if all(
                a.casefold() == b.casefold() or "{" in a + b
                for a, b in zip(_segments(route), _segments(other), strict=True)
            )
        ]

    def _spec_routes(self, route: Route) -> list[Route]:
        """Returns the spec's routes as the pack would write them: a base URL may hold the start of either."""
        spec = self._pack.spec
        if spec is None:
            return []
        operation = spec.operation(route)
        ours, theirs = _segments(route), _segments(operation.route if operation else route)
        shared = min(len(ours), len(theirs))
        found = []
        for other in spec.operations:
            segments = _segments(other.route)
            if len(segments) == len(theirs) and segments[:-shared] == theirs[:-shared]:
                head = [_PARAMETER.sub("_", segment) for segment in ours[:-shared]]
                found.append(Route(other.route.method, "/" + "/".join(head + segments[-shared:])))
        return found

    def _own_values(self, caller: Caller) -> dict[str, str]:
        if caller.channel is None or not caller.principal.may_reach(caller.channel):
            return {}
        try:
            return self._pack.channel_values(caller.channel)
        except BadInput:
            return {}

    def _check_channel(
        self, caller: Caller, entry: Allowed, values: dict[str, str], own: dict[str, str]
    ) -> None:
        named = [name for name in self._pack.channel_parameters if name in values]
        if entry.kind == "shared" and not named:
            return
        if entry.kind != "shared" and set(self._pack.channel_parameters) - {
            *named,
            *self._pack.carried_parameters,
        }:
            raise Blocked(
                "no_channel_scope",
                Phrase(
                    f"{entry.route} names no channel, and the pack does not share it.",
                    f"{entry.route} 작업은 채널을 지정하지 않으며, 팩의 공용 작업도 아닙니다.",
                ),
            )
        if caller.channel is None:
            raise Blocked(
                "no_channel",
                Phrase(
                    "This chat has no channel yet. Select one first.",
                    "이 대화에는 아직 채널이 없습니다. 먼저 채널을 선택해 주세요.",
                ),
            )
        if not caller.principal.may_reach(caller.channel):
            raise Blocked(
                "channel_forbidden",
                Phrase(
                    f"You have no access to channel {caller.channel:.80}.",
                    f"{caller.channel:.80} 채널에 접근할 권한이 없습니다.",
                ),
            )
        if entry.kind == "shared":
            inside = all(values[name] == own.get(name) for name in named)
        else:
            inside = self._pack.channel_of(own | values) == caller.channel
        if not inside:
            raise Blocked(
                "outside_channel",
                Phrase(
                    f"A call must stay in this chat's channel, {caller.channel:.80}.",
                    f"이 대화의 채널({caller.channel:.80})만 호출할 수 있습니다.",
                ),
            )


_allowlist = lru_cache(maxsize=8)(_Allowlist)


def _segments(route: Route) -> list[str]:
    return route.template.split("/")[1:]


def _specificity(route: Route) -> list[tuple[bool, int]]:
    """Returns, for each segment, whether it is all fixed text, and how much fixed text it has."""
    return [("{" not in segment, len(_PARAMETER.sub("", segment))) for segment in _segments(route)]


def _loose(route: Route) -> Template:
    numbers = iter(range(len(route.parameters)))
    return Template(_PARAMETER.sub(lambda _: f"{{{next(numbers)}}}", unquote(route.template).casefold()))
