"""The channels that a user may reach. The API's whole list never leaves this module."""

import builtins
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from cachetools import TTLCache

from ..core.calls import Call
from ..core.errors import BadInput, Forbidden
from ..core.identity import Caller, Principal
from ..core.phrases import Phrase
from ..core.text import fold
from .gateway import Gateway
from .paging import Pager
from .replies import pick

CACHE_SECONDS = 30.0
MAX_SELECTED = 1000
_CANDIDATES_SHOWN = 10


@dataclass(frozen=True, slots=True)
class ChannelInfo:
    id: str
    name: str


def as_selection(channels: Iterable[ChannelInfo]) -> dict[str, str]:
    """Returns each channel's name by its ID, in order. More than a chat may select is refused."""
    selection = {each.id: each.name for each in channels}
    if len(selection) > MAX_SELECTED:
        detail = Phrase(
            f"That is {len(selection):,} channels. A chat can select at most {MAX_SELECTED:,}.",
            f"채널이 {len(selection):,}개입니다. 한 대화에서는 {MAX_SELECTED:,}개까지 선택할 수 있습니다.",
        )
        raise BadInput("too_many_channels", detail)
    return selection


class ChannelDirectory:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._pack = gateway.pack
        # The principal holds the grants, so a change of grants is a change of key.
        self._cache: TTLCache[tuple[Principal, str], tuple[ChannelInfo, ...]] = TTLCache(
            500_000, CACHE_SECONDS, getsizeof=lambda channels: min(len(channels) + 50, 500_000)
        )

    async def list(self, caller: Caller) -> builtins.list[ChannelInfo]:
        key = (caller.principal, caller.environment)
        channels = self._cache.get(key)
        if channels is None:
            channels = self._cache[key] = await self._fetch(caller)
        return [*channels]

    async def find(self, caller: Caller, query: str) -> ChannelInfo:
        """Finds one of the user's own channels: by ID, then by whole name, then by part of a name."""
        query = query.strip()
        if (
            self._pack.config.channel.list is None
            and not self._pack.config.auth.of(caller.environment).channels
        ):
            if query and caller.principal.may_reach(query):
                self._pack.channel_values(query)
                return ChannelInfo(query, query)
            raise _no_such(query)
        cached = (caller.principal, caller.environment) in self._cache
        found = _matches(await self.list(caller), query)
        if cached and not any(_fold(query) in (_fold(each.id), _fold(each.name)) for each in found):
            # The channel may be newer than the cached list.
            self._cache.pop((caller.principal, caller.environment), None)
            found = _matches(await self.list(caller), query)
        if not found:
            raise _no_such(query)
        if len(found) > 1:
            shown = ", ".join(f"{each.name} ({each.id})" for each in found[:_CANDIDATES_SHOWN])
            rest = len(found) - _CANDIDATES_SHOWN
            more = Phrase(f" and {rest} more", f" 외 {rest}개") if rest > 0 else Phrase("", "")
            raise BadInput(
                "ambiguous_channel",
                Phrase(
                    f"{query[:80]!r} matches {shown}{more}. Give the ID.",
                    f"{query[:80]!r}에 맞는 채널이 여럿입니다: {shown}{more.ko}. ID를 알려 주세요.",
                ),
            )
        return found[0]

    async def find_all(self, caller: Caller, queries: Sequence[str]) -> builtins.list[ChannelInfo]:
        """Finds each as `find` does. One that is not the user's own refuses them all."""
        by_id = {each.id: each for each in await self.list(caller)} if len(queries) > 1 else {}
        return [by_id.get(query) or await self.find(caller, query) for query in queries]

    async def _fetch(self, caller: Caller) -> tuple[ChannelInfo, ...]:
        config, principal = self._pack.config, caller.principal
        channel = config.channel
        granted = [ChannelInfo(each, each) for each in sorted(principal.channels or ())]
        named = config.auth.of(caller.environment).channels
        if channel.list is None and named:
            return tuple(
                ChannelInfo(key, own.name or key) for key, own in named.items() if principal.may_reach(key)
            )
        if channel.list is None:
            only = not self._pack.channel_parameters and principal.channels is None
            return (ChannelInfo(channel.id, channel.id),) if only else tuple(granted)
        if caller.environment not in config.environments:
            raise BadInput(
                "unknown_environment",
                Phrase(
                    f"This pack has no environment {caller.environment:.80}.",
                    f"이 팩에는 {caller.environment:.80} 환경이 없습니다.",
                ),
            )
        route = self._pack.route(channel.list)
        first = Call(route.method, route.fill({}))
        paging = channel.paging or config.paging
        pager = Pager("channels", first, paging, channel.items, channel.id_from)
        read = partial(self._gateway.read_channel_list, replace(caller, channel=None))
        listing = await pager.read_all(read)
        found: dict[str, ChannelInfo] = {}
        for record in listing.records:
            key = pick(channel.id_from, record)
            if key is not None and principal.may_reach(str(key)):
                found[str(key)] = ChannelInfo(str(key), str(pick(channel.name_from, record) or key))
        if not listing.complete:
            found |= {each.id: each for each in granted if each.id not in found}
        return tuple(each for each in found.values() if each.id in named or not named)


def _matches(channels: list[ChannelInfo], query: str) -> list[ChannelInfo]:
    wanted = _fold(query)
    # A number is an ID. It must not land on another channel whose name happens to hold those digits.
    by_part = bool(wanted) and not wanted.isdigit()
    return (
        [each for each in channels if each.id == query]
        or [each for each in channels if wanted in (_fold(each.id), _fold(each.name))]
        or [each for each in channels if by_part and wanted in _fold(each.name)]
    )


def _fold(text: str) -> str:
    """Folds a name and drops its spaces: Korean names are written with and without them."""
    return fold(text).replace(" ", "")


def _no_such(query: str) -> Forbidden:
    return Forbidden(
        "channel_forbidden",
        Phrase(
            f"You have no channel that matches {query[:80]!r}.",
            f"접근할 수 있는 채널 중에 {query[:80]!r}에 맞는 채널이 없습니다.",
        ),
    )
