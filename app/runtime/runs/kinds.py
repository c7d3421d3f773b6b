"""What handles each kind of run."""

from ...features.context import RunContext
from ...features.fix import recheck
from .answering import answer
from .manager import RunKind


async def _apply(context: RunContext) -> None:
    await context.services.changes.apply(context.journal)
    await recheck(context)


KINDS = {"message": RunKind(answer), "inbound": RunKind(answer), "apply": RunKind(_apply, watches_stop=True)}
