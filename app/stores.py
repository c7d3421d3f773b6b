"""Opens the stores from the settings. Commands that need nothing else start quickly through this."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import sqlalchemy as sa

from .core.errors import SetupError, Unavailable
from .core.text import new_id
from .settings import Settings
from .settings.secret import generated_key
from .storage.blobs import Blobs, FolderBlobs, S3Blobs
from .storage.database import Database
from .storage.migrations import migrate, revision_of
from .storage.replicas import Member


@asynccontextmanager
async def open_database(settings: Settings, *, upgrade: bool = True) -> AsyncIterator[Database]:
    db = Database(settings.database_url, stall_seconds=settings.limits.lease_seconds)
    try:
        try:
            await (migrate(db) if upgrade else db.read(revision_of))
        except (Unavailable, sa.exc.DBAPIError) as error:
            cause = error if isinstance(error, sa.exc.DBAPIError) else error.__cause__
            reason = str(getattr(cause, "orig", cause)).splitlines()[0]
            advice = "Check DESKHAND_DATABASE_URL"
            if db.is_sqlite:
                advice = (
                    f"Check that {db.engine.url.database} and its folder can be written to and have room, "
                    "or change DESKHAND_DATA_DIR or DESKHAND_DATABASE_URL"
                )
            raise SetupError(f"The database cannot be opened. {advice}: {reason}") from None
        yield db
    finally:
        db.close()


def open_blobs(settings: Settings) -> Blobs:
    return S3Blobs(settings.s3_bucket) if settings.s3_bucket else FolderBlobs(settings.data_dir / "files")


def member_of(settings: Settings) -> Member:
    """A folder is known by a mark in it, since replicas may mount one folder at different paths."""
    files = (
        f"s3:{settings.s3_bucket}" if settings.s3_bucket else generated_key(settings.data_dir / "folder.id")
    )
    return Member(new_id("process"), settings.fingerprint, files)
