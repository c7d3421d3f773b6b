"""Reads a model's SSE stream ahead of the SDK: takes out the text, and joins the deltas that it came in.

It also keeps what the SDK would lose: the finish reason, `reasoning_details`, and calls with no index.
"""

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
        self.texts: dict[int, str] = {}
        """The text that the last `feed` found, by the position of its message in the reply."""
        self.phases: dict[int, str] = {}
        self.reasoning_details: list[Event] = []
        """OpenRouter's record of the reasoning, which must go back with the reply's tool calls."""
        self._calls: dict[int | None, tuple[int, object]] = {}
        """For each index that the provider gave, our number for its newest call, and that call's ID."""
        self._call_count = 0
        self._renumbered = False
        self._rest = b""
        self._ready: list[bytes] = []
        self._open: tuple[Event, Delta] | None = None
        self._pieces: list[str] = []

    def feed(self, data: bytes) -> str | None:
        """Returns the user's text in `data`, or None if it held only comments or a part of an event."""
        *blocks, self._rest = (self._rest + data).replace(b"\r\n", b"\n").split(b"\n\n")
        self.texts, alive = {}, False
        for block in blocks:
            if event := _payload(block):
                alive = True
                self._add(event, block)
            elif not all(line.startswith(b":") for line in block.split(b"\n") if line):
                self._pass(block)
        return "".join(self.texts.values()) if alive else None

    def take(self, *, last: bool = False) -> bytes:
        """Returns what the SDK should see by now. A run of deltas is held back until it ends."""
        if last:
            self._close()
        ready, self._ready = self._ready, []
        return b"".join(block + b"\n\n" for block in ready)

    def _add(self, event: Event, block: bytes) -> None:
        text, delta = self._of_chunk(event) if "choices" in event else self._of_response(event)
        if text:
            message = event["output_index"] if type(event.get("output_index")) is int else 0
            self.texts[message] = self.texts.get(message, "") + text
        if delta is None:
            self._pass(_block(event) if self._renumbered else block)
            return
        if self._open is None or self._open[1][2] != delta[2]:
            self._close()
            self._open = event, delta
        self._pieces.append(delta[0][delta[1]])

    def _pass(self, block: bytes) -> None:
        self._close()
        self._ready.append(block)

    def _close(self) -> None:
        if self._open:
            event, (holder, key, _) = self._open
            holder[key] = "".join(self._pieces)
            self._ready.append(_block(event))
            self._open, self._pieces = None, []

    def _of_chunk(self, event: Event) -> tuple[str, Delta | None]:
        choices = event["choices"]
        if not (isinstance(choices, list) and choices and isinstance(choice := choices[0], dict)):
            return "", None
        if reason := choice.get("finish_reason"):
            self.finish_reason = str(reason)
        if not isinstance(delta := choice.get("delta"), dict):
            return "", None
        if isinstance(details := delta.pop("reasoning_details", None), list):
            self._keep_details(details)
        if isinstance(delta.get("tool_calls"), list):
            self._number_calls(delta["tool_calls"])
        fields = [name for name, value in delta.items() if value and name != "role"]
        text = "".join(delta[name] for name in fields if name in _SHOWN_FIELDS and type(delta[name]) is str)
        if reason or event.get("usage") or event.get("error") or len(fields) > 1:
            return text, None
        name = fields[0] if fields else "content"
        if name in ("content", "refusal", "reasoning", "reasoning_content") and type(delta.get(name)) is str:
            return text, (delta, name, name)
        return text, _of_arguments(delta.get("tool_calls"))

    def _of_response(self, event: Event) -> tuple[str, Delta | None]:
        kind, text = event.get("type"), event.get("delta")
        if isinstance(kind, str) and kind.endswith(".delta") and isinstance(text, str):
            part = (kind, event.get("item_id"), event.get("content_index"), event.get("summary_index"))
            return text if kind in _SHOWN_EVENTS else "", (event, "delta", part)
        match event:
            case {"output_index": int(message), "item": {"phase": str(phase)}}:
                self.phases[message] = phase
        return "", None

    def _number_calls(self, calls: list[Any]) -> None:
        """Gives each call an index of its own. Gemini sends none, or the same one for every call."""
        for call in calls:
            if not (isinstance(call, dict) and isinstance(given := call.get("index"), int | None)):
                continue
            named = isinstance(call.get("function"), dict) and call["function"].get("name")
            number, known = self._calls.get(given, (None, None))
            another = call["id"] != known if call.get("id") and known else given is None
            if number is None or (named and another):
                number = self._call_count
                self._calls[given], self._call_count = (number, call.get("id")), number + 1
            self._renumbered |= number != given
            call["index"] = number

    def _keep_details(self, details: list[Any]) -> None:
        """Joins the pieces of a text or a summary, whose signature comes with its last piece."""
        kept = self.reasoning_details
        for detail in details:
            if not isinstance(detail, dict):
                continue
            key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(str(detail.get("type")))
            if key and kept and all(kept[-1].get(name) == detail.get(name) for name in ("type", "index")):
                text = f"{kept[-1].get(key) or ''}{detail.get(key) or ''}"
                kept[-1] |= {name: value for name, value in detail.items() if value} | {key: text}
            else:
                kept.append(detail)


def _of_arguments(calls: object) -> Delta | None:
    """Finds a delta that only continues a call's arguments. One that names or signs a call is not joined."""
    match calls:
        case [dict({"index": int(index), "function": dict({"arguments": str()}) as function}) as call]:
            parts: list[Event] = [call, function]
            extras = {key for part in parts for key, value in part.items() if value}
            if extras <= {"index", "type", "function", "arguments"}:
                return function, "arguments", index
    return None


def _block(event: Event) -> bytes:
    return f"data: {json.dumps(event)}".encode()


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
