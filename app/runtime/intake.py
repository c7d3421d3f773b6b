"""Accepts a message: one transaction takes the lock, drops a repeat, and logs it."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from ..core.errors import Conflict, NotFound, OverLimit
from ..core.events import Draft
from ..core.identity import Caller, Principal
from ..core.text import compact_json, language_of, new_id, storable
from ..features.context import RunServices
from ..guardrails.redaction import redact
from ..sessions import chats, log, runs
from ..sessions.chats import Chat
from ..sessions.lease import Lease, Leases
from ..sessions.runs import Run
from ..storage import audit, tables
from ..storage.database import Work
from ..upstream.auth.tokens import known_secrets
from .runs.manager import Runs

_TITLE_LENGTH = 60
_UPDATE_CHAT = sa.update(tables.chats).where(tables.chats.c.id == sa.bindparam("chat"))


class Intake:
    def __init__(
        self, services: RunServices, leases: Leases, owner_of_runs: Runs, secrets: list[str]
    ) -> None:
        self._services = services
        self._leases = leases
        self._runs = owner_of_runs
        self._secrets = [*known_secrets(services.pack), *secrets]

    def clean(self, text: str) -> str:
        """A credential that is pasted into a chat is never stored."""
        return redact(storable(text), self._secrets)

    async def send(
        self, principal: Principal, chat_id: str, text: str, files: list[str], message_id: str | None
    ) -> Run:
        """Returns the run that answers: a new one, or the one that this message ID began before."""
        message = {"text": self.clean(text), "files": list(dict.fromkeys(files))}

        def choose(connection: sa.Connection, chat: Chat) -> Run:
            return Run(chat.id, principal, "message", message, message_id or new_id("msg"))

        return await self._accept(principal, chat_id, choose, message_id)

    async def retry(self, principal: Principal, chat_id: str) -> Run:
        """Handles the chat's newest message again, keeping what the earlier attempts got done."""

        def choose(connection: sa.Connection, chat: Chat) -> Run:
            last = runs.newest(connection, chat.id)
            if last is None or "text" not in last.input:
                raise Conflict("nothing_to_retry", "The newest run of this chat did not answer a message.")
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
            lease = self._leases.take(connection, chat, run)
            opening, record = open_turn(chat, run, attached_to(connection, chat, run.input["files"]))
            record(connection)
            drafts = [Draft("started", {"kind": run.kind}), *opening]
            lease.entries = log.place(drafts, run.id, lease.last_seq)
            lease.last_seq += len(drafts)
            log.store(connection, chat.id, lease.entries)
            return lease

        async def accept() -> Run:
            accepted = await self._services.db.write(work)
            if isinstance(accepted, Run):
                return accepted
            self._runs.start(accepted)
            return accepted.run

        # Once the lock is taken a task must own it, even if the request has gone by then.
        return await asyncio.shield(accept())

    def _admit(self, connection: sa.Connection, chat: Chat, run: Run) -> None:
        if chat.channel:
            run.principal.require_channel(chat.channel)
        limit = self._services.limits.running_chats
        if self._leases.count_running(connection, chat.owner) >= limit:
            raise OverLimit(
                "too_many_running", f"You have {limit} chats working already. Wait for one, or stop it."
            )


def open_turn(chat: Chat, run: Run, attached: list[dict[str, Any]]) -> tuple[list[Draft], Work[None]]:
    """The entries that put a message before the model, with whatever has changed since the last one, and
    the work that must be committed with them.

    Facts are appended, never edited into the prompt, so that each request extends the one before it.
    """
    text, facts, read = run.input["text"], situation(chat), len(chat.notices)
    notes = ([facts] if facts != chat.told else []) + chat.notices.splitlines()
    drafts = []
    if "retry_of" in run.input:
        notes.append("The user asks you to try their last message again. Do not repeat what is already done.")
    else:
        message = {"id": run.message_id, "text": text, "files": attached}
        drafts.append(
            Draft("user", message | ({"source": run.input["source"]} if "source" in run.input else {}))
        )
        chat.language = language_of(text) or chat.language
        chat.title = (
            chat.title
            or " ".join((text or "".join(each["name"] for each in attached[:1])).split())[:_TITLE_LENGTH]
        )
    if notes:
        drafts.insert(0, Draft("note", {"text": "\n".join(notes)}))
    chat.told, chat.notices = facts, ""

    def record(connection: sa.Connection) -> None:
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
    return f"Today is {today}. This chat's channel is {channel}, in the environment {chat.environment}."


def attached_to(connection: sa.Connection, chat: Chat, file_ids: list[str]) -> list[dict[str, Any]]:
    if not file_ids:
        return []
    files = tables.files
    query = sa.select(files.c.id, files.c.name, files.c.size, files.c.kind)
    rows = connection.execute(query.where(files.c.chat_id == chat.id, files.c.id.in_(file_ids)))
    found = {row.id: dict(row._mapping) for row in rows}
    for file_id in file_ids:
        if file_id not in found:
            raise NotFound(
                "file_not_found", f"There is no file {file_id} in this chat. Upload it here first."
            )
    return [found[file_id] for file_id in file_ids]
