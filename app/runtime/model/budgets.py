"""Token budgets, checked before each model call. Commands cost no tokens, and are never refused by these."""

import time

from ...core.errors import OverLimit
from ...features.context import RunContext
from ...sessions import runs


async def require_budget(context: RunContext) -> None:
    limits, run = context.services.limits, context.journal.run
    if run.usage.budgeted >= limits.run_tokens:
        detail = f"This run has used its {limits.run_tokens:,} tokens. Send a message to go on."
        raise OverLimit("run_budget", detail)
    if limits.day_tokens is not None:
        midnight = time.time() // 86400 * 86400
        spent = await context.services.db.read(lambda c: runs.tokens_since(c, run.principal.user, midnight))
        if spent >= limits.day_tokens:
            detail = f"Today's {limits.day_tokens:,} tokens are used until 00:00 UTC. Commands still work."
            raise OverLimit("day_budget", detail)
