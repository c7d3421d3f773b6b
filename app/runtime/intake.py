"""Accepts a message: one transaction takes the lock, drops a repeat, and logs it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from ..core.config import MESSAGE_BYTES, Limits
from ..core.errors import BadInput, Conflict, NotFound, OverLimit, TooLarge
from ..core.events import Draft, User
from ..core.identity import Caller, Principal
from ..core.phrases import Phrase
from ..core.text import compact_json, language_of, new_id, storable
from ..features.schedules import store as schedules
from ..features.schedules.rights import require_may_run
from ..files.store import UNSENT, File, for_message, mark_sent, notice
from ..guardrails.redaction import redact
from ..sessions import chats, log, runs
from ..sessions.chats import Chat
from ..sessions.lease import Lease, Leases
from ..sessions.runs import Run
from ..storage import audit, tables
from ..storage.database import Database, Work
from .capacity import Capacity
from .runs.manager import Runs

_TITLE_LENGTH = 60
_UPDATE_CHAT = sa.update(tables.chats).where(tables.chats.c.id == sa.bindparam("chat"))


@dataclass(frozen=True)
class Intake:
    _db: Database
    _leases: Leases
    _runs: Runs
    capacity: Capacity
    _limits: Limits
    _secrets: list[str] = field(repr=False)

    def clean(self, text: str) -> str:
        """Returns text that is safe to store: a credential that was pasted into it is removed."""
        return redact(storable(text), self._secrets)

    async def send(
        self,
        principal: Principal,
        chat_id: str,
        text: str,
        files: list[str],
        message_id: str | None,
        timezone: str | None = None,
    ) -> Run:
        """Returns the run that answers: a new one, or the one that this message ID began before."""
        require_sendable(text, bool(files))
        message = {"text": self.clean(text), "files": list(dict.fromkeys(files))}
        message |= {"timezone": timezone} if timezone else {}
        run = Run(chat_id, principal, "message", message, message_id or new_id("msg"))
        return await self._accept(principal, chat_id, lambda *_: run, message_id)

    async def retry(self, principal: Principal, chat_id: str) -> Run:
        """Handles the chat's newest message again, keeping what the earlier attempts got done."""

        def choose(connection: sa.Connection, chat: Chat) -> Run:
            last = runs.newest(connection, chat.id)
            if last is None or "text" not in last.input:
                raise Conflict(
                    "nothing_to_retry",
                    Phrase(
                        "The newest run of this chat did not answer a message.",
                        "다시 시도할 메시지가 없습니다.",
                    ),
                )
            if last.kind == schedules.RUN_KIND:
                require_may_run(principal, schedules.get(connection, last.input["schedule"], chat.owner))
            return Run(
                chat.id, principal, last.kind, last.input | {"retry_of": last.input.get("retry_of", last.id)}
            )

        return await self._accept(principal, chat_id, choose)

    async def _accept(
        self,
        principal: Principal,
        chat_id: str,
        choose: Callable[[sa.Connection, Chat], Run],
        message_id: str | None = None,
    ) -> Run:
        def work(connection: sa.Connection) -> Lease | Run:
            chat = chats.get(connection, chat_id, principal.user, lock=True)
            if message_id and (earlier := runs.by_message(connection, chat.id, message_id)):
                return earlier
            self._runs.require_open()
            chats.require_idle(chat)
            run = choose(connection, chat)
            self._admit(connection, chat, run)
            files = for_message(connection, chat.id, run.input["files"])
            if "retry_of" not in run.input:
                _require_all(files, run.input["files"])
            lease = self._leases.take(connection, chat, run)
            opening, record = open_turn(chat, run, files)
            record(connection)
            drafts = [Draft("started", {"kind": run.kind}), *opening]
            lease.entries = log.place(drafts, run.id, lease.last_seq)
            lease.last_seq += len(drafts)
            log.store(connection, chat.id, lease.entries)
            return lease

        def repeated(connection: sa.Connection) -> Run | None:
            return runs.by_message(
                connection, chats.get(connection, chat_id, principal.user).id, message_id or ""
            )

        async def accept() -> Run:
            # A repeat only follows its run, and so is no new work.
            if message_id and self.capacity.is_full() and (earlier := await self._db.look_up(repeated)):
                return earlier
            with self.capacity.starting():
                accepted = await self._db.write(work)
                if isinstance(accepted, Run):
                    return accepted
                self._runs.start(accepted)
                return accepted.run

        # Once the lock is taken a task must own it, even if the request has gone by then.
        return await asyncio.shield(accept())

    def _admit(self, connection: sa.Connection, chat: Chat, run: Run) -> None:
        if chat.channel:
            run.principal.require_channel(chat.channel)
        self.require_room(connection, chat.owner)

    def require_room(self, connection: sa.Connection, owner: str) -> None:
        """Refuses to set one more chat working for a user who has reached the limit."""
        limit = self._limits.running_chats
        if self._leases.count_running(connection, owner) >= limit:
            raise OverLimit(
                "too_many_running",
                Phrase(
                    f"You have {limit} chats working already. Wait for one, or stop it.",
                    f"이미 대화 {limit}개가 진행 중입니다. 하나가 끝날 때까지 기다리거나 중지하세요.",
                ),
            )


