"""The CPU time of a history page among 10,000 change sets of one channel: `python -m benchmarks.history`."""

import asyncio
import json
import time
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from deskhand.changes.history.search import Filter
from deskhand.changes.history.service import History
from deskhand.packs.loader import load_pack
from deskhand.storage.database import Database
from deskhand.storage.ledger_tables import change_items, change_sets
from deskhand.storage.migrations import migrate
from tests.support.sandbox import CHANNEL_PACK, caller_in

SETS, ITEMS = 10_000, 5
FILTERS = {
    "The newest page": Filter(),
    "One day": Filter(since=1e9 + 86400 * 100, until=1e9 + 86400 * 101),
    "A person who changed nothing": Filter(user="nobody"),
    "One record": Filter(record="Rule 4321/2"),
}


def fill(connection):
    alike = {"chat_id": "gone", "kind": "edit", "title": "", "status": "applied", "digest": "", "size": ITEMS}
    alike |= {"ordered": False, "principal": {"user": "anna", "channels": None}, "approver": "ben"}
    alike |= {"environment": "sandbox", "channel": "1001", "channel_name": "Shop", "language": "en"}
    alike |= {"notes": [], "cautions": [], "also_read": [], "created_at": 1e9, "expires_at": 1e9}
    sets = [alike | {"id": f"chg_{n:016x}", "approved_at": 1e9 + 3600 * n} for n in range(SETS)]
    connection.execute(sa.insert(change_sets), sets)
    wanted = {"resource": "rules", "values": {"instruction": "Answer politely. " * 20}}
    items = [
        {"change_id": each["id"], "position": at, "status": "done", "action": "create", "resource": "rules"}
        | {"record_id": f"{n}-{at}", "plan": json.dumps({"label": f"Rule {n}/{at}", "wanted": wanted})}
        for n, each in enumerate(sets)
        for at in range(ITEMS)
    ]
    connection.execute(sa.insert(change_items), items)


async def main():
    pack = load_pack(
        CHANNEL_PACK, {"DESKHAND_SANDBOX_URL": "http://127.0.0.1", "DESKHAND_SANDBOX_SECRET": "x"}
    )
    with TemporaryDirectory() as folder:
        await migrate(db := Database(f"sqlite:///{folder}/history.db"))
        await db.write(fill)
        history = History(db, pack, None, None)
        print("| Filter | Entries | CPU ms |\n|---|---|---|")
        for name, wanted in FILTERS.items():
            began = time.process_time()
            found, _ = await history.find(caller_in(1001), ["1001"], wanted, "en", 50)
            print(f"| {name} | {len(found)} | {(time.process_time() - began) * 1000:.0f} |")
        db.close()


if __name__ == "__main__":
    asyncio.run(main())
