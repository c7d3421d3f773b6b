"""Events from outside, such as emails and webhooks. Each joins its thread's chat, and waits its turn."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import IO

import sqlalchemy as sa

from ..core.config import UPLOAD_BYTES
from ..core.errors import Conflict, OverLimit, Problem, TooLarge, Unavailable
from ..core.events import Draft
from ..core.identity import Principal
from ..core.phrases import Phrase, localize
from ..core.text import compact_json
from ..features.channels import switch_to
from ..features.context import RunContext
from ..files.store import FileStore, for_message
from ..sessions import chats, runs
from ..sessions.chats import Chat
from ..sessions.lease import Leases
from ..sessions.runs import Run
from ..storage import tables
from ..storage.database import Database
from ..upstream.channels import ChannelInfo
from .chats import ChatOptions, Chats
from .intake import open_turn, require_sendable
from .runs.manager import Runs

QUEUED_PER_CHAT = 200


@dataclass(frozen=True)
class Event:
    id: str
    thread: str
    source: str
    text: str
    environment: str | None
    channel: str | None
    attachments: list[tuple[str, IO[bytes]]]


@dataclass(frozen=True)
class Receipt:
    run: Run
    repeated: bool

    @property
    def skipped(self) -> list[tuple[str, Phrase]]:
        """The name of each attachment that could not be read, with the reason."""
        return [
            (each["name"], Phrase(each["reason"], each.get("reason_ko", each["reason"])))
            for each in self.run.input.get("skipped", [])
        ]


@dataclass(frozen=True)
class Inbound:
    _db: Database
    _files: FileStore
    _leases: Leases
    _runs: Runs
    _chats: Chats
    _clean: Callable[[str], str]

    async def receive(self, user: Principal, event: Event) -> Receipt:
        """Stores an event and queues its run. An unreadable attachment is named, and does not lose it."""
        require_sendable(event.text, bool(event.attachments))
        if sum(data.seek(0, os.SEEK_END) for _, data in event.attachments) > UPLOAD_BYTES:
            raise TooLarge(
                "too_large",
                Phrase(
                    "An event's attachments may be 50 MB in all.",
                    "이벤트의 첨부 파일은 모두 합쳐 50MB까지 보낼 수 있습니다.",
                ),
            )
        environment = self._chats.environment(event.environment)
        channel = await self._chats.find_channel(user, environment, event.channel)
        thread = f"inbound:{compact_json([event.source, event.thread])}"
        selection = {channel.id: channel.name} if channel else {}
        chat = await self._chats.create_in(user, environment, selection, thread, ChatOptions())
        if earlier := await self._db.read(lambda c: runs.by_message(c, chat.id, event.id)):
            return Receipt(earlier, repeated=True)
        _require_fitting(user, chat, environment, channel)
        files: list[str] = []
        skipped: list[dict[str, str]] = []
        message = {
            "text": self._clean(event.text),
            "files": files,
            "source": event.source,
            "skipped": skipped,
        }
        message |= {"channel": channel.id, "channel_name": channel.name} if channel else {}
        run = Run(chat.id, user, "inbound", message, event.id, resumable=True)

        def enqueue(connection: sa.Connection) -> Run:
            current = chats.get(connection, chat.id, user.user, lock=True)
            if earlier := runs.by_message(connection, chat.id, event.id):
                return earlier
            _require_fitting(user, current, environment, channel)
            _require_agreeing(connection, chat, channel)
            queued = (tables.runs.c.chat_id == chat.id, tables.runs.c.status == "queued")
            if (connection.scalar(sa.select(sa.func.count()).where(*queued)) or 0) >= QUEUED_PER_CHAT:
                raise OverLimit(
                    "thread_full",
                    Phrase(
                        f"{QUEUED_PER_CHAT} events wait in this thread. Send it later.",
                        f"이 스레드에 이벤트 {QUEUED_PER_CHAT}개가 대기 중입니다. 나중에 다시 보내세요.",
                    ),
                )
            self._leases.enqueue(connection, run)
            return run

        try:
            for name, data in event.attachments:
                try:
                    files.append((await self._files.add(chat.id, chat.owner, name, data, "draft")).id)
                except Unavailable:
                    raise
                except Problem as problem:
                    reason = problem.detail
                    skipped.append({"name": name, "reason": reason, "reason_ko": localize(reason, "ko")})
            accepted = await self._db.write(enqueue, durable=True)
        except Problem as problem:
            # After a lost connection the commit may stand, and then its files are needed.
            if problem.code != "database_unavailable":
                await self._files.remove(chat.id, files)
            raise
        if accepted is run:
            await self._runs.dispatch(run.id)
        else:
            await self._files.remove(chat.id, files)
        return Receipt(accepted, repeated=accepted is not run)


async def open_event(context: RunContext) -> None:
    """Logs an event when its turn comes, so that the log keeps the order of the runs."""
    journal, services = context.journal, context.services
    chat, run = journal.chat, journal.run
    if chat.channel is None and "channel" in run.input:
        await switch_to(journal, ChannelInfo(run.input["channel"], run.input["channel_name"]))
    opened = any(entry.kind == "user" and not entry.step for entry in journal.entries)
    if not opened and "retry_of" not in run.input:
        files = await services.db.read(lambda c: for_message(c, chat.id, run.input["files"]))
        drafts, record = open_turn(new := replace(chat), run, files)
        for each in run.input["skipped"]:
            unread = compact_json({"name": each["name"], "reason": each["reason"]})
            drafts.append(Draft("note", {"text": f"An attachment could not be read: {unread}"}))
        await journal.transact(record, *drafts)
        chat.title, chat.language, chat.told, chat.notices = new.title, new.language, new.told, new.notices
    if (named := run.input.get("channel", chat.channel)) != chat.channel:
        detail = Phrase(
            f"This event is for channel {named}, but the chat moved to {chat.channel} while it waited.",
            f"{named} 채널의 이벤트이지만, 대기하는 동안 대화가 {chat.channel} 채널로 바뀌었습니다.",
        )
        raise Conflict("thread_elsewhere", detail)
    _require_one_channel(chat)


def _require_one_channel(chat: Chat) -> None:
    """Refuses an event in a chat whose selection was widened. It would read and propose in them all."""
    if chat.more_channels:
        detail = Phrase(
            "This thread's chat has several channels selected, and an event works on one. Select one there.",
            "이 스레드에 채널이 여러 개 선택되어 있어 이벤트를 처리할 수 없습니다. 하나만 선택하세요.",
        )
        raise Conflict("thread_elsewhere", detail)


def _require_fitting(principal: Principal, chat: Chat, environment: str, channel: ChannelInfo | None) -> None:
    if chat.channel:
        principal.require_channel(chat.channel)
    if chat.environment != environment:
        raise Conflict(
            "thread_elsewhere",
            Phrase(
                f"This thread works in the environment {chat.environment}.",
                f"이 스레드는 {chat.environment} 환경에서 작업합니다.",
            ),
        )
    if channel and chat.channel not in (None, channel.id):
        raise _elsewhere(chat.channel)
    _require_one_channel(chat)


def _require_agreeing(connection: sa.Connection, chat: Chat, channel: ChannelInfo | None) -> None:
    """Refuses a channel other than the one that a waiting event is about to give to the chat."""
    if channel and chat.channel is None:
        columns = tables.runs.c
        waiting = (columns.chat_id == chat.id, columns.status.in_(("queued", "running")))
        for named in connection.scalars(sa.select(columns.input["channel"].as_string()).where(*waiting)):
            if named not in (None, channel.id):
                raise _elsewhere(named)


def _elsewhere(channel: str | None) -> Conflict:
    detail = Phrase(
        f"This thread works on channel {channel}. Leave `channel` out, or use another thread.",
        f"이 스레드는 {channel} 채널에서 작업합니다. `channel`을 빼거나 다른 스레드를 쓰세요.",
    )
    return Conflict("thread_elsewhere", detail)
