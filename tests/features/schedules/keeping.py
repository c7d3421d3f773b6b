"""Makes schedules, and moves their due times in the database so that no test waits for a clock."""

import time

import sqlalchemy as sa

from deskhand.storage import tables
from deskhand.storage.database import Database
from tests.support.client import eventually

LEAP_DAY = "0 9 29 2 *"


def sql(server, statement):
    db = Database(server.database_url)
    try:
        with db.engine.begin() as connection:
            result = connection.execute(statement)
            return result.all() if result.returns_rows else None
    finally:
        db.close()


def revoke_keys(server, user):
    sql(server, sa.update(tables.credentials).where(tables.credentials.c.owner == user).values(revoked_at=1))


class Kept:
    """One schedule. Unless it is given a time, it comes due only when a test says so."""

    def __init__(self, server, client, text="/diagnose", channels=("1001",), **fields):
        self.server, self.client = server, client
        body = {"text": text, "channels": channels, "cron": LEAP_DAY, "timezone": "Asia/Seoul"} | fields
        self.made = client.ok("POST", "/v1/schedules", json=body)
        self.id, self.path = self.made["id"], f"/v1/schedules/{self.made['id']}"

    @property
    def now(self):
        return self.client.ok("GET", self.path)

    @property
    def row(self):
        return sql(self.server, sa.select(tables.schedules).where(tables.schedules.c.id == self.id))[0]

    @property
    def runs(self):
        return sql(
            self.server, sa.select(tables.runs).where(tables.runs.c.input["schedule"].as_string() == self.id)
        )

    def store(self, **values):
        sql(self.server, sa.update(tables.schedules).where(tables.schedules.c.id == self.id).values(values))

    def edit(self, **fields):
        return self.client.ok("PATCH", self.path, json=fields)

    def run(self):
        """Runs it now, and returns the run's events."""
        started = self.client.ok("POST", f"{self.path}/run")
        return self.client.events(started["chat_id"])

    def come_due(self):
        """Returns its row once the run has ended. It needs no key, since the owner may have none left."""
        before = len(self.runs)
        self.store(next_at=time.time() - 1)
        eventually(lambda: len(runs := self.runs) > before and all(each.ended_at for each in runs))
        return self.row
