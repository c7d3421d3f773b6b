"""Blobs, credentials and migrations, on both sizes."""

import asyncio
import io
import secrets

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from deskhand.core.errors import NotFound, SetupError, Unavailable
from deskhand.core.identity import Principal
from deskhand.storage import tables
from deskhand.storage.blobs import FolderBlobs, S3Blobs
from deskhand.storage.credentials import Credentials
from deskhand.storage.database import Database
from deskhand.storage.migrations import metadata, migrate


@pytest.fixture
def blobs(store_settings, tmp_path, monkeypatch):
    for name, value in store_settings.items():
        monkeypatch.setenv(name, value)
    return (
        S3Blobs(store_settings["DESKHAND_S3_BUCKET"]) if store_settings else FolderBlobs(tmp_path / "files")
    )


def test_a_body_comes_back_whole_until_it_is_deleted(blobs):
    key, data = secrets.token_hex(8), secrets.token_bytes(300_000)
    blobs.ping()
    blobs.put(key, data)
    assert blobs.get(key) == data
    blobs.delete(key)
    blobs.delete(key)
    with pytest.raises(NotFound):
        blobs.get(key)


def test_a_body_is_read_by_range_and_a_folder_is_deleted_alone(blobs):
    folder = f"readings/{secrets.token_hex(8)}"
    blobs.put(f"{folder}/a", io.BytesIO(b"0123456789"))
    blobs.put(f"{folder}0/empty", b"")
    ranges = [(0, None), (7, None), (2, 3), (8, 99), (10, 1)]
    found = [b"".join(blobs.chunks(f"{folder}/a", *each)) for each in ranges]
    assert found == [b"0123456789", b"789", b"234", b"89", b""]
    blobs.delete_folder(folder)
    blobs.delete_folder(folder)
    with pytest.raises(NotFound):
        list(blobs.chunks(f"{folder}/a"))
    assert b"".join(blobs.chunks(f"{folder}0/empty")) == b""


def test_a_store_that_is_gone_says_so(blobs, store_settings, tmp_path):
    if store_settings:
        blobs = S3Blobs("no-such-bucket")
    else:
        (tmp_path / "files").rmdir()
    with pytest.raises(Unavailable):
        blobs.ping()


async def test_a_key_is_stored_only_as_a_hash(db):
    principal = Principal(user="anna", channels=frozenset({"1"}))
    key = await Credentials(db).issue("key", principal)
    assert await Credentials(db).verify("key", key) == principal
    assert await Credentials(db).verify("session", key) is None
    assert key[3:] not in str(await db.read(lambda c: c.execute(sa.select(tables.credentials)).all()))


async def test_the_migrations_reproduce_the_schema(db):
    assert await db.read(lambda c: compare_metadata(MigrationContext.configure(c), metadata)) == []


async def test_replicas_that_start_together_migrate_once(store_settings, tmp_path):
    url = store_settings.get("DESKHAND_DATABASE_URL", f"sqlite:///{tmp_path}/new.db")
    replicas = [Database(url) for _ in range(4)]
    try:
        await asyncio.gather(*map(migrate, replicas))
        assert (
            await replicas[0].read(lambda c: c.scalar(sa.text("SELECT count(*) FROM alembic_version"))) == 1
        )
    finally:
        for replica in replicas:
            replica.close()


async def test_a_database_from_a_newer_release_is_left_alone(db):
    await db.write(lambda c: c.execute(sa.text("UPDATE alembic_version SET version_num = '9999'")))
    with pytest.raises(SetupError, match="newer Deskhand"):
        await migrate(db)
