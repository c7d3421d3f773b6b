"""Keeps rows that a job has made as a table of the chat, value for value."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import Any

from ..core.text import compact_json
from .channels import Affinity, ChannelTable
from .names import CHANNEL, free_name, quoted
from .sheets import RowSource, Table, describe_column


@dataclass(frozen=True)
class Rows:
    """A table's exact values. If they came from records, the last column is `_channel`."""

    columns: list[str]
    rows: Sequence[Sequence[Any]]
    source: RowSource | None = None

    def dump(self) -> bytes:
        source = self.source and asdict(self.source)
        return compact_json({"columns": self.columns, "rows": self.rows, "source": source}).encode()


def load(name: str, data: bytes) -> Table | ChannelTable:
    given, taken = json.loads(data), set[str]()
    stored = Rows(given["columns"], given["rows"], given["source"] and RowSource(**given["source"]))
    rows = [tuple(map(_value, row)) for row in stored.rows]
    values = [[row[at] for row in rows] for at in range(len(stored.columns))]
    columns = [(free_name(n, taken), _affinity(v)) for n, v in zip(stored.columns, values, strict=True)]
    if stored.columns[-1] == CHANNEL:
        by_channel = defaultdict(list)
        for row in rows:
            by_channel[row[-1]].append(row)
        return ChannelTable(name, columns, dict(by_channel))
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE TABLE data ({', '.join(f'{quoted(n)} {kind}' for n, kind in columns)})")
        db.executemany(f"INSERT INTO data VALUES ({', '.join('?' * len(columns))})", rows)
        db.commit()
        described = zip(columns, values, strict=True)
        return Table(
            [
                describe_column(n, "TEXT" if kind in ("TEXT", "") else "NUMERIC", v, "")
                for (n, kind), v in described
            ],
            db.serialize(),
            stored.source,
        )


def _value(value: Any) -> Any:
    too_big = isinstance(value, int) and not -(2**63) <= value < 2**63
    return compact_json(value) if too_big or isinstance(value, dict | list) else value


def _affinity(values: Sequence[Any]) -> Affinity:
    texts = {isinstance(value, str) for value in values if value is not None}
    if {type(value) for value in values if value is not None} == {float}:
        # NUMERIC would make an integer of a price of 990.0, and then divide it as one.
        return "REAL"
    return "" if len(texts) != 1 else "TEXT" if True in texts else "NUMERIC"
