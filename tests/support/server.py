"""Real `deskhand` processes."""

import asyncio
import os
import secrets
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from deskhand.core.identity import Principal
from deskhand.sessions.credentials import Credentials
from deskhand.sessions.database import Database
from tests.support.client import Client

COMMAND = [sys.executable, "-m", "deskhand"]


class Server:
    """Two of these with the same folder and settings are replicas."""

    def __init__(self, folder, env=None, flags=()):
        self.folder, self.flags, self.port = Path(folder), flags, 0
        self.folder.mkdir(parents=True, exist_ok=True)
        self.env = {**os.environ, "DESKHAND_DATA_DIR": str(self.folder / "data"), **(env or {})}
        self._log = self.folder / f"server-{secrets.token_hex(3)}.log"
        self._clients = []

    def start(self):
        """Again after `kill` or `stop`, it takes the same port."""
        with self._log.open("a") as log:
            command = [*COMMAND, "serve", "--port", str(self.port), *self.flags]
            self.process = subprocess.Popen(
                command, env=self.env, stdout=subprocess.PIPE, stderr=log, text=True
            )
        with self.process.stdout as lines:
            self.link = next((line.split()[-1] for line in lines if line.startswith("Sign in:")), None)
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

    def run(self, *arguments, **options):
        """Runs another `deskhand` command with this server's settings."""
        return subprocess.run(
            [*COMMAND, *map(str, arguments)], env=self.env, capture_output=True, text=True, **options
        )

    def key(self, user=None, channels=None, role="editor"):
        """By default of a new user, with every channel."""
        principal = Principal(user=user or f"user-{secrets.token_hex(4)}", channels=channels, role=role)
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
def serving(folder, *settings, flags=()):
    """`settings` are dicts of variables, such as `box.env`, `model.env` and those of `sizes.stores`."""
    server = Server(folder, {name: value for each in settings for name, value in each.items()}, flags).start()
    try:
        yield server
    finally:
        server.close()
