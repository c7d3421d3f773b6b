"""Brings a database to the schema of this release."""

from pathlib import Path

import sqlalchemy as sa

from ...core.errors import SetupError
from .. import ledger_tables, search_tables  # noqa: F401  (they add their tables to `metadata`)
from ..database import Database
from ..tables import metadata

__all__ = ["metadata", "migrate", "revision_of", "revisions", "upgrade"]

_FOLDER = Path(__file__).parent


async def migrate(db: Database) -> None:
    """Safe to call from replicas that start together: one migrates, and the others find it done."""

    def work(connection: sa.Connection) -> None:
        db.allow_long(connection)
        db.serialize_on(connection, "migrations")
        if revision_of(connection) != revisions()[-1]:
            upgrade(connection)

    await db.write(work, durable=True)


def revisions() -> list[str]:
    """Of the schema, the oldest first."""
    return sorted(path.name.split("_")[0] for path in (_FOLDER / "versions").glob("[0-9]*.py"))


def revision_of(connection: sa.Connection) -> str | None:
    """None for a database that has no schema yet."""
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    current: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    if current is not None and current not in revisions():
        raise SetupError(f"The database has schema {current}, from a newer Deskhand. Upgrade Deskhand.")
    return current


def upgrade(connection: sa.Connection, revision: str = "head") -> None:
    # Alembic is slow to import, and most starts have nothing to migrate.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, revision)
