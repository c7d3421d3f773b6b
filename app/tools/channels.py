"""The tools that choose a chat's channel and diagnose one."""

from pydantic import Field

from ..core.text import compact_json
from ..features.channels import select_for_model
from ..features.context import RunContext
from ..features.diagnose.commands import diagnose_for_model
from .tool import Arguments, tool


class Select(Arguments):
    query: str = Field(description="A channel's ID or name")


class Diagnose(Arguments):
    channel: str | None = Field(None, description="ID, name or all; omit for this chat's channel")


@tool
async def select_channel(context: RunContext, arguments: Select) -> str:
    """Set the channel that this chat works on."""
    channel = await select_for_model(context, arguments.query)
    return f"This chat now works on channel {channel.id}, {compact_json(channel.name)}."


@tool
async def diagnose_channel(context: RunContext, arguments: Diagnose) -> str:
    """Check a channel's set-up: what is active, and what is missing or broken. The user sees the full
    result. A chat with no channel takes this one."""
    return await diagnose_for_model(context, arguments.channel or "")


TOOLS = [select_channel, diagnose_channel]
