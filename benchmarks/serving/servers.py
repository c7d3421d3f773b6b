"""Starts each server as a process of its own, and speaks its protocol."""

import asyncio
import ctypes
import os
import re
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp

from deskhand.core.identity import Principal
from deskhand.storage.credentials import Credentials
from deskhand.storage.database import Database

PEERS = Path(__file__).parents[1] / "peers"
# Nothing is inherited, so no real key, proxy or tracing address can reach a server.
_ENV = {
    "PATH": os.defpath,
    "OPENAI_API_KEY": "mock",
    "AGNO_TELEMETRY": "false",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
}


@dataclass(frozen=True)
class Chat:
    id: str
    headers: dict[str, str]


class Server:
    """As it stands, one of the servers in `peers` that take `POST /chats/ID`."""

    def __init__(self, name: str, command: list[str], folder: Path, model_url: str = "") -> None:
        self.name, self.folder = name, folder
        self._command = command
        self._env = _ENV | {"HOME": str(folder), "OPENAI_BASE_URL": f"{model_url}/v1"}

    @asynccontextmanager
    async def running(self, http: aiohttp.ClientSession) -> AsyncIterator["Server"]:
        self.folder.mkdir(exist_ok=True)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.http, self.url, log = http, f"http://127.0.0.1:{port}", self.folder / "log"
        began = time.perf_counter()
        with log.open("w") as out:
            self._process = await asyncio.create_subprocess_exec(
                *self._command, str(port), env=self._env, cwd=self.folder, stdout=out, stderr=out
            )
        try:
            while not await self._answers():
                if self._process.returncode is not None:
                    raise SystemExit(f"{self.name} did not start:\n{log.read_text()}")
                await asyncio.sleep(0.02)
            self.start_seconds = time.perf_counter() - began
            yield self
        finally:
            if self._process.returncode is None:
                self._process.kill()
            await self._process.wait()

    async def _answers(self) -> bool:
        try:
            async with self.http.get(f"{self.url}/readyz") as reply:
                return reply.status < 500
        except aiohttp.ClientConnectionError:
            return False

    def cpu_seconds(self) -> float:
        """User and system time of all its threads, to the nanosecond."""
        clock = ctypes.c_int()
        if error := ctypes.CDLL(None).clock_getcpuclockid(self._process.pid, ctypes.byref(clock)):
            raise OSError(error, os.strerror(error))
        return time.clock_gettime(clock.value)

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024

    async def new_chat(self) -> Chat:
        return Chat(secrets.token_hex(8), {})

    def request(self, chat: Chat, text: str) -> tuple[str, dict[str, Any]]:
        return f"/chats/{chat.id}", {"json": {"text": text}}

    def text_of(self, event: dict[str, Any]) -> str:
        return str(event.get("delta", ""))


class Relay(Server):
    def text_of(self, event: dict[str, Any]) -> str:
        return "".join(choice["delta"].get("content", "") for choice in event["choices"])


class Model(Relay):
    """The mock itself. Asked directly, it gives the times that a server adds to."""

    def __init__(self, folder: Path) -> None:
        super().__init__("Mock model", [sys.executable, str(Path(__file__).with_name("model.py"))], folder)

    def request(self, chat: Chat, text: str) -> tuple[str, dict[str, Any]]:
        return "/v1/chat/completions", {"json": {"messages": [{"role": "user", "content": text}]}}


class AgentOs(Server):
    def request(self, chat: Chat, text: str) -> tuple[str, dict[str, Any]]:
        return "/agents/peer/runs", {"data": {"message": text, "session_id": chat.id, "stream": "true"}}

    def text_of(self, event: dict[str, Any]) -> str:
        return str(event.get("content") or "") if event["event"] == "RunContent" else ""


class Deskhand(Server):
    """`deskhand serve` with a model set, and any `settings`. Each chat is another user's."""

    def __init__(self, folder: Path, model_url: str, **settings: str) -> None:
        super().__init__("Deskhand", [sys.executable, "-m", "deskhand", "serve", "--port"], folder, model_url)
        self._env |= {"DESKHAND_MODEL": "mock", "DESKHAND_DATA_DIR": str(folder), **settings}
        self.database_url = f"sqlite:///{folder}/deskhand.db"

    async def new_chat(self, user: str | None = None) -> Chat:
        db = Database(self.database_url)
        try:
            key = await Credentials(db).issue(
                "key", Principal(user=user or secrets.token_hex(8), channels=None)
            )
        finally:
            db.close()
        headers = {"Authorization": f"Bearer {key}"}
        async with self.http.post(f"{self.url}/v1/chats", json={"channel": "1001"}, headers=headers) as reply:
            reply.raise_for_status()
            return Chat((await reply.json())["id"], headers)

    def request(self, chat: Chat, text: str) -> tuple[str, dict[str, Any]]:
        return f"/v1/chats/{chat.id}/messages", {"json": {"text": text}}

    def text_of(self, event: dict[str, Any]) -> str:
        if event["type"] == "RUN_ERROR":
            raise RuntimeError(event["message"])
        return str(event["delta"]) if event["type"] == "TEXT_MESSAGE_CONTENT" else ""


def peers(environment: Path, folder: Path, model_url: str) -> list[Server]:
    """Installs the pinned peers into `environment`, if need be. The first three do Deskhand's job."""
    python, pins = environment / "bin" / "python", PEERS / "requirements.txt"
    installed = environment / pins.name
    if not installed.exists() or installed.read_text() != pins.read_text():
        print(f"Installing the peers into {environment}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "-r", pins], check=True)
        installed.write_text(pins.read_text())
    return [
        kind(name, [str(python), str(PEERS / f"{script}.py"), *flags], folder / name, model_url)
        for kind, name, script, *flags in (
            (AgentOs, "Agno AgentOS", "agent_os"),
            (Server, "LangGraph", "lang_graph"),
            (Server, "Plain SDK server", "plain_sdk"),
            (Server, "LangGraph, no tools", "lang_graph", "--no-tools"),
            (Relay, "Bare relay", "relay"),
        )
    ]
