"""Chats and imports on three replicas behind nginx while their parts break. Exits with 1 on any violation.

    python -m benchmarks.chaos [--faults 210] [--seed 1]

It starts a PostgreSQL, a Redis and an S3 of its own, and a scripted model.
"""

import argparse
import asyncio
import json
import random
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Awaitable
from pathlib import Path
from typing import Any

from .cluster import invariants
from .cluster.client import PATIENCE_SECONDS, Client, Stuck
from .cluster.deployment import Cluster, running
from .cluster.faults import LEASE_SECONDS, Fault, inflict, schedule
from .cluster.users import User

REPLICAS, CHATTING, IMPORTING = 3, 6, 3
SETTINGS = {
    "DESKHAND_LEASE_SECONDS": str(LEASE_SECONDS),
    "DESKHAND_DRAIN_SECONDS": "2",
    "DESKHAND_PING_SECONDS": "1",
}


async def play(cluster: Cluster, seed: int, count: int) -> tuple[list[User], list[str]]:
    """Returns the users with all that they saw, and why any of them gave up."""
    await cluster.stores.sql(invariants.WITNESS)
    users, stuck, done = [], list[str](), asyncio.Event()
    for number in range(CHATTING + IMPORTING):
        # Half give a frozen replica up and resume elsewhere. The others are still there when it wakes.
        client = Client(cluster.http, cluster.url, await cluster.key(f"u{number}"), 4 if number % 2 else 30)
        users.append(User(f"u{number}", client, random.Random(f"{seed} {number}")))

    async def until_stuck(work: Awaitable[None]) -> None:
        try:
            await work
        except Stuck as why:
            stuck.append(str(why))

    async with asyncio.TaskGroup() as group:
        for number, user in enumerate(users):
            group.create_task(until_stuck(user.chat(done) if number < CHATTING else user.import_sheets(done)))
        await _storm(cluster, schedule(seed, count, REPLICAS), users)
        done.set()
    return users, stuck


async def _storm(cluster: Cluster, faults: list[Fault], users: list[User]) -> None:
    """Faults overlap, but never two on one part, and each waits until some client has heard something."""
    parts: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def heard() -> int:
        return sum(len(message.seen.event_ids) for user in users for message in user.messages)

    async with asyncio.TaskGroup() as group:
        for number, fault in enumerate(faults, 1):
            await parts[fault.part].acquire()
            before = heard()
            async with asyncio.timeout(PATIENCE_SECONDS):
                while heard() == before:  # noqa: ASYNC110
                    await asyncio.sleep(0.05)
            print(f"{number}/{len(faults)} {fault.kind}: {fault.part}", file=sys.stderr)
            task = group.create_task(inflict(cluster, fault))
            task.add_done_callback(lambda _, lock=parts[fault.part]: lock.release())
            await asyncio.sleep(fault.pause)


async def report(cluster: Cluster, users: list[User], stuck: list[str]) -> dict[str, Any]:
    violations = {"clients stuck": stuck} | await invariants.violations(cluster, users)
    lines = [line for replica in cluster.replicas for line in replica.log.read_text().splitlines()]
    logged = [json.loads(line) for line in lines if line.startswith("{") and line.endswith("}")]
    messages = [message.seen for user in users for message in user.messages]
    streams = messages + [each for user in users for work in user.imports for each in work.applies]
    items = "SELECT status || CASE WHEN inferred THEN ', inferred' ELSE '' END, count(*) FROM change_items"
    approved = "WHERE change_id IN (SELECT id FROM change_sets WHERE approver IS NOT NULL)"
    return {
        "messages by ending": Counter(seen.ending for seen in messages),
        "streams resumed": sum(seen.resumes > 0 for seen in streams),
        "streams told to reconnect": sum(seen.told_to_reconnect > 0 for seen in streams),
        "imports": sum(len(user.imports) for user in users),
        "items": dict(await cluster.stores.sql(f"{items} {approved} GROUP BY 1")),
        "attempts by outcome": Counter(line["outcome"] for line in logged if line["message"] == "run"),
        "errors logged": Counter(line["message"][:80] for line in logged if line["level"] == "error"),
        "violations": violations,
    }


async def main(folder: Path, seed: int, count: int) -> bool:
    async with running(folder, REPLICAS, SETTINGS) as cluster:
        found = await report(cluster, *await play(cluster, seed, count))
    faults = Counter(fault.kind for fault in schedule(seed, count, REPLICAS))
    print(json.dumps({"seed": seed, "faults": faults} | found, indent=2, ensure_ascii=False))
    return not any(found["violations"].values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--faults", type=int, default=210)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--keep", action="store_true", help="keep the logs and the stores after a sound run too"
    )
    arguments = parser.parse_args()
    home = Path(tempfile.mkdtemp(prefix="deskhand-chaos-"))
    print(f"The logs are in {home}", file=sys.stderr)
    sound = asyncio.run(main(home, arguments.seed, arguments.faults))
    if sound and not arguments.keep:
        shutil.rmtree(home)
    sys.exit(not sound)
