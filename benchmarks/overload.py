"""More streams than one process can serve: `python -m benchmarks.overload [--streams 1000]`.

Each stream is another user's answer of 200 tokens from a mock model. They arrive over ten seconds, and then
all at once, beside five chats that were running before. A refused user does not try again. Needs Linux.
"""

import argparse
import asyncio
import gc
import json
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import aiohttp
import uvloop

from benchmarks.serving import load
from benchmarks.serving.model import TOKENS_A_SECOND
from benchmarks.serving.servers import Deskhand, Model

_TOKENS = 200
_RUNNING = 5
_ALLOWED_MS = 50


async def arrive(server, chats, running, seconds):
    """Returns the turns of `chats`, which start evenly over `seconds`, and those of the running chats."""

    async def user(place, chat):
        await asyncio.sleep(0.5 + place / len(chats) * seconds)
        return await load.turn(server, chat, _TOKENS)

    earlier = (load.turn(server, chat, (seconds + 4) * TOKENS_A_SECOND) for chat in running)
    return await asyncio.gather(
        asyncio.gather(*(user(place, chat) for place, chat in enumerate(chats))), asyncio.gather(*earlier)
    )


def spread(seconds):
    if len(seconds) < 2:
        return "-"
    return f"{median(seconds) * 1000:,.0f} ms, {quantiles(seconds, n=20)[-1] * 1000:,.0f} ms"


async def measure(server, model, streams):
    direct = median([(await load.turn(model, await model.new_chat(), 1)).first_token for _ in range(50)])
    chats, running = await load.new_chats(server, streams), await load.new_chats(server, _RUNNING)
    await load.cpu_ms(server, running, 5, 3)
    print(
        "| Arrivals | Served | Refused | Added to the first token: median, 95th percentile "
        "| Time to a refusal | Tokens/s a stream, of 50 | Longest gap in a running chat |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    added = {}
    for title, seconds in (("Over ten seconds", 10), ("In one burst", 0)):
        turns, earlier = await arrive(server, chats, running, seconds)
        served = [each for each in turns if each.status == 200]
        refused = [each for each in turns if each.status != 200]
        load.check(server, [*served, *earlier])
        assert all(json.loads(each.body)["code"] == "overloaded" for each in refused)
        added[seconds] = [each.first_token - direct for each in served]
        pace = median((_TOKENS - 1) / (each.seconds - each.first_token) for each in served)
        waits = f"{spread(added[seconds])} | {spread([each.seconds for each in refused])}"
        gap = max(each.longest_gap for each in earlier) * 1000
        print(
            f"| {title} | {len(served)} | {len(refused)} | {waits} | {pace:.1f} | {gap:,.0f} ms |", flush=True
        )
    outcome = "met" if median(added[10]) * 1000 <= _ALLOWED_MS else "MISSED"
    print(f"\nAt most {_ALLOWED_MS} ms at the median, for those served over ten seconds: {outcome}.")
    print(f"The server's memory peaked at {server.peak_mb():.0f} MB.")


async def run(options, folder):
    settings = {"DESKHAND_CAPACITY": options.capacity} if options.capacity else {}
    async with (
        aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as http,
        Model(folder / "model").running(http) as model,
        Deskhand(folder / "deskhand", model.url, **settings).running(http) as server,
    ):
        await measure(server, model, options.streams)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=1000)
    parser.add_argument("--capacity", help="The server's DESKHAND_CAPACITY, in place of the default")
    options = parser.parse_args()
    # This process's own pauses would count as the server's.
    gc.disable()
    with TemporaryDirectory() as folder:
        uvloop.run(run(options, Path(folder)))


if __name__ == "__main__":
    main()
