"""Whether a turn costs more in a long chat, or in a full database."""

import time
from statistics import mean

import sqlalchemy as sa

from deskhand.storage import tables
from deskhand.storage.database import Database

from .load import cpu_ms, new_chats
from .servers import Deskhand

_MESSAGE = "Please look at the rules for refunds again, and tell me what a customer would be told. " * 5
_USERS = 1000


async def long_chat(server: Deskhand, turns: int) -> list[tuple[str, float]]:
    """The mean over a stretch, since history grows to its budget and is then summarised, over and over."""
    chat, rows, done = await new_chats(server, 1), [], 0
    for end in (turns // 100, turns // 5, turns * 3 // 5, turns):
        rows.append(
            (
                f"Turns {done + 1:,} to {end:,} of one chat",
                await cpu_ms(server, chat, 1, end - done, _MESSAGE),
            )
        )
        done = end
    return rows


async def full_database(server: Deskhand, others: int) -> list[tuple[str, float]]:
    async def measure() -> float:
        chats = [await server.new_chat(f"user-{n}") for n in range(20)]
        return mean([await cpu_ms(server, [chat], 1, 5, _MESSAGE) for chat in chats])

    await measure()
    before = await measure()
    _fill(server.database_url, (await server.new_chat()).id, others)
    return [("Short chats, in a small database", before), (f"Beside {others:,} other chats", await measure())]


def _fill(database_url: str, template: str, count: int) -> None:
    """Each chat gets a run with its log entries. The users who are measured own their share of them."""
    db, now = Database(database_url), time.time()
    with db.engine.begin() as connection:
        # One transaction, in memory until it commits. Otherwise each row is a commit of its own.
        connection.exec_driver_sql("PRAGMA cache_size = -1000000")
        connection.exec_driver_sql("BEGIN")
        chat = (
            connection.execute(sa.select(tables.chats).where(tables.chats.c.id == template)).one()._asdict()
        )
        run = connection.execute(sa.select(tables.runs).limit(1)).one()._asdict()
        entries = [
            row._asdict() for row in connection.execute(sa.select(tables.events).filter_by(run_id=run["id"]))
        ]
        for first in range(0, count, 5000):
            copies = [
                (
                    f"chat_{n * 2654435761 % 2**32:08x}",
                    f"run_{n}",
                    {"owner": f"user-{n % _USERS}", "created_at": now},
                )
                for n in range(first, min(first + 5000, count))
            ]
            connection.execute(sa.insert(tables.chats), [chat | own | {"id": c} for c, _, own in copies])
            connection.execute(
                sa.insert(tables.runs), [run | own | {"id": r, "chat_id": c} for c, r, own in copies]
            )
            connection.execute(
                sa.insert(tables.events),
                [entry | {"chat_id": c, "run_id": r} for c, r, _ in copies for entry in entries],
            )
    db.close()
