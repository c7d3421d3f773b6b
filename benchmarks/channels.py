"""One rule to many channels, beside a bare HTTP loop: `python -m benchmarks.channels [--channels 20 200]`.

A real server plans and applies the rule against an API with 20 ms of latency, while another user approves a
change of their own in the last of the channels. The model is scripted, and looks before it writes. The bare
loop sends the same requests in the same order, from its own process. It reads /proc, so needs Linux.
"""

import argparse
import asyncio
import json
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
import tiktoken

from benchmarks.importing import LATENCY, record
from benchmarks.measuring import Meter
from tests.changes.desk import running_desk
from tests.runtime.context.jobs import flat
from tests.support.model import calls, says, scripted_model
from tests.support.server import serving
from tests.support.sizes import SIZES, stores

RULES_IN_EACH = 20
RULE = {"title": "Holiday", "instruction": "Say that we are closed from 24 to 26 December."}
INSERT = "INSERT INTO api.rules (title, instruction) VALUES ('{title}', '{instruction}')"
LOOK = "SELECT count(DISTINCT _channel) FROM api.rules WHERE title LIKE '%holiday%'"


def bare_loops(url, channels, concurrency):
    """Returns the seconds to list each channel's rules, and to list them again and add one.

    An apply lists them again so that it never adds a rule twice, and its first channel goes alone.
    """

    async def run():
        async with aiohttp.ClientSession(url, raise_for_status=True) as http:
            token = (await (await http.post("/token")).json())["access_token"]
            http.headers["Authorization"] = f"Bearer {token}"

            async def timed(some, write):
                async def work(queue):
                    for channel in queue:
                        await (await http.get(f"/channels/{channel}/rules", params={"limit": 500})).json()
                        if write:
                            await (await http.post(f"/channels/{channel}/rules", json=RULE)).json()

                began, queue = time.perf_counter(), iter(some)
                await asyncio.gather(*(work(queue) for _ in range(concurrency)))
                return time.perf_counter() - began

            plan = await timed(channels, False)
            return {"plan": plan, "apply": await timed(channels[:1], True) + await timed(channels[1:], True)}

    return asyncio.run(run())


def filled(desk, prefix, count):
    channels = [f"{prefix}{number:04}" for number in range(count)]
    for channel in channels:
        for number in range(RULES_IN_EACH):
            desk.add(channel, **record(number))
    return channels


def proposed(user, chat, title):
    user.say(chat, "/change " + INSERT.format(**RULE | {"title": title}))
    return user.newest_change(chat)


def approve(user, change):
    user.ok("POST", f"/v1/changes/{change['id']}/approve", json={"digest": change["digest"]})


def measure(server, desk, model, channels):
    user, colleague, meter = server.client(), server.client(), Meter(server.process.pid)
    chat = user.chat(channels=channels)
    with meter.timing("plan"):
        user.say(chat, "/change " + INSERT.format(**RULE))
    change = user.newest_change(chat)
    with meter.timing("apply"):
        approve(user, change)
        user.events(chat)
    assert user.newest_change(chat)["counts"]["done"] == len(channels)

    theirs = colleague.chat(channels[-1])
    small, large = proposed(colleague, theirs, "Their own"), proposed(user, chat, "Second")
    approve(user, large)
    with meter.timing("colleague"):
        approve(colleague, small)
        colleague.events(theirs)
    sent_by_then = user.newest_change(chat)["counts"]["done"]
    user.events(chat)

    turns = [
        calls("query_tables", sql=LOOK),
        calls("propose_changes", sql=INSERT.format(**RULE | {"title": "Closed"})),
        says("I have proposed that rule for the selected channels. It is added once you approve it."),
    ]
    model.reset()
    model.script(*turns)
    chat = user.chat(channels=channels)
    user.say(chat, "Add a rule to these channels: we are closed from 24 to 26 December.")
    assert user.newest_change(chat)["counts"]["pending"] == len(channels)
    texts = [*map(flat, model.requests), *(json.dumps([each.parts, each.calls]) for each in turns)]
    tokens = sum(map(len, map(tiktoken.get_encoding("o200k_base").encode_ordinary, texts)))
    return {"meter": meter, "calls": len(model.requests), "tokens": tokens, "sent": sent_by_then}


def report(results, bare):
    print("| Channels | Step | Seconds | Server CPU | Bare loop |\n|---|---|---|---|---|")
    targets = []
    for count, result in results.items():
        wall, cpu = result["meter"].wall, result["meter"].cpu
        for step in ("plan", "apply"):
            print(f"| {count} | {step} | {wall[step]:.2f} | {cpu[step]:.2f} s | {bare[count][step]:.2f} |")
            targets.append(
                (f"{step.capitalize()} {count} channels ÷ bare loop", wall[step] / bare[count][step], 1.5)
            )
        print(f"| {count} | A colleague's approval meanwhile | {wall['colleague']:.2f} | | |")
        targets += [
            (f"Model calls, {count} channels", result["calls"], 3),
            (f"Tokens, {count} channels", result["tokens"], 10_000),
        ]
    (few, small), (many, large) = min(results.items()), max(results.items())
    targets.append((f"Tokens, {many} ÷ {few} channels", large["tokens"] / small["tokens"], 1.01))
    targets.append((f"Share of {many} channels sent when the colleague's ended", large["sent"] / many, 0.5))
    print("\n| Target | Measured | At most | |\n|---|---|---|---|")
    for name, figure, limit in targets:
        print(f"| {name} | {round(figure, 2):,g} | {limit:,g} | {'met' if figure <= limit else 'MISSED'} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channels", type=int, nargs="+", default=[20, 200])
    parser.add_argument("--concurrency", type=int, default=4, help="A pack's default is 4")
    parser.add_argument("--size", choices=SIZES, default=SIZES[0])
    options, results, bare = parser.parse_args(), {}, {}
    with TemporaryDirectory() as name, running_desk(LATENCY) as desk, scripted_model() as model:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            for count in options.channels:
                channels = filled(desk, f"bare{count}-", count)
                bare[count] = pool.submit(bare_loops, desk.url, channels, options.concurrency).result()
        pack = desk.pack(Path(name) / "pack", writes={"concurrency": options.concurrency})
        with (
            stores(options.size) as settings,
            serving(Path(name) / "server", settings, pack, model.env, fresh=True) as server,
        ):
            # The first job of a process pays for imports and connections.
            measure(server, desk, model, filled(desk, "warm", 2))
            for at, count in enumerate(options.channels, 1):
                results[count] = measure(server, desk, model, filled(desk, str(at), count))
    print(f"{options.size}, {options.concurrency} requests at once, {LATENCY * 1000:.0f} ms of latency\n")
    report(results, bare)


if __name__ == "__main__":
    main()
