"""Finds the chat for a call, and starts the call's run or queues it behind the chat's other work.

A client holds no session, so the chat is found in SQL, by any replica. A user's calls share one chat in
each environment, which lets a later call query the file that an earlier call handed in.
"""

import asyncio
import time
from dataclasses import dataclass

import sqlalchemy as sa

from ...core.errors import Conflict, NotFound, OverLimit
from ...core.identity import Principal
from ...core.phrases import Language, Phrase, localize
from ...core.text import new_id, storable
from ...sessions import chats, runs
from ...sessions.chats import Chat
from ...sessions.lease import Lease, Leases
from ...sessions.runs import Run
from ...storage import tables
from ...storage.database import Database
from ..chats import Chats
from ..intake import Intake
from ..runs.manager import Runs
from .catalog import NEW_CHAT, Place

KIND = "mcp"
QUEUED_PER_CHAT = 50
IDLE_SECONDS = 8 * 3600
RUNS_PER_CHAT = 200
_THREAD = "mcp:"
_TITLE = Phrase("Your agent's work (MCP)", "에이전트 작업 (MCP)")
_CHATS, _FILES, _RUNS = tables.chats.c, tables.files.c, tables.runs.c


@dataclass(frozen=True)
class CallQueue:
    _db: Database
    _leases: Leases
    _runs: Runs
    _chats: Chats
    _intake: Intake

    async def chat_for(self, user: Principal, place: Place, file_id: object, language: Language) -> Chat:
        """Returns the chat that the call names, or else the one with its file, or else the current one."""
        environment = self._chats.environment(place.environment)

        def create(connection: sa.Connection, thread: str) -> Chat:
            title = localize(_TITLE, language)
            return chats.create(
                connection, user.user, environment, title=title, language=language, thread=thread
            )

        def work(connection: sa.Connection) -> Chat:
            if place.chat == NEW_CHAT:
                return create(connection, _THREAD + new_id("thread"))
            if place.chat:
                if named := _find(connection, user, _CHATS.id == storable(place.chat)):
                    return named
                detail = Phrase(
                    "No call of yours began such a chat.", "MCP로 시작한 대화 중에 그런 대화는 없습니다."
                )
                raise NotFound("chat_not_found", detail)
            if isinstance(file_id, str):
                holder = sa.select(_FILES.chat_id).where(_FILES.id == storable(file_id)).scalar_subquery()
                if found := _find(connection, user, _CHATS.id == holder):
                    return found
            thread = f"{_THREAD}current:{environment}"
            self._db.serialize_on(connection, f"thread:{user.user}:{thread}")
            if current := chats.by_thread(connection, user.user, thread):
                if not _is_spent(connection, current):
                    return current
                chats.update(connection, current.id, thread=_THREAD + new_id("thread"))
            return create(connection, thread)

        chat = await self._db.write(work)
        if place.environment not in (None, chat.environment):
            detail = Phrase(
                f"That chat or file belongs to the environment {chat.environment}.",
                f"그 대화나 파일은 {chat.environment} 환경에 있습니다.",
            )
            raise Conflict("thread_elsewhere", detail)
        return chat

    async def submit(self, run: Run) -> None:
        def work(connection: sa.Connection) -> Lease | None:
            chat = chats.get(connection, run.chat_id, run.principal.user, lock=True)
            self._runs.require_open()
            if chat.run_id is None:
                self._intake.require_room(connection, chat.owner)
                return self._leases.take(connection, chat, run)
            waiting = sa.select(sa.func.count()).where(_RUNS.chat_id == chat.id, _RUNS.status == "queued")
            if (connection.scalar(waiting) or 0) >= QUEUED_PER_CHAT:
                detail = Phrase(
                    f"{QUEUED_PER_CHAT} calls are waiting in this chat. Wait for their results first.",
                    f"이 대화에 호출 {QUEUED_PER_CHAT}개가 대기 중입니다. 결과가 나온 뒤에 다시 호출하세요.",
                )
                raise OverLimit("thread_full", detail)
            self._leases.enqueue(connection, run)
            return None

        async def accept() -> None:
            with self._intake.capacity.starting():
                if lease := await self._db.write(work):
                    self._runs.start(lease)

        # Once the lock is taken a task must own it, even if the request has gone by then.
        await asyncio.shield(accept())

    async def find_run(self, user: Principal, run_id: str) -> Run:
        def work(connection: sa.Connection) -> Run:
            run = runs.get(connection, storable(run_id))
            if run is None or run.kind != KIND or not _find(connection, user, _CHATS.id == run.chat_id):
                raise NotFound(
                    "run_not_found", Phrase("You made no such call.", "그런 호출 기록이 없습니다.")
                )
            for channel, _ in run.input["channels"]:
                user.require_channel(channel)
            return run

        return await self._db.read(work)


def _find(connection: sa.Connection, user: Principal, condition: sa.ColumnElement[bool]) -> Chat | None:
    """Finds a chat that a call began. A call sets its chat's channels, so it may enter no other chat."""
    ours = _CHATS.owner == user.user, _CHATS.thread.startswith(_THREAD)
    row = connection.execute(sa.select(tables.chats).where(*ours, condition)).first()
    return None if row is None else chats.from_row(row)


def _is_spent(connection: sa.Connection, chat: Chat) -> bool:
    """Whether to begin a new chat: this one is idle, or is long and has no table that may still be in use."""
    lately = time.time() - IDLE_SECONDS
    if chat.updated_at < lately or chat.run_count < RUNS_PER_CHAT:
        return chat.updated_at < lately
    in_use = _FILES.chat_id == chat.id, _FILES.origin.in_(("upload", "draft", "table"))
    return not connection.scalar(sa.select(sa.exists().where(*in_use, _FILES.created_at > lately)))
