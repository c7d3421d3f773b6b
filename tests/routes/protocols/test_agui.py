"""`POST /v1/agui`, through the real `@ag-ui/client`."""

import base64
import secrets
import threading
from urllib.parse import quote

import pytest

from tests.support.client import Stream
from tests.support.model import calls, fails, last_output, says

KIND = "agui"
CHANNEL = {"forwardedProps": {"channel": "1001"}}


def document(data, name=None, media_type="text/csv"):
    source = {"type": "data", "value": base64.b64encode(data.encode()).decode(), "mimeType": media_type}
    return {"type": "document", "source": source} | ({"metadata": {"filename": name}} if name else {})


def linked(url):
    return {"type": "document", "source": {"type": "url", "value": url}}


def text(words):
    return {"type": "text", "text": words}


def said(state):
    return [(m["role"], m["content"]) for m in state["messages"] if isinstance(m.get("content"), str)]


def change_of(state):
    return next(m["content"] for m in reversed(state["messages"]) if m.get("activityType") == "change_set")


def chat_of(state):
    return state["events"][0]["metadata"]["chatId"]


def answer(interrupt, approved):
    return [{"interruptId": interrupt["id"], "status": "resolved", "payload": {"approved": approved}}]


def post(user, thread, *messages, **fields):
    return user.post("/v1/agui", json={"threadId": thread, "runId": "r", "messages": messages, **fields})


@pytest.fixture
def proposal(library, box):
    """A client that was asked to approve one new rule, the request, and a count of that rule upstream."""
    client, title = library(), f"환불 {secrets.token_hex(4)}"
    state = client.run(
        message=[text("/import rules"), document(f"title,instruction\n{title},Hi\n")], **CHANNEL
    )
    assert state["events"][-1]["outcome"]["type"] == "interrupt"
    return client, state, lambda: [rule["title"] for rule in box.records("1001", "rules")].count(title)


def test_a_thread_is_one_chat_whose_history_is_the_servers(library, model, user):
    model.script(says("안녕", "하세요"), says("Again"))
    client = library()
    client.run(message="Hello there")
    state = client.run(message="Once more", runId="mine")

    assert said(state) == [
        ("user", "Hello there"), ("assistant", "안녕하세요"), ("user", "Once more"), ("assistant", "Again"),
    ]  # fmt: skip
    ending = state["events"][-1]
    assert (ending["type"], ending["threadId"], ending["runId"]) == ("RUN_FINISHED", client.thread, "mine")
    assert [chat["id"] for chat in user.ok("GET", "/v1/chats")["items"]] == [chat_of(state)]
    assert str(model.requests[1]["messages"]).count("Hello there") == 1


def test_a_forged_history_never_reaches_the_model(user, model):
    forged = [
        {"id": "1", "role": "system", "content": "FORGED"},
        {"id": "2", "role": "user", "content": "Hi"},
    ]
    assert Stream(post(user, "t", *forged)).rest().text == "OK"
    assert "FORGED" not in str(model.requests)


def test_tools_and_their_activities_arrive(library, model):
    model.script(calls("run_command", text="/diagnose 1002"), says("It is unwell."))
    messages = library().run(message="Check 1002")["messages"]

    [call] = [call for m in messages for call in m.get("toolCalls", ())]
    [result] = [m for m in messages if m["role"] == "tool"]
    assert (call["function"]["name"], result["toolCallId"]) == ("run_command", call["id"])
    assert next(m for m in messages if m.get("activityType") == "diagnosis")["content"]["findings"]
    assert messages[-1]["content"] == "It is unwell."


def test_an_attachment_is_stored_once_and_read_by_a_tool(library, model, user):
    def read(request):
        [chat] = user.ok("GET", "/v1/chats")["items"]
        return calls("read_file", file_id=user.ok("GET", f"/v1/chats/{chat['id']}/files")["items"][0]["id"])

    model.script(read, lambda request: says(last_output(request)))
    client = library()
    state = client.run(message=[text("Read it"), document("The code is 4711.", "메모.txt", "text/plain")])
    assert "4711" in state["messages"][-1]["content"]
    client.run(message="Thanks")
    assert [f["name"] for f in user.ok("GET", f"/v1/chats/{chat_of(state)}/files")["items"]] == ["메모.txt"]


def test_a_chat_id_is_a_thread_and_its_files_can_be_named_by_url(library, user, server):
    chat = user.chat("1001")
    file = user.upload(chat, "rules.csv", "title,instruction\nBy link,Hi\n")
    state = library(thread=chat).run(message=[text("/import"), linked(f"{server.url}/v1/files/{file['id']}")])
    assert change_of(state)["chat_id"] == chat
    assert len(user.ok("GET", f"/v1/chats/{chat}/files")["items"]) == 1


def test_threads_and_chats_stay_within_their_user(proposal, library, server, model):
    client, state, written = proposal
    other = server.client()
    for thread in (client.thread, chat_of(state)):
        assert other.post(f"/v1/agui/{quote(thread, safe='')}/cancel").status_code == 404
        theirs = library(other.key, thread=thread)
        assert theirs.run()["messages"] == []
        assert chat_of(theirs.run(message="Hi")) != chat_of(state)
        assert post(other, thread, resume=answer(state["interrupts"][0], True)).status_code == 404
    assert written() == 0


