"""A real Gitea on loopback, which calls nobody."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

from tests.support.client import eventually
from tests.support.needs import program

USER = "acme"
_SETTINGS = """\
WORK_PATH = {home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Error
"""


@contextmanager
def gitea():
    """Yields a client of its API, signed in as `USER`. Its `token` is that user's."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory() as home:
        settings = Path(home, "app.ini")
        settings.write_text(_SETTINGS.format(home=home, port=port))
        binary = Path(program("gitea"))
        path = os.pathsep.join([str(binary.parent), os.environ["PATH"]])
        options = {"cwd": home, "env": {"HOME": home, "PATH": path}}
        if os.geteuid() == 0:
            # Gitea refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for each in (home, settings):
                shutil.chown(each, nobody.pw_uid, nobody.pw_gid)
        command = [binary, "--config", settings]

        def run(arguments):
            ended = subprocess.run([*command, *arguments.split()], capture_output=True, text=True, **options)
            assert ended.returncode == 0, ended.stdout + ended.stderr
            return ended.stdout

        run("migrate")
        made = run(
            f"admin user create --username {USER} --email {USER}@example.com --random-password "
            "--must-change-password=false --access-token --access-token-scopes all"
        )
        token = next(line.split()[-1] for line in made.splitlines() if line.startswith("Access token"))
        url, headers = f"http://127.0.0.1:{port}", {"Authorization": f"token {token}"}
        with (
            subprocess.Popen([*command, "web"], **options) as process,
            httpx2.Client(base_url=f"{url}/api/v1", headers=headers, trust_env=False, timeout=60) as http,
        ):

            def answers():
                assert process.poll() is None, "Gitea did not start"
                with suppress(httpx2.TransportError):
                    return http.get("/version").is_success

            try:
                eventually(answers, 90)
                http.url, http.token = url, token
                yield http
            finally:
                process.kill()
