"""Chats, imports and SQL statements on replicas behind nginx while their parts break. Exits 1 on a violation.

    python -m benchmarks.chaos [--faults 210] [--replicas 3] [--seed 1]
    python -m benchmarks.chaos --faults 1000 --replicas 2 --longest 1

It starts a PostgreSQL, a Redis and an S3 of its own, and a scripted model. Half of the jobs cover several
channels. The counts so far are kept in `progress.json`, beside the logs.
"""

import argparse
import asyncio
import json
import math
import random
import shutil
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from .cluster import invariants
from .cluster.client import PATIENCE_SECONDS, Client, Followed, Stuck
from .cluster.deployment import Cluster, running
from .cluster.faults import LEASE_SECONDS, BadExit, Fault, aim, inflict, schedule
from .cluster.users import JOBS, User

CHATTING = 3
SETTINGS = {
    "DESKHAND_LEASE_SECONDS": str(LEASE_SECONDS),
    "DESKHAND_DRAIN_SECONDS": "2",
    "DESKHAND_PING_SECONDS": "1",
}


class Storm:
    def __init__(self, cluster: Cluster, seed: int) -> None:
        self.users: list[User] = []
        self._cluster, self._seed = cluster, seed
        self._faults, self._during_writes = Counter[str](), Counter[str]()
        self._troubles: dict[str, list[str]] = {"clients stuck": [], "parts that did not stop or start": []}
        self._began, self._over = time.monotonic(), False

    async def play(self, faults: list[Fault], seconds: float = math.inf) -> None:
        """Inflicts the faults while the users work. It begins no fault after `seconds`."""
        cluster = self._cluster
        await cluster.stores.sql(invariants.WITNESS)
        async with asyncio.TaskGroup() as group:
            for number in range(CHATTING + len(JOBS)):
                # Half give a frozen replica up and resume elsewhere. The rest are still there when it wakes.
                name, silence = f"u{number}", 4 if number % 2 else 30
                client = Client(cluster.http, cluster.url, await cluster.key(name), silence)
                self.users.append(user := User(name, client, random.Random(f"{self._seed} {number}")))
                step = user.chat if number < CHATTING else partial(user.change, cluster.world)
                group.create_task(self._work(step, 0 if number < CHATTING else number))
            await self._inflict_all(faults, seconds)
            self._over = True

    def progress(self) -> dict[str, Any]:
        """Returns the counts that need no store, and so can be had in the middle of a fault."""
        writes = self._cluster.world.writes
        return {
            "seed": self._seed,
            "replicas": len(self._cluster.replicas),
            "seconds": round(time.monotonic() - self._began),
            "faults in all": self._faults.total(),
            "faults": self._faults,
            "faults during a write": self._during_writes,
            "jobs": Counter(job.kind for user in self.users for job in user.jobs),
            "writes that arrived": writes.total(),
            "writes that arrived again": writes.total() - len(writes),
            "violations": self._troubles,
        }

    async def report(self) -> dict[str, Any]:
        cluster, users = self._cluster, self.users
        violations = self._troubles | await invariants.violations(cluster, users)
        lines = [line for replica in cluster.replicas for line in replica.log.read_text().splitlines()]
        logged = [json.loads(line) for line in lines if line.startswith("{") and line.endswith("}")]
        messages = [message.seen for user in users for message in user.messages]
        streams = messages + [each for user in users for job in user.jobs for each in job.applies]
        items = (
            "SELECT status || CASE WHEN inferred THEN ', inferred' ELSE '' END, count(*) FROM change_items"
        )
        approved = "WHERE change_id IN (SELECT id FROM change_sets WHERE approver IS NOT NULL)"
        return {name: value for name, value in self.progress().items() if name != "violations"} | {
            "messages by ending": Counter(seen.ending for seen in messages),
            "streams resumed": sum(seen.resumes > 0 for seen in streams),
            "streams told to reconnect": sum(seen.told_to_reconnect > 0 for seen in streams),
            "streams told to wait": sum(seen.told_to_wait > 0 for seen in streams),
            "items": dict(await cluster.stores.sql(f"{items} {approved} GROUP BY 1")),
            "attempts by outcome": Counter(line["outcome"] for line in logged if line["message"] == "run"),
            "errors logged": Counter(line["message"][:80] for line in logged if line["level"] == "error"),
            "violations": violations,
        }

    async def _work(self, step: Callable[[int], Awaitable[None]], first: int) -> None:
        """Takes one step after another. A step that is stuck is a violation, and the user goes on."""
        for number in count(first):
            try:
                await step(number)
            except Stuck as why:
                self._troubles["clients stuck"].append(str(why))
                await asyncio.sleep(1)
            if self._over:
                return

    async def _inflict_all(self, faults: list[Fault], seconds: float) -> None:
        """Faults overlap, but never two on one part, and some client hears something between any two."""
        parts: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        heard = self._heard()
        async with asyncio.TaskGroup() as group:
            for fault in faults:
                await parts[fault.part].acquire()
                silent_since = time.monotonic()
                while self._heard() == heard:
                    if time.monotonic() - silent_since > PATIENCE_SECONDS:
                        self._troubles["clients stuck"].append("Nobody hears anything, so the faults end.")
                        return
                    await asyncio.sleep(0.05)
                if time.monotonic() - self._began > seconds:
                    return
                heard = self._heard()
                self._faults[fault.kind] += 1
                self._tell(fault, len(faults))
                task = group.create_task(self._inflict(fault))
                task.add_done_callback(lambda _, lock=parts[fault.part]: lock.release())
                await asyncio.sleep(fault.pause)

    async def _inflict(self, fault: Fault) -> None:
        self._during_writes[fault.kind] += await aim(self._cluster, fault)
        try:
            await inflict(self._cluster, fault)
        except (BadExit, RuntimeError, TimeoutError) as error:
            self._troubles["parts that did not stop or start"].append(f"{fault}: {error!r}")

    def _heard(self) -> list[str | None]:
        """Returns where each user's newest streams have got to."""
        newest: list[Followed] = [message.seen for user in self.users for message in user.messages[-1:]]
        newest += [seen for user in self.users for job in user.jobs[-1:] for seen in job.applies[-1:]]
        return [seen.last_id for seen in newest if seen.last_id]

    def _tell(self, fault: Fault, total: int) -> None:
        now = self.progress()
        (self._cluster.folder / "progress.json").write_text(json.dumps(now, indent=2))
        print(
            f"{now['faults in all']}/{total} at {now['seconds']} s, {fault.kind}: {fault.part}. "
            f"{now['jobs'].total()} jobs, {now['writes that arrived']} writes, "
            f"{now['writes that arrived again']} doubled, {sum(map(len, self._troubles.values()))} troubles",
            file=sys.stderr,
        )


async def main(folder: Path, options: argparse.Namespace) -> bool:
    faults = schedule(options.seed, options.faults, options.replicas, options.longest)
    async with running(folder, options.replicas, SETTINGS, forked=True) as cluster:
        storm = Storm(cluster, options.seed)
        await storm.play(faults, options.minutes * 60)
        found = await storm.report()
    print(json.dumps(found, indent=2, ensure_ascii=False))
    return not any(found["violations"].values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--faults", type=int, default=210)
    parser.add_argument("--replicas", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--longest", type=float, default=4, help="the most seconds that a part stays away")
    parser.add_argument(
        "--minutes", type=float, default=math.inf, help="after this long, check what has been done so far"
    )
    parser.add_argument(
        "--keep", action="store_true", help="keep the logs and the stores after a sound run too"
    )
    arguments = parser.parse_args()
    home = Path(tempfile.mkdtemp(prefix="deskhand-chaos-"))
    print(f"The logs are in {home}", file=sys.stderr)
    sound = asyncio.run(main(home, arguments))
    if sound and not arguments.keep:
        shutil.rmtree(home)
    sys.exit(not sound)
