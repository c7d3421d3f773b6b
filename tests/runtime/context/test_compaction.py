"""Stubs, summaries and overflow, with a context budget small enough to reach in a few turns."""

import re

import pytest

from tests.runtime.context.jobs import ask, flat, is_summary
from tests.support.model import calls, fails, says

OVERFLOW = fails(400, "This model's maximum context length is 4096 tokens.", code="context_length_exceeded")
NOTES = "".join(f"Line {n} of the handbook, which says what to do.\n" for n in range(1, 1001))


@pytest.fixture(scope="module")
def server_settings():
    return {"DESKHAND_CONTEXT_BYTES": "12000"}


def read_until_stubbed(user, model, chat):
    """Returns the first output, and the ID in its stub."""
    file = user.upload(chat, "handbook.txt", NOTES)["id"]
    turns = [
        ask(user, model, chat, "Read on.", calls("read_file", file_id=file, start=n)) for n in (1, 99, 199)
    ]
    stub = next(m["content"] for m in model.requests[-1]["messages"] if m["role"] == "tool")
    assert len(stub) < 300
    return turns[0].results[0], re.search(r"file_id (log_\d+)", stub)[1]


def talk_until_summarised(user, model, chat):
    for n in range(12):
        ask(user, model, chat, f"Remark {n}. " + "There is more to say. " * 40)
    return model.requests[-1]["messages"][1]["content"]


def test_a_stubbed_output_is_read_again_by_its_id_and_only_in_its_chat(user, model):
    chat = user.chat("1001")
    output, stubbed = read_until_stubbed(user, model, chat)
    assert not any(map(is_summary, model.requests))
    again = ask(user, model, chat, "Again.", calls("read_file", file_id=stubbed, limit=200)).results[0]
    assert all(line in again for line in output.splitlines())
    model.script(calls("read_file", file_id=stubbed), says("No."))
    assert "handbook" not in user.say(user.chat("1001"), "Again.").results[0]


def test_stubs_are_made_in_one_batch_and_then_stand_even_after_a_restart(server, user, model):
    chat = user.chat("1001")
    read_until_stubbed(user, model, chat)
    before = flat(model.requests[-1])
    server.kill()
    server.start()
    ask(user, model, chat, "Thanks.")
    assert flat(model.requests[-1]).startswith(before)


def test_a_summary_keeps_the_facts_that_its_model_left_out(user, model):
    chat = user.chat("1003")
    files = [user.upload(chat, f"faq{n}.csv", f"Question,Answer\nWhen {n}?,Today\n")["id"] for n in range(25)]
    importing = [calls("propose_import", file_id=file, resource="knowledge") for file in files[:2]]
    ask(user, model, chat, "Import. The password is swordfish.", importing[0], files=files)
    applied = user.approve(chat)["id"]
    ask(user, model, chat, "And the next.", importing[1])
    rejected = user.newest_change(chat)["id"]
    user.ok("POST", f"/v1/changes/{rejected}/reject")

    summary = talk_until_summarised(user, model, chat)
    assert "swordfish" not in flat(model.requests[-1])
    assert "channel is 1003" in summary and all(file in summary for file in files[5:])
    assert re.search(rf"{applied} .* is applied: 1 done", summary)
    assert re.search(rf"{rejected} .* is rejected", summary)
    earlier = re.search(r"file_id (log_1-\d+)", summary)[1]
    search = calls("grep_file", file_id=earlier, pattern=r"swordfish|faq0\.csv")
    found = ask(user, model, chat, "What was it?", search).results[0]
    assert "swordfish" in found and files[0] in found
    assert "swordfish" in user.ok("GET", f"/v1/chats/{chat}")["messages"][0]["content"]


def test_a_summary_is_paid_for_but_never_shown(user, model):
    chat = user.chat("1001")
    model.fallback = lambda request: says("THE STORY" if is_summary(request) else "OK")
    assert {user.say(chat, "There is more to say. " * 60).text for _ in range(12)} == {"OK"}
    assert "THE STORY" in flat(model.requests[-1])
    stored = user.ok("GET", f"/v1/chats/{chat}")
    assert "THE STORY" not in str(stored) and stored["usage"]["model_calls"] == len(model.requests) > 12


def test_the_chat_goes_on_when_no_summary_can_be_made(user, model):
    chat = user.chat("1001")
    model.fallback = lambda request: fails(400) if is_summary(request) else says("OK")
    assert {user.say(chat, f"Remark {n}. " + "More. " * 200).ending for n in range(12)} == {"success"}
    summary = model.requests[-1]["messages"][1]["content"]
    assert "channel is 1001" in summary and "Remark 0." in summary


def test_an_overflow_compacts_and_is_tried_once_more(user, model):
    chat = user.chat("1001")
    for n in range(6):
        ask(user, model, chat, f"Remark {n}. " + "More. " * 150)
    model.reset()
    model.script(OVERFLOW)
    events = user.say(chat, "And now?")
    assert (events.ending, events.text) == ("success", "OK")
    assert [is_summary(request) for request in model.requests] == [False, True, False]
    assert model.sizes[2] < model.sizes[0] - 4000 and "And now?" in flat(model.requests[2])


def test_a_second_overflow_is_reported_and_the_chat_stays_usable(user, model):
    chat = user.chat("1001")
    ask(user, model, chat, "More. " * 500)
    model.reset()
    model.fallback = lambda request: says("Story") if is_summary(request) else OVERFLOW
    assert user.say(chat, "And now?").ending == "context_overflow"
    assert sum(not is_summary(request) for request in model.requests) == 2
    ask(user, model, chat, "Try again.")
