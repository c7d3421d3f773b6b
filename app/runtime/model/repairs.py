"""Catches what weak models, and servers with the wrong parser, get wrong: stray tags and repeated calls."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from ...core.events import Entry
from .prompts import NOTE_MARK

_THINK, _THOUGHT = "<think>", "</think>"
_CALLS = (
    "<tool_call>",
    "<tool_calls>",
    "<tool_response>",
    "<function_call>",
    "<function=",
    "<|python_tag|>",
    "[TOOL_CALLS]",
)
_TAGS = (_THINK, _THOUGHT, NOTE_MARK, *_CALLS)
_TAG = re.compile("|".join(map(re.escape, _TAGS)))
_BEGUN_TAG = re.compile(
    f"(?:{'|'.join({re.escape(tag[:n]) for tag in _TAGS for n in range(1, len(tag))})})\\Z"
)
_LONGEST = max(map(len, _TAGS))
_BARE_CALL = re.compile(
    r'(?:\A|```\w*)\s*(?:\[\s*)?\{\s*"name"\s*:\s*"([\w-]+)"\s*,\s*"(?:arguments|parameters)"'
)


class TagFilter:
    """Keeps out of one answer a leading `<think>` block or server's mark, and all from a call's tag on.

    A tag in Markdown code, or in an answer that is JSON, is the user's text and stays.
    """

    def __init__(self, tools: Sequence[str]) -> None:
        self.text = ""
        """What has been let through."""
        self._tools = tools
        self._held = ""
        self._thinking = False
        self._called = False
        self._ticks, self._counted = 0, 0

    @property
    def wrote_a_call(self) -> bool:
        """Whether the text holds a tool call. One in untagged JSON is found only after it was shown."""
        return self._called or any(name in self._tools for name in _BARE_CALL.findall(self.text))

    def feed(self, delta: str) -> str:
        if self._called:
            return ""
        start, rest, self._held = len(self.text), self._held + delta, ""
        if self._thinking or "<" in rest or "[" in rest:
            rest = self._strip_tags(rest)
        self._show(rest)
        return self.text[start:]

    def flush(self) -> str:
        """Returns the text that was held back because it looked like the start of a tag."""
        held, self._held = "" if self._thinking else self._held, ""
        self.text += held
        return held

    def _show(self, text: str) -> None:
        self.text += text if self.text else text.lstrip()

    def _strip_tags(self, rest: str) -> str:
        position = 0
        for tag in _TAG.finditer(rest):
            if self._thinking:
                self._thinking = tag[0] != _THOUGHT
            else:
                self._show(rest[position : tag.start()])
                if tag[0] in (_THINK, NOTE_MARK) and not self.text:
                    self._thinking = tag[0] == _THINK
                elif tag[0] in _CALLS and self._tools and not self._quoting():
                    self._called = True
                    return ""
                elif tag[0] != _THOUGHT or self._quoting():
                    self._show(tag[0])
            position = tag.end()
        begun = _BEGUN_TAG.search(rest, max(position, len(rest) - _LONGEST))
        self._held = begun[0] if begun else ""
        return "" if self._thinking else rest[position : len(rest) - len(self._held)]

    def _quoting(self) -> bool:
        self._ticks += self.text.count("`", self._counted)
        self._counted = len(self.text)
        return self._ticks % 2 == 1 or self.text.startswith("{")


class Repeats:
    """Counts the replies in a row that made only calls which this scene has made before.

    An error that has changed makes a call new. A success that has changed does not, since an ID in it may
    be all that differs.
    """

    def __init__(self) -> None:
        self._count = 0
        self._seen: set[tuple[str, str, str]] = set()

    def after(self, entries: Iterable[Entry]) -> int:
        """Returns the count after `entries`, which are the newest reply and its results."""
        calls: dict[str, tuple[str, str]] = {}
        made = set()
        for entry in entries:
            if entry.kind == "call":
                calls[entry.data["id"]] = entry.data["name"], _canonical(entry.data["arguments"])
            elif entry.kind == "result" and entry.data["id"] in calls:
                made.add((*calls[entry.data["id"]], entry.data["text"] if "error" in entry.data else ""))
        self._count = self._count + 1 if made and made <= self._seen else 0
        self._seen |= made
        return self._count


def _canonical(arguments: str) -> str:
    with suppress(ValueError, RecursionError):
        return json.dumps(json.loads(arguments), sort_keys=True)
    return arguments
