"""Tables that hold rows for each channel, and the rows that a statement changes in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from .statements import Sql

Affinity = Literal["TEXT", "NUMERIC", "REAL", ""]


@dataclass(frozen=True)
class ChannelTable:
    """A resource's records, or a stored table that was made from records. Its last column is `_channel`."""

    name: str
    columns: list[tuple[str, Affinity]]
    rows: dict[str, list[tuple[Any, ...]]] = field(repr=False)
    """By channel."""


class Api(Protocol):
    """The schema `api`, for the channels that a chat works on."""

    @property
    def names(self) -> Sequence[str]:
        """The resources."""

    @property
    def channels(self) -> Sequence[str]: ...

    async def load(self, names: Sequence[str], sql: Sql) -> list[ChannelTable]:
        """Reads those resources, with at least the columns that `sql` mentions."""

    def describe(self, name: str) -> str:
        """Returns a line with a resource's columns, for a statement that got one wrong."""


class ChangedRow(NamedTuple):
    channel: str
    table: str
    statement: int
    """The number of the statement that wrote it last, from 0."""
    row: int | None
    """Its place among the channel's rows. A new row has none."""
    values: dict[str, Any] | None
    """The columns that differ, or None for a deleted row."""
