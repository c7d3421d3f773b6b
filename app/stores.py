"""Opens the database from the settings. Commands that need nothing else start quickly through this."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import sqlalchemy as sa

from .core.errors import SetupError, Unavailable
from .sessions.database import Database
from .sessions.migrations import migrate
from .settings import Settings


@asynccontextmanager
async def open_database(settings: Settings) -> AsyncIterator[Database]:
    db = Database(settings.database_url, stall_seconds=settings.limits.lease_seconds)
    try:
        try:
            await migrate(db)
        except (Unavailable, sa.exc.DBAPIError) as error:
            cause = error if isinstance(error, sa.exc.DBAPIError) else error.__cause__
            reason = str(getattr(cause, "orig", cause)).splitlines()[0]
            raise SetupError(
                f"The database cannot be opened. Check DESKHAND_DATABASE_URL: {reason}"
            ) from None
        yield db
    finally:
        db.close()
