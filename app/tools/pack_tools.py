"""Makes tools of the functions that a pack registers with `hooks.tool`."""

from collections.abc import Iterable
from typing import Any

from ..core.errors import BadInput
from ..core.events import Entry
from ..features.context import RunContext
from ..features.pack_context import PackContext
from ..packs.hooks import PackTool
from .tool import Tool

_OUTPUT_BYTES = 32 * 1024
_GIVE_UP = "No corrections are left. Do not call it again: tell the user what stands in the way."


def from_pack(declared: PackTool) -> Tool:
    async def run(context: RunContext, arguments: Any) -> str:
        if declared.corrections is None:
            return await declared.run(PackContext(context), arguments)
        left = declared.corrections - _failures(context.journal.entries, context.step, declared.name)
        if left < 0:
            raise BadInput("no_corrections_left", _GIVE_UP)
        try:
            return await declared.run(PackContext(context), arguments)
        except BadInput as refusal:
            advice = f"Corrections left: {left}." if left else _GIVE_UP
            raise BadInput(refusal.code, f"{refusal.detail}\n{advice}") from None

    return Tool(declared.name, declared.description, declared.arguments, run, _OUTPUT_BYTES)


def _failures(entries: Iterable[Entry], step: str, name: str) -> int:
    """Since the tool last succeeded. Counted from the log, so that a resumed run gets no fresh tries."""
    calls, count = set(), 0
    for entry in entries:
        if entry.step == step and entry.kind == "call" and entry.data["name"] == name:
            calls.add(entry.data["id"])
        elif entry.step == step and entry.kind == "result" and entry.data["id"] in calls:
            count = count + 1 if "error" in entry.data else 0
    return count
