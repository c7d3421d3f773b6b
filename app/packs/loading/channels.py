"""Checks the keys that name a channel outside the path: in a header, the query, a host or a credential."""

from collections.abc import Iterator

from ...core.errors import BadInput
from ..access import EnvironmentAuth
from ..pack import Pack
from ..routes import Template
from .yaml_reader import Place


def channel_faults(pack: Pack) -> Iterator[tuple[Place, str]]:
    config, channel = pack.config, pack.config.channel
    templates: dict[Place, str] = {("environments", n): url for n, url in config.environments.items()}
    templates |= {("channel", "headers", name): text for name, text in channel.headers.items()}
    templates |= {("channel", "query", name): text for name, text in channel.query.items()}
    for place, text in templates.items():
        names = Template(text).parameters
        if unknown := [name for name in names if name not in pack.channel_parameters]:
            yield place, f"nothing would fill {{{unknown[0]}}}: it is not a parameter of channel.id."
        elif place[0] == "channel" and not names:
            yield place, f"the value must hold a parameter of channel.id, which is {channel.id}."
        elif place[0] == "environments" and names and channel.list:
            yield place, "channel.list has no host to go to. Name the channels under auth.channels."
    yield from _auth_faults(pack, ("auth",), config.auth)
    for name, auth in config.auth.environments.items():
        yield from _auth_faults(pack, ("auth", "environments", name), auth)


def _auth_faults(pack: Pack, place: Place, auth: EnvironmentAuth) -> Iterator[tuple[Place, str]]:
    config = pack.config
    taken = {name.lower() for each in (auth, *auth.channels.values()) for name in each.headers}
    for name in config.channel.headers:
        if name.lower() in taken:
            yield (*place, "headers"), f"{name} is under channel.headers too. Keep one."
    shared = sum(config.auth.of(name) is auth for name in config.environments) > 1
    for channel, access in auth.channels.items():
        try:
            pack.channel_values(channel)
        except BadInput as error:
            yield (*place, "channels", channel), error.detail
        if access.url and shared:
            advice = "Put the channels under auth.environments."
            yield (*place, "channels", channel), f"several environments would share this url. {advice}"
