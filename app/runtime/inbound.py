"""Events from outside, such as emails and webhooks. Each joins its thread's chat, and waits its turn."""

from dataclasses import dataclass, field

import sqlalchemy as sa

from ..core.errors import Conflict, OverLimit, Problem, Unavailable
from ..core.events import Draft
from ..core.identity import Principal
from ..core.text import compact_json
from ..features.channels import switch_to
from ..features.context import RunContext, RunServices
from ..sessions import chats, runs
from ..sessions.chats import Chat
from ..sessions.lease import Leases
from ..sessions.runs import Run
from ..storage import tables
from ..upstream.channels import ChannelInfo
from .intake import attached_to, open_turn

QUEUED_PER_CHAT = 200


@dataclass(frozen=True)
class Event:
    id: str
    thread: str
    source: str
    text: str
    environment: str
    channel: ChannelInfo | None
    attachments: list[tuple[str, bytes]]


@dataclass(frozen=True)
class Receipt:
    run: Run
    repeated: bool
    skipped: list[dict[str, str]] = field(default_factory=list)


async def receive(services: RunServices, leases: Leases, principal: Principal, event: Event) -> Receipt:
    """Once this returns, the event is in SQL. An unreadable attachment is named, and does not lose it."""
    thread = f"inbound:{compact_json([event.source, event.thread])}"

    def find(connection: sa.Connection) -> tuple[Chat, Run | None]:
        services.db.serialize_on(connection, f"thread:{principal.user}:{thread}")
        chat = chats.by_thread(connection, principal.user, thread) or chats.create(
            connection,
            principal.user,
            event.environment,
            channel=event.channel.id if event.channel else None,
            channel_name=event.channel.name if event.channel else None,
            thread=thread,
        )
        return chat, runs.by_message(connection, chat.id, event.id)

    chat, earlier = await services.db.write(find)
    if earlier:
        return Receipt(earlier, True, earlier.input.get("skipped", []))
    _require_fitting(principal, chat, event)
    files: list[str] = []
    skipped: list[dict[str, str]] = []
    message = {"text": event.text, "files": files, "source": event.source, "skipped": skipped}
    message |= {"channel": event.channel.id, "channel_name": event.channel.name} if event.channel else {}
    run = Run(chat.id, principal, "inbound", message, event.id, resumable=True)

    def enqueue(connection: sa.Connection) -> Run:
        current = chats.get(connection, chat.id, principal.user, lock=True)
        if earlier := runs.by_message(connection, chat.id, event.id):
            return earlier
        _require_fitting(principal, current, event)
        _require_agreeing(connection, chat, event)
        queued = (tables.runs.c.chat_id == chat.id, tables.runs.c.status == "queued")
        if (connection.scalar(sa.select(sa.func.count()).where(*queued)) or 0) >= QUEUED_PER_CHAT:
            raise OverLimit("thread_full", f"{QUEUED_PER_CHAT} events wait in this thread. Send it later.")
        leases.enqueue(connection, run)
        return run

    try:
        for name, data in event.attachments:
            try:
                files.append((await services.files.add(chat.id, chat.owner, name, data)).id)
            except Unavailable:
                raise
            except Problem as problem:
                skipped.append({"name": name, "reason": problem.detail})
        accepted = await services.db.write(enqueue, durable=True)
    except Problem as problem:
        # After a lost connection the commit may stand, and then its files are needed.
        if problem.code != "database_unavailable":
            await services.files.remove(chat.id, files)
        raise
    if accepted is not run:
        await services.files.remove(chat.id, files)
    return Receipt(accepted, accepted is not run, accepted.input.get("skipped", []))


async def open_event(context: RunContext) -> None:
    """An event enters the log when its turn comes, so that the log keeps the order of the runs."""
    journal, services = context.journal, context.services
    chat, run = journal.chat, journal.run
    if chat.channel is None and "channel" in run.input:
        await switch_to(context, ChannelInfo(run.input["channel"], run.input["channel_name"]))
    opened = any(entry.kind == "user" and not entry.step for entry in journal.entries)
    if not opened and "retry_of" not in run.input:
        attached = await services.db.read(
            lambda connection: attached_to(connection, chat, run.input["files"])
        )
        drafts, record = open_turn(chat, run, attached)
        drafts += [
            Draft("note", {"text": f"An attachment could not be read: {compact_json(each)}"})
            for each in run.input["skipped"]
        ]
        await journal.transact(record, *drafts)
    if (named := run.input.get("channel", chat.channel)) != chat.channel:
        detail = f"This event is for channel {named}, but the chat moved to {chat.channel} while it waited."
        raise Conflict("thread_elsewhere", detail)


def _require_fitting(principal: Principal, chat: Chat, event: Event) -> None:
    if chat.channel:
        principal.require_channel(chat.channel)
    if chat.environment != event.environment:
        raise Conflict("thread_elsewhere", f"This thread works in the environment {chat.environment}.")
    if event.channel and chat.channel not in (None, event.channel.id):
        raise _elsewhere(chat.channel)


def _require_agreeing(connection: sa.Connection, chat: Chat, event: Event) -> None:
    """A chat with no channel is about to take the one that a waiting event names."""
    if event.channel and chat.channel is None:
        columns = tables.runs.c
        waiting = (columns.chat_id == chat.id, columns.status.in_(("queued", "running")))
        for named in connection.scalars(sa.select(columns.input["channel"].as_string()).where(*waiting)):
            if named not in (None, event.channel.id):
                raise _elsewhere(named)


def _elsewhere(channel: str | None) -> Conflict:
    detail = f"This thread works on channel {channel}. Leave `channel` out, or use another thread."
    return Conflict("thread_elsewhere", detail)
