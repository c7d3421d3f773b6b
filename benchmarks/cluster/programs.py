"""Starts, signals and ends the programs of a cluster."""

import asyncio
import os
import random
import shutil
import signal
import socket
import subprocess
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tests.support.forked import Forked

ROOT = Path(__file__).parents[2]
_SERVICES = Path(os.environ.get("DESKHAND_TEST_SERVICES", ROOT / ".services"))
_PATH = os.pathsep.join([str(_SERVICES / "env" / "bin"), os.environ.get("PATH", os.defpath), "/usr/sbin"])
_START_SECONDS = 180
_taken: set[int] = set()


def find(name: str) -> str:
    if path := shutil.which(name, path=_PATH):
        return path
    raise SystemExit(f"{name} is missing. `scripts/services install` has all but nginx.")


def free_port() -> int:
    """Below the range of outgoing connections, so it stays free through a restart. So is it plus 10000."""
    while True:
        port = random.SystemRandom().randrange(11000, 20000)
        with suppress(OSError):
            for each in (port, port + 10000):
                socket.create_server(("127.0.0.1", each)).close()
            if port not in _taken:
                _taken.add(port)
                return port


class Program:
    """Nothing is inherited but `env`, so no real key, proxy or tracing address can reach it."""

    def __init__(
        self,
        command: Sequence[object],
        log: Path,
        ready: Callable[[], Awaitable[object]],
        env: dict[str, str] | None = None,
        **options: Any,
    ) -> None:
        self.log, self.env = log, {"PATH": os.defpath, "HOME": str(log.parent)} | (env or {})
        self._command, self._ready, self._options = list(map(str, command)), ready, options
        self.process: subprocess.Popen[bytes] | Forked | None = None

    async def start(self) -> None:
        """Returns once `ready` stops raising. Like a supervisor, it starts the program again if it exits."""
        try:
            async with asyncio.timeout(_START_SECONDS):
                while True:
                    if self.process is None or self.process.poll() is not None:
                        self._spawn()
                    await asyncio.sleep(0.2)
                    with suppress(Exception):
                        await self._ready()
                        return
        except TimeoutError:
            raise RuntimeError(f"{self.log.stem} did not start:\n{self.log.read_text()[-2000:]}") from None

    def _spawn(self) -> None:
        with self.log.open("a") as out:
            self.process = subprocess.Popen(
                self._command, env=self.env, cwd=self.log.parent, stdin=subprocess.DEVNULL, stdout=out,
                stderr=out, start_new_session=True, **self._options,
            )  # fmt: skip

    def send(self, number: int) -> None:
        if self.process:
            self.process.send_signal(number)

    async def stop(self, number: int = signal.SIGKILL) -> int | None:
        if self.process is None:
            return None
        self.send(number)
        async with asyncio.timeout(_START_SECONDS):
            while (status := self.process.poll()) is None:  # noqa: ASYNC110
                await asyncio.sleep(0.02)
        return status


class ForkedDeskhand(Program):
    """Takes the arguments of `deskhand`, and starts without the imports that are most of a start's cost."""

    def _spawn(self) -> None:
        self.process = Forked(self._command, self.env, self.log, self.log)
