"""Says where a caller's requests go, and how they name the channel outside their path."""

import re
from dataclasses import dataclass

from yarl import URL

from ..core.errors import Blocked
from ..core.identity import Caller
from ..core.phrases import Phrase
from ..packs.pack import Pack
from ..packs.routes import Template

_HOST_LABEL = re.compile(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")
# A server may read a comma as a list of channels, and drops spaces at the ends.
_HEADER_VALUE = re.compile(r"[^\x00-\x20,\x7f-\U0010ffff]+")


@dataclass(frozen=True, slots=True)
class Destination:
    base: URL
    headers: dict[str, str]
    query: dict[str, str]


def find_destination(pack: Pack, caller: Caller) -> Destination:
    """Returns the destination of the caller's channel, from the pack alone. Raises Blocked if it has none."""
    config, channel = pack.config, caller.reachable_channel
    url, listed = config.environments[caller.environment], config.auth.of(caller.environment).channels
    if channel is None or not (listed or pack.carried_parameters or "{" in url):
        if "{" in url:
            raise Blocked(
                "no_channel",
                Phrase(
                    "This chat has no channel yet. Select one first.",
                    "이 대화에는 아직 채널이 없습니다. 먼저 채널을 선택해 주세요.",
                ),
            )
        return Destination(URL(url), {}, {})
    # A user with every channel may select any ID, and the credential must not go to a stranger's host.
    if channel not in listed and (listed or ("{" in url and caller.principal.channels is None)):
        raise Blocked(
            "channel_forbidden",
            Phrase(
                f"The pack does not name channel {channel:.80} under auth.channels.",
                f"팩의 auth.channels에 {channel:.80} 채널이 없습니다.",
            ),
        )
    url = (listed and listed[channel].url) or url
    values = pack.channel_values(channel)

    def filled(text: str, form: re.Pattern[str] | None = None) -> str:
        template = Template(text)
        if form and not all(form.fullmatch(values[name]) for name in template.parameters):
            raise Blocked(
                "bad_channel",
                Phrase(
                    f"{channel[:80]!r} cannot stand in a host name or a header.",
                    f"{channel[:80]!r}은(는) 호스트 이름이나 헤더에 쓸 수 없습니다.",
                ),
            )
        return template.fill(values)

    return Destination(
        URL(filled(url, _HOST_LABEL)),
        {name: filled(text, _HEADER_VALUE) for name, text in config.channel.headers.items()},
        {name: filled(text) for name, text in config.channel.query.items()},
    )
