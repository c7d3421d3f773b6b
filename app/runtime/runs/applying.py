"""The run that applies an approved change set. It uses no model."""

from ...features.context import RunContext
from ...features.fix import recheck


async def apply(context: RunContext) -> None:
    await context.services.changes.apply(context.journal)
    await recheck(context)