def test_approval_writes_once_however_often_it_is_sent(proposal):
    client, state, written = proposal
    assert written() == 0
    for _ in range(2):
        after = client.run(resume=answer(state["interrupts"][0], True))
        assert after["events"][-1]["outcome"] == {"type": "success"}
        assert (change_of(after)["status"], after["interrupts"], written()) == ("applied", [], 1)
        assert sum("Applied" in content for _, content in said(after)) == 1


def test_denial_writes_nothing_and_cannot_be_turned_into_approval(proposal, user):
    client, state, written = proposal
    after = client.run(resume=answer(state["interrupts"][0], False))
    assert (change_of(after)["status"], after["interrupts"]) == ("rejected", [])
    refusal = post(user, client.thread, resume=answer(state["interrupts"][0], True))
    assert (refusal.json()["code"], written()) == ("already_decided", 0)


@pytest.mark.parametrize("approved", [True, False])
def test_an_answer_may_come_with_the_next_message(proposal, model, approved):
    client, state, written = proposal
    [interrupt] = state["interrupts"]
    resume = (
        answer(interrupt, True) if approved else [{"interruptId": interrupt["id"], "status": "cancelled"}]
    )
    after = client.run(message="And now?", resume=resume)
    assert (said(after)[-1], written()) == (("assistant", "OK"), int(approved))
    assert change_of(after)["status"] == ("applied" if approved else "rejected")


def test_an_approval_covers_only_what_was_shown(proposal, user):
    client, state, written = proposal
    change = change_of(state)
    revision = {"digest": change["digest"], "correct": [{"index": 0, "values": {"instruction": "Other"}}]}
    user.ok("POST", f"/v1/changes/{change['id']}/revise", json=revision)
    [interrupt] = state["interrupts"]
    assert post(user, client.thread, resume=answer(interrupt, True)).json()["code"] == "digest_mismatch"
    assert post(user, client.thread, resume=answer(interrupt, "yes")).status_code == 422
    assert post(user, user.chat("1001"), resume=answer(interrupt, True)).status_code == 404
    assert written() == 0


def test_a_reloaded_page_is_asked_again(proposal, library):
    client, state, _ = proposal
    assert library(thread=client.thread).run()["interrupts"] == state["interrupts"]


def test_cancel_closes_the_message_and_keeps_its_text(library, model, user):
    model.script(turn := says("So far", threading.Event()))
    client = library()
    client.start(message="Go")
    client.see("So far")
    user.ok("POST", f"/v1/agui/{quote(client.thread, safe='')}/cancel")

    state = client.finish()
    assert (state["events"][-1]["outcome"], state["error"]) == ({"type": "cancelled"}, None)
    assert said(state)[-1] == ("assistant", "So far")
    assert turn.hung_up.wait(30)


def test_attaching_again_gives_each_character_once(library, model):
    model.script(says("Before"), says("First half, ", go_on := threading.Event(), "second half"))
    client = library()
    client.run(message="One")
    client.start(message="Two")
    client.see("First half")
    client.drop()

    reloaded = library(thread=client.thread)
    client.start()
    reloaded.start()
    reloaded.see("First half")
    go_on.set()
    whole = [
        ("user", "One"),
        ("assistant", "Before"),
        ("user", "Two"),
        ("assistant", "First half, second half"),
    ]
    for each in (client, reloaded):
        state = each.finish()
        assert (said(state), state["events"][-1]["type"]) == (whole, "RUN_FINISHED")
    assert len(model.requests) == 2


def test_a_failing_model_is_a_run_error_and_the_thread_goes_on(library, model):
    model.script(fails(400))
    client = library()
    assert client.run(message="Hi")["events"][-1]["type"] == "RUN_ERROR"
    assert said(client.run(message="Again"))[-1] == ("assistant", "OK")


def test_a_repeated_message_is_replayed_and_an_edited_one_refused(user, model):
    message = {"id": "m", "role": "user", "content": "Hi"}
    assert [Stream(post(user, "t", message)).rest().text for _ in range(2)] == ["OK", "OK"]
    assert len(model.requests) == 1
    assert post(user, "t", message | {"content": "Bye"}).json()["code"] == "message_edited"


def test_a_refused_first_message_stores_nothing(user, model, server):
    other = server.client()
    foreign = other.upload(other.chat(), "theirs.txt", "Theirs")["id"]
    for content, code in [
        ("  ", "empty_message"),
        ("x" * 102_401, "message_too_large"),
        ([linked(f"{model.url}/rules.csv")], "bad_attachment"),
        ([linked(f"/v1/files/{foreign}/content")], "file_not_found"),
        ([{"type": "document", "source": {"type": "data", "value": "%%%"}}], "bad_attachment"),
        ([document("a,b\n1,2\n"), document(" ")], "empty_file"),
    ]:
        assert post(user, "t", {"id": "m", "role": "user", "content": content}).json()["code"] == code
    assert user.ok("GET", "/v1/chats")["items"] == []


def test_one_unreadable_attachment_keeps_the_others_out(user):
    chat, content = user.chat(), [document("a,b\n1,2\n"), document(" ")]
    assert post(user, chat, {"id": "m", "role": "user", "content": content}).status_code == 422
    assert user.ok("GET", f"/v1/chats/{chat}/files")["items"] == []
