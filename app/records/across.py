"""Reads many channels side by side. One that cannot be read is named, and does not stop the others."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import TypeVar

from ..core.errors import Conflict, Forbidden, Problem, UpstreamError
from ..core.phrases import Phrase, joined, reworded
from ..upstream.gateway import Gateway
from .listing import for_each

T = TypeVar("T")
Unread = dict[str, Problem]
"""Why each channel could not be read, by ID."""
_NAMED = 5


async def read_each(
    gateway: Gateway, channels: Collection[str], read: Callable[[str], Awaitable[T]]
) -> tuple[dict[str, T], Unread]:
    """Returns what `read` gives for each channel, in their order. If none can be read, it raises."""
    found, unread = await try_each(gateway, channels, read)
    if unread and not found:
        raise next(iter(unread.values()))
    return found, unread


async def try_each(
    gateway: Gateway, channels: Collection[str], read: Callable[[str], Awaitable[T]]
) -> tuple[dict[str, T], Unread]:
    found: dict[str, T] = {}
    unread: Unread = {}

    async def one(channel: str) -> None:
        try:
            found[channel] = await read(channel)
        except Problem as problem:
            if not _is_about_one_channel(problem):
                raise
            unread[channel] = problem

    await for_each(gateway, channels, one)
    return {c: found[c] for c in channels if c in found}, {c: unread[c] for c in channels if c in unread}


def _is_about_one_channel(problem: Problem) -> bool:
    if isinstance(problem, Conflict):
        return problem.code == "listing_incomplete"
    return isinstance(problem, UpstreamError | Forbidden) or problem.code == "bad_channel"


def named(channels: Collection[str]) -> Phrase:
    """Names the first few channels, so that the text does not grow with their number."""
    first, more = ", ".join(each[:60] for each in list(channels)[:_NAMED]), len(channels) - _NAMED
    return Phrase(f"{first} and {more:,} more", f"{first} 외 {more:,}개") if more > 0 else joined([first])


def unread_note(reasons: Mapping[str, str]) -> Phrase:
    """Says which channels could not be read, with the first one's reason."""
    if not reasons:
        return Phrase("", "")
    names, (first, reason) = named(reasons), next(iter(reasons.items()))
    note = Phrase(
        f"Channels that could not be read, and are not included: {len(reasons):,} ({names}).",
        f"읽지 못해 포함되지 않은 채널: {len(reasons):,}개 ({names.ko}).",
    )
    return joined(
        [note, f"{first[:60]}:" if len(reasons) > 1 else "", reworded(reason, lambda text: text[:240])]
    )
