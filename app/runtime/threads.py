"""Chats as client libraries see them: each names its own threads, and resends the whole history.

Only what is new in a request counts. The chat's log is the truth.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import sqlalchemy as sa

from ..changes.approvals import Approvals
from ..changes.views import ChangeView
from ..core.errors import Conflict, NotFound, Problem
from ..core.identity import Principal
from ..core.phrases import Phrase
from ..files.store import FileStore
from ..sessions import chats, runs
from ..sessions.chats import Chat
from ..sessions.follower import RunFollower
from ..sessions.runs import Run
from ..storage.database import Database
from . import attachments
from .chats import ChatOptions, Chats
from .intake import Intake, require_sendable

_PREFIX = "client:"  # Keeps these threads apart from those of inbound events.


@dataclass(frozen=True)
class Message:
    id: str
    text: str
    files: Sequence[attachments.Attachment] = ()


@dataclass(frozen=True)
class Answered:
    change: ChangeView
    run: Run | None = None
    """The run that this answer started."""


@dataclass(frozen=True)
class Threads:
    _db: Database
    _files: FileStore
    _follower: RunFollower
    _chats: Chats
    _intake: Intake
    _approvals: Approvals

    async def find(self, user: Principal, thread: str) -> Chat | None:
        """Returns a thread's chat. Another user's chat ID is a thread ID like any other, so none leaks."""

        def work(connection: sa.Connection) -> Chat | None:
            with suppress(NotFound):
                return chats.get(connection, thread, user.user)
            return chats.by_thread(connection, user.user, _PREFIX + thread)

        return await self._db.read(work)

    async def get(self, user: Principal, thread: str) -> Chat:
        if chat := await self.find(user, thread):
            return chat
        raise NotFound("chat_not_found", Phrase("There is no such thread.", "그런 스레드는 없습니다."))

    async def earlier_run(self, chat: Chat | None, message: Message) -> Run | None:
        """Returns the run that this message began when it was sent before."""
        run = await self._db.read(lambda c: runs.by_message(c, chat.id, message.id)) if chat else None
        if run and run.input.get("text") != self._intake.clean(message.text):
            english = "A message that was sent cannot be edited. Send a new one."
            raise Conflict(
                "message_edited",
                Phrase(english, "이미 보낸 메시지는 고칠 수 없습니다. 새 메시지를 보내세요."),
            )
        return run

    async def answer(self, user: Principal, chat: Chat, approval: str, approved: bool) -> Answered:
        """Approves or rejects a change set. The same answer again changes nothing; another is a conflict."""
        change_id, _, digest = approval.partition(".")
        if (await self._approvals.view(user, change_id)).chat_id != chat.id:
            detail = Phrase("This thread has no such change set.", "이 스레드에는 그런 변경안이 없습니다.")
            raise NotFound("change_not_found", detail)
        try:
            if not approved:
                return Answered(await self._approvals.reject(user, change_id))
            started = await self._approvals.approve(user, change_id, digest)
        except Conflict:
            change = await self._approvals.view(user, change_id)
            agreeing = ("applying", "applied", "partial", "undone") if approved else ("rejected", "expired")
            if change.status not in agreeing or (approved and digest != change.digest):
                raise
            return Answered(change)
        return Answered(ChangeView(**dict(started)), await self._db.read(lambda c: runs.get(c, started.run)))

    async def send(
        self, user: Principal, thread: str, message: Message, options: ChatOptions, after: Sequence[Run] = ()
    ) -> Run:
        """Sends a message once the runs in `after` have ended. A thread's first message creates its chat."""
        for run in after:
            await self._follower.wait(run)
        require_sendable(message.text, bool(message.files))
        self._intake.capacity.require_room()
        found = await (self.get if after else self.find)(user, thread)
        chat = found or await self._chats.create(user, options, _PREFIX + thread)
        try:
            if message.files:
                chats.require_idle(chat)
            file_ids = await attachments.store(self._files, chat, message.files)
            return await self._intake.send(
                user, chat.id, message.text, file_ids, message.id, timezone=options.timezone
            )
        except Problem:
            if not found:
                await self._chats.delete_if_unused(user, chat.id)
            raise

    async def regenerate(self, user: Principal, run: Run) -> Run:
        """Answers a run's message again."""
        newest = await self._chats.run(user, run.chat_id)
        if newest is None or newest.input.get("retry_of", newest.id) != run.id:
            detail = Phrase(
                "Only the newest answer can be made again.", "가장 최근 답변만 다시 만들 수 있습니다."
            )
            raise Conflict("nothing_to_retry", detail)
        return await self._intake.retry(user, run.chat_id)
