"""How the console's files are served."""

import re

from starlette.applications import Starlette
from starlette.testclient import TestClient

from deskhand.routes import console
from deskhand.routes.http import problems

client = TestClient(Starlette(routes=console.routes(), exception_handlers=problems.HANDLERS))


def test_the_page_is_never_stale_and_names_only_files_that_keep_for_ever():
    page = client.get("/")
    assert page.headers["cache-control"] == "no-cache"
    policy = page.headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in policy
    named = re.findall(r'(?:href|src)="(.*?)"', page.text)
    assert any(url.endswith("/main.js") for url in named)
    assert {client.get(url).headers["cache-control"] for url in named} == {
        "public, max-age=31536000, immutable"
    }


def test_a_file_of_another_release_is_served_but_not_kept():
    reply = client.get("/console/earlier/main.js", headers={"Accept-Encoding": "identity"})
    assert (reply.status_code, reply.headers["cache-control"]) == (200, "no-store")
    assert "content-encoding" not in reply.headers


def test_nothing_but_the_consoles_files_is_served():
    for name in ("index.html", "types.d.ts", "..%2Fsettings.py"):
        assert client.get(f"/console/any/{name}").status_code == 404
