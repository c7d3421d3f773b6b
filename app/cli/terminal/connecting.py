"""Finds the server of a terminal job: the one at --url, or one of its own."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import httpx2

from ...core.errors import SetupError
from .remote import Remote

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
# A stream is never silent for this long, since the server pings. A large upload may be.
_TIMEOUT = httpx2.Timeout(300, connect=10)


@contextmanager
def connect(url: str | None, *, writes: bool) -> Iterator[Remote]:
    with ExitStack() as stack:
        if url is None:
            from .embedded import embedded

            url, headers = stack.enter_context(embedded(rescue=writes))
        else:
            headers = {"Authorization": f"Bearer {_key()}"}
        proxied = _host(url) not in _LOOPBACK
        http = httpx2.Client(base_url=url, headers=headers, timeout=_TIMEOUT, trust_env=proxied)
        yield Remote(stack.enter_context(http))


def _host(url: str) -> str:
    with suppress(httpx2.InvalidURL, ValueError):
        parts = httpx2.URL(url)
        plain = not (parts.userinfo or parts.query) and (parts.port or 0) < 2**16
        if parts.scheme in ("http", "https") and parts.host and plain:
            return parts.host
    raise SetupError("--url must be the server's address, like http://127.0.0.1:8000.")


def _key() -> str:
    key = os.environ.get("DESKHAND_API_KEY", "").strip()
    if not key:
        raise SetupError("With --url, set DESKHAND_API_KEY. `deskhand keys create` makes a key.")
    if not (key.isascii() and key.isprintable()):
        raise SetupError("DESKHAND_API_KEY has a character that no key has. Copy it again.")
    return key
