"""A PostgreSQL, a Redis and an S3 that nothing else uses."""

import asyncio
import os
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

import boto3
import psycopg
from botocore.config import Config
from redis.asyncio import Redis

from .programs import Program, find, free_port

_BUCKET, _KEY, _SECRET = "deskhand", "dev", "devsecret"


class Stores:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        postgres, self._redis_port, self._s3_port = free_port(), free_port(), free_port()
        self.database_url = f"postgresql://deskhand@127.0.0.1:{postgres}/postgres"
        # PostgreSQL refuses to run as root.
        self._user: dict[str, Any] = {"user": "nobody"} if os.getuid() == 0 else {}
        self.postgres = Program(
            [find("postgres"), "-D", "pg", "-p", postgres, "-h", "127.0.0.1", "-k", "",
             "-c", "shared_preload_libraries=pg_stat_statements"],
            folder / "postgres.log", lambda: self.sql("SELECT 1"), **self._user,
        )  # fmt: skip
        self.redis = Program(
            [find("redis-server"), "--port", self._redis_port, "--bind", "127.0.0.1", "--save", ""],
            folder / "redis.log", lambda: self.ask_redis("PING"),
        )  # fmt: skip
        self._s3 = Program(
            [find("weed"), "server", "-dir=s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
             "-master.telemetry=false", f"-master.port={free_port()}", f"-volume.port={free_port()}",
             "-filer", f"-filer.port={free_port()}",
             "-s3", f"-s3.port={self._s3_port}", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=64",
             "-volume.max=50", "-filer.localSocket=f.sock", "-s3.localSocket=s.sock"],
            folder / "s3.log", lambda: asyncio.to_thread(self._make_bucket),
            {"AWS_ACCESS_KEY_ID": _KEY, "AWS_SECRET_ACCESS_KEY": _SECRET},
        )  # fmt: skip
        self.s3_link = Link(self._s3_port)
        self._client = boto3.Session(_KEY, _SECRET, region_name="us-east-1").client(
            "s3",
            endpoint_url=f"http://127.0.0.1:{self._s3_port}",
            config=Config(proxies={}, retries={"max_attempts": 0}),
        )

    @property
    def env(self) -> dict[str, str]:
        return {
            "DESKHAND_DATABASE_URL": self.database_url,
            "DESKHAND_REDIS_URL": f"redis://127.0.0.1:{self._redis_port}",
            "DESKHAND_S3_BUCKET": _BUCKET,
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.s3_link.port}",
            "AWS_ACCESS_KEY_ID": _KEY,
            "AWS_SECRET_ACCESS_KEY": _SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    async def start_s3(self) -> None:
        """The slowest to start, and no replica needs it for that."""
        (self._folder / "s3").mkdir()
        await self._s3.start()
        await self.s3_link.open()

    async def start_others(self) -> None:
        (self._folder / "pg").mkdir(0o700)
        if self._user:
            self._folder.chmod(0o755)
            shutil.chown(self._folder / "pg", **self._user)
        command = [
            find("initdb"),
            "-D",
            "pg",
            "-U",
            "deskhand",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        ]
        await asyncio.to_thread(
            subprocess.run, command, cwd=self._folder, check=True, stdout=subprocess.DEVNULL, **self._user
        )
        await asyncio.gather(self.postgres.start(), self.redis.start())

    async def stop(self) -> None:
        self.s3_link.cut()
        await asyncio.gather(self.postgres.stop(signal.SIGQUIT), self.redis.stop(), self._s3.stop())

    async def sql(self, statement: str) -> list[tuple[Any, ...]]:
        async with await psycopg.AsyncConnection.connect(self.database_url, autocommit=True) as connection:
            cursor = await connection.execute(statement.encode())
            return await cursor.fetchall() if cursor.description else []

    async def ask_redis(self, *command: str) -> Any:
        async with Redis.from_url(self.env["DESKHAND_REDIS_URL"]) as redis:
            return await redis.execute_command(*command)

    def _make_bucket(self) -> None:
        with suppress(
            self._client.exceptions.BucketAlreadyOwnedByYou, self._client.exceptions.BucketAlreadyExists
        ):
            self._client.create_bucket(Bucket=_BUCKET)
        self._client.put_object(Bucket=_BUCKET, Key="ready", Body=b"ready")


class Link:
    """A TCP relay. Cutting it breaks the open connections and refuses new ones."""

    def __init__(self, target: int) -> None:
        self.port, self._target = free_port(), target
        self._server: asyncio.Server | None = None
        self._writers: set[asyncio.StreamWriter] = set()

    async def open(self) -> None:
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", self.port)

    def cut(self) -> None:
        if self._server:
            self._server.close()
        for writer in self._writers:
            writer.transport.abort()

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._target)
        await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))

    async def _copy(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._writers.add(writer)
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
                await writer.drain()
        writer.close()
        self._writers.discard(writer)
