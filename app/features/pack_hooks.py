"""Runs the commands and tools that a pack registers in its `pack.py`."""

from collections.abc import Iterable
from typing import Any

from ..core.errors import BadInput
from ..core.events import Entry
from ..core.phrases import Phrase, joined
from ..packs.checks import as_phrase
from ..packs.hooks import PackCommand, PackTool
from .command import Command
from .context import RunContext
from .pack_context import PackContext
from .replies import escape

_GIVE_UP = Phrase(
    "No corrections are left. Do not call it again: tell the user what stands in the way.",
    "더 이상 고쳐서 다시 시도할 수 없습니다.",
)


def pack_command(declared: PackCommand) -> Command:
    async def run(context: RunContext, text: str) -> None:
        await declared.run(own := PackContext(context), text)
        # A proposal has it among its warnings.
        if own.narrowed and not await context.services.changes.proposed(context.journal):
            await context.journal.say(escape(own.narrowed))

    # A pack's context has no way to do more than propose.
    return Command(declared.name, declared.usage, as_phrase(declared.description), run, "proposes")


async def run_pack_tool(declared: PackTool, context: RunContext, arguments: Any) -> str:
    """Runs a pack's tool. After a refusal, the model may try again as often as `corrections` allows."""

    async def run() -> str:
        result = await declared.run(own := PackContext(context), arguments)
        return f"{own.narrowed}\n{result}" if own.narrowed else result

    if declared.corrections is None:
        return await run()
    left = declared.corrections - _failures(context.journal.entries, context.step, declared.name)
    if left < 0:
        raise BadInput("no_corrections_left", _GIVE_UP)
    try:
        return await run()
    except BadInput as refusal:
        advice = f"Corrections left: {left}." if left else _GIVE_UP
        raise BadInput(refusal.code, joined([refusal.detail, advice], "\n")) from None


def _failures(entries: Iterable[Entry], step: str, name: str) -> int:
    """Counts the tool's failures since its last success, from the log, so a resumed run gets no new tries."""
    calls, count = set(), 0
    for entry in entries:
        if entry.step == step and entry.kind == "call" and entry.data["name"] == name:
            calls.add(entry.data["id"])
        elif entry.step == step and entry.kind == "result" and entry.data["id"] in calls:
            count = count + 1 if "error" in entry.data else 0
    return count
