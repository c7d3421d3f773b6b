"""`/undo`: proposes the reverse of the chat's newest applied change set, or of one from the history."""

import re

from ..core.errors import BadInput
from ..core.phrases import Phrase
from .command import command
from .context import RunContext
from .history import history_of
from .replies import say_preview


@command(
    "undo",
    "[ID]",
    Phrase(
        "Preview an undo of the last change, or of one from /history",
        "마지막 변경이나 /history 에 있는 변경의 되돌리기를 미리 봅니다",
    ),
    "proposes",
    hint="from /history",
)
async def undo(context: RunContext, text: str) -> None:
    journal, services, channels = context.journal, context.services, context.require_channels()
    named = re.findall(r"chg_\w*", text)
    if named[1:]:
        detail = Phrase(
            "Undo one change set at a time, the newest first.", "변경안은 최근 것부터 하나씩 되돌려 주세요."
        )
        raise BadInput("bad_command", detail)
    if named:
        context.require_editor()
        parts = await history_of(services).parts(context.caller, channels, named[0])
        await say_preview(context, await services.changes.undo_parts(journal, context.caller, parts))
    else:
        await say_preview(context, await services.changes.undo_newest(journal, context.caller))
