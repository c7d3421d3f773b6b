"""Debian's Chromium, signed in to a real server.

Every page is watched: a script error, a breach of the content policy or a request to another host fails
the test that caused it.
"""

import secrets
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.console.driving import PATIENCE, Console, sign_in_link
from tests.support.needs import program

# Chromium would otherwise call its maker's hosts.
FLAGS = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]


@pytest.fixture(scope="module")
def size():
    return "one-process"


# Not for the session: while Playwright runs it holds the thread's event loop, which async tests need.
@pytest.fixture(scope="module")
def chromium():
    expect.set_options(timeout=PATIENCE)
    # The headless shell is the same engine with no windows to draw, and takes a quarter less CPU.
    path = shutil.which("chromium-headless-shell") or program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def visit(chromium, server):
    """Opens the console as a user, by default a new one. Other options are those of a browser context."""
    opened = []

    def open_console(user=None, *, role="editor", signed_in=True, **options):
        user = user or f"user-{secrets.token_hex(4)}"
        defaults = {"viewport": {"width": 1280, "height": 860}, "locale": "en-US", "reduced_motion": "reduce"}
        context = chromium.new_context(base_url=server.url, **defaults | options)
        opened.append(console := Console(context, server.url, server.client(user, role=role)))
        console.page.goto(sign_in_link(server, user, role) if signed_in else "/")
        return console

    yield open_console
    for console in opened:
        console.page.context.close()
    assert [fault for console in opened for fault in console.faults] == []


@pytest.fixture
def console(visit):
    return visit()
