import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time
from contextlib import suppress

import pytest

from tests.support import forked
from tests.support.server import COMMAND

STYLES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def _as_in_a_shell():
    """Tests that run in the background inherit an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Terminal:
    """The real command on a pseudo-terminal, which is its controlling one, so that Ctrl-C is a signal."""

    def __init__(self, arguments, env):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        self.process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            env=env | {"TERM": "xterm", "COLUMNS": "120"},
            stdin=slave,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
            preexec_fn=_as_in_a_shell,
        )
        os.close(slave)
        self.raw, self._seen = b"", 0

    @property
    def text(self):
        return STYLES.sub("", self.raw.decode(errors="replace"))

    def expect(self, wanted):
        deadline = time.monotonic() + 60
        while (at := self.text.find(wanted, self._seen)) < 0:
            assert time.monotonic() < deadline and self._read(), f"no {wanted!r} in {self.text}"
        self._seen = at + len(wanted)

    def type(self, keys):
        os.write(self._master, keys.encode())

    def exit(self):
        while self._read():
            pass
        return self.process.wait()

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    def _read(self):
        """False once the command has closed its terminal."""
        if not select.select([self._master], [], [], 0.2)[0]:
            return True
        with suppress(OSError):
            chunk = os.read(self._master, 65536)
            self.raw += chunk
            return bool(chunk)
        return False


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.fixture
def job(server, user, model):
    """Runs a job against the server's URL, with no terminal."""

    def run(*arguments, key=user.key, url=server.url, input=""):
        arguments, env = [*map(str, arguments), "--url", url], os.environ | {"DESKHAND_API_KEY": key}
        if not input:
            return forked.run(arguments, env)
        command = [*COMMAND, *arguments]
        return subprocess.run(command, env=env, input=input, capture_output=True, encoding="utf-8")

    return run


@pytest.fixture
def terminal(server, user, model):
    opened = []

    def start(*arguments):
        opened.append(
            Terminal([*arguments, "--url", server.url], os.environ | {"DESKHAND_API_KEY": user.key})
        )
        return opened[-1]

    yield start
    for each in opened:
        each.close()
