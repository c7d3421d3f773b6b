"""Token budgets, checked before each model call. Commands cost no tokens, and are never refused by these."""

import time

from ..core.errors import OverLimit
from ..core.phrases import Phrase
from ..sessions import runs
from .context import RunContext


async def require_budget(context: RunContext, needed: int = 0) -> None:
    """Raises `OverLimit` unless the run and the day each have more than `needed` tokens left."""
    limits = context.services.limits
    if context.journal.run.usage.budgeted + needed >= limits.run_tokens:
        detail = Phrase(
            f"This run has used its {limits.run_tokens:,} tokens. Send a message to go on.",
            f"이번 실행에 허용된 {limits.run_tokens:,} 토큰을 모두 썼습니다. 계속하려면 메시지를 보내세요.",
        )
        raise OverLimit("run_budget", detail)
    if limits.day_tokens is not None and await _spent_today(context) + needed >= limits.day_tokens:
        detail = Phrase(
            f"Today's {limits.day_tokens:,} tokens are used until 00:00 UTC. Commands still work.",
            f"오늘의 {limits.day_tokens:,} 토큰을 다 썼습니다(00:00 UTC 초기화). 명령은 쓸 수 있습니다.",
        )
        raise OverLimit("day_budget", detail)


async def tokens_left(context: RunContext) -> int:
    """Returns how many more tokens this run may use."""
    limits = context.services.limits
    left = limits.run_tokens - context.journal.run.usage.budgeted
    if limits.day_tokens is not None:
        left = min(left, limits.day_tokens - await _spent_today(context))
    return max(left, 0)


async def _spent_today(context: RunContext) -> int:
    user, midnight = context.journal.run.principal.user, time.time() // 86400 * 86400
    return await context.services.db.read(lambda connection: runs.tokens_since(connection, user, midnight))
