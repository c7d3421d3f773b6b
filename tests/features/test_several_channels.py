"""With several channels selected, nothing acts on one of them, or on them all, without saying so."""

import json

import pytest

from tests.support.model import calls, last_output, says

RULE = "/change INSERT INTO api.rules (title, instruction) VALUES ('Holiday', 'Closed.')"
THREE = ["1001", "1004", "1005"]
FIRST_ONLY = "only channel 1001, the first of the 3"


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.fixture
def chat(user):
    return user.chat(channels=THREE)


def newest(user, chat):
    return user.ok("GET", f"/v1/chats/{chat}/changes")["items"][0]


def told(user, model, chat, tool, **arguments):
    model.script(calls(tool, **arguments), says("There."))
    user.say(chat, "Do it")
    return last_output(model.requests[-1])


def test_a_search_says_whose_records_it_left_out(user, model, chat):
    found = user.ok("GET", f"/v1/chats/{chat}/search", params={"q": "refund"})
    assert not found["complete"] and "only the records of 1001" in found["gaps"][0]
    assert "Of the 3 selected channels" in told(user, model, chat, "search_knowledge", queries=["refund"])
    assert user.ok("GET", f"/v1/chats/{user.chat(channel='1001')}/search", params={"q": "refund"})["complete"]


def test_a_packs_command_and_a_comparison_say_that_they_took_the_first_channel(user, chat):
    assert FIRST_ONLY in user.say(chat, "/task").text
    assert FIRST_ONLY in user.say(chat, "/compare 1002").text
    assert FIRST_ONLY not in user.say(chat, "/compare 1004 1002").text
    user.upload(chat, "rules.csv", b"title,instruction\nHours,From 9 to 6.\n")
    assert user.say(chat, "/import-tasks").text.count(FIRST_ONLY) == 1
    assert any(FIRST_ONLY in each for each in newest(user, chat)["warnings"])


def test_the_model_is_told_which_channel_a_call_read(user, model, chat):
    reply = told(user, model, chat, "call_api", method="GET", path="/channels/1004/rules")
    assert reply.count("Read in channel 1004 alone") == 1 and "HTTP 200" in reply


def test_a_statement_cannot_overlook_a_sheets_channel_column(user, chat):
    user.upload(chat, "own.csv", b"Channel ID,title,text\n1004,Phone A,Call A\n1005,Phone B,Call B\n")
    insert = "/change INSERT INTO api.rules (title, instruction) SELECT title, text FROM own"
    refused = user.say(chat, insert)
    assert "every row in every channel" in refused.text and not refused.activities("change_set")
    for where, pending in (("= current_channel()", [0, 1, 1]), ("IS NOT NULL", [2, 2, 2])):
        user.say(chat, f'{insert} WHERE "Channel ID" {where}')
        assert [part["counts"]["pending"] for part in newest(user, chat)["parts"]] == pending
    query = user.say(chat, '/query SELECT title FROM own WHERE "Channel ID" = current_channel()')
    assert "sees all the channels at once" in query.text


def test_an_undo_of_some_of_a_sets_channels_says_so_in_its_title(user, chat):
    user.say(chat, RULE)
    change = newest(user, chat)
    run = user.ok("POST", f"/v1/changes/{change['id']}/approve", json={"digest": change["digest"]})["run"]
    assert run and user.events(chat).ending == "success"
    user.say(chat, "/undo")
    assert newest(user, chat)["title"].startswith("Undo")
    user.say(chat, "/select 1004")
    for command in ("/undo", f"/undo {change['parts'][1]['id']}"):
        user.say(chat, command)
        assert newest(user, chat)["title"].startswith("Only 1 of 3 channels. Undo")


def test_an_approval_request_counts_the_channels_that_it_would_write_to(user):
    message = {"id": "1", "role": "user", "content": RULE.replace("Holiday", "New Year")}
    body = {"threadId": "t", "runId": "r", "messages": [message], "forwardedProps": {"channels": THREE}}
    lines = user.post("/v1/agui", json=body).text.splitlines()
    ending = json.loads([line for line in lines if line.startswith("data:")][-1].removeprefix("data:"))
    assert "and 2 more channels" in ending["outcome"]["interrupts"][0]["message"]


def test_an_event_does_not_reach_the_other_channels_of_a_widened_chat(user):
    event = {"id": "1", "thread": "mail", "text": "Hello there", "channel": "1001"}
    user.events(chat := user.ok("POST", "/v1/inbound", json=event)["chat_id"])
    user.say(chat, "/select 1001 1002")
    reply = user.post("/v1/inbound", json=event | {"id": "2"})
    assert (reply.status_code, reply.json()["code"]) == (409, "thread_elsewhere")
