"""The names that SQL reserves here, and how any other name is written in it."""

import sqlite3
from contextlib import closing
from functools import lru_cache

API = "api"
"""The schema that holds a table for each resource."""
ROW, HIDDEN, CHANNEL = "_row", "_hidden", "_channel"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@lru_cache(4096)
def spelled(name: str) -> str:
    """Returns a name in quotes only if it needs them."""
    if name.isidentifier():
        with closing(sqlite3.connect(":memory:")) as db:
            try:
                # SQLite alone knows which words it reserves.
                if db.execute(f"SELECT {name} FROM (SELECT 7 AS {quoted(name)})").fetchone() == (7,):
                    return name
            except sqlite3.Error:
                pass
    return quoted(name)


def free_name(wanted: str, taken: set[str]) -> str:
    name, number = wanted, 1
    while name.casefold() in taken:
        number += 1
        name = f"{wanted}_{number}"
    taken.add(name.casefold())
    return name
