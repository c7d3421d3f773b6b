"""How reading grows with what is stored, at 1× and 10×: `python -m benchmarks.growth`.

It fills the audit trail to a million rows, a channel's history to 10,000 change sets and a chat to 20,000
turns, and times the routes that read them. A time is the median of five requests.
"""

import argparse
import json
import time
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from deskhand.storage.database import Database
from deskhand.storage.ledger_tables import change_items, change_sets
from deskhand.storage.tables import audit, chats, events, runs
from tests.support.model import scripted_model
from tests.support.server import serving
from tests.support.sizes import SIZES, stores

_START = 1e9
_ITEMS = 5


def _write(database_url, work):
    db = Database(database_url)
    with db.engine.begin() as connection:
        if db.is_sqlite:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        db.allow_long(connection)
        work(connection)
        if not db.is_sqlite:
            # PostgreSQL does this by itself, a minute later.
            connection.exec_driver_sql("ANALYZE")
    db.close()


def _numbers(first, end):
    """Returns a column of the numbers in a range, so that the database makes the rows itself."""
    series = sa.select(sa.literal(first, sa.Integer).label("n")).cte(recursive=True, nesting=True)
    return series.union_all(sa.select(series.c.n + 1).where(series.c.n + 1 < end)).c.n


def _named(prefix, number):
    return sa.literal(prefix) + sa.cast(number, sa.Text)


def _insert(connection, table, values, *where):
    columns = [each if isinstance(each, sa.ColumnElement) else sa.literal(each) for each in values.values()]
    connection.execute(sa.insert(table).from_select(list(values), sa.select(*columns).where(*where)))


def copy_turns(database_url, chat_id, turns):
    """Repeats a chat's first turn until the chat has `turns` of them."""

    def work(connection):
        first = connection.execute(sa.select(runs).filter_by(chat_id=chat_id, number=1)).one()._asdict()
        entries = [
            row._asdict() for row in connection.execute(sa.select(events).filter_by(run_id=first["id"]))
        ]
        had = connection.scalar(sa.select(chats.c.run_count).filter_by(id=chat_id))
        new_runs, new_entries = [], []
        for turn in range(had, turns):
            run_id, offset = f"{first['id']}_{turn}", turn * len(entries)
            own = {"id": run_id, "number": turn + 1, "message_id": run_id, "first_seq": offset + 1}
            new_runs.append(first | own)
            for entry in entries:
                data = entry["data"] | (
                    {"id": f"{entry['data']['id']}_{turn}"} if "id" in entry["data"] else {}
                )
                new_entries.append(entry | {"run_id": run_id, "seq": entry["seq"] + offset, "data": data})
        connection.execute(sa.insert(runs), new_runs)
        connection.execute(sa.insert(events), new_entries)
        connection.execute(sa.update(chats).filter_by(id=chat_id).values(run_count=turns))

    _write(database_url, work)


def fill_audit(connection, first, end):
    """A row a second: 200 users work in 50 channels, 20 rows to a chat and 100 to a change set."""
    n = _numbers(first, end)
    values = {"at": n + _START, "actor": _named("user-", n % 200), "action": "call", "environment": "sandbox"}
    values |= {"channel": _named("", 1001 + n % 50), "chat_id": _named("chat_", n // 20)}
    values |= {"change_id": _named("chg_", n // 100), "method": "GET", "outcome": "ok", "status": 200}
    _insert(connection, audit, values | {"path": _named("/v1/channels/1001/rules/", n)})


def fill_history(connection, first, end):
    """A change set an hour, of five rows each."""
    alike = {
        "chat_id": "gone",
        "kind": "edit",
        "title": "",
        "status": "applied",
        "digest": "",
        "size": _ITEMS,
    }
    alike |= {"ordered": False, "principal": {"user": "anna", "channels": None}, "approver": "ben"}
    alike |= {"environment": "sandbox", "channel": "1001", "channel_name": "Shop", "language": "en"}
    alike |= {"notes": [], "cautions": [], "also_read": [], "created_at": _START, "expires_at": _START}
    sets = {n: alike | {"id": f"chg_{n:016x}", "approved_at": _START + 3600 * n} for n in range(first, end)}
    connection.execute(sa.insert(change_sets), list(sets.values()))
    wanted = {"resource": "rules", "values": {"instruction": "Answer politely. " * 20}}
    items = [
        {"change_id": each["id"], "position": at, "status": "done", "action": "create", "resource": "rules"}
        | {"record_id": f"{n}-{at}", "plan": json.dumps({"label": f"Rule {n}/{at}", "wanted": wanted})}
        for n, each in sets.items()
        for at in range(_ITEMS)
    ]
    connection.execute(sa.insert(change_items), items)


def _span(start, seconds):
    since, until = (datetime.fromtimestamp(_START + each, UTC) for each in (start, start + seconds))
    return {"since": since.isoformat(), "until": until.isoformat()}


def reads(chat):
    """Gives each read's title, path, query, and the number of items that it must find."""
    yield "Audit: the newest page", "/v1/audit", {}, 100
    yield "Audit: one channel", "/v1/audit", {"channel": "1002"}, 100
    yield "Audit: one old hour", "/v1/audit", _span(1000, 3600), 100
    yield "Audit: one old chat", "/v1/audit", {"chat_id": "chat_7"}, 20
    yield "Audit: one old change set", "/v1/audit", {"change_id": "chg_7"}, 100
    yield "Audit: a person who did nothing", "/v1/audit", {"user": "nobody"}, 0
    yield "Audit: an outcome that never came", "/v1/audit", {"outcome": "blocked"}, 0
    history = "/v1/channels/1001/history"
    yield "History: the newest page", history, {}, 50
    yield "History: one day", history, _span(86400, 86400), 24
    yield "History: a person who changed nothing", history, {"user": "nobody"}, 0
    yield "History: one record, by ID", history, {"record": "432-2"}, 1
    yield "History: one record, by name", history, {"record": "Rule 432/2"}, 1
    yield "Chat: its last 50 turns", f"/v1/chats/{chat}", {"runs": 50}, 100
    yield "Chat: all of it", f"/v1/chats/{chat}", {}, None


def timed(user, path, query, count):
    times = []
    for _ in range(5):
        began = time.perf_counter()
        reply = user.get(path, params=query).raise_for_status()
        times.append(time.perf_counter() - began)
    found = reply.json().get("items", reply.json().get("messages"))
    assert count in (None, len(found)), (path, query, len(found))
    return median(times) * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, default=SIZES[0])
    options = parser.parse_args()
    found = {}
    with (
        TemporaryDirectory() as name,
        scripted_model() as model,
        stores(options.size) as settings,
        serving(Path(name), settings, model.env, fresh=True) as server,
    ):
        user, url = server.client(role="admin"), server.database_url
        chat = user.chat()
        user.say(chat, "What would a customer be told about refunds?")
        for had, scale in ((0, 1), (1, 10)):
            _write(url, lambda c: fill_audit(c, had * 100_000, scale * 100_000))  # noqa: B023
            _write(url, lambda c: fill_history(c, had * 1000, scale * 1000))  # noqa: B023
            copy_turns(url, chat, scale * 2000)
            for title, *request in reads(chat):
                found.setdefault(title, []).append(timed(user, *request))
    print(f"{options.size}. At 1×: 100,000 audit rows, 1,000 change sets and 2,000 turns.\n")
    print("| Read | 1× | 10× | Growth |\n|---|--:|--:|--:|")
    for title, (small, large) in found.items():
        print(f"| {title} | {small:.0f} ms | {large:.0f} ms | {large / small:.1f}× |")


if __name__ == "__main__":
    main()
