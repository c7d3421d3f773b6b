"""Checks the database, Redis and the file store. It migrates nothing."""

import asyncio
from collections.abc import AsyncIterator

from redis.asyncio import Redis

from ...core.errors import SetupError
from ...core.text import new_id
from ...sessions.signals import refuse_cluster
from ...settings import Settings
from ...storage import replicas
from ...storage.migrations import revision_of, revisions
from ...stores import member_of, open_blobs, open_database
from .verdict import Note, Verdict, judge


async def check(settings: Settings) -> AsyncIterator[Verdict]:
    yield await judge("database", _database(settings), "Check DESKHAND_DATABASE_URL, and its user's rights.")
    yield await judge("redis", _redis(settings), "Check DESKHAND_REDIS_URL, and that Redis is running.")
    fix = "Make DESKHAND_DATA_DIR writable, and see that its disk has room."
    if settings.s3_bucket:
        fix = (
            "Check DESKHAND_S3_BUCKET and the AWS_* variables. The bucket must exist, and allow "
            "s3:ListBucket, s3:GetObject, s3:PutObject and s3:DeleteObject."
        )
    yield await judge("files", asyncio.to_thread(_files, settings), fix)


async def _database(settings: Settings) -> str:
    async with open_database(settings, upgrade=False) as db:
        revision = await db.read(revision_of)
        if revision != revisions()[-1]:
            raise Note(f"It answers, with schema {revision or 'none'}. A server migrates it when it starts.")
        if db.is_sqlite:
            return f"SQLite, schema {revision}."
        if await db.read(lambda c: c.exec_driver_sql("SHOW transaction_read_only").scalar()) == "on":
            raise SetupError("It is read-only. Point DESKHAND_DATABASE_URL at the primary.")
        others = await db.read(lambda connection: replicas.running(db, connection))
    replicas.require_alike(member_of(settings), others)
    return f"PostgreSQL, schema {revision}. Processes running on it: {len(others)}."


async def _redis(settings: Settings) -> str:
    if not settings.redis_url:
        if settings.database_url.startswith("postgres"):
            raise Note("Without DESKHAND_REDIS_URL, replicas poll each other and count rate limits apart.")
        return "Not needed by one process."
    await refuse_cluster(settings.redis_url)
    async with Redis.from_url(settings.redis_url, socket_connect_timeout=5, socket_timeout=5) as redis:
        # The queue needs scripts and a server that takes writes. A ping proves neither.
        await redis.eval("return redis.call('SET', KEYS[1], 1, 'PX', 1000)", 1, new_id("deskhand-doctor"))
        await redis.publish(new_id("deskhand-doctor"), "")
    return "It runs scripts, takes writes and publishes."


def _files(settings: Settings) -> str:
    blobs, key = open_blobs(settings), new_id("doctor")
    blobs.ping()
    blobs.put(key, key.encode())
    same = blobs.get(key) == key.encode()
    blobs.delete(key)
    if not same:
        raise SetupError("A file came back changed. Check what stands between this host and the store.")
    place = f"the bucket {settings.s3_bucket}" if settings.s3_bucket else settings.data_dir / "files"
    return f"Wrote, read and deleted a file in {place}."
