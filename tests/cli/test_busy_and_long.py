"""The terminal on a server that is full, and in a chat that is long."""

import threading

import pytest

from tests.support.model import says


@pytest.fixture(scope="module")
def server_settings():
    return {"DESKHAND_CAPACITY": "1"}


def test_a_refused_message_is_sent_again(terminal, user, model):
    model.script(says("Half", release := threading.Event()), says("Your turn"))
    with user.sending(user.chat(), "Talk") as stream:
        stream.until(lambda events: events.text)
        screen = terminal("chat", "Hello")
        screen.expect("The server is busy. Trying again")
        release.set()
    screen.expect("Your turn")
    assert (screen.exit(), len(model.requests)) == (0, 2)


def test_a_chat_opens_at_its_end(terminal, user, model):
    chat = user.chat()
    for number in range(7):
        model.script(says(f"Answer {number}"))
        user.say(chat, f"Question {number}")
    screen = terminal("chat", "--chat", chat)
    for text in ("> Question 2", "Answer 6", "/earlier shows older messages.", "> "):
        screen.expect(text)
    assert "Question 1" not in screen.text
    for text in ("Answer 1", "There are no earlier messages."):
        screen.type("/earlier\n")
        screen.expect(text)
    assert screen.text.count("Question") == 7
