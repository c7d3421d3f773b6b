"""What a pack's own tools and commands are given. With `hooks` and `checks`, it is all of a pack's API."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..core.calls import Record
from ..core.errors import BadInput
from .checks import Language, Text

__all__ = ["Attachment", "Change", "Context", "Proposed", "Refusal", "Row"]

Refusal = BadInput
"""`raise Refusal(code, detail)`: the model, the user or the HTTP client is told `detail`, a `Text`."""


@dataclass(frozen=True, slots=True)
class Attachment:
    id: str
    name: str
    kind: str


@dataclass(frozen=True, slots=True, eq=False)
class Row:
    """A sheet's row, by field. One that is hidden, or has a cell that cannot be read, is not `usable`."""

    values: Record
    sheet: str
    number: int
    usable: bool


@dataclass(frozen=True, slots=True)
class Change:
    """One record to write. Without `id`, the record is found by its key, and created if it is absent.

    `rows` are where it came from. With `left_out`, a reason, it is skipped until the user includes it.
    """

    resource: str
    values: Record = field(default_factory=dict)
    id: str | None = None
    delete: bool = False
    rows: Sequence[Row] = ()
    left_out: Text | None = None


@dataclass(frozen=True, slots=True)
class Proposed:
    """The run's whole change set. `id` is also that of its activity, and `preview` is Markdown."""

    id: str
    pending: int
    preview: str


class Context(Protocol):
    """One run, in the chat's channel. Every call passes the guardrails, and none writes upstream."""

    @property
    def language(self) -> Language: ...

    def words(self, text: Text) -> str:
        """Returns the text in the chat's language."""

    async def read(self, resource: str) -> list[Record]:
        """Returns all the records, never a part of them, less the fields that the pack hides."""

    async def proposed(self, resource: str) -> list[Record]:
        """Returns the records that this run has proposed to create or update, as they would then be."""

    async def propose(
        self, title: Text, changes: Sequence[Change], *, notes: Sequence[Text] = (), strict: bool = True
    ) -> Proposed:
        """Joins the run's change set. An unfit record refuses them all or, unless `strict`, is set aside."""

    async def show(self, activity_type: str, content: dict[str, Any]) -> str:
        """Sends JSON to clients, but not to the model. Returns the activity's ID."""

    async def say(self, markdown: Text, *, covers: str | None = None) -> None:
        """Writes a reply. A client that draws the activity `covers` leaves this text out."""

    def escape(self, text: str) -> str:
        """Returns a short line of Markdown that shows `text` as it is."""

    async def files(self) -> list[Attachment]:
        """Lists the files attached to the chat, the newest first."""

    async def content(self, file_id: str) -> bytes: ...

    async def rows(self, file_id: str, resource: str, sheet: str | None = None) -> list[Row]:
        """Reads a spreadsheet as an import into `resource` would read it."""
