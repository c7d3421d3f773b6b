"""The entries of a chat's log, and positions in it.

The log is the stored format. What a client streams and what the model is sent are both derived from it.
Comparing an entry's `kind` tells the type checker which of the dictionaries below its `data` is.
Walk a list of entries backwards with `entries[::-1]`, because mypy loses their type through `reversed`.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, NamedTuple, NotRequired, TypedDict, TypeVar, overload

from pydantic import BaseModel

from .errors import BadInput
from .phrases import Phrase

K = TypeVar("K")
D = TypeVar("D")
Cut = Literal["stopped", "failed"]
Ending = Literal["finished", "cancelled", "failed"]

MAIN = ""
"""The step of the conversation itself. Every other step has a history of its own."""


class Started(TypedDict):
    kind: str  # the run's


class User(TypedDict):
    id: str
    text: str
    files: NotRequired[list[dict[str, Any]]]
    source: NotRequired[object]  # when the message did not come from the chat


class Note(TypedDict):
    text: str  # a fact for the model, not shown to people
    drops_images: NotRequired[bool]  # the model refused the images so far, so they leave its history


class Text(TypedDict):
    id: str
    text: str
    first: bool
    covers: NotRequired[str]  # an activity that shows the same thing


class TextEnd(TypedDict):
    id: str
    cut: NotRequired[Cut]
    phase: NotRequired[str]


class Reasoning(TypedDict):
    item: dict[str, Any]  # the provider's own, to be sent back with the calls that it led to


class Call(TypedDict):
    id: str
    name: str
    arguments: str
    provider_data: NotRequired[dict[str, Any]]


class Result(TypedDict):
    id: str
    text: str
    error: NotRequired[str]  # a code
    image: NotRequired[str]  # the ID of a file that the model is shown with the text


class Shown(TypedDict):
    id: str  # replaces any earlier activity with this ID
    type: str
    content: dict[str, Any]  # an `Activity` as JSON, or what a pack showed


class Compaction(TypedDict):
    start: int  # entries before this one are replaced by `summary`
    stub_before: int  # long outputs before this entry are replaced by stubs
    summary: str
    story: NotRequired[str]  # the part of the summary that a model wrote


class Finished(TypedDict):
    status: Ending
    usage: dict[str, int]
    code: NotRequired[str]  # when the run refused or failed
    message: NotRequired[str]  # when it failed


@dataclass(slots=True)
class Logged(Generic[K, D]):
    """An entry at its position. It never changes, except that text grows while it is the chat's last."""

    seq: int
    run_id: str
    step: str
    kind: K
    data: D


TextEntry = Logged[Literal["text"], Text]
Entry = (
    Logged[Literal["started"], Started]
    | Logged[Literal["user"], User]
    | Logged[Literal["note"], Note]
    | TextEntry
    | Logged[Literal["text_end"], TextEnd]
    | Logged[Literal["reasoning"], Reasoning]
    | Logged[Literal["call"], Call]
    | Logged[Literal["result"], Result]
    | Logged[Literal["activity"], Shown]
    | Logged[Literal["compaction"], Compaction]
    | Logged[Literal["finished"], Finished]
)


class Draft:
    """An entry that has no position yet."""

    @overload
    def __init__(self, kind: Literal["started"], data: Started, step: str = MAIN) -> None: ...
    @overload
    def __init__(self, kind: Literal["user"], data: User, step: str = MAIN) -> None: ...
    @overload
    def __init__(self, kind: Literal["note"], data: Note, step: str = MAIN) -> None: ...
    @overload
    def __init__(self, kind: Literal["text"], data: Text, step: str = MAIN) -> None: ...
    @overload
    def __init__(self, kind: Literal["text_end"], data: TextEnd, step: str = MAIN) -> None: ...
    @overload
    def __init__(self, kind: Literal["reasoning"], data: Reasoning, step: str = MAIN) -> None: ...
    @overload
    def __init__(self, kind: Literal["call"], data: Call, step: str = MAIN) -> None: ...
    @overload
    def __init__(self, kind: Literal["result"], data: Result, step: str = MAIN) -> None: ...
    @overload
    def __init__(self, kind: Literal["activity"], data: Shown, step: str = MAIN) -> None: ...
    @overload
    def __init__(self, kind: Literal["compaction"], data: Compaction, step: str = MAIN) -> None: ...
    @overload
    def __init__(self, kind: Literal["finished"], data: Finished, step: str = MAIN) -> None: ...
    def __init__(self, kind: Any, data: Any, step: str = MAIN) -> None:
        self.kind, self.data, self.step = kind, data, step


class Activity(BaseModel):
    """The content of a card that clients draw. A subclass names its `type` and lives with its feature."""

    type: ClassVar[str]

    def content(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def draft(self, activity_id: str) -> Draft:
        return Draft("activity", {"id": activity_id, "type": self.type, "content": self.content()})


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
                "bad_event_id",
                Phrase(
                    "Last-Event-ID must be an ID from this chat's stream, such as 12.40.",
                    "Last-Event-ID는 12.40처럼 이 대화의 스트림에서 받은 ID여야 합니다.",
                ),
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
