"""A chat is read whole, or a page at a time from its end."""

import pytest

from tests.support.model import calls, says


@pytest.fixture
def chat(user, model):
    chat = user.chat("1001")
    model.script(says("One"), calls("query_tables", sql="SELECT 2"), says("Two"))
    for text in ("First", "Second", "/help", "Fourth", "Fifth"):
        user.say(chat, text)
    return f"/v1/chats/{chat}"


def asked(page):
    return [each["content"] for each in page["messages"] if each["role"] == "user"]


def test_the_pages_make_up_the_whole_chat(user, chat):
    whole = user.ok("GET", chat, params={"unknown": "ignored"})
    pages = [user.ok("GET", chat, params={"runs": 2})]
    while pages[0]["earlier"]:
        pages.insert(0, user.ok("GET", chat, params={"runs": 2, "before": pages[0]["earlier"]}))

    assert list(map(asked, pages)) == [["First"], ["Second", "/help"], ["Fourth", "Fifth"]]
    assert [each for page in pages for each in page["messages"]] == whole["messages"]
    assert whole["earlier"] is user.ok("GET", chat, params={"runs": 5})["earlier"] is None
    rest = user.ok("GET", chat, params={"since": pages[1]["earlier"]})
    assert (asked(rest), rest["earlier"]) == (["Second", "/help", "Fourth", "Fifth"], pages[1]["earlier"])
    assert asked(user.ok("PATCH", chat, json={"title": "New"}, params={"runs": 1})) == ["Fifth"]
    for name, value in (("runs", 0), ("runs", 1001), ("before", "x"), ("since", 2**31)):
        reply = user.get(chat, params={name: value})
        assert reply.status_code == 422 and name in reply.json()["detail"]
