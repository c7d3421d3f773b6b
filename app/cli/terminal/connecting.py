"""Finds the server of a terminal job: the one at --url, or one of its own."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import httpx2

from ...core.errors import SetupError
from ...core.phrases import Phrase
from ...core.tls import ssl_context
from .remote import Remote
from .schedules import zone_header
from .screen import Screen

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
# A stream is never silent for this long, since the server pings. A large upload may be.
_TIMEOUT = httpx2.Timeout(300, connect=10)


@contextmanager
def connect(url: str | None, screen: Screen, *, writes: bool) -> Iterator[Remote]:
    with ExitStack() as stack:
        is_embedded = url is None
        if url is None:
            from .embedded import embedded

            url, headers = stack.enter_context(embedded(rescue=writes))
        else:
            headers = {"Authorization": f"Bearer {_key()}"}
        proxied = _host(url) not in _LOOPBACK
        verify = ssl_context() if url.lower().startswith("https:") else True
        http = httpx2.Client(
            base_url=url, headers=headers | zone_header(), timeout=_TIMEOUT, trust_env=proxied, verify=verify
        )
        # The language follows the chat's, which may change with any message.
        http.event_hooks = {
            "request": [lambda sent: sent.headers.update({"Accept-Language": screen.language})]
        }
        yield Remote(stack.enter_context(http), screen.complain, is_embedded=is_embedded)


def _host(url: str) -> str:
    with suppress(httpx2.InvalidURL, ValueError):
        parts = httpx2.URL(url)
        plain = not (parts.userinfo or parts.query) and (parts.port or 0) < 2**16
        if parts.scheme in ("http", "https") and parts.host and plain:
            return parts.host
    raise SetupError(
        Phrase(
            "--url must be the server's address, like http://127.0.0.1:8000.",
            "--url 에는 http://127.0.0.1:8000 같은 서버 주소를 적으세요.",
        )
    )


def _key() -> str:
    key = os.environ.get("DESKHAND_API_KEY", "").strip()
    if not key:
        raise SetupError(
            Phrase(
                "With --url, set DESKHAND_API_KEY. `deskhand keys create` makes a key.",
                "--url 을 쓰려면 DESKHAND_API_KEY 를 설정하세요. 키는 `deskhand keys create` 로 만듭니다.",
            )
        )
    if not (key.isascii() and key.isprintable()):
        raise SetupError(
            Phrase(
                "DESKHAND_API_KEY has a character that no key has. Copy it again.",
                "DESKHAND_API_KEY 에 키에 쓰이지 않는 문자가 있습니다. 다시 복사하세요.",
            )
        )
    return key
