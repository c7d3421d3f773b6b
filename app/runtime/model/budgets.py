"""Token budgets, checked before each model call. Commands cost no tokens, and are never refused by these."""

import time

from ...core.errors import OverLimit
from ...core.phrases import Phrase
from ...features.context import RunContext
from ...sessions import runs


async def require_budget(context: RunContext) -> None:
    limits, run = context.services.limits, context.journal.run
    if run.usage.budgeted >= limits.run_tokens:
        detail = Phrase(
            f"This run has used its {limits.run_tokens:,} tokens. Send a message to go on.",
            f"이번 실행에 허용된 {limits.run_tokens:,} 토큰을 모두 썼습니다. 계속하려면 메시지를 보내세요.",
        )
        raise OverLimit("run_budget", detail)
    if limits.day_tokens is not None:
        midnight = time.time() // 86400 * 86400
        spent = await context.services.db.read(lambda c: runs.tokens_since(c, run.principal.user, midnight))
        if spent >= limits.day_tokens:
            detail = Phrase(
                f"Today's {limits.day_tokens:,} tokens are used until 00:00 UTC. Commands still work.",
                f"오늘의 {limits.day_tokens:,} 토큰을 다 썼습니다(00:00 UTC 초기화). 명령은 쓸 수 있습니다.",
            )
            raise OverLimit("day_budget", detail)
