"""The console asks for errors in its chosen language, and shows the server's words."""

import re

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize(
    "act",
    [lambda page: page.attach("broken.xlsx", "PK\x03\x04 broken"), lambda page: page.send("가" * 40_000)],
    ids=["upload", "message"],
)
def test_a_refusal_follows_the_chosen_language_and_not_the_browsers(visit, act):
    console = visit(locale="en-US")
    console.page.evaluate("""localStorage.setItem("deskhand.language", '"ko"')""")
    console.open(console.api.chat("1001"))
    with console.page.expect_response(lambda reply: reply.request.method == "POST") as refused:
        act(console)
    detail = refused.value.json()["detail"]
    assert re.search("[가-힣]", detail)
    expect(console.text(detail)).to_be_visible()
