"""Reads and edits records through single calls of the company's API."""

from contextlib import suppress
from typing import Any

from ..core.calls import Call
from ..core.errors import BadInput, Blocked
from ..core.identity import Caller
from ..core.text import compact_json
from ..guardrails.allowlist import authorize
from ..guardrails.redaction import hide_fields
from .context import RunContext


async def read_or_propose(context: RunContext, call: Call, inline_bytes: int) -> str:
    """Sends a read, or adds a write to the run's change set. Returns what to tell the model.

    A reply longer than `inline_bytes` will be stored as a file, so it is laid out for searching.
    """
    services, caller = context.services, _caller_for(context, call)
    # The change set checks a write's body itself, since it may hold stand-ins for IDs that are yet to come.
    if services.gateway.check(caller, call, validate=False).kind == "write":
        return await services.changes.add_call(context.journal, caller, call)
    permit = services.gateway.check(caller, call)
    reply = await services.gateway.read(caller, call)
    warnings = "".join(f"Warning: {warning}\n" for warning in permit.warnings)
    if context.journal.chat.more_channels:
        warnings += f"Read in channel {caller.channel} alone: query_tables covers them all.\n"
    data = hide_fields(reply.data, services.pack.config.hide)
    body = reply.text if data is None else compact_json(data)
    if data is not None and len(body.encode()) > inline_bytes:
        body = _in_lines(data)
    return f"{warnings}HTTP {reply.status}\n{body}".rstrip()


def _caller_for(context: RunContext, call: Call) -> Caller:
    """Returns the caller in the first of the selected channels that the call stays within."""
    for channel in context.journal.chat.channels if context.journal.chat.more_channels else ():
        with suppress(Blocked, BadInput):
            authorize(context.services.pack, caller := context.caller.in_channel(channel), call)
            return caller
    return context.caller


def _in_lines(data: Any, depth: int = 2) -> str:
    """Writes JSON with one record to a line, so that `grep_file` finds whole records.

    An object's lists come last: its cursor and totals must be in the part that the model sees first.
    """
    if isinstance(data, list):
        return "[\n" + ",\n".join(map(compact_json, data)) + "\n]"
    if isinstance(data, dict) and depth:
        fields = sorted(data.items(), key=lambda field: isinstance(field[1], list | dict))
        return "{" + ",\n".join(f"{compact_json(k)}:{_in_lines(v, depth - 1)}" for k, v in fields) + "}"
    return compact_json(data)
