"""Fills empty stores from a source. The rows arrive in one transaction, after the files that they name."""

import asyncio
from itertools import islice

import sqlalchemy as sa

from ...core.errors import SetupError
from ...storage import tables
from ...storage.blobs import Blobs
from ...storage.database import Database
from ...storage.migrations import metadata, revision_of, revisions, upgrade
from .archive import Copied
from .source import BATCH, Source, stored_tables


async def load(source: Source, db: Database, blobs: Blobs, *, stop_runs: bool) -> Copied:
    """With `stop_runs`, what was unfinished is cancelled instead of carried on."""
    if source.revision not in revisions():
        raise SetupError(f"The data has schema {source.revision}, from a newer Deskhand. Upgrade Deskhand.")
    await db.read(_require_empty)
    copied = await asyncio.to_thread(_copy_bodies, source, blobs)

    def work(connection: sa.Connection) -> None:
        db.allow_long(connection)
        db.serialize_on(connection, "migrations")
        _require_empty(connection)
        if revision_of(connection) != source.revision:
            metadata.drop_all(connection)
            connection.execute(sa.text("DROP TABLE IF EXISTS alembic_version"))
            upgrade(connection, source.revision)
        stored = stored_tables(connection)
        for name, columns in source.columns.items():
            if name not in stored or set(columns) != set(stored[name].c.keys()):
                raise SetupError(f"The data's table {name!r} does not fit schema {source.revision}.")
            copied.rows += _copy_rows(source, connection, stored[name])
        upgrade(connection)
        if stop_runs:
            unfinished = tables.runs.c.status.in_(("queued", "running"))
            connection.execute(sa.update(tables.runs).where(unfinished).values(cancel=True))
            # They have most likely been posted since the backup was made.
            connection.execute(sa.update(tables.notifications).values(due_at=None, queued=False))

    await db.write(work, durable=True)
    return copied


def _require_empty(connection: sa.Connection) -> None:
    for table in stored_tables(connection).values():
        if connection.execute(sa.select(sa.literal(1)).select_from(table).limit(1)).first():
            raise SetupError(
                f"The database already holds data (in {table.name}), and nothing is overwritten. "
                "Point DESKHAND_DATABASE_URL or DESKHAND_DATA_DIR at an empty one."
            )


def _copy_bodies(source: Source, blobs: Blobs) -> Copied:
    copied = Copied()
    blobs.ping()
    for file_id, body in source.bodies():
        if body is None:
            copied.missing.append(file_id)
        else:
            blobs.put(file_id, body)
            copied.files += 1
    return copied


def _copy_rows(source: Source, connection: sa.Connection, table: sa.Table) -> int:
    names = source.columns[table.name]
    # With no type, the text of a JSON column goes in as it is.
    types = (None if isinstance(table.c[name].type, sa.JSON) else table.c[name].type for name in names)
    insert = sa.insert(sa.table(table.name, *map(sa.column, names, types)))
    rows, count = source.rows(table.name), 0
    while batch := list(islice(rows, BATCH)):
        connection.execute(insert, [dict(zip(names, row, strict=True)) for row in batch])
        count += len(batch)
    if connection.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
        sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
        connection.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
    return count
