"""Says what a reply proves. A 2xx alone does not prove that the API did what was asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from yarl import URL

from ..core.calls import Call
from ..core.phrases import Phrase
from ..packs.config import Resource
from .pages import query_of
from .replies import Reply, WriteResult, explanation, pick

_FLAGS = ("ok", "success")
_FIRST_NAME = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class Judge:
    """Judges the replies of one route. `resource` is the one that the route belongs to, if any."""

    resource: Resource | None
    success: str | None
    hidden: Sequence[str]

    def write(self, reply: Reply, sent: Any, base: URL) -> WriteResult:
        """Judges the reply to a write of `sent`. A job's address counts only under the URL `base`."""
        status, data = reply.status, reply.data
        if reply.web_page or status == 429:
            return WriteResult("web_page" if reply.web_page else "throttled", status, data, reply.reason)
        if not reply.ok:
            return WriteResult("unknown" if status >= 500 else "failed", status, data, reply.reason)
        unreadable = self.success and data is None and reply.text.strip()
        verdict = None if unreadable else self.succeeded(data, sent)
        # The pack's test may be one that only a finished job passes.
        if status == 202 and (verdict is not False or (self.success and not _flagged(data, sent))):
            header = self.resource and self.resource.job and reply.headers.get(self.resource.job.poll)
            return WriteResult(
                "accepted", status, data, job=_read_of(header, base, reply.url) if header else None
            )
        if verdict is None:
            unclear = Phrase(
                f"The API answered {status}, but its reply does not say whether the write succeeded.",
                f"API가 {status} 응답을 보냈지만 성공 여부를 알 수 없는 내용입니다.",
            )
            return WriteResult("unknown", status, data, unclear)
        return (
            WriteResult("done", status, data)
            if verdict
            else WriteResult("failed", status, data, self._why(reply))
        )

    def read(self, reply: Reply) -> Reply:
        """Gives a reason to a 2xx that is a refusal, so that it passes for no record or empty list."""
        data = reply.data
        if not reply.ok or not isinstance(data, dict) or self._is_record(data):
            return reply
        if self.success is None:
            refused = _flagged(data, None) and not (self.resource and self.resource.single)
        else:
            # Many APIs put the flag in the replies to writes and in errors, but not in a list.
            name = _FIRST_NAME.search(self.success)
            refused = bool(name and name[0] in data) and self.succeeded(data, None) is False
        return replace(reply, reason=self._why(reply)) if refused else reply

    def succeeded(self, data: Any, sent: Any) -> bool | None:
        """Returns what a 2xx's body says of the write, or None where that is unclear."""
        if self.success:
            verdict = True if data is None else pick(self.success, data)
            return None if verdict is None else bool(verdict)
        if not _flagged(data, sent):
            return True
        # In a record, the flag may be one of its own fields.
        return None if self._is_record(data) else False

    def _is_record(self, data: dict[str, Any]) -> bool:
        return data.get(self.resource.id if self.resource else "id") is not None

    def _why(self, reply: Reply) -> Phrase:
        end = explanation(reply.data, self.hidden)
        return Phrase(
            f"The API answered {reply.status}, but says that the request failed{end}",
            f"API가 {reply.status} 응답을 보냈지만 요청이 실패했다고 알렸습니다{end}",
        )


def _flagged(data: Any, sent: Any) -> bool:
    """Says whether a reply holds `ok` or `success` as false, other than as an echo of what was sent."""
    own = sent if isinstance(sent, dict) else {}
    return isinstance(data, dict) and any(data.get(name) is False and name not in own for name in _FLAGS)


def _read_of(address: str, base: URL, url: URL) -> Call | None:
    """Returns the call that reads an address, or None if the address is not under the base URL."""
    prefix = base.raw_path.rstrip("/")
    try:
        target = url.join(URL(address))
        inside = all(getattr(target, part) == getattr(base, part) for part in ("scheme", "host", "port"))
    except ValueError:
        return None
    if not (inside and target.raw_path.startswith(f"{prefix}/")):
        return None
    return Call("GET", target.raw_path.removeprefix(prefix), query_of(target))
