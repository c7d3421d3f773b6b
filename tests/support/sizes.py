"""The two sizes: SQLite, memory and a folder; or PostgreSQL, Redis and S3 from `scripts/services`."""

import os
import secrets
from contextlib import contextmanager

import psycopg
import pytest

from deskhand.storage.database import Database
from deskhand.storage.migrations import migrate
from tests.support.needs import SERVICES, missing

SIZES = ["one-process", "replicas"]
ALL_ON_REPLICAS = os.environ.get("DESKHAND_TEST_REPLICAS") == "1"
"""Gives every server that a test starts PostgreSQL, Redis and S3, where it would have had SQLite."""


def pytest_configure(config):
    config.addinivalue_line("markers", "one_process: needs a server on SQLite and a files folder")


def pytest_collection_modifyitems(config, items):
    """With `ALL_ON_REPLICAS`, leaves out the tests that ask for one process by a mark or a parameter."""

    def is_small(item):
        given = item.callspec.params.values() if hasattr(item, "callspec") else ()
        return item.get_closest_marker("one_process") or any(
            isinstance(v, str) and v == SIZES[0] for v in given
        )

    if ALL_ON_REPLICAS:
        config.hook.pytest_deselected(items=[item for item in items if is_small(item)])
        items[:] = [item for item in items if not is_small(item)]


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
