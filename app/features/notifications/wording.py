"""Names people and channels in a notification."""

from collections.abc import Mapping

from ...core.identity import USER_PREFIX
from ...core.phrases import Phrase, joined
from ..replies import shorten

_NAME_CHARACTERS = 60
_CHANNELS_NAMED = 3


def person(user: str) -> str:
    return shorten(user.removeprefix(USER_PREFIX), _NAME_CHARACTERS)


def channel(channel_id: str, name: str) -> str:
    short = shorten(channel_id, _NAME_CHARACTERS)
    return short if name in ("", channel_id) else f"{shorten(name, _NAME_CHARACTERS)} ({short})"


def place(environment: str, channels: Mapping[str, str]) -> Phrase:
    """Returns a line with the environment and the first few channels, which are names by ID."""
    names = [channel(*each) for each in channels.items()]
    if more := len(names[_CHANNELS_NAMED:]):
        names[_CHANNELS_NAMED:] = [Phrase(f"and {more:,} more", f"외 {more:,}개")]
    return joined([environment, joined(names, ", ")], " · ")
