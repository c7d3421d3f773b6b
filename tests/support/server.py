"""Real `deskhand` processes."""

import asyncio
import os
import re
import secrets
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from deskhand.core.identity import Principal
from deskhand.storage.credentials import Credentials
from deskhand.storage.database import Database
from tests.support import forked
from tests.support.client import Client, eventually
from tests.support.sizes import ALL_ON_REPLICAS, stores

COMMAND = [sys.executable, "-m", "deskhand"]
_LINK = re.compile(r"^Sign in: (\S+)\n", re.MULTILINE)


class Server:
    """Two of these with the same folder and settings are replicas. A `fresh` one is the very command."""

    def __init__(self, folder, env=None, flags=(), fresh=False):
        self.fresh = fresh
        self.folder, self.flags, self.port = Path(folder), flags, 0
        self.folder.mkdir(parents=True, exist_ok=True)
        self.env = {**os.environ, "DESKHAND_DATA_DIR": str(self.folder / "data"), **(env or {})}
        self._log = self.folder / f"server-{secrets.token_hex(3)}.log"
        self._clients = []

    def start(self):
        """Again after `kill` or `stop`, it takes the same port."""
        arguments, out = ["serve", "--port", str(self.port), *self.flags], self._log.with_suffix(".out")
        with self._log.open("a") as log, out.open("w") as printed:
            if self.fresh:
                self.process = subprocess.Popen(
                    [*COMMAND, *arguments], env=self.env, stdout=printed, stderr=log
                )
            else:
                self.process = forked.Forked(arguments, self.env, out, self._log)
        eventually(lambda: _LINK.search(out.read_text()) or self.process.poll() is not None, 120)
        self.link = (found := _LINK.search(out.read_text())) and found[1]
        assert self.link, self.log
        self.url = self.link.partition("/signin")[0]
        self.port = int(self.url.rpartition(":")[2])
        return self

    @property
    def log(self):
        return self._log.read_text()

    @property
    def database_url(self):
        return self.env.get("DESKHAND_DATABASE_URL", f"sqlite:///{self.env['DESKHAND_DATA_DIR']}/deskhand.db")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(60)

    def run(self, *arguments):
        """Runs another `deskhand` command with this server's settings."""
        return forked.run(arguments, self.env)

    def key(self, user=None, channels=None, role="editor", **more):
        """By default of a new user, with every channel."""
        principal = Principal(
            user=user or f"user-{secrets.token_hex(4)}", channels=channels, role=role, **more
        )
        db = Database(self.database_url)
        try:
            # On a thread, since the test may have an event loop of its own.
            with ThreadPoolExecutor(1) as thread:
                return thread.submit(asyncio.run, Credentials(db).issue("key", principal)).result()
        finally:
            db.close()

    def client(self, user=None, channels=None, role="editor", key=None):
        self._clients.append(Client(self.url, key or self.key(user, channels, role)))
        return self._clients[-1]

    def close(self):
        for client in self._clients:
            client.close()
        self.kill()


@contextmanager
def serving(folder, *settings, flags=(), fresh=False):
    """`settings` are dicts of variables, such as `box.env`, `model.env` and those of `sizes.stores`."""
    env = {name: value for each in settings for name, value in each.items()}
    with stores(
        "replicas" if ALL_ON_REPLICAS and "DESKHAND_DATABASE_URL" not in env else "one-process"
    ) as more:
        server = Server(folder, more | env, flags, fresh).start()
        try:
            yield server
        finally:
            server.close()


@contextmanager
def deployment(size, folder, *settings):
    """Gives one real server, or two replicas, on empty stores. Each has its name in `REPLICA`."""
    with stores(size) as shared, ExitStack() as stack:
        yield [
            stack.enter_context(serving(folder / name, shared, *settings, {"REPLICA": name}, fresh=True))
            for name in (["first"] if size == "one-process" else ["first", "second"])
        ]
