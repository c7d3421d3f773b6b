"""Reads one variable as a list, a URL or a choice."""

from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from ..core.errors import SetupError

Env = Mapping[str, str]


LOOPBACK = ("127.0.0.1", "localhost", "::1")


def listed(env: Env, name: str) -> list[str]:
    return env.get(name, "").replace(",", " ").split()


def url_of(env: Env, name: str, *schemes: str) -> str | None:
    if name not in env:
        return None
    with suppress(ValueError):
        parts = urlsplit(env[name])
        if (
            parts.scheme in schemes
            and parts.port != 0
            and (parts.hostname or (parts.path and "http" not in schemes))
        ):
            return env[name]
    raise SetupError(f"{name} must be a URL that starts with {schemes[0]}:// or {schemes[-1]}://.")


def choice(env: Env, name: str, default: str, *others: str) -> str:
    chosen = env.get(name, default).lower()
    if chosen not in (default, *others):
        raise SetupError(f"{name} must be one of: {', '.join(sorted({default, *others}))}.")
    return chosen
