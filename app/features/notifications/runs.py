"""Where runs meet notifications. A fault in telling is logged, and never fails the run."""

import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial

from ...core.errors import Unavailable
from ...core.events import Ending
from ...sessions.lease import LeaseLost
from ..context import RunContext
from .changes import ended_badly
from .memory import forget_fixed
from .news import tell_news
from .outbox import Outbox
from .sightings import watching

logger = logging.getLogger(__name__)


@asynccontextmanager
async def telling_news(context: RunContext) -> AsyncIterator[None]:
    """Watches a schedule's job. What a failed job saw stays untold, and so is news to the next run."""
    with watching() as seen:
        yield
    if not context.journal.failure and context.journal.refusal in (None, "nothing_to_propose"):
        with _harmless(context):
            await tell_news(context, seen)


@asynccontextmanager
async def noting_fixes(context: RunContext) -> AsyncIterator[None]:
    """Watches the diagnosis that follows a fix, in any chat."""
    with watching() as seen:
        yield
    if seen.diagnoses:
        with _harmless(context):
            await context.journal.transact(partial(forget_fixed, diagnoses=seen.diagnoses.values()))


async def end_apply(context: RunContext, _ending: Ending, _error: tuple[str, str] | None) -> None:
    """Goes by the ledger, since a run may end well with writes that failed."""
    db = context.services.db
    with _harmless(context):
        if notification := await db.read(partial(ended_badly, journal=context.journal)):
            await context.journal.transact(partial(Outbox(db).add, notification=notification))


@contextmanager
def _harmless(context: RunContext) -> Iterator[None]:
    try:
        yield
    except (LeaseLost, Unavailable):
        raise  # Another attempt carries the run on, and tells it then.
    except Exception:
        logger.exception("Run %s could not make its notification", context.journal.run.id)
