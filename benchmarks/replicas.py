"""What a turn costs the stores, and the same load on one replica and on two.

    python -m benchmarks.replicas [--streams 100] [--turns 40]

It starts a PostgreSQL, a Redis and an S3 of its own, and a scripted model that gives 50 tokens a second.
Statements are counted by `pg_stat_statements`, less what the idle processes make in the same time.
"""

import argparse
import asyncio
import os
import secrets
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import median

from .cluster.client import Client, Followed
from .cluster.deployment import Cluster, running
from .cluster.world import TOKENS_A_SECOND, answer, question

_IDLE_SECONDS = 15
_LONG = 200
_STATEMENTS = """
SELECT sum(calls)::float, (SELECT pg_snapshot_xmax(pg_current_snapshot())::text::float)
FROM pg_stat_statements WHERE query NOT LIKE '%pg_stat_statements%'
"""


@dataclass
class Cost:
    seconds: float = 0
    statements: float = 0
    write_commits: float = 0
    redis_commands: float = 0
    cpu_ms: float = 0


class Bench:
    def __init__(self, cluster: Cluster) -> None:
        self.idle = Cost(seconds=1)
        self._cluster = cluster

    async def _so_far(self) -> Cost:
        stores = self._cluster.stores
        ((statements, commits),) = await stores.sql(_STATEMENTS)
        called = await stores.ask_redis("INFO", "commandstats")
        ours = ("cmdstat_info", "cmdstat_hello", "cmdstat_client")
        commands = sum(each["calls"] for name, each in called.items() if not name.startswith(ours))
        stats = (Path(f"/proc/{each.process.pid}/stat") for each in self._cluster.replicas if each.process)
        ticks = sum(
            int(field) for stat in stats for field in stat.read_text().rpartition(")")[2].split()[11:13]
        )
        return Cost(time.monotonic(), statements, commits, commands, ticks * 1000 / os.sysconf("SC_CLK_TCK"))

    async def cost(self, work: Awaitable[object], turns: float) -> Cost:
        before = await self._so_far()
        await work
        seconds, *spent = (b - a for a, b in zip(astuple(before), astuple(await self._so_far()), strict=True))
        idling = (rate * seconds / self.idle.seconds for rate in astuple(self.idle)[1:])
        return Cost(seconds / turns, *(max(0, a - b) / turns for a, b in zip(spent, idling, strict=True)))

    async def users(self, count: int) -> list[tuple[dict[str, str], str]]:
        """Each with a key and a chat."""
        found = []
        for _ in range(count):
            headers = await self._cluster.key(secrets.token_hex(6))
            chat = await self._client(headers).ok("POST", "/v1/chats", {"channel": "c"})
            found.append((headers, chat["id"]))
        return found

    async def turns(
        self, users: list[tuple[dict[str, str], str]], tokens: int, *, read: bool = False, far: bool = False
    ) -> list[float]:
        """One turn each, begun evenly over the length of an answer. Returns their tokens a second.

        With `far`, it is sent to one replica and also followed from the other.
        """

        async def turn(place: int, headers: dict[str, str], chat: str) -> float:
            await asyncio.sleep(place / len(users) * tokens / TOKENS_A_SECOND)
            near, *others = self._cluster.replica_urls if far else [self._cluster.url]
            began, streams = time.monotonic(), [Followed()]
            message = {"id": secrets.token_hex(6), "text": question("n", tokens, "c" if read else None)}
            sending = asyncio.create_task(self._client(headers, near).follow(chat, streams[0], message))
            for url in others:
                while not streams[0].run:  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
                streams.append(await self._client(headers, url).follow(chat, Followed()))
            await sending
            if any((each.ending, each.text) != ("success", "".join(answer("n", tokens))) for each in streams):
                raise SystemExit(f"A wrong answer: {streams}")
            return tokens / (time.monotonic() - began)

        return await asyncio.gather(*(turn(place, *user) for place, user in enumerate(users)))

    def _client(self, headers: dict[str, str], url: str | None = None) -> Client:
        return Client(self._cluster.http, url or self._cluster.url, headers, silence=120)


@asynccontextmanager
async def _bench(replicas: int) -> AsyncIterator[Bench]:
    with tempfile.TemporaryDirectory() as folder:
        async with running(Path(folder), replicas, {}) as cluster:
            await cluster.stores.sql("CREATE EXTENSION pg_stat_statements")
            bench = Bench(cluster)
            await bench.turns(await bench.users(20), 5, read=True)
            bench.idle = await bench.cost(asyncio.sleep(_IDLE_SECONDS), _IDLE_SECONDS)
            yield bench


def _row(replicas: int, what: str, cost: Cost) -> None:
    print(
        f"| {replicas} | {what} | " + " | ".join(f"{each:.1f}" for each in astuple(cost)[1:]) + " |",
        flush=True,
    )


async def main(streams: int, turns: int) -> None:
    print("| Replicas | What | SQL statements | Write commits | Redis commands | Replicas' CPU, ms |")
    print("|---|---|---|---|---|---|")
    paces = []
    for replicas in (1, 2):
        async with _bench(replicas) as bench:
            _row(replicas, "An idle second", bench.idle)
            few, many = await bench.users(turns), await bench.users(streams)
            _row(replicas, "A 5-token turn", await bench.cost(bench.turns(few, 5), turns))
            _row(
                replicas,
                "The same, with one API read",
                await bench.cost(bench.turns(few, 5, read=True), turns),
            )
            crowd = asyncio.ensure_future(bench.turns(many, _LONG))
            _row(replicas, f"A {_LONG}-token turn, {streams} at once", await bench.cost(crowd, streams))
            paces.append(median(crowd.result()))
            if replicas > 1:
                cost = await bench.cost(bench.turns(few, _LONG, far=True), turns)
                _row(replicas, f"A {_LONG}-token turn, also read from the other replica", cost)
    print(f"\nTokens a second a stream, of {TOKENS_A_SECOND}, with {streams} at once (median):")
    print(f"{paces[0]:.1f} on one replica, {paces[1]:.1f} on two.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--streams", type=int, default=100)
    parser.add_argument("--turns", type=int, default=40)
    arguments = parser.parse_args()
    asyncio.run(main(arguments.streams, arguments.turns))
