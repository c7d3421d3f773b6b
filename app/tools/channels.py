"""The tools that choose a chat's channel and diagnose one."""

from pydantic import Field

from ..features.context import RunContext
from ..features.diagnose.commands import diagnose_for_model
from ..features.selection.suggesting import select_for_model
from .tool import Arguments, tool


class Select(Arguments):
    query: str = Field(description="IDs, a range, all or a name")


class Diagnose(Arguments):
    channel: str | None = Field(None, description="ID, name or all; omit for this chat's channel")


@tool
async def select_channel(context: RunContext, arguments: Select) -> str:
    """Select channels. The user confirms any they did not name."""
    return await select_for_model(context, arguments.query)


@tool
async def diagnose_channel(context: RunContext, arguments: Diagnose) -> str:
    """Check a channel's set-up: what is active, and what is missing or broken. The user sees the full
    result."""
    return await diagnose_for_model(context, arguments.channel or "")


TOOLS = [select_channel, diagnose_channel]
