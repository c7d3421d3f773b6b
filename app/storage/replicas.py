"""The processes that are running on one database, so that a newcomer with other settings is noticed."""

from contextlib import suppress
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from ..core.errors import SetupError, Unavailable
from .database import Database
from .tables import processes


@dataclass(frozen=True)
class Member:
    """A running process. `secret` and `files` are fingerprints of the secret key and of the file store."""

    id: str
    secret: str
    files: str


class Replicas:
    def __init__(self, db: Database, member: Member, seconds: float) -> None:
        """A process that has not renewed its place for `seconds` is taken for dead."""
        self.seconds = seconds
        self._db = db
        self._member = member

    async def join(self) -> None:
        def work(connection: sa.Connection) -> None:
            self._db.serialize_on(connection, "roster")
            connection.execute(sa.delete(processes).where(processes.c.alive_until < self._db.now))
            require_alike(self._member, running(self._db, connection))
            self._store(connection)

        await self._db.write(work)

    async def renew(self) -> None:
        await self._db.write(self._store)

    async def leave(self) -> None:
        query = sa.delete(processes).where(processes.c.id == self._member.id)
        with suppress(Unavailable):
            await self._db.write(lambda connection: connection.execute(query))

    def _store(self, connection: sa.Connection) -> None:
        alive = {"alive_until": self._db.now + self.seconds}
        insert = self._db.insert(processes).values(asdict(self._member) | alive)
        connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=alive))


def running(db: Database, connection: sa.Connection) -> list[Member]:
    rows = connection.execute(sa.select(processes).where(processes.c.alive_until >= db.now))
    return [Member(row.id, row.secret, row.files) for row in rows]


def require_alike(member: Member, others: list[Member]) -> None:
    if any(other.secret != member.secret for other in others):
        raise SetupError(
            "A replica that is running on this database has another DESKHAND_SECRET_KEY, so neither could "
            "read what the other encrypts. Give them one key. To change it, stop them all first."
        )
    if any(other.files != member.files for other in others):
        raise SetupError(
            "A replica that is running on this database keeps its files elsewhere, so neither could read "
            "the other's. Give them one DESKHAND_S3_BUCKET, or one shared DESKHAND_DATA_DIR."
        )
