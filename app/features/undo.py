"""`/undo`: proposes the reverse of the chat's newest applied change set."""

from ..core.phrases import Phrase
from .command import command
from .context import RunContext
from .replies import say_preview


@command(
    "undo",
    "",
    Phrase("Preview an undo of the last change", "마지막 변경의 되돌리기를 미리 봅니다"),
    "proposes",
)
async def undo(context: RunContext, _: str) -> None:
    context.require_channel()
    await say_preview(context, await context.services.changes.undo_newest(context.journal, context.caller))
