"""What a user does with their chats outside any run: create, list, read, change, rate and delete them."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import sqlalchemy as sa

from ..changes.service import Changes
from ..core.errors import BadInput, Conflict, NotFound
from ..core.events import Entry
from ..core.identity import Caller, Principal
from ..core.phrases import Language, Phrase
from ..files.store import UNSENT, FileStore, delete_rows, with_derived
from ..packs.pack import Pack
from ..sessions import chats, deleted_files, log, ratings, runs
from ..sessions.chats import Chat
from ..sessions.runs import Run
from ..sessions.workspace import Result, Workspace
from ..storage import audit
from ..storage.database import Database
from ..upstream.channels import ChannelDirectory, ChannelInfo, as_selection

T = TypeVar("T")

BAD_CURSOR = Phrase(
    "`after` must be the `next` of an earlier page.", "`after`에는 이전 페이지의 `next` 값을 넣어야 합니다."
)


@dataclass(frozen=True)
class ChatOptions:
    """What a new chat starts with. `channel`, and each of `channels`, is an ID or a name."""

    environment: str | None = None
    channel: str | None = None
    language: Language = "en"
    title: str | None = None
    channels: Sequence[str] | None = None
    timezone: str | None = None
    """The user's, which goes with the message that is sent and is not kept with the chat."""


