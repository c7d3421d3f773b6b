"""Kills the server again and again during an import: `python -m benchmarks.import_chaos [--seed N]`.

The API sometimes drops its reply after writing, and sometimes the request before. The seed fixes which rows
meet that and after how many records each kill comes; thread timing still varies. Exits 1 on any disagreement.
With `--size replicas`, two replicas share the stores of `scripts/services`, and the one that sends is killed.
"""

import argparse
import json
import queue
import random
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.changes.desk import Desk, running_desk
from tests.support.client import eventually
from tests.support.server import deployment
from tests.support.sizes import SIZES

CHANNEL = "1"


class ObservantDesk(Desk):
    """Knows which server called last, by its `User-Agent`."""

    async def handle(self, request):
        self.caller = request.headers["User-Agent"]
        return await super().handle(request)

    def pack(self, folder):
        setting = super().pack(folder)
        config = json.loads((folder / "pack.yaml").read_text())
        config["auth"]["headers"] = {"User-Agent": "${REPLICA}"}
        (folder / "pack.yaml").write_text(json.dumps(config))
        return setting


def items_of(user, change_id, **filters):
    found, after = [], {}
    while True:
        page = user.ok("GET", f"/v1/changes/{change_id}/items", params={"limit": 1000, **filters, **after})
        found += page["items"]
        if page["next"] is None:
            return found
        after = {"after": page["next"]}


def disagreements(items, records):
    """Where the ledger says something of the API that is not so. `unknown` says nothing."""
    stored = {str(record["id"]): record["title"] for record in records}
    titles = Counter(stored.values())
    done = [item for item in items if item["status"] == "done"]
    owned = {item["body"]["title"] for item in items if item["status"] in ("done", "unknown")}
    return {
        "duplicates": sum(count - 1 for count in titles.values()),
        "done, but not in the API under that ID": sum(
            stored.get(item["record_id"]) != item["body"]["title"] for item in done
        ),
        "in the API, but neither done nor unknown": len(titles.keys() - owned),
    }


def run(options, desk, servers):
    chance = random.Random(options.seed)
    titles = [f"문의 {number}" for number in range(options.rows)]
    faults = {title: chance.choices([None, "drop", "lose"], [0.975, 0.02, 0.005])[0] for title in titles}
    marks = sorted(chance.sample(range(1, options.rows * 95 // 100), options.kills), reverse=True)
    met, killed, armed = Counter(), queue.Queue(), threading.Event()

    def fault(write):
        """A kill falls while this write is on its way, so its reply and its neighbours' are lost."""
        if armed.is_set() and marks and write.number >= marks[-1]:
            armed.clear()
            marks.pop()
            [sender] = (each for each in servers if each.env["REPLICA"] == desk.caller)
            sender.process.kill()
            killed.put(sender)
        met[kind := faults.pop(write.body["title"], None)] += 1
        return kind

    desk.fault = fault
    user = servers[0].client()
    chat = user.chat(CHANNEL)
    user.upload(chat, "rules.csv", "title,instruction\n" + "".join(f"{title},안내\n" for title in titles))
    user.say(chat, "/import")
    change = user.newest_change(chat)
    path = f"/v1/changes/{change['id']}"
    user.ok("POST", f"{path}/approve", json={"digest": change["digest"]})
    kills = 0
    while marks:
        armed.set()
        try:
            server = killed.get(timeout=120)
        except queue.Empty:
            break
        server.process.wait()
        kills += 1
        server.start()
    eventually(lambda: user.ok("GET", path)["status"] != "applying", 600)

    items = items_of(user, change["id"])
    alone = disagreements(items, desk.records(CHANNEL))
    print(f"Seed {options.seed}, {options.rows:,} rows, {kills} kills, {options.size}")
    print(f"The API dropped {met['drop']} replies after writing, and {met['lose']} requests before")
    print(f"By itself: {dict(Counter(item['status'] for item in items))}")
    print(f"  settled by key: {sum(item['inferred'] for item in items)}; {alone}")

    if unknown := [item["index"] for item in items if item["status"] == "unknown"]:
        user.ok("POST", f"{path}/decide", json={"items": unknown, "decision": "resend"})
        user.ok("POST", f"{path}/resume", json={})
        eventually(lambda: user.ok("GET", path)["status"] != "applying", 600)
    items = items_of(user, change["id"])
    final = disagreements(items, desk.records(CHANNEL))
    print(f"After resending the {len(unknown)} unknown: {dict(Counter(item['status'] for item in items))}")
    print(f"  records in the API: {len(desk.records(CHANNEL)):,}; {final}")
    whole = desk.titles(CHANNEL) == sorted(titles) and all(item["status"] == "done" for item in items)
    return whole and kills == options.kills and not any([*alone.values(), *final.values()])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--size", choices=SIZES, default=SIZES[0])
    options, began = parser.parse_args(), time.monotonic()
    with TemporaryDirectory() as name, running_desk(0.02, ObservantDesk) as desk:
        settings = desk.pack(Path(name, "pack")) | {"DESKHAND_LEASE_SECONDS": "3"}
        with deployment(options.size, Path(name), settings) as servers:
            passed = run(options, desk, servers)
    print(f"{'Passed' if passed else 'FAILED'} in {time.monotonic() - began:.0f} s")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
