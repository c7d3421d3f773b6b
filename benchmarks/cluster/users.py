"""People who chat and change records without pause, and remember what they were told."""

import asyncio
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle

import aiohttp

from .client import Client, Followed, Stuck
from .world import World, Write, answer, question

_TURNS_A_CHAT = 6
_ROWS = 36
_STATEMENTS = (
    "/change UPDATE api.rules SET instruction = 'No' WHERE instruction = 'Change me';"
    "DELETE FROM api.rules WHERE instruction = 'Delete me';"
    "INSERT INTO api.rules (title, instruction) SELECT title || ' copy', 'Yes' FROM api.rules "
    "WHERE instruction = 'Copy me'"
)
# Each kind of job, with whether it imports a sheet and in how many channels it writes.
JOBS = {
    "import": (True, 1),
    "statements": (False, 1),
    "import in several channels": (True, 4),
    "statements in several channels": (False, 4),
}


@dataclass
class Message:
    chat: str
    id: str
    text: str
    expected: str | None
    seen: Followed = field(default_factory=Followed)


@dataclass
class Job:
    kind: str
    chat: str
    change: str
    expected: set[Write]
    applies: list[Followed] = field(default_factory=list)


@dataclass
class User:
    name: str
    client: Client
    chance: random.Random
    chats: list[str] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)

    async def chat(self, turn: int) -> None:
        chat = self.chats[-1] if turn % _TURNS_A_CHAT and self.chats else await self._new_chat([self.name])
        name, tokens = f"{self.name}t{turn}", self.chance.randint(20, 150)
        text = question(name, tokens, self.name if self.chance.random() < 0.4 else None)
        message = Message(chat, name, text, "".join(answer(name, tokens)))
        sending = asyncio.create_task(self.send(message))
        if self.chance.random() < 0.1:
            await asyncio.wait([sending], timeout=self.chance.uniform(0.1, 1))
            await self.client.ok("POST", f"/v1/chats/{chat}/cancel")
        await sending

    async def change(self, world: World, number: int) -> None:
        """Proposes, approves and applies the next kind of job, in channels of its own."""
        kind = list(JOBS)[number % len(JOBS)]
        imports, width = JOBS[kind]
        channels = [f"{self.name}j{number}c{each}" for each in range(width)]
        chat, titles = await self._new_chat(channels), [f"규칙 {row}" for row in range(_ROWS // width)]
        if imports:
            await self._upload(chat, "Title,Reply\n" + "".join(f"{title},Yes\n" for title in titles))
            expected = {Write("POST", _path(channel), title) for channel in channels for title in titles}
        else:
            expected = {write for channel in channels for write in _seed(world, channel, titles)}
        change = await self._propose(chat, "/import rules" if imports else _STATEMENTS)
        self.jobs.append(Job(kind, chat, change["id"], expected))
        await self._apply(self.jobs[-1], change["digest"])

    async def send(self, message: Message) -> Followed:
        self.messages.append(message)
        return await self.client.follow(message.chat, message.seen, {"id": message.id, "text": message.text})

    async def _new_chat(self, channels: list[str]) -> str:
        self.chats.append((await self.client.ok("POST", "/v1/chats", {"channels": channels}))["id"])
        return self.chats[-1]

    async def _upload(self, chat: str, sheet: str) -> None:
        def form() -> aiohttp.FormData:
            fields = aiohttp.FormData()
            fields.add_field("file", sheet.encode(), filename="rules.csv")
            return fields

        self.files[(await self.client.ok("POST", f"/v1/chats/{chat}/files", form=form))["id"]] = (
            sheet.encode()
        )

    async def _propose(self, chat: str, command: str) -> dict[str, str]:
        for attempt in range(60):
            seen = await self.send(Message(chat, f"job{attempt}", command, None))
            changes = (await self.client.ok("GET", f"/v1/chats/{chat}/changes"))["items"]
            if seen.ending == "success" and changes and changes[0]["counts"]["pending"] == _ROWS:
                return dict(changes[0])
            await asyncio.sleep(0.5)
        raise Stuck(f"{chat} never got a proposal: {seen.ending} {seen.text}")

    async def _apply(self, work: Job, digest: str) -> None:
        """Resumes a set that paused, but never asks for an unknown write to be sent again."""
        action, body = "approve", {"digest": digest}
        for _ in range(60):
            # 409 means that an earlier attempt got through, though its answer did not.
            status, said = await self.client.ask("POST", f"/v1/changes/{work.change}/{action}", body)
            if status not in (202, 409):
                raise Stuck(f"{action} of {work.change} answered {status}: {said!r}")
            work.applies.append(await self.client.follow(work.chat, Followed()))
            if not (await self.client.ok("GET", f"/v1/changes/{work.change}"))["counts"]["pending"]:
                return
            action, body = "resume", {}
        raise Stuck(f"{work.change} was never applied")


def _path(channel: str, *rule_id: str) -> str:
    return "/".join(["/channels", channel, "rules", *rule_id])


def _seed(world: World, channel: str, titles: list[str]) -> Iterator[Write]:
    """Gives a channel the rules that the statements work on, and yields the write that each should cause."""
    for title, instruction in zip(titles, cycle(["Change me", "Delete me", "Copy me"])):
        rule = world.add(channel, {"title": title, "instruction": instruction})
        if instruction == "Copy me":
            yield Write("POST", _path(channel), f"{title} copy")
        else:
            yield Write("PATCH" if instruction == "Change me" else "DELETE", _path(channel, rule["id"]), None)
