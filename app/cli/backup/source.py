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
_PASSES = 20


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
    """Every table as of one moment, while servers go on writing. Read `bodies` before `rows`."""

    def __init__(self, db: Database, connection: sa.Connection, blobs: Blobs) -> None:
        self._db, self._connection, self._blobs = db, connection, blobs
        self._begin()

    def rows(self, table: str) -> Iterator[Row]:
        stored = self._tables[table].c
        columns = (sa.cast(each, sa.Text) if isinstance(each.type, sa.JSON) else each for each in stored)
        with self._connection.execute(sa.select(*columns).execution_options(yield_per=BATCH)) as result:
            yield from result

    def bodies(self) -> Iterator[tuple[str, bytes | None]]:
        """Moves the snapshot on to a later moment if a file is deleted before its turn comes.

        Only the files that are new by then are read in the next pass, so the passes get short. A file that
        was read and then deleted is no longer among `file_ids`.
        """
        read: set[str] = set()
        for _ in range(_PASSES):
            absent = []
            for file_id in sorted(self.file_ids - read):
                try:
                    body = self._blobs.get(file_id)
                except NotFound:
                    absent.append(file_id)
                else:
                    read.add(file_id)
                    yield file_id, body
            with self._db.engine.connect() as now:
                if not absent or _file_ids(now).issuperset(absent):
                    break
            self._begin()
        else:
            raise SetupError("Files are being deleted faster than they can be copied. Try again later.")
        yield from ((file_id, None) for file_id in absent)

    def _begin(self) -> None:
        connection = self._connection
        connection.rollback()
        begin = (
            "BEGIN" if self._db.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        )
        connection.exec_driver_sql(begin)
        self._db.allow_long(connection)
        revision = revision_of(connection)
        if revision is None:
            raise SetupError("That database holds nothing of Deskhand's. Check which one the settings name.")
        self.revision = revision
        self._tables = stored_tables(connection)
        self.columns = {name: list(table.c.keys()) for name, table in self._tables.items()}
        self.file_ids = _file_ids(connection)


def _file_ids(connection: sa.Connection) -> set[str]:
    return set(connection.scalars(sa.select(tables.files.c.id)))


@contextmanager
def snapshot(db: Database, blobs: Blobs) -> Iterator[Snapshot]:
    with db.engine.connect() as connection:
        yield Snapshot(db, connection, blobs)
