"""The two sizes: SQLite, memory and a folder; or PostgreSQL, Redis and S3 from `scripts/services`."""

import secrets
from contextlib import contextmanager

import psycopg
import pytest

from deskhand.storage.database import Database
from deskhand.storage.migrations import migrate
from tests.support.needs import SERVICES, missing

SIZES = ["one-process", "replicas"]


@contextmanager
def stores(size):
    """The settings of empty stores of that size."""
    if size == "one-process":
        yield {}
        return
    if not (SERVICES / "settings").exists():
        missing("PostgreSQL, Redis and S3 are not running: run scripts/services start")
    lines = (SERVICES / "settings").read_text().splitlines()
    settings = dict(line.removeprefix("export ").split("=", 1) for line in lines)
    admin, name = settings["DESKHAND_DATABASE_URL"], f"test_{secrets.token_hex(6)}"
    try:
        connection = psycopg.connect(admin, autocommit=True)
    except psycopg.OperationalError:
        missing("PostgreSQL is not answering: run scripts/services start")
    with connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield settings | {
                "DESKHAND_DATABASE_URL": f"{admin.rsplit('/', 1)[0]}/{name}",
                "DESKHAND_SECRET_KEY": secrets.token_hex(20),
            }
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=SIZES)
def store_settings(request):
    with stores(request.param) as settings:
        yield settings


@pytest.fixture
async def db(store_settings, tmp_path):
    database = Database(store_settings.get("DESKHAND_DATABASE_URL", f"sqlite:///{tmp_path}/deskhand.db"))
    await migrate(database)
    yield database
    database.close()
