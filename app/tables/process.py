"""Starts the worker for one job, and reads its reply."""

import asyncio
import json
import marshal
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from subprocess import PIPE
from tempfile import TemporaryDirectory
from typing import Any

from ..core.config import Limits
from .channels import ChannelTable
from .names import API, ROW
from .sheets import RowSource, Table
from .statements import Sql
from .worker import OUT_OF_TIME, Declared, Job, Mode


@dataclass
class Loaded:
    """The tables that a job runs on."""

    channels: Sequence[str]
    sheets: dict[str, Table] = field(default_factory=dict)
    stored: dict[str, ChannelTable] = field(default_factory=dict)
    records: Sequence[ChannelTable] = ()

    def is_by_channel(self, sql: Sql) -> bool:
        """Tells whether `sql` may give other rows for another channel. Over sheets alone it does not."""
        return bool(self.records or self.stored or (self.channels[1:] and "current_channel" in sql.words))

    def sources(self, sql: Sql) -> list[RowSource]:
        """Returns the sheets that a `_row` in `sql` may come from."""
        found = (self.sheets[name].source for name in sql.sheets(self.sheets))
        return list({(each.file_id, each.sheet): each for each in found if each}.values())


async def run(
    mode: Mode, sql: Sql, loaded: Loaded, limits: Limits, most_rows: int
) -> tuple[dict[str, Any], bytes]:
    """Returns the worker's reply, which has a `code` if the job failed, and what follows the reply."""
    given = await asyncio.to_thread(_input, mode, sql, loaded, limits, most_rows)
    with TemporaryDirectory() as scratch:
        command = sys.executable, "-P", "-m", f"{__package__}.worker"
        process = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env={**os.environ, "TMPDIR": scratch}
        )
        try:
            output, errors = await process.communicate(given)
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
    if process.returncode == OUT_OF_TIME:
        return {"code": "sql_timeout"}, b""
    if process.returncode:
        raise RuntimeError(f"The SQL worker exited with {process.returncode}: {errors[-2000:]!r}")
    line, _, rest = output.partition(b"\n")
    return json.loads(line), rest


def _input(mode: Mode, sql: Sql, loaded: Loaded, limits: Limits, most_rows: int) -> bytes:
    statements = sql.split() if mode == "change" else [sql]
    # Only then, or `_row` would be ambiguous in every join with a sheet.
    source = [(ROW, "NUMERIC")] if mode == "change" and any(each.gives_source for each in statements) else []
    declared = [
        *(Declared(schema=API, name=t.name, columns=[*t.columns, *source]) for t in loaded.records),
        *(Declared(schema="main", name=n, columns=[*t.columns]) for n, t in loaded.stored.items()),
    ]
    tables = [*loaded.records, *loaded.stored.values()]
    channels: Sequence[str | None] = loaded.channels[: None if loaded.is_by_channel(sql) else 1] or [None]
    rows: Mapping[str | None, list[bytes]] = {
        channel: [marshal.dumps(table.rows.get(channel or "", []), 2) for table in tables]
        for channel in channels
    }
    job = Job(
        mode=mode,
        statements=[each.strict() for each in statements],
        asked=sql.text,
        sheets=[(name, len(table.image)) for name, table in loaded.sheets.items()],
        tables=declared,
        channels=[(channel, list(map(len, parts))) for channel, parts in rows.items()],
        seconds=limits.sql_seconds,
        memory=limits.sql_megabytes << 20,
        most_rows=most_rows,
    )
    images = (table.image for table in loaded.sheets.values())
    return b"".join(
        [json.dumps(job).encode(), b"\n", *images, *(p for parts in rows.values() for p in parts)]
    )
