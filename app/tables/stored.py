"""Keeps rows that a job has made as a table of the chat, value for value."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import IO, Any

from ..core.text import compact_json
from .channels import Affinity, ChannelTable
from .names import free_name
from .sheets import RowSource, describe_column, write_table


@dataclass(frozen=True)
class Rows:
    """A table's exact values. If they came from records, the last column is `_channel`."""

    columns: list[str]
    rows: Sequence[Sequence[Any]]
    source: RowSource | None = None

    def dump(self) -> bytes:
        source = self.source and asdict(self.source)
        return compact_json({"columns": self.columns, "rows": self.rows, "source": source}).encode()


def by_channel(name: str, data: bytes) -> ChannelTable:
    """Loads rows that came from records. Each channel's go to a query together with its records."""
    columns, rows, _ = _load(data)
    grouped = defaultdict(list)
    for row in rows:
        grouped[row[-1]].append(row)
    return ChannelTable(name, columns, dict(grouped))


def make_table(body: IO[bytes], output: IO[bytes]) -> None:
    """In a worker, writes the table of any other rows."""
    columns, rows, source = _load(body.read())
    described = [
        describe_column(name, "TEXT" if kind in ("TEXT", "") else "NUMERIC", [row[at] for row in rows], "")
        for at, (name, kind) in enumerate(columns)
    ]
    write_table(output, described, [kind for _, kind in columns], rows, source)


def _load(data: bytes) -> tuple[list[tuple[str, Affinity]], list[tuple[Any, ...]], RowSource | None]:
    given, taken = json.loads(data), set[str]()
    rows = [tuple(map(_value, row)) for row in given["rows"]]
    columns = [
        (free_name(name, taken), _affinity([row[at] for row in rows]))
        for at, name in enumerate(given["columns"])
    ]
    return columns, rows, given["source"] and RowSource(**given["source"])


def _value(value: Any) -> Any:
    too_big = isinstance(value, int) and not -(2**63) <= value < 2**63
    return compact_json(value) if too_big or isinstance(value, dict | list) else value


def _affinity(values: Sequence[Any]) -> Affinity:
    texts = {isinstance(value, str) for value in values if value is not None}
    if {type(value) for value in values if value is not None} == {float}:
        # NUMERIC would make an integer of a price of 990.0, and then divide it as one.
        return "REAL"
    return "" if len(texts) != 1 else "TEXT" if True in texts else "NUMERIC"
