"""The console on a server that is full, and in a chat that is long."""

import threading

import pytest
from playwright.sync_api import expect

from tests.support.model import says


@pytest.fixture(scope="module")
def server_settings():
    return {"DESKHAND_CAPACITY": "1"}


def test_a_refused_message_and_upload_are_sent_again(console, user, model):
    console.open(console.api.chat("1001"))
    model.script(says("Half", release := threading.Event()), says("Your turn"))
    with user.sending(user.chat(), "Talk") as stream:
        stream.until(lambda events: events.text)
        console.send("Hello")
        expect(console.text("The server is busy")).to_be_visible()
        with console.page.expect_response(lambda reply: "/files" in reply.url and reply.status == 503):
            console.attach("a.csv", "a,b\n1,2")
        with console.page.expect_response(lambda reply: "/files" in reply.url and reply.status == 201):
            release.set()
    expect(console.text("Your turn")).to_be_visible()
    expect(console.text("The server is busy")).to_be_hidden()
    assert len(model.requests) == 2


def test_a_chat_opens_at_its_end_and_scrolling_up_keeps_the_place(console, model):
    page, chat = console.page, console.api.chat("1001")
    console.api.say(chat, "/change UPDATE api.rules SET title = title || '!'")
    for number in range(1, 56):
        console.api.say(chat, f"Question {number}.")
    console.open(chat)
    expect(console.text("Question 55.")).to_be_in_viewport()
    expect(page.locator(".from-user")).to_have_count(50)
    expect(page.locator(".change")).to_have_count(0)
    console.send("Question 56.")
    expect(page.locator(".answer")).to_have_count(51)
    console.idle()
    expect(page.locator(".from-user")).to_have_count(51)

    held = []
    page.route("**/v1/chats/*before=*", lambda route: held.append(route))
    with page.expect_request("**/v1/chats/*before=*"):
        page.locator(".transcript > .page-body").evaluate("(box) => (box.scrollTop = 0)")
    place = console.text("Question 6.").bounding_box()["y"]
    held[0].continue_()

    expect(page.locator(".from-user")).to_have_count(57)
    assert console.text("Question 6.").bounding_box()["y"] == pytest.approx(place, abs=2)
    expect(page.locator(".messages > :nth-child(2).change")).to_have_count(1)
    expect(console.button("Show earlier messages")).to_have_count(0)
