"""What handles each kind of run."""

from functools import partial

from ...changes.apply import channel_queue
from ...features.context import RunContext
from ...features.fix import current_fixes, recheck
from ...features.notifications.runs import end_apply, noting_fixes, telling_news
from ...features.schedules.ending import end_run
from ...features.sql.change import current_deletes
from ..mcp.running import handle_call
from .answering import answer
from .manager import RunKind


async def _apply(context: RunContext) -> None:
    derivers = {
        "checks": partial(current_fixes, context.services.gateway),
        "statement": partial(current_deletes, context.services),
    }
    await context.services.changes.apply(context.journal, derivers)
    if not context.journal.parks:
        async with noting_fixes(context):
            await recheck(context)


async def _scheduled(context: RunContext) -> None:
    async with telling_news(context):
        await answer(context)


KINDS = {
    "message": RunKind(answer),
    "inbound": RunKind(answer),
    "schedule": RunKind(_scheduled, on_end=end_run),
    "mcp": RunKind(handle_call),
    "apply": RunKind(_apply, watches_stop=True, may_go_on=channel_queue.MAY_GO_ON, on_end=end_apply),
}