@dataclass(frozen=True)
class Chats:
    """Every method treats another user's chat as one that does not exist."""

    _db: Database
    _pack: Pack
    _channels: ChannelDirectory
    _files: FileStore
    _changes: Changes
    _clean: Callable[[str], str]

    def environment(self, name: str | None) -> str:
        """Returns the environment of that name, or the default one."""
        if name is not None and name not in self._pack.config.environments:
            known = ", ".join(self._pack.config.environments)
            english = f"There is no environment {name!r}. There are: {known}."
            raise BadInput(
                "unknown_environment",
                Phrase(english, f"{name!r} 환경은 없습니다. 사용할 수 있는 환경: {known}."),
            )
        return name or self._pack.default_environment

    async def find_channel(self, user: Principal, environment: str, query: str | None) -> ChannelInfo | None:
        return await self._channels.find(Caller(user, environment), query) if query else None

    async def create(self, user: Principal, options: ChatOptions, thread: str | None = None) -> Chat:
        environment = self.environment(options.environment)
        selection = await self._selection(user, environment, options.channel, options.channels)
        return await self.create_in(user, environment, selection or {}, thread, options)

    async def _selection(
        self, user: Principal, environment: str, channel: str | None, channels: Sequence[str] | None
    ) -> dict[str, str] | None:
        """Returns the channels that a request selects, or None if it says nothing of them."""
        if channel is None and channels is None:
            return None
        caller = Caller(user, environment)
        first = [await self._channels.find(caller, channel)] if channel else []
        listed = await self._channels.find_all(caller, channels or [])
        if first and channels is not None and first[0].id not in {each.id for each in listed}:
            detail = Phrase("`channel` must be one of `channels`.", "`channel`은 `channels`에 있어야 합니다.")
            raise BadInput("channel_not_selected", detail)
        return as_selection([*first, *listed])

    async def create_in(
        self,
        user: Principal,
        environment: str,
        selection: dict[str, str],
        thread: str | None,
        options: ChatOptions,
    ) -> Chat:
        """Creates a chat, or returns the one that `thread` has. Two requests at once get the same chat."""

        def work(connection: sa.Connection) -> Chat:
            if thread:
                self._db.serialize_on(connection, f"thread:{user.user}:{thread}")
                if found := chats.by_thread(connection, user.user, thread):
                    return found
            return chats.create(
                connection,
                user.user,
                environment,
                title=self._clean(options.title or ""),
                selection=selection,
                language=options.language,
                thread=thread,
            )

        return await self._db.write(work)

    async def page(
        self, user: Principal, limit: int, after: str | None, search: str | None, unread: bool = False
    ) -> tuple[list[Chat], set[str], str | None]:
        """Returns a page of chats, the IDs of those that await approval, and the next page's cursor."""
        found = re.fullmatch(r"(\d{1,12}\.\d{1,20}):(\w+)", after or "", re.ASCII)
        if after and not found:
            raise BadInput("bad_cursor", BAD_CURSOR)

        def work(connection: sa.Connection) -> tuple[list[Chat], set[str], str | None]:
            position = (float(found[1]), found[2]) if found else None
            rows = chats.page(connection, user.user, limit + 1, position, search, unread)
            page = rows[:limit]
            following = f"{page[-1].updated_at!r}:{page[-1].id}" if rows[limit:] else None
            return page, self._changes.waiting(connection, [chat.id for chat in page]), following

        return await self._db.read(work)

    async def get(self, user: Principal, chat_id: str) -> Chat:
        return await self._read(user, chat_id, lambda _, chat: chat)

    async def transcript(
        self,
        user: Principal,
        chat_id: str,
        count: int | None = None,
        since: int = 0,
        before: int | None = None,
    ) -> tuple[Chat, bool, list[Entry]]:
        """Returns a chat, whether it awaits approval, and its log or the part that `log.read_runs` gives."""

        def work(connection: sa.Connection, chat: Chat) -> tuple[Chat, bool, list[Entry]]:
            entries = log.read_runs(connection, chat.id, count, since, before)
            return chat, bool(self._changes.waiting(connection, [chat.id])), entries

        return await self._read(user, chat_id, work)

    async def workspace(self, user: Principal, chat_id: str) -> tuple[Workspace, bool]:
        """Returns a chat's workspace, and whether a run is working in the chat."""
        return await self._read(
            user, chat_id, lambda c, chat: (Workspace.load(c, chat.id), bool(chat.run_id))
        )

    async def run(self, user: Principal, chat_id: str, run_id: str | None = None) -> Run | None:
        """Returns the chat's run with that ID, or without an ID its newest run, if it has any."""
        run = await self._read(
            user, chat_id, lambda c, _: runs.get(c, run_id) if run_id else runs.newest(c, chat_id)
        )
        if run_id and (run is None or run.chat_id != chat_id):
            raise NotFound(
                "run_not_found",
                Phrase("This chat has no such run.", "이 대화에는 그런 실행 기록이 없습니다."),
            )
        return run

    async def run_ended_by(self, user: Principal, chat_id: str, environment: str, code: str) -> Run | None:
        """Returns the chat's last run, if it ended with the error `code` in this environment."""

        def work(connection: sa.Connection, chat: Chat) -> Run | None:
            last = log.read(connection, chat.id, log.last_seq(connection, chat.id))
            ended = [
                entry.run_id for entry in last if entry.kind == "finished" and entry.data.get("code") == code
            ]
            return runs.get(connection, ended[-1]) if ended and chat.environment == environment else None

        return await self._read(user, chat_id, work)

    async def update(
        self,
        user: Principal,
        chat_id: str,
        title: str | None,
        channel: str | None,
        language: Language | None,
        channels: Sequence[str] | None = None,
    ) -> None:
        """Sets the values that are given. The selection can change only while the chat is idle."""
        environment = (await self.get(user, chat_id)).environment
        selection = await self._selection(user, environment, channel, channels)

        def work(connection: sa.Connection, chat: Chat) -> None:
            values = {"title": self._clean(title or chat.title), "language": language or chat.language}
            chats.update(connection, chat.id, **values)
            if selection is not None and list(selection) != chat.channels:
                chats.require_idle(chat)
                chats.select(chat, selection)
                chats.save_selection(connection, chat)

        await self._write(user, chat_id, work)

    async def mark_read(self, user: Principal, chat_id: str) -> None:
        await self._write(user, chat_id, lambda c, chat: chats.update(c, chat.id, unread=False))

    async def rate(self, user: Principal, chat_id: str, run_id: str, thumb: str | None) -> None:
        await self._write(user, chat_id, lambda c, _: ratings.rate(c, chat_id, run_id, thumb=thumb))

    async def thumbs(self, user: Principal, chat_id: str) -> dict[str, str]:
        """Returns the thumb of each run that has one."""
        rows = await self._read(user, chat_id, lambda c, _: ratings.thumbs(c, chat_id))
        return {row.run_id: row.thumb for row in rows}

    async def delete(self, user: Principal, chat_id: str) -> None:
        await self._files.discard(await self._write(user, chat_id, lambda c, chat: self.erase(c, chat, user)))

    async def delete_file(self, user: Principal, file_id: str, *, if_unsent: bool = False) -> None:
        """Deletes a file. One that a run may have seen is deleted only while its chat is idle."""
        file = await self._files.get(file_id, user.user)
        if file.id in await self._read(user, file.chat_id, _results):
            detail = Phrase(
                f"{file.name} is a result that the chat's plans read. It is deleted with the chat.",
                f"{file.name} 파일은 이 대화의 계획이 읽는 결과물입니다. 대화를 삭제하면 함께 삭제됩니다.",
            )
            raise Conflict("file_in_use", detail)

        def work(connection: sa.Connection, chat: Chat) -> list[str]:
            gone = with_derived(connection, file)
            if any(each.origin not in UNSENT for each in delete_rows(connection, chat.id, gone)):
                if if_unsent:
                    sent = Phrase(f"{file.name} has been sent.", f"{file.name} 파일은 이미 보냈습니다.")
                    raise Conflict("file_in_use", sent)
                chats.require_idle(chat)
                for file_id in gone:
                    deleted_files.forget(connection, chat, file_id)
            return gone

        await self._files.discard(await self._write(user, file.chat_id, work))

    async def delete_if_unused(self, user: Principal, chat_id: str) -> None:
        """Deletes a chat that has never had a run, without a record in the audit trail."""
        with suppress(NotFound):
            file_ids = await self._write(
                user, chat_id, lambda c, chat: [] if chat.run_count else chats.delete(c, chat.id, chat.owner)
            )
            await self._files.discard(file_ids)

    def erase(self, connection: sa.Connection, chat: Chat, actor: Principal) -> list[str]:
        """Deletes a chat in the caller's transaction, and returns the files to discard after the commit."""
        file_ids = chats.delete(connection, chat.id, chat.owner)
        self._changes.forget_chat(connection, chat.id)
        caller = Caller(actor, chat.environment, chat.channel, chat.id)
        audit.record(connection, audit.row(caller, "deleted_chat"))
        return file_ids

    async def _read(self, user: Principal, chat_id: str, work: Callable[[sa.Connection, Chat], T]) -> T:
        return await self._db.read(lambda c: work(c, chats.get(c, chat_id, user.user)))

    async def _write(self, user: Principal, chat_id: str, work: Callable[[sa.Connection, Chat], T]) -> T:
        return await self._db.write(lambda c: work(c, chats.get(c, chat_id, user.user, lock=True)))


def _results(connection: sa.Connection, chat: Chat) -> set[str]:
    return {result.file_id for result in Workspace.load(connection, chat.id).all(Result)}
