"""Replies whose exact words or framing once misled."""

import pytest

MESSAGE = {"id": "m", "role": "user", "content": "/help", "parts": [{"type": "text", "text": "/help"}]}


@pytest.mark.parametrize("path", ["/v1/agui", "/v1/ai-sdk"])
def test_each_event_for_a_client_library_has_an_id_from_which_the_chat_can_be_followed(user, path):
    chat = user.chat()
    reply = user.post(path, json={"id": chat, "threadId": chat, "runId": "r", "messages": [MESSAGE]})
    frames = [each for each in reply.text.split("\n\n") if "data: {" in each]
    assert len(frames) > 3 and all(each.startswith("id: ") for each in frames)
    begun = next(each for each in frames if "TEXT_MESSAGE_START" in each or "text-start" in each)
    assert user.events(chat, after=begun.split()[1])[0]["type"] == "TEXT_MESSAGE_CONTENT"


def test_a_copy_is_refused_as_a_copy(user):
    assert user.say(user.chat("1002"), "/copy teams 1001").text.startswith("teams cannot be copied:")


def test_a_long_audit_filter_is_counted_in_characters(server):
    refused = server.client(role="admin").get("/v1/audit", params={"user": "x" * 301})
    assert refused.json()["detail"] == "user: String should have at most 300 characters"


@pytest.mark.parametrize(
    ("language", "reply", "question"),
    [("en", "안내합니다.", "어느 경우인가요?"), ("ko", "We do.", "Which of")],
)
def test_a_task_from_a_sheet_asks_in_the_language_of_its_rows(user, language, reply, question):
    chat = user.chat("1003", language=language)
    user.upload(chat, "menu.csv", f"Inquiry type,Branch,Reply\nMenu,A,{reply}\nMenu,B,{reply}\n")
    [shown] = user.say(chat, "/import-tasks").activities("task")
    assert shown["task"]["nodes"][0]["prompt"].startswith(question)
