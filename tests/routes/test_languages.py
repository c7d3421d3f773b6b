"""Errors come in the language that the caller asks for, with the same codes."""

import base64
import json
import re

import pytest
from starlette.requests import Request

from deskhand.routes.http.problems import language_asked

KOREAN = {"Accept-Language": "ko-KR,ko;q=0.9,en;q=0.8"}
HANGUL = re.compile("[가-힣]")


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("", "en"),
        ("*", "en"),
        ("KO-kr", "ko"),
        ("en-US,en;q=0.9,ko;q=0.8", "en"),
        ("ja, ko;q=0.8, en;q=0.5", "ko"),
        ("en;q=0.2, ko ; q=0.7", "ko"),
        ("ko, en", "ko"),
        ("ko;q=0", "en"),
        ("kok-IN", "en"),
        ("ko;q=high", "en"),
    ],
)
def test_the_preferred_language_is_chosen(header, language):
    request = Request(
        {"type": "http", "query_string": b"", "headers": [(b"accept-language", header.encode())]}
    )
    assert language_asked(request) == language


@pytest.mark.parametrize(
    ("line", "options", "code"),
    [
        ("GET /v1/nowhere", {}, "not_found"),
        ("PUT /v1/chats", {}, "method_not_allowed"),
        ("GET /v1/chats?after=x", {}, "bad_cursor"),
        ("GET /v1/chats?limit=0", {}, "invalid_request"),
        ("GET /v1/usage?since=soon", {}, "invalid_request"),
        ("POST /v1/chats", {"content": "{"}, "invalid_request"),
        ("POST /v1/chats", {"json": {"environment": "moon"}}, "unknown_environment"),
        ("POST /v1/chats/CHAT/messages", {"json": {}}, "empty_message"),
        ("POST /v1/chats/CHAT/retry", {}, "nothing_to_retry"),
        ("POST /v1/chats/CHAT/files", {}, "no_file"),
        ("POST /v1/chats/CHAT/files", {"files": {"file": b"a", "other": b"b"}}, "bad_request"),
        ("GET /v1/chats/CHAT/events?run=none", {}, "run_not_found"),
        ("POST /v1/agui/none/cancel", {}, "chat_not_found"),
    ],
)
def test_a_problem_is_in_the_callers_language(user, line, options, code):
    method, path = line.replace("CHAT", user.chat()).split()
    english = user.request(method, path, **options).json()
    korean = user.request(method, path, headers=KOREAN, **options).json()
    assert english["code"] == code
    assert not HANGUL.search(english.pop("detail"))
    assert HANGUL.search(korean.pop("detail"))
    assert korean == english


def test_a_receipt_gives_its_reasons_in_the_language_of_each_delivery(user, model):
    broken = {"name": "a.xlsx", "content": base64.b64encode(b"PK\x03\x04 broken").decode()}
    event = {"id": "1", "thread": "t", "text": "Hello", "attachments": [broken]}
    first, again, english = (
        user.ok("POST", "/v1/inbound", json=event, headers=headers) for headers in (KOREAN, KOREAN, {})
    )
    assert HANGUL.search(first["skipped"][0]["reason"])
    assert again["skipped"] == first["skipped"]
    assert not HANGUL.search(english["skipped"][0]["reason"])
    assert user.events(first["chat_id"]).ending == "success"
    heard = json.dumps(model.requests, ensure_ascii=False)
    assert "could not be read" in heard
    assert first["skipped"][0]["reason"] not in heard


def test_a_refused_approval_in_a_stream_is_in_the_callers_language(user):
    part = {"type": "tool", "state": "approval-responded", "approval": {"id": "none.x", "approved": True}}
    body = {"id": user.chat(), "messages": [{"id": "m", "role": "assistant", "parts": [part]}]}
    for headers in (KOREAN, {}):
        text = re.search(r'"errorText":"(.*?)"', user.post("/v1/ai-sdk", json=body, headers=headers).text)[1]
        assert bool(HANGUL.search(text)) == bool(headers)
