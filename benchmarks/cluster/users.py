"""People who chat and import without pause, and remember what they were told."""

import asyncio
import random
from dataclasses import dataclass, field
from itertools import count

import aiohttp

from .client import Client, Followed, Stuck
from .world import answer, question

_TURNS_A_CHAT = 6
_ROWS = 60


@dataclass
class Message:
    chat: str
    id: str
    text: str
    expected: str | None
    seen: Followed = field(default_factory=Followed)


@dataclass
class Import:
    chat: str
    channel: str
    change: str
    titles: list[str]
    applies: list[Followed] = field(default_factory=list)


@dataclass
class User:
    name: str
    client: Client
    chance: random.Random
    chats: list[str] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)

    async def chat(self, done: asyncio.Event) -> None:
        for turn in count():
            if done.is_set():
                return
            chat = self.chats[-1] if turn % _TURNS_A_CHAT else await self._new_chat(self.name)
            name, tokens = f"{self.name}t{turn}", self.chance.randint(20, 150)
            text = question(name, tokens, self.name if self.chance.random() < 0.4 else None)
            message = Message(chat, name, text, "".join(answer(name, tokens)))
            sending = asyncio.create_task(self.send(message))
            if self.chance.random() < 0.1:
                await asyncio.wait([sending], timeout=self.chance.uniform(0.1, 1))
                await self.client.ok("POST", f"/v1/chats/{chat}/cancel")
            await sending

    async def import_sheets(self, done: asyncio.Event) -> None:
        for number in count():
            if done.is_set():
                return
            channel = f"{self.name}c{number}"
            chat, titles = await self._new_chat(channel), [f"규칙 {row}" for row in range(_ROWS)]
            await self._upload(chat, "Title,Reply\n" + "".join(f"{title},Yes\n" for title in titles))
            change = await self._propose(chat)
            self.imports.append(Import(chat, channel, change["id"], titles))
            await self._apply(self.imports[-1], change["digest"])

    async def send(self, message: Message) -> Followed:
        self.messages.append(message)
        return await self.client.follow(message.chat, message.seen, {"id": message.id, "text": message.text})

    async def _new_chat(self, channel: str) -> str:
        self.chats.append((await self.client.ok("POST", "/v1/chats", {"channel": channel}))["id"])
        return self.chats[-1]

    async def _upload(self, chat: str, sheet: str) -> None:
        def form() -> aiohttp.FormData:
            fields = aiohttp.FormData()
            fields.add_field("file", sheet.encode(), filename="rules.csv")
            return fields

        self.files[(await self.client.ok("POST", f"/v1/chats/{chat}/files", form=form))["id"]] = (
            sheet.encode()
        )

    async def _propose(self, chat: str) -> dict[str, str]:
        for attempt in range(60):
            seen = await self.send(Message(chat, f"import{attempt}", "/import rules", None))
            changes = (await self.client.ok("GET", f"/v1/chats/{chat}/changes"))["items"]
            if seen.ending == "success" and changes and changes[0]["counts"]["pending"] == _ROWS:
                return dict(changes[0])
            await asyncio.sleep(0.5)
        raise Stuck(f"{chat} never got a proposal: {seen.ending} {seen.text}")

    async def _apply(self, work: Import, digest: str) -> None:
        """Resumes a set that paused, but never asks for an unknown write to be sent again."""
        action, body = "approve", {"digest": digest}
        for _ in range(20):
            # 409 means that an earlier attempt got through, though its answer did not.
            status, said = await self.client.ask("POST", f"/v1/changes/{work.change}/{action}", body)
            if status not in (202, 409):
                raise Stuck(f"{action} of {work.change} answered {status}: {said!r}")
            work.applies.append(await self.client.follow(work.chat, Followed()))
            if not (await self.client.ok("GET", f"/v1/changes/{work.change}"))["counts"]["pending"]:
                return
            action, body = "resume", {}
        raise Stuck(f"{work.change} was never applied")
