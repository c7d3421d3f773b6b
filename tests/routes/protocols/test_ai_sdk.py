"""`POST /v1/ai-sdk`, through the real `ai` package's chat and transport."""

import base64
import secrets
import threading
from urllib.parse import quote

import pytest

from tests.support.model import Turn, calls, fails, says

KIND = "ai-sdk"


def parts(state, kind):
    return [part for message in state["messages"] for part in message["parts"] if part["type"] == kind]


def texts(state):
    return [part["text"] for part in parts(state, "text")]


def propose(client, box):
    """Returns the approval's ID, and a count of the proposed rule upstream."""
    title = f"환불 {secrets.token_hex(4)}"
    data = base64.b64encode(f"title,instruction\n{title},Hi\n".encode()).decode()
    file = {
        "type": "file",
        "mediaType": "text/csv",
        "filename": "규칙.csv",
        "url": f"data:text/csv;base64,{data}",
    }
    state = client.run(text="/import rules", files=[file])
    request = parts(state, "tool-apply_changes")[-1]
    assert (request["state"], request["input"]["counts"]["pending"]) == ("approval-requested", 1)
    assert "규칙.csv" in request["input"]["title"]
    return request["approval"]["id"], lambda: [r["title"] for r in box.records("1001", "rules")].count(title)


def respond(client, approval, approved):
    return client.run(method="addToolApprovalResponse", id=approval, approved=approved)


@pytest.fixture
def client(library, model):
    return library(body={"channel": "1001"})


def test_a_thread_is_one_chat(client, model, user):
    model.script(says("안녕", "하세요"), says("Again"))
    client.run(text="Hello there")
    state = client.run(text="Once more")

    assert (texts(state), state["status"]) == (["Hello there", "안녕하세요", "Once more", "Again"], "ready")
    [chat] = user.ok("GET", "/v1/chats")["items"]
    assert (chat["id"], chat["channel"]) == (state["messages"][-1]["metadata"]["chatId"], "1001")


def test_the_stream_has_the_protocols_header_and_end(user, model):
    chat, message = user.chat(), {"id": "m", "role": "user", "parts": [{"type": "text", "text": "Hi"}]}
    reply = user.post("/v1/ai-sdk", json={"id": chat, "messages": [message]})
    assert reply.headers["x-vercel-ai-ui-message-stream"] == "v1"
    assert reply.text.endswith("data: [DONE]\n\n")
    assert [m["content"] for m in user.ok("GET", f"/v1/chats/{chat}")["messages"]] == ["Hi", "OK"]


def test_tools_run_on_the_server_and_their_faults_show(client, model):
    model.script(
        calls("run_command", text="/diagnose 1002"),
        calls("call_api", method="GET", path="/channels/1002/rules"),
        Turn(calls=[("read_file", '{"file_id": NaN')]),
        says("Done"),
    )
    state = client.run(text="Check 1002")

    [diagnosis], [blocked] = parts(state, "tool-run_command"), parts(state, "tool-call_api")
    assert (diagnosis["state"], diagnosis["input"]) == ("output-available", {"text": "/diagnose 1002"})
    assert blocked["state"] == parts(state, "tool-read_file")[0]["state"] == "output-error"
    assert parts(state, "data-diagnosis")[0]["data"]["findings"]
    assert (texts(state)[-1], state["ranOnClient"]) == ("Done", [])


def test_approval_applies_within_the_message_that_asked(client, box, user):
    approval, written = propose(client, box)
    assert written() == 0
    state = respond(client, approval, True)

    [tool], [card] = parts(state, "tool-apply_changes"), parts(state, "data-change_set")
    assert (tool["state"], tool["output"]["status"], tool["preliminary"]) == (
        "output-available",
        "applied",
        False,
    )
    assert (card["data"]["counts"]["done"], len(state["messages"]), written()) == (1, 2, 1)

    tool["state"] = "approval-responded"
    again = user.post("/v1/ai-sdk", json={"id": client.thread, "messages": state["messages"]})
    assert ('"status":"applied"' in again.text, written()) == (True, 1)


def test_denial_writes_nothing(client, box):
    approval, written = propose(client, box)
    state = respond(client, approval, False)
    assert parts(state, "tool-apply_changes")[0]["state"] == "output-denied"
    assert (parts(state, "data-change_set")[0]["data"]["status"], written()) == ("rejected", 0)


def test_a_proposal_can_be_approved_after_later_messages(library, box, model):
    client = library(body={"channel": "1001"}, automatic=False)
    approval, written = propose(client, box)
    client.run(text="Is it safe?")
    respond(client, approval, True)
    state = client.run()
    assert (parts(state, "tool-apply_changes")[0]["output"]["status"], written()) == ("applied", 1)
    assert texts(state).count("OK") == 1


def test_an_answer_that_comes_with_the_next_message_counts(library, box, model):
    client = library(body={"channel": "1001"}, automatic=False)
    approval, written = propose(client, box)
    respond(client, approval, True)
    assert (texts(client.run(text="And now?"))[-1], written()) == ("OK", 1)


def test_approving_what_was_rejected_elsewhere_is_an_error_on_that_part(client, box, user):
    approval, written = propose(client, box)
    user.ok("POST", f"/v1/changes/{approval.partition('.')[0]}/reject")
    [tool] = parts(respond(client, approval, True), "tool-apply_changes")
    assert (tool["state"], "rejected" in tool["errorText"], written()) == ("output-error", True, 0)


def test_cancel_keeps_the_text(client, model, user):
    model.script(turn := says("So far", threading.Event()))
    client.start(text="Go")
    client.see("So far")
    user.ok("POST", f"/v1/ai-sdk/{quote(client.thread, safe='')}/cancel")
    state = client.finish()
    assert (state["status"], parts(state, "text")[-1]["state"], texts(state)[-1]) == (
        "ready",
        "done",
        "So far",
    )
    assert turn.hung_up.wait(30)


def test_resuming_gives_each_character_once_and_only_to_its_user(client, library, model, server):
    model.script(says("First half, ", go_on := threading.Event(), "second half"))
    client.start(text="Go")
    client.see("First half")
    client.drop()
    assert library(server.key(), thread=client.thread).run(method="resumeStream")["messages"] == []

    reloaded = library(thread=client.thread)
    for each in (client, reloaded):
        each.start(method="resumeStream")
        each.see('"status":"streaming"')
    go_on.set()
    assert texts(client.finish()) == ["Go", "First half, second half"]
    assert texts(reloaded.finish()) == ["First half, second half"]
    assert library(thread=client.thread).run(method="resumeStream")["messages"] == []


def test_a_failure_shows_and_regenerating_tries_again(client, model):
    model.script(fails(400), says("Better"))
    state = client.run(text="Hi")
    assert state["status"] == "error" and "model" in state["error"]
    assert texts(client.run(method="regenerate")) == ["Hi", "Better"]


def test_earlier_messages_cannot_be_edited_or_answered_again(client):
    client.run(text="One")
    first, answer, *_ = client.run(text="Two")["messages"]
    assert "nothing_to_retry" in client.run(method="regenerate", messageId=answer["id"])["error"]
    assert "message_edited" in client.run(text="Changed", messageId=first["id"])["error"]
