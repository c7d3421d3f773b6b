"""Starts `deskhand` as a fork of a process that has imported it already.

Imports are most of what a start costs, and the tests start about a hundred servers.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [f"deskhand.{name}" for name in ("cli.serve", "cli.terminal.jobs", "runtime.model.scene_runner")]
    + ["alembic.command", "boto3", "docket", "psycopg"]
)


def _run(arguments, env, out, log):
    from deskhand.cli import main

    os.environ.clear()
    os.environ.update(env)
    for descriptor, path in ((1, out), (2, log)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT), descriptor)
    sys.exit(main(arguments))


class Forked:
    """A process of its own, with as much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, env, out, log):
        self._process = _CONTEXT.Process(target=_run, args=(arguments, env, str(out), str(log)), daemon=True)
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("deskhand", timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def run(arguments, env):
    """Like `subprocess.run`, with text captured and no input."""
    with TemporaryDirectory() as folder:
        out, log = Path(folder, "out"), Path(folder, "log")
        process = Forked(list(map(str, arguments)), dict(env), out, log)
        try:
            return subprocess.CompletedProcess(arguments, process.wait(100), out.read_text(), log.read_text())
        finally:
            process.kill()
