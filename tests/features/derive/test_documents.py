"""A document's sections and tables are queried and imported, and each record says where it came from."""

import pytest

from tests.features.derive.answering import ARTICLES, INSERT, batches, cast, derives, fills, query, sentences
from tests.features.derive.manuals import MANUALS, RETURNS, ROWS


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.fixture(params=MANUALS)
def name(request):
    return request.param


@pytest.fixture
def chat(user, name):
    user.upload(chat := user.chat("1003" if name == "manual.pdf" else "1004"), name, MANUALS[name]())
    return chat


def sources(user, chat):
    items = user.ok("GET", f"/v1/changes/{user.newest_change(chat)['id']}/items")["items"]
    return [(item["label"], item["status"], item["source"][0]["sheet"]) for item in items]


def test_sections_and_tables_are_queried_and_imported(user, chat, name):
    returns, delivery = query(user, chat, "SELECT heading, page, text FROM manual_sections")
    assert (returns, delivery[:2]) == (["Returns", 1, RETURNS], ["Delivery", 2])
    assert query(user, chat, "SELECT Question, Answer FROM manual_table_1") == ROWS[1:]
    user.say(chat, "/import knowledge")
    table = f"{name} › Delivery › Table 1" + (" (p. 2)" if name == "manual.pdf" else "")
    assert sources(user, chat) == [(title, "pending", table) for title, _ in ROWS[1:]]
    user.say(chat, '/import knowledge title="heading" body="text"')
    assert sources(user, chat)[:2] == [
        ("Returns", "pending", f"{name} › Returns (p. 1)"),
        ("Delivery", "pending", f"{name} › Delivery (p. 2)"),
    ]


def test_a_manual_becomes_articles_in_one_change_set(user, chat, name, model, box):
    forgetful = derives("SELECT heading, text FROM manual_sections", ["title", "body"], several=True)
    cast(model, fills(sentences), forgetful, ARTICLES, INSERT)
    assert "Select _row too" in user.say(chat, "Turn this manual into FAQ articles").results[0]
    assert sources(user, chat) == [
        ("Returns 1", "pending", f"{name} › Returns (p. 1)"),
        ("Returns 2", "pending", f"{name} › Returns (p. 1)"),
        ("Delivery 1", "pending", f"{name} › Delivery (p. 2)"),
    ]
    [change] = user.ok("GET", f"/v1/chats/{chat}/changes")["items"]
    assert (user.approve(chat)["counts"]["done"], len(batches(model))) == (3, 1)
    bodies = {each["title"]: each["body"] for each in box.records(change["channel"], "knowledge")}
    assert bodies["Returns 2"] == "A refund takes five days"


def test_the_preview_counts_the_sections_that_gave_no_article(user, model):
    user.upload(chat := user.chat("1002"), "manual.pdf", MANUALS["manual.pdf"]())
    only_returns = fills(lambda row: sentences(row) if row["heading"] == "Returns" else [])
    cast(model, only_returns, ARTICLES, INSERT, INSERT)
    user.say(chat, "Turn this manual into FAQ articles")
    change = user.newest_change(chat)
    assert "derived: rows in which the model found nothing: 1 of 2." in change["warnings"]
    assert (change["counts"]["pending"], change["counts"]["quarantined"]) == (2, 0)
    assert query(user, chat, "SELECT heading FROM left_out") == [["Delivery"]]
