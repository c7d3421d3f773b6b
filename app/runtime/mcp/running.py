"""Handles the run of one call. The client's model takes the place of the default scene."""

from dataclasses import replace

from ...core.events import Draft
from ...core.text import new_id
from ...features.channels import select_channels
from ...features.context import RunContext
from ...features.sql.describe import new_tables
from ...files.store import for_message
from ...tools.registry import tools_of
from ...tools.tool import Arguments, invoke, tool
from ...upstream.channels import ChannelInfo
from ..intake import open_turn
from ..plans.running import interrupted, run_plan


class Uploaded(Arguments):
    name: str


@tool
async def upload_file(context: RunContext, _: Uploaded) -> str:
    file = await context.file(context.journal.run.input["files"][0])
    return f"Stored {file.describe()}.\n{await new_tables(context)}".strip()


async def handle_call(context: RunContext) -> None:
    journal, agenda, given = context.journal, context.agenda, context.journal.run.input
    if journal.lease.taken_over:
        await journal.close_open_entries()
    if await interrupted(context):
        agenda.resume, agenda.after_crash = True, journal.lease.taken_over
    else:
        await select_channels(journal, [ChannelInfo(*each) for each in given["channels"]])
        await _open(context)
        name, call_id = given["tool"], new_id("call")
        called = upload_file if name == upload_file.name else tools_of(context.services.pack)[name]
        await journal.append(Draft("call", {"id": call_id, "name": name, "arguments": given["arguments"]}))
        await invoke(context, called, call_id, given["arguments"])
    if agenda.decided:
        await run_plan(context)


async def _open(context: RunContext) -> None:
    """Logs and audits the call when its turn comes."""
    journal = context.journal
    chat, run = journal.chat, journal.run
    if "retry_of" in run.input or any(entry.kind == "user" for entry in journal.entries):
        return
    files = await context.services.db.read(lambda c: for_message(c, chat.id, run.input["files"]))
    drafts, record = open_turn(new := replace(chat), run, files)
    await journal.transact(record, *drafts)
    chat.told, chat.notices = new.told, new.notices
