"""Chats and files over HTTP, and what bad input gets."""

import socket
from urllib.parse import unquote

import httpx2
import pytest


def problem(response):
    assert response.headers["content-type"] == "application/problem+json", response.text
    assert response.json()["status"] == response.status_code and response.json()["detail"]
    return response.status_code, response.json()["code"]


def test_there_is_no_unauthenticated_mode(server):
    with httpx2.Client(base_url=server.url, trust_env=False) as anyone:
        assert problem(anyone.get("/v1/chats")) == (401, "unauthenticated")
        assert problem(anyone.get("/v1/chats", headers={"Authorization": "Bearer dh_x"}))[0] == 401
        assert [anyone.get(path).status_code for path in ("/healthz", "/readyz", "/openapi.json")] == [
            200
        ] * 3


def test_chats_are_listed_searched_renamed_and_deleted(user):
    ids = [user.chat(title=title) for title in ("환불 문의", "100% Sure", "third", "fourth", "fifth")]
    seen, after = [], ""
    while after is not None:
        page = user.ok("GET", "/v1/chats", params={"limit": 2, "after": after})
        seen, after = seen + [chat["id"] for chat in page["items"]], page["next"]
    assert seen == ids[::-1]
    for query, wanted in (("환불", ids[0]), ("%", ids[1]), ("sure", ids[1])):
        assert [chat["id"] for chat in user.ok("GET", "/v1/chats", params={"q": query})["items"]] == [wanted]
    changed = user.ok("PATCH", f"/v1/chats/{ids[0]}", json={"title": "새 이름", "channel": "1002"})
    assert (changed["title"], changed["channel"]) == ("새 이름", "1002")
    assert "at most 200 characters" in user.post("/v1/chats", json={"title": "가" * 201}).json()["detail"]
    file = user.upload(ids[0], "a.txt", "hello")["id"]
    assert user.delete(f"/v1/chats/{ids[0]}").status_code == 204
    assert user.get(f"/v1/chats/{ids[0]}").status_code == user.get(f"/v1/files/{file}").status_code == 404


def test_file_names_and_bytes_come_back_intact(user):
    chat = user.chat()
    for name in ("배송.csv", "환불.csv", "a;b 100%.csv"):
        data = f"문의,답변\n{name},내일\n".encode("cp949")
        file = user.upload(chat, name, data)
        assert (file["name"], file["kind"], file["sheets"][0]["columns"]) == (name, "sheet", ["문의", "답변"])
        download = user.get(f"/v1/files/{file['id']}/content")
        assert download.content == data
        assert unquote(download.headers["content-disposition"].split("UTF-8''")[1]) == name
    assert user.ok("GET", f"/v1/files/{file['id']}/rows")["items"] == [{"number": 2, "cells": [name, "내일"]}]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"{", (422, "invalid_request")),
        (b"\xff\xfe", (422, "invalid_request")),
        (b"[" * 50_000, (422, "invalid_request")),
        (b'{"text": 7}', (422, "invalid_request")),
        (b'{"txet": "hi"}', (422, "invalid_request")),
        (b'{"text": "\\ud800"}', (422, "invalid_request")),
        (b'{"text": "  "}', (422, "empty_message")),
        (b'{"text": "hi", "files": ["file_0"]}', (404, "file_not_found")),
        (('{"text": "%s"}' % ("가" * 35_000)).encode(), (413, "message_too_large")),
        (b" " * 700_000, (413, "too_large")),
    ],
    ids=range(10),
)
def test_a_bad_message_is_refused_and_stores_nothing(user, content, expected):
    chat = user.chat()
    assert problem(user.post(f"/v1/chats/{chat}/messages", content=content)) == expected
    after = user.ok("GET", f"/v1/chats/{chat}")
    assert (after["messages"], after["status"]) == ([], "idle")


def test_the_largest_message_is_accepted_and_reaches_the_model_in_part(user, model):
    assert user.say(user.chat(), "word " * 20_480).ending == "success"
    assert model.sizes[0] < 40_000 and "file_id log_" in model.requests[0]["messages"][-1]["content"]


def test_a_bad_upload_is_refused_and_stores_nothing(user):
    chat = user.chat()
    path = f"/v1/chats/{chat}/files"
    assert problem(user.post(path, json={})) == (422, "no_file")
    assert problem(user.post(path, files={"file": ("a.xlsx", b"PK\x03\x04 broken")}))[0] == 422
    assert problem(user.post(path, content=b"x", headers={"Content-Type": "multipart/form-data"}))[0] == 400
    assert problem(
        user.post(path, content=b"x", headers={"Content-Type": "multipart/form-data; boundary=b"})
    )[0] in (400, 422)
    assert user.ok("GET", path)["items"] == []


def test_an_upload_past_the_limit_is_refused_before_its_body_is_sent(server, user):
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        head = f"POST /v1/chats/{user.chat()}/files HTTP/1.1\r\nHost: localhost\r\n"
        head += f"Authorization: Bearer {user.key}\r\n"
        connection.sendall(f"{head}Content-Length: {51 * 2**20}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    assert problem(user.post("/v1/chats", content=iter([b" " * 100_000] * 7))) == (413, "too_large")


def test_other_bad_requests_name_their_cause(user):
    chat = user.chat()
    assert problem(user.get("/v1/nothing")) == (404, "not_found")
    assert problem(user.put("/v1/chats")) == (405, "method_not_allowed")
    assert problem(user.get("/v1/chats/%00"))[0] == 404
    assert problem(user.get("/v1/chats?limit=many")) == (422, "invalid_request")
    assert problem(user.get("/v1/chats?after=x")) == (422, "bad_cursor")
    assert problem(user.post("/v1/chats", json={"environment": "moon"})) == (422, "unknown_environment")
    assert problem(user.get(f"/v1/chats/{chat}/events", headers={"Last-Event-ID": "x"})) == (
        422,
        "bad_event_id",
    )
    assert (
        user.get(f"/v1/chats/{chat}/events").status_code
        == user.post(f"/v1/chats/{chat}/cancel").status_code
        == 204
    )
