"""Hands one job to a worker, with copies of the tables that it runs on."""

import asyncio
import marshal
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core import workers
from ..core.config import Limits
from ..core.spool import scratch_folder
from ..core.turns import SMALL_BYTES
from ..storage.blobs import Blobs
from .channels import ChannelTable
from .names import API, ROW
from .sheets import RowSource, Table
from .statements import Sql
from .worker import Declared, Job, Mode
from .worker.running import run_job

_RECORD_BYTES = 200
# Only the statements count towards `sql_seconds`. This is for loading the tables and writing the workbook.
_OTHER_SECONDS = 300


@dataclass
class Loaded:
    """The tables that a job runs on."""

    channels: Sequence[str]
    sheets: dict[str, Table] = field(default_factory=dict)
    stored: dict[str, ChannelTable] = field(default_factory=dict)
    records: Sequence[ChannelTable] = ()

    @property
    def size(self) -> int:
        """About how many bytes they hold."""
        rows = sum(
            len(each) for table in (*self.records, *self.stored.values()) for each in table.rows.values()
        )
        return _RECORD_BYTES * rows + sum(table.size for table in self.sheets.values())

    def is_by_channel(self, sql: Sql) -> bool:
        """Tells whether `sql` may give other rows for another channel. Over sheets alone it does not."""
        return bool(self.records or self.stored or (self.channels[1:] and "current_channel" in sql.words))

    def sources(self, sql: Sql) -> list[RowSource]:
        """Returns the sheets that a `_row` in `sql` may come from."""
        found = (self.sheets[name].source for name in sql.sheets(self.sheets))
        return list({(each.file_id, each.sheet): each for each in found if each}.values())


async def run(
    mode: Mode, sql: Sql, loaded: Loaded, blobs: Blobs, limits: Limits, most_rows: int
) -> tuple[dict[str, Any], bytes]:
    """Returns the worker's reply, which has a `code` if the job failed, and what follows the reply."""
    with scratch_folder() as folder:
        sheets = await asyncio.to_thread(_copy_sheets, loaded, blobs, folder)
        job = await asyncio.to_thread(_job, mode, sql, loaded, sheets, limits, most_rows)
        seconds = limits.sql_seconds + _OTHER_SECONDS
        try:
            return await workers.run(run_job, job, seconds=seconds, background=loaded.size > SMALL_BYTES)
        except workers.OutOfTime:
            return {"code": "sql_timeout"}, b""


def _copy_sheets(loaded: Loaded, blobs: Blobs, folder: Path) -> list[tuple[str, str]]:
    copies = []
    for at, (name, table) in enumerate(sorted(loaded.sheets.items(), key=lambda pair: -pair[1].size)):
        with (path := folder / f"{at}.db").open("wb") as copy:
            copy.writelines(blobs.chunks(table.key, table.start))
        copies.append((name, str(path)))
    return copies


def _job(
    mode: Mode, sql: Sql, loaded: Loaded, sheets: list[tuple[str, str]], limits: Limits, most_rows: int
) -> Job:
    statements = sql.split() if mode == "change" else [sql]
    # Only then, or `_row` would be ambiguous in every join with a sheet.
    source = [(ROW, "NUMERIC")] if mode == "change" and any(each.gives_source for each in statements) else []
    declared = [
        *(Declared(schema=API, name=t.name, columns=[*t.columns, *source]) for t in loaded.records),
        *(Declared(schema="main", name=n, columns=[*t.columns]) for n, t in loaded.stored.items()),
    ]
    tables = [*loaded.records, *loaded.stored.values()]
    channels: Sequence[str | None] = loaded.channels[: None if loaded.is_by_channel(sql) else 1] or [None]
    return Job(
        mode=mode,
        statements=[each.strict() for each in statements],
        asked=sql.text,
        sheets=sheets,
        tables=declared,
        channels=[
            (channel, [marshal.dumps(table.rows.get(channel or "", []), 2) for table in tables])
            for channel in channels
        ],
        seconds=limits.sql_seconds,
        memory=limits.sql_megabytes << 20,
        most_rows=most_rows,
    )
