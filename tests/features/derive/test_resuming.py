"""A job that ends early keeps its answers, and no later run pays for them again."""

import itertools
import threading

import pytest

from tests.features.derive.answering import (
    PARITY,
    asked,
    batches,
    by_parity,
    cast,
    derives,
    notes,
    rows_of,
)
from tests.support import model as scripted
from tests.support.client import eventually
from tests.support.model import fails, says
from tests.support.server import Server


@pytest.fixture(scope="module")
def server_settings():
    return {"DESKHAND_LEASE_SECONDS": "3"}


def holding_after(count):
    """Answers `count` batches, and then keeps each further one waiting."""
    numbers, gate = itertools.count(), threading.Event()
    return lambda request: by_parity(request) if next(numbers) < count else says(gate, "late")


def test_stop_ends_the_job_and_only_the_rest_is_paid_for(user, model):
    chat = notes(user, 500)
    cast(model, holding_after(3), PARITY)
    with user.sending(chat, "Sort these") as stream:
        eventually(lambda: len(batches(model)) == 7)
        assert user.post(f"/v1/chats/{chat}/cancel").is_success
        card = stream.rest().activities("derivation")[-1]
    assert (card["status"], card["done"], len(batches(model))) == ("stopped", 150, 7)
    model.reset()
    # Each row has its own answer, so it does not matter that the batches now fall differently.
    cast(model, by_parity, derives("SELECT n, text FROM notes ORDER BY n % 7", ["parity: odd|even"]))
    card = user.say(chat, "Go on").activities("derivation")[-1]
    assert (card["reused"], card["done"], len(asked(model))) == (150, 500, 350)


def test_a_model_that_goes_down_loses_no_answer(user, model):
    chat = notes(user, 200)
    cast(model, lambda r: fails(400) if rows_of(r)[0]["n"] == 150 else by_parity(r), PARITY)
    assert "150 of 200 rows are kept" in user.say(chat, "Sort these").results[0]
    model.reset()
    cast(model, by_parity, PARITY)
    user.say(chat, "Go on")
    assert asked(model) == list(range(150, 200))


def test_a_job_keeps_within_the_budget_and_goes_on_with_the_next_message(user, model, monkeypatch):
    monkeypatch.setitem(scripted.USAGE, "input", 19_990)
    chat, ends = notes(user, 1500), []
    for _ in range(2):
        cast(model, by_parity, PARITY)
        ends.append(user.say(chat, "Sort these"))
    assert ends[0].results[0].startswith("Error (run_budget)") and ends[0].text == "Done."
    assert 400_000 < ends[0].activities("derivation")[-1]["tokens"] <= 480_000
    assert "1,500 of 1,500" in ends[1].results[0] and asked(model) == list(range(1500))


def test_after_a_crash_another_process_pays_only_for_the_rest(server, model):
    key, doomed = server.key(), Server(server.folder, server.env).start()
    try:
        chat = notes(first := doomed.client(key=key), 400)
        cast(model, holding_after(2), PARITY)
        with first.sending(chat, "Sort these"):
            eventually(lambda: len(batches(model)) == 6)
    finally:
        doomed.close()
    user = server.client(key=key)
    eventually(lambda: user.ok("GET", f"/v1/chats/{chat}")["status"] == "idle")
    model.reset()
    cast(model, by_parity, PARITY)
    assert "400 of 400" in user.say(chat, "Go on").results[0] and len(asked(model)) == 300
