"""What is copied from: the stores at one moment, or an archive of them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

import sqlalchemy as sa

from ...core.errors import NotFound, SetupError
from ...storage import tables
from ...storage.blobs import Blobs
from ...storage.database import Database
from ...storage.migrations import metadata, revision_of

Row = Sequence[Any]
"""JSON columns are their text, so that nothing is changed by being read, and SQL's NULL stays apart."""
BATCH = 500


class Source(Protocol):
    revision: str
    columns: dict[str, list[str]]
    """Of each table, in an order that foreign keys allow."""

    def rows(self, table: str) -> Iterator[Row]: ...

    def bodies(self) -> Iterator[tuple[str, bytes | None]]:
        """Each file's ID and content, which is None where the store had lost it."""


def stored_tables(connection: sa.Connection) -> dict[str, sa.Table]:
    """As the database has them, whose schema may be older than this release's."""
    ours, found = metadata.tables.keys() - {tables.processes.name}, sa.MetaData()
    found.reflect(connection, only=lambda name, _: name in ours)
    return {table.name: table for table in found.sorted_tables}


class Snapshot:
    def __init__(self, connection: sa.Connection, blobs: Blobs) -> None:
        revision = revision_of(connection)
        if revision is None:
            raise SetupError("That database holds nothing of Deskhand's. Check which one the settings name.")
        self.revision = revision
        self._connection = connection
        self._blobs = blobs
        self._tables = stored_tables(connection)
        self.columns = {name: list(table.c.keys()) for name, table in self._tables.items()}

    def rows(self, table: str) -> Iterator[Row]:
        stored = self._tables[table].c
        columns = (sa.cast(each, sa.Text) if isinstance(each.type, sa.JSON) else each for each in stored)
        with self._connection.execute(sa.select(*columns).execution_options(yield_per=BATCH)) as result:
            yield from result

    def bodies(self) -> Iterator[tuple[str, bytes | None]]:
        for file_id in self._connection.scalars(sa.select(tables.files.c.id)).all():
            try:
                yield file_id, self._blobs.get(file_id)
            except NotFound:
                yield file_id, None


@contextmanager
def snapshot(db: Database, blobs: Blobs) -> Iterator[Snapshot]:
    """Opens every table as of one moment, while servers go on writing."""
    with db.engine.connect() as connection:
        begin = "BEGIN" if db.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        connection.exec_driver_sql(begin)
        db.allow_long(connection)
        yield Snapshot(connection, blobs)
