"""The run that applies an approved change set. It uses no model."""

from ..tools.context import RunContext
from .fixing import recheck


async def apply(context: RunContext) -> None:
    await context.kit.changes.apply(context.journal)
    await recheck(context)