def require_sendable(text: str, has_files: bool) -> None:
    if len(text.encode()) > MESSAGE_BYTES:
        raise TooLarge(
            "message_too_large",
            Phrase(
                "A message may be 100 KB. Attach longer text as a file.",
                "메시지는 100KB까지 보낼 수 있습니다. 긴 내용은 파일로 첨부하세요.",
            ),
        )
    if not text.strip() and not has_files:
        raise BadInput(
            "empty_message",
            Phrase("A message needs `text` or `files`.", "메시지에는 `text`나 `files`가 있어야 합니다."),
        )


def open_turn(chat: Chat, run: Run, files: list[File]) -> tuple[list[Draft], Work[None]]:
    """Returns the entries that put a message before the model, with whatever has changed since the last
    message, and the work that must be committed with them. It changes `chat`, so a run passes a copy.

    Facts are appended, never edited into the prompt, so that each request extends the one before it.
    """
    text, facts, read = run.input["text"], situation(chat), len(chat.notices)
    notes = ([facts] if facts != chat.told else []) + chat.notices.splitlines()
    arriving = [file for file in files if file.origin in UNSENT]
    notes += map(notice, arriving)
    shown = {
        file.id: {"id": file.id, "name": file.name, "size": file.size, "kind": file.kind} for file in files
    }
    attached: list[dict[str, Any]] = [shown[each] for each in run.input["files"] if each in shown]
    drafts = []
    if "retry_of" in run.input:
        notes.append("The user asks you to try their last message again. Do not repeat what is already done.")
    else:
        message: User = {"id": run.message_id or "", "text": text, "files": attached}
        if "source" in run.input:
            message["source"] = run.input["source"]
        drafts.append(Draft("user", message))
        chat.language = language_of(text) or chat.language
        chat.title = (
            chat.title
            or " ".join((text or "".join(each["name"] for each in attached[:1])).split())[:_TITLE_LENGTH]
        )
    if notes:
        drafts.insert(0, Draft("note", {"text": "\n".join(notes)}))
    chat.told, chat.notices = facts, ""

    def record(connection: sa.Connection) -> None:
        mark_sent(connection, arriving)
        if read:
            # Only what was read goes: a notice may have been added since.
            chats.update(connection, chat.id, notices=sa.func.substr(tables.chats.c.notices, read + 1))
        connection.execute(
            _UPDATE_CHAT, {"chat": chat.id, "told": facts, "title": chat.title, "language": chat.language}
        )
        caller = Caller(run.principal, chat.environment, chat.channel, chat.id, run.id)
        audit.record(connection, audit.row(caller, "asked"))

    return drafts, record


def situation(chat: Chat) -> str:
    today = datetime.now(UTC).date()
    if chat.channel is None:
        return f"Today is {today}. This chat has no channel yet."
    channel = f"{chat.channel}, {compact_json(chat.channel_name)}"
    if chat.more_channels:
        return (
            f"Today is {today}. This chat has {len(chat.channels)} channels selected, in the environment "
            f"{chat.environment}. One statement, import or command covers them all. The first is {channel}."
        )
    return f"Today is {today}. This chat's channel is {channel}, in the environment {chat.environment}."


def _require_all(found: list[File], named: list[str]) -> None:
    known = {file.id for file in found}
    if missing := next((each for each in named if each not in known), None):
        raise NotFound(
            "file_not_found",
            Phrase(
                f"There is no file {missing} in this chat. Upload it here first.",
                f"이 대화에는 {missing} 파일이 없습니다. 먼저 이 대화에 업로드하세요.",
            ),
        )
