"""Carries out the calls of MCP clients. No method here approves, resumes or decides."""

import asyncio
import base64
import json
import mimetypes
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from ...changes.approvals import Approvals
from ...changes.parts.pages import Page
from ...core.config import MESSAGE_BYTES
from ...core.errors import BadInput, Forbidden, Problem, TooLarge
from ...core.events import Entry
from ...core.identity import USER_PREFIX, Caller, Principal
from ...core.phrases import Language, Phrase
from ...core.text import compact_json, new_id, storable
from ...core.validation import describe
from ...features.context import RunServices
from ...features.selection.queries import find_channels, search_channels
from ...sessions.chats import Chat
from ...sessions.follower import RunFollower
from ...sessions.runs import Run
from ...upstream.channels import ChannelInfo, as_selection
from ..chats import Chats
from . import catalog, replies
from .catalog import Offer, Place
from .queue import KIND, CallQueue
from .replies import Reply

M = TypeVar("M", bound=BaseModel)

_CHANNELS_LISTED = 200
_ROWS_LISTED = 25
_POLL_SECONDS = 1


@dataclass(frozen=True)
class Client:
    """Who calls, and the address at which a person's browser finds the console."""

    user: Principal
    address: str
    language: Language


@dataclass(frozen=True)
class McpService:
    _services: RunServices
    _queue: CallQueue
    _follower: RunFollower
    _chats: Chats
    _approvals: Approvals
    _clean: Callable[[str], str]

    @property
    def instructions(self) -> str:
        return catalog.instructions(self._services.pack)

    @property
    def offers(self) -> dict[str, Offer]:
        return catalog.offers(self._services.pack, self._services.scene_runner is not None)

    async def call(self, client: Client, name: str, given: dict[str, Any]) -> Reply:
        """Calls one of the `offers`. A refusal is a reply too, so that the client's model can act on it."""
        own: dict[str, Callable[[Client, Place, dict[str, Any]], Awaitable[Reply]]] = {
            "list_channels": self._list_channels,
            "select_channel": self._select_channel,
            "upload_file": self._upload_file,
            "get_change": self._get_change,
            "withdraw_change": self._withdraw_change,
            "get_result": self._get_result,
        }
        arguments = {key: value for key, value in given.items() if key not in Place.model_fields}
        try:
            _require_small({key: value for key, value in given.items() if not _is_content(name, key)})
            place = _parsed(
                Place, {key: given[key] for key in Place.model_fields if given.get(key) is not None}
            )
            if name in own:
                return await own[name](client, place, arguments)
            if name == "propose_changes" and arguments.get("withdraw"):
                detail = Phrase(
                    "Use withdraw_change to take back a proposal.",
                    "제안을 철회하려면 withdraw_change를 쓰세요.",
                )
                raise BadInput("bad_arguments", detail)
            chat = await self._queue.chat_for(client.user, place, arguments.get("file_id"), client.language)
            return await self._result(client, await self._start(client, chat, place, name, arguments))
        except Problem as problem:
            reply = Reply.of_problem(problem)
            reply.text = self._clean(reply.text)
            return reply

    async def _start(
        self, client: Client, chat: Chat, place: Place, name: str, arguments: dict[str, Any], *files: str
    ) -> Run:
        user, directory = client.user, self._services.channels
        caller = Caller(user, chat.environment, chat_id=chat.id)
        # The chat is shared with the user's other clients, so a call never inherits its channels.
        named = place.channels or (list(user.channels) if user.channels and len(user.channels) == 1 else [])
        if not named and not self._services.pack.channel_parameters:
            named = [each.id for each in await directory.list(caller)]
        channels = as_selection(await directory.find_all(caller, list(dict.fromkeys(map(storable, named)))))
        given = {
            "text": "",
            "source": "MCP",
            "files": list(files),
            "tool": name,
            "arguments": compact_json(self._cleaned(arguments)),
            "channels": [[key, storable(channel)] for key, channel in channels.items()],
            "apart": place.chat == catalog.NEW_CHAT,
        }
        principal = user.model_copy(update={"mcp_key": not user.user.startswith(USER_PREFIX)})
        await self._queue.submit(run := Run(chat.id, principal, KIND, given, new_id("msg")))
        return run

    def _cleaned(self, value: Any) -> Any:
        """Removes credentials from each text by itself, which leaves the JSON around the texts whole."""
        if isinstance(value, dict):
            return {self._clean(key): self._cleaned(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._cleaned(each) for each in value]
        return self._clean(value) if isinstance(value, str) else value

    async def _result(self, client: Client, run: Run) -> Reply:
        """Waits for the run, but not so long that the client gives up and loses the result."""
        by_position: dict[int, Entry] = {}
        with suppress(TimeoutError):
            async with asyncio.timeout(self._services.limits.mcp_wait_seconds):
                async for batch in self._follower.follow(run):
                    by_position |= {entry.seq: entry for entry in batch}
        reply = replies.of_run(run, list(by_position.values()), client.address)
        for entry in by_position.values():
            if entry.kind == "result" and not entry.step and "image" in entry.data:
                file = await self._services.files.get(entry.data["image"], client.user.user)
                media_type = mimetypes.guess_type(file.name)[0] or "image/png"
                reply.image = await self._services.files.content(file), media_type
        return reply

    async def _get_result(self, client: Client, _: Place, arguments: dict[str, Any]) -> Reply:
        run_id = _parsed(catalog.GetResult, arguments).run_id
        return await self._result(client, await self._queue.find_run(client.user, run_id))

    async def _upload_file(self, client: Client, place: Place, arguments: dict[str, Any]) -> Reply:
        upload, files = _parsed(catalog.UploadFile, arguments), self._services.files
        data = await asyncio.to_thread(_content, upload)
        chat = await self._queue.chat_for(client.user, place, None, client.language)
        file = await files.add(chat.id, chat.owner, storable(upload.name), data, "draft")
        try:
            run = await self._start(client, chat, place, "upload_file", {"name": file.name}, file.id)
        except Problem as problem:
            # After a lost connection the commit may stand, and then its file is needed.
            if problem.code != "database_unavailable":
                await files.remove(chat.id, [file.id])
            raise
        return await self._result(client, run)

    async def _list_channels(self, client: Client, place: Place, arguments: dict[str, Any]) -> Reply:
        wanted = _parsed(catalog.ListChannels, arguments)
        every = await self._services.channels.list(self._caller(client, place))
        found = search_channels(every, wanted.query)
        return _listed(found[wanted.offset :][:_CHANNELS_LISTED], len(found))

    async def _select_channel(self, client: Client, place: Place, arguments: dict[str, Any]) -> Reply:
        query = storable(_parsed(catalog.SelectChannel, arguments).query)
        found = await find_channels(self._services.channels, self._caller(client, place), query)
        ids = [each.id for each in found]
        return Reply(f"Pass channels={compact_json(ids)} on each call.", {"channels": ids})

    def _caller(self, client: Client, place: Place) -> Caller:
        return Caller(client.user, self._chats.environment(place.environment))

    async def _get_change(self, client: Client, _: Place, arguments: dict[str, Any]) -> Reply:
        wanted, user = _parsed(catalog.GetChange, arguments), client.user
        until = time.monotonic() + min(wanted.wait_seconds, self._services.limits.mcp_wait_seconds)
        view = await self._approvals.view(user, storable(wanted.change_id), "en")
        while view.status in ("proposed", "applying") and (left := until - time.monotonic()) > 0:
            if self._follower.closing:
                break
            await asyncio.sleep(min(left, _POLL_SECONDS))
            view = await self._approvals.view(user, view.id, "en")
        summary = await self._approvals.summary(user, view.id, "en") if view.status == "proposed" else None
        page = None
        if wanted.items:
            rows = Page(
                None if wanted.items == "all" else wanted.items, None, wanted.offset, _ROWS_LISTED, None
            )
            page = await self._approvals.page(user, view.id, rows, "en")
        return replies.of_change(view, summary, page, client.address)

    async def _withdraw_change(self, client: Client, _: Place, arguments: dict[str, Any]) -> Reply:
        change_id = storable(_parsed(catalog.WhichChange, arguments).change_id)
        if (await self._approvals.view(client.user, change_id)).proposer != client.user.user:
            detail = Phrase(
                "You can withdraw only your own proposals.", "자신이 제안한 변경안만 철회할 수 있습니다."
            )
            raise Forbidden("proposer_only", detail)
        view = await self._approvals.reject(client.user, change_id, "en")
        return replies.of_change(view, None, None, client.address)


def _parsed(model: type[M], given: dict[str, Any]) -> M:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise BadInput("bad_arguments", describe(error)) from None


def _is_content(tool: str, argument: str) -> bool:
    return tool == "upload_file" and argument in ("text", "base64")


def _require_small(arguments: dict[str, Any]) -> None:
    if len(json.dumps(arguments, ensure_ascii=False).encode(errors="replace")) > MESSAGE_BYTES:
        detail = Phrase(
            "A call's arguments may be 100 KB. Hand in longer data with upload_file.",
            "호출의 인수는 100KB까지 보낼 수 있습니다. 더 긴 데이터는 upload_file로 보내세요.",
        )
        raise TooLarge("message_too_large", detail)


def _content(upload: catalog.UploadFile) -> bytes:
    if (upload.text is None) == (upload.base64 is None):
        raise BadInput(
            "bad_arguments",
            Phrase("Give either `text` or `base64`.", "`text`와 `base64` 중 하나만 지정하세요."),
        )
    if upload.text is not None:
        data = upload.text.encode(errors="replace")
    else:
        try:
            data = base64.b64decode("".join((upload.base64 or "").split()), validate=True)
        except ValueError:
            detail = Phrase("`base64` is not valid base64.", "`base64` 값이 base64 형식이 아닙니다.")
            raise BadInput("bad_attachment", detail) from None
    if len(data) > (most := catalog.UPLOAD_MEGABYTES) * 2**20:
        detail = Phrase(
            f"A call may carry a file of {most} MB. Send a larger one to POST /v1/chats/CHAT_ID/files.",
            f"파일은 {most}MB까지입니다. 더 크면 POST /v1/chats/CHAT_ID/files 로 보내세요.",
        )
        raise TooLarge("too_large", detail)
    return data


def _listed(channels: Sequence[ChannelInfo], total: int) -> Reply:
    lines = [f"{each.id} {compact_json(each.name)}" for each in channels]
    items = [{"id": each.id, "name": each.name} for each in channels]
    return Reply(
        "\n".join([*lines, f"[{len(channels)} of {total} channels.]"]), {"items": items, "total": total}
    )
