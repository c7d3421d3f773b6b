"""Runs SQL in a process of its own: SQLite's memory limit is per process, and a process can be ended.

The worker opens only the copies that were made for its job, and which are deleted after it.
"""

from typing import Literal, TypedDict

SHOWN_ROWS = 50
SHOWN_CHARACTERS = 300

Mode = Literal["query", "rows", "change"]


class Declared(TypedDict):
    """A table that holds rows for each channel."""

    schema: str
    name: str
    columns: list[tuple[str, str]]
    """Each column's name and affinity."""


class Job(TypedDict):
    mode: Mode
    statements: list[str]
    asked: str
    sheets: list[tuple[str, str]]
    """Each sheet's table name, and the path of a copy of its database. The largest comes first."""
    tables: list[Declared]
    channels: list[tuple[str | None, list[bytes]]]
    """Each channel, and its marshalled rows in each of `tables`."""
    seconds: float
    memory: int
    most_rows: int
