"""The card of a job in which a model reads each row, and the sources of what it made."""

import itertools
import threading

import pytest
from playwright.sync_api import expect

from tests.features.derive.answering import ARTICLES, INSERT, PARITY, by_parity, cast, fills, notes, sentences
from tests.features.derive.manuals import pdf
from tests.support.client import eventually
from tests.support.model import says


@pytest.mark.parametrize(
    ("locale", "estimate", "stopped", "resume", "done"),
    [
        ("en-US", "tokens expected", "100 of 300 rows", "Continue", "100 answered earlier"),
        ("ko-KR", "예상 약", "300행 중 100행", "이어서 하기", "100행은 이전 결과 재사용"),
    ],
)
def test_a_stopped_job_is_continued_from_its_card(visit, model, locale, estimate, stopped, resume, done):
    console, numbers = visit(locale=locale), itertools.count()
    chat, cards = notes(console.api, 300), console.page.locator(".derivation")
    cast(model, lambda r: by_parity(r) if next(numbers) < 2 else says(threading.Event()), PARITY)
    with console.api.sending(chat, "Sort these notes"):
        console.open(chat)
        expect(cards).to_contain_text(estimate)
        eventually(lambda: len(model.requests) == 7)
        console.api.post(f"/v1/chats/{chat}/cancel")
    expect(cards).to_contain_text(stopped)
    cast(model, by_parity, PARITY)
    cards.get_by_role("button", name=resume).click()
    expect(cards.last).to_contain_text(done)
    console.idle()
    assert console.axe() == []


def test_an_article_shows_its_file_heading_and_page(console, model):
    console.api.upload(chat := console.api.chat("1003"), "manual.pdf", pdf())
    cast(model, fills(sentences), ARTICLES, INSERT)
    console.api.say(chat, "Turn this manual into FAQ articles")
    console.open(chat)
    expect(console.text("Delivery 1").last).to_be_visible()
    console.text("Delivery 1").last.click()
    expect(console.page.get_by_role("dialog")).to_contain_text("manual.pdf › Delivery (p. 2)")
