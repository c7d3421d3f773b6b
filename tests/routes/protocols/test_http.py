"""What any HTTP client meets: the examples, CORS, and the description of the routes."""

import os
import re
import subprocess
import sys

import httpx2
import pytest

from tests.support.needs import ROOT, program
from tests.support.sandbox import CHANNEL_PACK

ORIGIN = "https://app.example.com"


@pytest.fixture(scope="module")
def server_settings():
    return {"DESKHAND_CORS_ORIGINS": ORIGIN}


def run(*command, key, **options):
    env = os.environ | {"DESKHAND_API_KEY": key, "no_proxy": "127.0.0.1"}
    return subprocess.run(command, env=env, capture_output=True, text=True, **options)


def preflight(server, origin, path):
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    return httpx2.options(server.url + path, headers={"Origin": origin, **asked}, trust_env=False, timeout=60)


def test_the_curl_walkthrough_imports_its_rule_once(server, user, box):
    program("curl"), program("jq")
    for _ in range(2):
        done = run(ROOT / "examples/curl-walkthrough", server.url, key=user.key)
        assert (done.returncode, done.stderr) == (0, "")
        assert "The bot is switched off" in done.stdout
        assert [rule["title"] for rule in box.records("1002", "rules")].count("Gift cards") == 1
    assert run(ROOT / "examples/curl-walkthrough", server.url, key="wrong").returncode != 0


def test_the_python_client_writes_only_when_told_to(server, user, box):
    command = (sys.executable, ROOT / "examples/client.py", server.url, "1001")
    sheet, before = CHANNEL_PACK / "examples/rules.en.xlsx", len(box.records("1001", "rules"))
    assert "to create" in run(*command, sheet, key=user.key, input="n\n").stdout
    assert len(box.records("1001", "rules")) == before
    done = run(*command, sheet, key=user.key, input="y\n")
    assert done.returncode == 0, done.stderr
    assert len(box.records("1001", "rules")) == before + int(re.search(r"(\d+) done", done.stdout)[1])
    assert run(*command, sheet, key="wrong").stderr.startswith("unauthenticated")


@pytest.mark.parametrize("path", ["/v1/agui", "/v1/ai-sdk", "/v1/chats"])
def test_only_a_listed_origin_passes_the_preflight_and_never_with_cookies(server, path):
    allowed = preflight(server, ORIGIN, path).headers
    assert allowed["access-control-allow-origin"] == ORIGIN
    assert "authorization" in allowed["access-control-allow-headers"].lower()
    assert "access-control-allow-credentials" not in allowed
    assert "access-control-allow-origin" not in preflight(server, "https://other.example.com", path).headers


def test_a_listed_origin_can_read_streams_and_problems(user, model):
    path = f"/v1/chats/{user.chat()}/messages"
    for body, status in (({"text": "Hi"}, 200), ({}, 422)):
        reply = user.post(path, json=body, headers={"Origin": ORIGIN})
        assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (status, ORIGIN)


def test_the_manual_lists_exactly_the_routes_that_are_described(user):
    paths = user.ok("GET", "/openapi.json")["paths"]
    described = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    manual = (ROOT / "docs/reference/api.md").read_text(encoding="utf-8")
    first_cells = " ".join(re.findall(r"^\|([^|]*)", manual, re.MULTILINE))
    assert set(re.findall(r"`((?:GET|POST|PUT|PATCH|DELETE) /[^`]*)`", first_cells)) == described
