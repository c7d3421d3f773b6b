"""Reads a model's SSE stream ahead of the SDK: takes out the text, and joins the deltas that it came in."""

import json
from typing import Any

from pydantic_core import from_json

Event = dict[str, Any]
# The object and key that hold a delta, and what it is a part of.
Delta = tuple[Event, str, object]

_SHOWN_EVENTS = ("response.output_text.delta", "response.refusal.delta")
_SHOWN_FIELDS = ("content", "refusal")


class Merger:
    """Neighbouring deltas of one text become one event. Every other event passes as it is, in its place."""

    def __init__(self) -> None:
        self.finish_reason: str | None = None
        """Why a Chat Completions stream ended. The SDK takes a cut stream for a success."""
        self._rest = b""
        self._ready: list[bytes] = []
        self._open: tuple[Event, Delta] | None = None
        self._pieces: list[str] = []

    def feed(self, data: bytes) -> str | None:
        """Returns the user's text in `data`, or None if it held only comments or a part of an event."""
        *blocks, self._rest = (self._rest + data).replace(b"\r\n", b"\n").split(b"\n\n")
        shown: list[str] = []
        for block in blocks:
            if event := _payload(block):
                shown.append(self._add(event, block))
            elif not all(line.startswith(b":") for line in block.split(b"\n") if line):
                self._pass(block)
        return "".join(shown) if shown else None

    def take(self, *, last: bool = False) -> bytes:
        """Returns what the SDK should see by now. A run of deltas is held back until it ends."""
        if last:
            self._close()
        ready, self._ready = self._ready, []
        return b"".join(block + b"\n\n" for block in ready)

    def _add(self, event: Event, block: bytes) -> str:
        text, delta = self._of_chunk(event) if "choices" in event else _of_response(event)
        if delta is None:
            self._pass(block)
            return text
        if self._open is None or self._open[1][2] != delta[2]:
            self._close()
            self._open = event, delta
        self._pieces.append(delta[0][delta[1]])
        return text

    def _pass(self, block: bytes) -> None:
        self._close()
        self._ready.append(block)

    def _close(self) -> None:
        if self._open:
            event, (holder, key, _) = self._open
            holder[key] = "".join(self._pieces)
            self._ready.append(f"data: {json.dumps(event)}".encode())
            self._open, self._pieces = None, []

    def _of_chunk(self, event: Event) -> tuple[str, Delta | None]:
        choices = event["choices"]
        if not (isinstance(choices, list) and choices and isinstance(choice := choices[0], dict)):
            return "", None
        self.finish_reason = choice.get("finish_reason") or self.finish_reason
        if not isinstance(delta := choice.get("delta"), dict):
            return "", None
        fields = [name for name, value in delta.items() if value and name != "role"]
        text = "".join(delta[name] for name in fields if name in _SHOWN_FIELDS and type(delta[name]) is str)
        if choice.get("finish_reason") or event.get("usage") or event.get("error") or len(fields) > 1:
            return text, None
        name = fields[0] if fields else "content"
        if name in ("content", "refusal", "reasoning", "reasoning_content") and type(delta.get(name)) is str:
            return text, (delta, name, name)
        return text, _of_arguments(delta.get("tool_calls"))


def _of_arguments(calls: object) -> Delta | None:
    """Finds a delta that only continues a call's arguments. One that names or signs a call is not joined."""
    match calls:
        case [dict({"index": int(index), "function": dict({"arguments": str()}) as function}) as call]:
            parts: list[Event] = [call, function]
            extras = {key for part in parts for key, value in part.items() if value}
            if extras <= {"index", "type", "function", "arguments"}:
                return function, "arguments", index
    return None


def _of_response(event: Event) -> tuple[str, Delta | None]:
    kind, text = event.get("type"), event.get("delta")
    if not (isinstance(kind, str) and kind.endswith(".delta") and isinstance(text, str)):
        return "", None
    part = (kind, event.get("item_id"), event.get("content_index"), event.get("summary_index"))
    return text if kind in _SHOWN_EVENTS else "", (event, "delta", part)


def _payload(block: bytes) -> Event | None:
    if block.startswith(b"data:") and b"\n" not in block:
        data = block[5:]
    else:
        data = b"\n".join(line[5:] for line in block.split(b"\n") if line.startswith(b"data:"))
    try:
        # The quicker parser refuses half of a surrogate pair, which a token can be.
        event = json.loads(data) if b"\\ud" in data or b"\\uD" in data else from_json(data)
    except (ValueError, RecursionError):
        return None
    return event if isinstance(event, dict) else None
