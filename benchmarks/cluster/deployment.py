"""Replicas behind nginx, configured by deploy/nginx.conf."""

import asyncio
import re
import secrets
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

import aiohttp

from deskhand.core.identity import Principal
from deskhand.storage.credentials import Credentials
from deskhand.storage.database import Database

from .programs import ROOT, ForkedDeskhand, Program, find, free_port
from .stores import Stores
from .world import PACK, World


class Cluster:
    def __init__(
        self, folder: Path, http: aiohttp.ClientSession, count: int, settings: dict[str, str], forked: bool
    ) -> None:
        self.folder, self.http = folder, http
        self.stores, self.world = Stores(folder), World()
        front, *ports = (free_port() for _ in range(count + 1))
        self.url, *self.replica_urls = (f"http://127.0.0.1:{port}" for port in (front, *ports))
        (folder / "pack").mkdir()
        (folder / "pack" / "pack.yaml").write_text(PACK)
        env = self.stores.env | settings
        env |= {
            "DESKHAND_SECRET_KEY": secrets.token_hex(32),
            "DESKHAND_PACK": str(folder / "pack"),
            "DESKHAND_MODEL": "scripted",
            # Overload has a benchmark of its own. Here every stream is to be served.
            "DESKHAND_CAPACITY": "2000",
            "OPENAI_BASE_URL": f"{self.world.url}/v1",
            "WORLD_URL": self.world.url,
        }
        kind, command = (ForkedDeskhand, []) if forked else (Program, [sys.executable, "-m", "deskhand"])
        self.replicas = [
            kind(
                [*command, "serve", "--port", port],
                folder / f"replica-{number}.log",
                partial(self._answers, f"{url}/healthz"),
                env | {"DESKHAND_DATA_DIR": str(folder / f"data-{number}"), "PGAPPNAME": f"replica-{number}"},
            )
            for number, (port, url) in enumerate(zip(ports, self.replica_urls, strict=True))
        ]
        (folder / "nginx.conf").write_text(_nginx_config(front, ports))
        self.nginx = Program(
            [find("nginx"), "-p", folder, "-e", "stderr", "-c", "nginx.conf"],
            folder / "nginx.log",
            partial(self._answers, f"{self.url}/readyz"),
        )

    async def key(self, user: str) -> dict[str, str]:
        """The headers of a new user."""
        db = Database(self.stores.database_url)
        try:
            key = await Credentials(db).issue("key", Principal(user=user, channels=None))
        finally:
            db.close()
        return {"Authorization": f"Bearer {key}"}

    async def _answers(self, url: str) -> None:
        async with self.http.get(url, timeout=aiohttp.ClientTimeout(5)) as reply:
            reply.raise_for_status()


@asynccontextmanager
async def running(
    folder: Path, count: int, settings: dict[str, str], *, forked: bool = False
) -> AsyncIterator[Cluster]:
    """The replicas start together, on an empty database."""
    async with AsyncExitStack() as stack:
        # The programs have sessions of their own, so only this process can end them.
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task
        loop.add_signal_handler(signal.SIGTERM, task.cancel)
        stack.callback(loop.remove_signal_handler, signal.SIGTERM)
        connector = aiohttp.TCPConnector(limit=0)
        http = await stack.enter_async_context(aiohttp.ClientSession(connector=connector))
        cluster = Cluster(folder, http, count, settings, forked)
        await cluster.world.start()
        stack.push_async_callback(cluster.world.stop)
        stack.push_async_callback(cluster.stores.stop)
        stack.push_async_callback(cluster.nginx.stop, signal.SIGTERM)
        for replica in cluster.replicas:
            stack.push_async_callback(replica.stop)
        async with asyncio.TaskGroup() as group:
            group.create_task(cluster.stores.start_s3())
            await cluster.stores.start_others()
            for replica in cluster.replicas:
                group.create_task(replica.start())
        await cluster.nginx.start()
        yield cluster


def _nginx_config(front: int, ports: list[int]) -> str:
    site = (ROOT / "deploy" / "nginx.conf").read_text()
    servers = " ".join(f"server 127.0.0.1:{port} fail_timeout=2s;" for port in ports)
    for pattern, replacement in (
        (r"resolver .*\n *server api:.*", servers),
        (r"listen 8000", f"listen 127.0.0.1:{front}"),
        (r"/dev/stdout", "access.log"),
    ):
        site, replaced = re.subn(pattern, replacement, site)
        assert replaced == 1, pattern
    paths = " ".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    return f"daemon off; pid nginx.pid; events {{ worker_connections 4096; }}\nhttp {{ {paths}\n{site}}}\n"
