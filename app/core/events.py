"""The entries of a chat's log, and positions in it.

The log is the stored format. What a client streams and what the model is sent are both derived from it.

| Kind       | Data                                                                  |
|------------|-----------------------------------------------------------------------|
| started    | `kind`: the run's                                                     |
| user       | `id`, `text`, `files`; `source` when it did not come from the chat    |
| note       | `text`: a fact for the model, not shown to people                     |
| text       | `id`, `text`, `first`; `covers`: an activity that shows the same thing |
| text_end   | `id`; `cut`: "stopped" or "failed"                                    |
| reasoning  | `item`: the provider's own, to be sent back with the calls it led to  |
| call       | `id`, `name`, `arguments`; `provider_data`                            |
| result     | `id`, `text`; `error`: a code                                         |
| activity   | `id`, `type`, `content`: replaces any earlier one with that ID        |
| compaction | `stub_before`, `start`, `summary`: see `runtime.history`              |
| finished   | `status`, `usage`; `code` when it refused or failed, and then `message`|
"""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from .errors import BadInput

Kind = Literal[
    "started",
    "user",
    "note",
    "text",
    "text_end",
    "reasoning",
    "call",
    "result",
    "activity",
    "compaction",
    "finished",
]

MAIN = ""
"""The step of the conversation itself. Every other step has a history of its own."""


class Draft(NamedTuple):
    """An entry that has no position yet."""

    kind: Kind
    data: dict[str, Any]
    step: str = MAIN


@dataclass(slots=True)
class Entry:
    """Never changes, except that a `text` entry grows while it is the last of its chat."""

    seq: int
    run_id: str
    step: str
    kind: Kind
    data: dict[str, Any]


class Cursor(NamedTuple):
    """An SSE ID: an entry, and how far into it. For text, that is a count of characters."""

    seq: int = 0
    offset: int = 0

    def __str__(self) -> str:
        return f"{self.seq}.{self.offset}"

    @classmethod
    def parse(cls, text: str) -> "Cursor":
        parts = text.split(".")
        if len(parts) != 2 or not all(part.isascii() and part.isdigit() and len(part) < 10 for part in parts):
            raise BadInput(
                "bad_event_id", "Last-Event-ID must be an ID from this chat's stream, such as 12.40."
            )
        return cls(int(parts[0]), int(parts[1]))


@dataclass(slots=True)
class Usage:
    model_calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    estimated_tokens: int = 0
    """For calls whose usage the provider never reported. They count towards budgets only."""

    @property
    def budgeted(self) -> int:
        return self.input_tokens + self.output_tokens + self.estimated_tokens

    def as_dict(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in self.__slots__}
