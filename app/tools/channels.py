"""Choosing a chat's channel, and diagnosing one."""

from pydantic import Field

from ..core.errors import Blocked, Problem
from ..core.text import compact_json
from ..features.channels import named_by_user, switch_to
from ..features.context import RunContext
from ..features.diagnose import render
from ..features.diagnose.commands import diagnose_all, show_diagnosis
from ..features.diagnose.fleet_activity import means_all
from .tool import Arguments, tool


class Select(Arguments):
    query: str = Field(description="A channel's ID or name")


class Diagnose(Arguments):
    channel: str | None = Field(None, description="ID, name or all; omit for this chat's channel")


@tool
async def select_channel(context: RunContext, arguments: Select) -> str:
    """Set the channel that this chat works on."""
    channel = await context.services.channels.find(context.caller, arguments.query)
    current = context.journal.chat.channel
    if current not in (None, channel.id) and not named_by_user(context, channel, arguments.query):
        detail = (
            f"This chat works on channel {current}. It switches only to one that the user's message names."
        )
        raise Blocked("channel_not_named", detail)
    await switch_to(context, channel)
    return f"This chat now works on channel {channel.id}, {compact_json(channel.name)}."


@tool
async def diagnose_channel(context: RunContext, arguments: Diagnose) -> str:
    """Check a channel's set-up: what is active, and what is missing or broken. The user sees the full
    result. A chat with no channel takes this one."""
    if means_all(arguments.channel or ""):
        return (await diagnose_all(context, "", "en"))[0]
    try:
        diagnosis, _ = await show_diagnosis(context, arguments.channel)
    except Problem as problem:
        if problem.code != "channel_forbidden":
            raise
        own = ", or no `channel` for this chat's" if context.journal.chat.channel else ""
        raise Blocked(problem.code, f"{problem.detail} Give one ID or one name alone{own}.") from None
    return render(diagnosis, "en")


TOOLS = [select_channel, diagnose_channel]
