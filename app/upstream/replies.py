"""What the gateway gives back, with every credential that the API echoed taken out."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import quote

import jmespath
from jmespath.exceptions import JMESPathError
from yarl import URL

from ..core.calls import Call
from ..core.phrases import Phrase
from ..guardrails.redaction import SHORTEST_SECRET, hide_fields, scrub
from .http_client import Response

_LONGEST_REASON = 500
_MESSAGE_KEYS = ("detail", "message", "error_description", "error", "errors", "title")
_DOCUMENT = re.compile(r"\s*<(!doctype html|html)", re.IGNORECASE)
_TAG = re.compile(r"<[a-zA-Z!]")


@dataclass(frozen=True, slots=True)
class Reply:
    """The API's answer, with the pack's hidden fields still in it. `reason` says why it is not ok."""

    status: int
    data: Any = None
    text: str = ""
    reason: Phrase | None = None
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    next_link: str | None = field(default=None, repr=False)
    too_large: bool = False
    web_page: bool = False
    """A 2xx that holds HTML, which a proxy or a sign-in form may have sent in the API's place."""
    url: URL = field(default=URL(), repr=False)
    """The address that was asked, against which a link in the reply is read."""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300 and self.reason is None


@dataclass(frozen=True, slots=True)
class WriteResult:
    """How a write ended. Only after `throttled` or `not_sent` is it safe to send it again.

    `accepted` is queued at the API. `web_page` is as good as `unknown`, and the next write would fare alike.
    """

    outcome: Literal["done", "failed", "unknown", "accepted", "web_page", "throttled", "not_sent"]
    status: int | None = None
    data: Any = None
    reason: Phrase | None = None
    job: Call | None = None
    """The read that tells how an accepted write is getting on."""


def read_reply(response: Response, secrets: Sequence[str], hidden: Iterable[str] = ()) -> Reply:
    text = (response.body or b"").decode("utf-8-sig", "replace")
    try:
        data = json.loads(text, parse_constant=lambda _: None)
        # JSON has many spellings of one string, so secrets are looked for in a single one.
        plain = json.dumps(data, ensure_ascii=False) if "\\" in text else text
        if any(
            len(secret) >= SHORTEST_SECRET and json.dumps(secret, ensure_ascii=False)[1:-1] in plain
            for secret in secrets
        ):
            data = _scrub_strings(data, secrets)
            text = json.dumps(data, ensure_ascii=False)
        message = _message(hide_fields(data, hidden)) if response.status >= 400 else ""
    except (ValueError, RecursionError):
        data, text = None, scrub(text, [*secrets, *(quote(secret, safe="") for secret in secrets)])
        message = text
    reason, web_page = None, 200 <= response.status < 300 and data is None and _is_html(response, text)
    if web_page:
        reason = Phrase(
            f"The answer was {response.status} with a web page, which may come from a proxy or a sign-in "
            "form and not from the API. Check the pack's base URL and credentials.",
            f"{response.status} 응답으로 웹 페이지가 왔습니다. API가 아니라 프록시나 로그인 화면이 보낸 것일 "
            "수 있습니다. 팩의 기본 URL과 인증 정보를 확인해 주세요.",
        )
    elif 300 <= response.status < 400:
        target = scrub(_path_of(response.headers.get("Location", "")), secrets)[:_LONGEST_REASON]
        reason = Phrase(
            f"The API answered {response.status}, a redirect to {target or 'another address'}. Redirects are "
            "not followed: check the pack's base URL and the route's trailing slash.",
            f"API가 {response.status} 응답으로 다른 주소({target or '알 수 없음'})를 안내했습니다. "
            "리디렉션은 따라가지 않습니다. 팩의 기본 URL과 경로 끝의 슬래시를 확인해 주세요.",
        )
    elif not 200 <= response.status < 300:
        end = _quoted(message)
        reason = Phrase(
            f"The API answered {response.status}{end}", f"API가 {response.status} 응답을 보냈습니다{end}"
        )
    too_large = response.body is None
    return Reply(
        response.status, data, text, reason, response.headers, response.next_link, too_large, web_page
    )


def explanation(data: Any, hidden: Iterable[str]) -> str:
    """Returns the end of a sentence: a colon and the message in `data`, or else a full stop."""
    return _quoted(_message(hide_fields(data, hidden)))


def _quoted(message: str) -> str:
    message = " ".join(message[: _LONGEST_REASON * 4].split())
    # A lone surrogate or a NUL could not be stored.
    message = message[:_LONGEST_REASON].encode(errors="replace").decode().replace("\0", "")
    return f": {message}" if message else "."


def _is_html(response: Response, text: str) -> bool:
    """Says whether a body is a web page. The type alone does not tell: many servers label `OK` as HTML."""
    labelled = "html" in response.headers.get("Content-Type", "").lower()
    return bool(_DOCUMENT.match(text) or (labelled and _TAG.search(text)))


def _scrub_strings(value: Any, secrets: Sequence[str]) -> Any:
    if isinstance(value, dict):
        return {scrub(key, secrets): _scrub_strings(item, secrets) for key, item in value.items()}
    if isinstance(value, list):
        return [_scrub_strings(item, secrets) for item in value]
    return scrub(value, secrets) if isinstance(value, str) else value


def _message(data: Any) -> str:
    if not data:
        return ""
    parts = [data[key] for key in _MESSAGE_KEYS if data.get(key)] if isinstance(data, dict) else []
    return "; ".join(
        part if isinstance(part, str) else json.dumps(part, ensure_ascii=False) for part in parts or [data]
    )


def _path_of(location: str) -> str:
    """Returns a redirect's path alone: its query may carry a signature or a session."""
    try:
        return URL(location).raw_path
    except ValueError:
        return ""


def pick(expression: str | None, data: Any) -> Any:
    """Evaluates a JMESPath expression. Returns None where the data does not have the shape for it."""
    try:
        return data if expression is None else jmespath.search(expression, data)
    except JMESPathError:
        return None
