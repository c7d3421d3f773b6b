"""Times Deskhand beside its peers, on Linux: `python -m benchmarks.serving`. It prints Markdown."""

import argparse
import asyncio
import os
import platform
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import aiohttp
import uvloop

from . import chart, growth, load
from .servers import Deskhand, Model, Server, peers

ROOT = Path(__file__).parents[2]
PARTS = ("cpu", "streams", "growth", "start")
# Tokens, chats at once, turns of each, and rounds. The short case is close, and so needs more rounds.
_CASES = {
    "200 tokens, 20 at once": (200, 20, 1, 3),
    "200 tokens, alone": (200, 1, 1, 3),
    "5 tokens, 4 at once": (5, 4, 10, 21),
}
_STARTS = 3
_STREAMS, _STREAM_TOKENS = 200, 400


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (header, ["---", *["--:"] * (len(header) - 1)], *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


async def warm(server: Server) -> None:
    await load.cpu_ms(server, await load.new_chats(server, 4), 5, 3)


async def cpu(http: aiohttp.ClientSession, servers: list[Server]) -> str:
    """Returns the chart. Rounds are interleaved, so that a slow minute falls on every server alike."""
    samples: dict[tuple[str, str], list[float]] = defaultdict(list)
    async with AsyncExitStack() as stack:
        for server in servers:
            await warm(await stack.enter_async_context(server.running(http)))
        for case, (tokens, at_once, turns, rounds) in _CASES.items():
            for _ in range(rounds):
                # One stream leaves a core nearly idle, so that case runs on all servers at the same time.
                for group in [servers] if at_once == 1 else [[server] for server in servers]:
                    work = [load.cpu_ms(s, await load.new_chats(s, at_once), tokens, turns) for s in group]
                    for server, spent in zip(group, await asyncio.gather(*work), strict=True):
                        samples[case, server.name].append(spent)
    found = {case: {s.name: median(samples[case, s.name]) for s in servers} for case in _CASES}
    ours, *rivals = (server.name for server in servers[:4])
    rows = [[s.name, *(f"{found[case][s.name]:.1f} ms" for case in _CASES)] for s in servers]
    ratios = (min(each[name] for name in rivals) / each[ours] for each in found.values())
    table(["CPU a turn", *_CASES], [*rows, ["Best peer ÷ Deskhand", *(f"{ratio:.2f}×" for ratio in ratios)]])
    return chart.bars({f"CPU a turn: {case}": found[case] for case in _CASES}, ours)


async def streams(http: aiohttp.ClientSession, model: Model, servers: list[Server]) -> None:
    direct = (
        median([(await load.turn(model, await model.new_chat(), 1)).first_token for _ in range(50)]) * 1000
    )
    rows = []
    for server in servers:
        async with server.running(http):
            await warm(server)
            crowd = await load.crowd(server, _STREAMS, _STREAM_TOKENS)
        waits = (f"{wait - direct:,.0f} ms" for wait in (crowd.first_token_ms, crowd.first_token_p95_ms))
        rows.append(
            [server.name, f"{crowd.pace:.1f}", *waits, f"{crowd.cores:.0%}", f"{crowd.peak_mb:.0f} MB"]
        )
    header = [
        "Tokens/s a stream",
        "Added to first token, median",
        "95th percentile",
        "Of a core",
        "Peak memory",
    ]
    table([f"{_STREAMS} streams", *header], rows)


async def grow(http: aiohttp.ClientSession, server: Deskhand) -> None:
    async with server.running(http):
        await warm(server)
        rows = [*await growth.long_chat(server, 600), *await growth.full_database(server, 100_000)]
    table(["Deskhand, one-token answers", "CPU a turn"], [[name, f"{ms:.1f} ms"] for name, ms in rows])


async def start(http: aiohttp.ClientSession, folder: Path, model_url: str) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    for round_ in range(_STARTS):
        server = Deskhand(folder / f"start-{round_}", model_url)
        for case in ("`serve`, on an empty data folder", "`serve`, again"):
            async with server.running(http):
                times[case].append(server.start_seconds)
        times["`deskhand --help`"].append(_help_seconds())
    table(["Start-up", "Ready in"], [[case, f"{median(each):.2f} s"] for case, each in times.items()])


def _help_seconds() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "deskhand", "--help"], check=True, capture_output=True)
    return time.perf_counter() - began


async def run(options: argparse.Namespace, folder: Path) -> None:
    parts = options.only or PARTS
    connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(total=300)
    async with aiohttp.ClientSession(connector=connector, timeout=timeout) as http:
        model = Model(folder / "model")
        async with model.running(http):
            # The peers refuse nothing, so Deskhand must take every stream too.
            servers: list[Server] = [Deskhand(folder / "deskhand", model.url, DESKHAND_CAPACITY="2000")]
            if {"cpu", "streams"}.intersection(parts):
                servers += peers(options.peers.absolute(), folder, model.url)
            if "cpu" in parts:
                options.chart.write_text(await cpu(http, servers))
            if "streams" in parts:
                await streams(http, model, [*servers[:4], servers[-1]])
            if "growth" in parts:
                await grow(http, Deskhand(folder / "growth", model.url))
            if "start" in parts:
                await start(http, folder, model.url)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.serving", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS)
    parser.add_argument("--peers", type=Path, default=ROOT / "build/peers", help="the peers' environment")
    parser.add_argument("--chart", type=Path, default=ROOT / "docs/images/cpu.svg")
    options = parser.parse_args()
    machine = f"{os.cpu_count()} cores ({platform.machine()}), CPython {platform.python_version()}"
    print(f"{machine}, load average {os.getloadavg()[0]:.1f} at the start.\n", flush=True)
    with TemporaryDirectory() as folder:
        uvloop.run(run(options, Path(folder)))


if __name__ == "__main__":
    main()
