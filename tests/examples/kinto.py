"""A real Kinto on loopback. It keeps its data in memory, and has no error reporting or metrics turned on."""

import socket
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx2

from tests.support.client import eventually

USER, PASSWORD = "acme", "kinto-test-password"
PAGE = 5
_SERVE = f"""
import socket, sys
import kinto, waitress
settings = {{
    "multiauth.policies": "basicauth",
    "kinto.userid_hmac_secret": "only for tests",
    "kinto.paginate_by": {PAGE},
}}
waitress.serve(kinto.main({{}}, **settings), sockets=[socket.socket(fileno=int(sys.argv[1]))], threads=1)
"""


@contextmanager
def kinto():
    """Yields a client of its API, signed in as `USER`."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url, fd = f"http://127.0.0.1:{listener.getsockname()[1]}", listener.fileno()
        # An empty environment, since Kinto reads settings such as KINTO_SENTRY_DSN from it.
        process = subprocess.Popen([sys.executable, "-I", "-c", _SERVE, str(fd)], pass_fds=[fd], env={})
    with (
        process,
        httpx2.Client(base_url=f"{url}/v1", auth=(USER, PASSWORD), trust_env=False, timeout=60) as http,
    ):

        def answers():
            assert process.poll() is None, "Kinto did not start"
            with suppress(httpx2.TransportError):
                return http.get("/").is_success

        try:
            eventually(answers, 90)
            http.url = url
            yield http
        finally:
            process.kill()
