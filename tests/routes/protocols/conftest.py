import json
import secrets
import subprocess
from pathlib import Path

import pytest

from tests.support.needs import missing, program

HERE = Path(__file__).parent


class Library:
    """One instance of a real npm client, on one thread."""

    def __init__(self, node, kind, url, key, thread=None, **options):
        self._node, self.thread = node, thread or f"thread/{secrets.token_hex(4)}"
        headers = {"Authorization": f"Bearer {key}"}
        self._id = self._call("open", kind=kind, url=url, headers=headers, thread=self.thread, **options)

    def _call(self, call, **given):
        self._node.stdin.write(json.dumps({"call": call, **given}) + "\n")
        self._node.stdin.flush()
        return json.loads(self._node.stdout.readline())

    def start(self, **given):
        self._call("start", client=self._id, **given)

    def see(self, text):
        self._call("see", client=self._id, text=text)

    def drop(self):
        self._call("drop", client=self._id)
        return self._call("finish", client=self._id)

    def finish(self):
        state = self._call("finish", client=self._id)
        assert state["warnings"] == []
        return state

    def run(self, **given):
        self.start(**given)
        return self.finish()


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.fixture(scope="module")
def node():
    if not (HERE / "node_modules").exists():
        missing("the clients are not installed: run npm install --no-package-lock in tests/routes/protocols")
    command = [program("node"), HERE / "driver.js"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        yield process
        process.kill()


@pytest.fixture
def library(node, server, user, request):
    """Opens a client of the module's `KIND`."""
    return lambda key=user.key, **options: Library(node, request.module.KIND, server.url, key, **options)
