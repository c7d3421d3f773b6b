"""Runs SQL in a process of its own: SQLite's memory limit is per process, and a process can be ended.

The worker reads a `Job` as a line of JSON, then each sheet's image, then each channel's rows of each table.
It writes a line of JSON, and then a workbook or more lines. It opens no database file: its tables are
copies in memory.
"""

from typing import Literal, TypedDict

SHOWN_ROWS = 50
SHOWN_CHARACTERS = 300
OUT_OF_TIME = 3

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
    sheets: list[tuple[str, int]]
    """Each sheet's table name, and the size of its image."""
    tables: list[Declared]
    channels: list[tuple[str | None, list[int]]]
    """Each channel, and the size of its rows in each of `tables`."""
    seconds: float
    memory: int
    most_rows: int
