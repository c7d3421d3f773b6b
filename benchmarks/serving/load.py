"""Sends turns and times them. Every answer is checked to be whole."""

import asyncio
import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import median

import aiohttp

from .model import TOKEN, TOKENS_A_SECOND
from .servers import Chat, Deskhand, Server


@dataclass(frozen=True)
class Turn:
    tokens: int
    first_token: float
    seconds: float
    body: bytes
    status: int
    longest_gap: float


async def turn(server: Server, chat: Chat, tokens: int, text: str = "Hello.") -> Turn:
    path, content = server.request(chat, f"{text} tokens={tokens}")
    body, first, began = bytearray(), 0.0, time.perf_counter()
    heard = gap = 0.0
    async with server.http.post(server.url + path, headers=chat.headers, **content) as reply:
        with suppress(aiohttp.ClientPayloadError):
            async for chunk in reply.content.iter_any():
                body += chunk
                now = time.perf_counter()
                heard, gap = now, max(gap, now - heard) if first else 0.0
                if not first and TOKEN.encode() in body:
                    first = now - began
    return Turn(tokens, first, time.perf_counter() - began, bytes(body), reply.status, gap)


def check(server: Server, turns: Sequence[Turn]) -> None:
    """Afterwards, so that the client takes no CPU from the server while it is timed."""
    wrong = []
    for each in turns:
        lines = each.body.split(b"\n")[:-1]
        events = (json.loads(line[5:]) for line in lines if line.startswith(b"data: {"))
        if "".join(map(server.text_of, events)) != TOKEN * each.tokens:
            wrong.append(each)
    if wrong and (isinstance(server, Deskhand) or len(wrong) == len(turns)):
        log = (server.folder / "log").read_text()[-2000:]
        raise SystemExit(f"{server.name} gave a wrong answer, which ends {wrong[0].body[-500:]!r}\n{log}")
    if wrong:
        print(f"{server.name} failed {len(wrong)} of {len(turns)} turns.\n", flush=True)


async def together(
    server: Server, chats: Sequence[Chat], tokens: int, repeats: int = 1, text: str = "Hello."
) -> list[list[Turn]]:
    """Each chat's turns, back to back. The chats start evenly over one answer's length, or a second."""

    async def user(place: int, chat: Chat) -> list[Turn]:
        await asyncio.sleep(place / len(chats) * min(1, tokens / TOKENS_A_SECOND))
        return [await turn(server, chat, tokens, text) for _ in range(repeats)]

    return await asyncio.gather(*(user(place, chat) for place, chat in enumerate(chats)))


async def cpu_ms(
    server: Server, chats: Sequence[Chat], tokens: int, repeats: int = 1, text: str = "Hello."
) -> float:
    """A turn's share of all that the process spent meanwhile, its timers and heartbeats included."""
    before = server.cpu_seconds()
    turns = [each for user in await together(server, chats, tokens, repeats, text) for each in user]
    spent = server.cpu_seconds() - before
    check(server, turns)
    return spent / len(turns) * 1000


async def new_chats(server: Server, count: int) -> list[Chat]:
    return [await server.new_chat() for _ in range(count)]


@dataclass(frozen=True)
class Crowd:
    first_token_ms: float
    first_token_p95_ms: float
    pace: float
    """Tokens a second, from the first token to the end of the stream."""
    cores: float
    peak_mb: float


async def crowd(server: Server, streams: int, tokens: int) -> Crowd:
    """Fills the server with streams. Each user then sends again, and that first token is the one timed."""

    async def user(place: int, chat: Chat) -> tuple[Turn, Turn]:
        await asyncio.sleep(place / streams * tokens / TOKENS_A_SECOND)
        return await turn(server, chat, tokens), await turn(server, chat, tokens - tokens * place // streams)

    chats = await new_chats(server, streams)
    before, began = server.cpu_seconds(), time.perf_counter()
    pairs = await asyncio.gather(*(user(place, chat) for place, chat in enumerate(chats)))
    cores = (server.cpu_seconds() - before) / (time.perf_counter() - began)
    check(server, [each for pair in pairs for each in pair])
    waits = sorted(second.first_token * 1000 for _, second in pairs if second.first_token)
    pace = median(
        (tokens - 1) / (first.seconds - first.first_token) for first, _ in pairs if first.first_token
    )
    return Crowd(median(waits), waits[len(waits) * 95 // 100], pace, cores, server.peak_mb())
