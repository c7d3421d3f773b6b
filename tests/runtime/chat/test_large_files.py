"""Large files over HTTP: waiting for a turn, files inside JSON, and one cell that cannot be used."""

import base64
import json
import threading
from contextlib import contextmanager

import pytest

from deskhand.cli.terminal.remote import Remote
from deskhand.core.errors import Problem
from tests.support.client import eventually
from tests.support.model import calls, says

LINES = "".join(f"{n} {'가' * 300}\n" for n in range(1_300))
CSV = f"text\n{LINES}".encode()
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM big, n"


@pytest.fixture(scope="module")
def server_settings():
    return {"DESKHAND_SQL_SECONDS": "60"}


@contextmanager
def large_job(user, model):
    """Holds the user's one place for a large job, until the function that it gives is called."""
    user.upload(chat := user.chat(), "big.csv", CSV)
    model.script(calls("query_tables", sql="SELECT 1 FROM big LIMIT 1"), calls("query_tables", sql=ENDLESS))

    def end():
        user.ok("POST", f"/v1/chats/{chat}/cancel")

    def others_wait():
        options = {"files": {"file": ("a.bin", bytes(2**20 + 1))}, "headers": {"Accept": "text/event-stream"}}
        with user.stream("POST", f"/v1/chats/{chat}/files", **options) as reply:
            return reply.status_code == 202

    with user.sending(chat, "Count") as stream:
        stream.until(lambda events: len(events.of("TOOL_CALL_END")) == 2)
        eventually(others_wait)
        try:
            yield end
        finally:
            end()


def test_a_large_job_is_seen_to_wait_and_holds_up_no_small_one_and_nobody_else(server, user, model):
    file = user.upload(chat := user.chat(language="ko"), "lines.txt", LINES)
    remote, told, ended = Remote(user, print), [], []

    def upload(data):
        try:
            ended.append(
                remote.upload(f"/v1/chats/{chat}/files", told.append, files={"file": ("a.csv", data)})["size"]
            )
        except Problem as problem:
            ended.append(problem.code)

    with large_job(user, model) as end:
        assert user.upload(chat, "small.csv", "a,b\n1,2\n")["kind"] == "sheet"
        other = server.client()
        assert other.upload(other.chat(), "big.csv", CSV)["kind"] == "sheet"
        uploads = [threading.Thread(target=upload, args=[data]) for data in (CSV, CSV + b'"')]
        for each in uploads:
            each.start()
        eventually(lambda: len(told) == 2)
        model.script(calls("grep_file", file_id=file["id"], pattern="^1299 "), says("있습니다."))
        with user.sending(chat, "찾아 주세요") as stream:
            stream.until(lambda events: events.activities("waiting"))
            end()
            events = stream.rest()
    for each in uploads:
        each.join()
    assert told == ["Waiting for other jobs to finish…"] * 2 and set(ended) == {len(CSV), "bad_quoting"}
    detail = "다른 작업이 끝나기를 기다리는 중…"
    assert events.activities("waiting") == [{"waiting": state, "detail": detail} for state in (True, False)]
    assert "line 1300" in str(events.results)


def bodies(encoded):
    source = {"type": "data", "value": encoded, "mimeType": "text/csv"}
    agui = {"id": "m", "role": "user", "content": [{"type": "document", "source": source}]}
    ui = {"id": "m", "role": "user", "parts": [{"type": "file", "url": f"data:text/csv;base64,{encoded}"}]}
    return {
        "/v1/agui": {"threadId": "a", "runId": "r", "messages": [agui]},
        "/v1/ai-sdk": {"id": "b", "messages": [ui]},
        "/v1/inbound": {"id": "e", "thread": "c", "attachments": [{"name": "a.csv", "content": encoded}]},
    }


@pytest.mark.parametrize("path", bodies(""))
def test_a_large_file_inside_json_arrives_whole_or_is_refused(user, model, path):
    encoded = base64.b64encode(CSV).decode()
    assert user.post(path, json=bodies(f"{encoded}!")[path]).json()["code"] == "bad_attachment"
    assert user.post(path, content=json.dumps(bodies(encoded)[path])[:-1]).json()["code"] == "invalid_request"
    assert user.post(path, json=bodies(encoded)[path]).is_success
    [chat] = user.ok("GET", "/v1/chats")["items"]
    [file] = user.ok("GET", f"/v1/chats/{chat['id']}/files")["items"]
    assert file["sheets"][0]["rows"] == 1_300
    assert user.get(f"/v1/files/{file['id']}/content").content == CSV
    user.events(chat["id"])


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_a_cell_that_is_nested_too_deeply_quarantines_only_its_row(user, name):
    cells = ['"fine"', "[" * 65 + "1" + "]" * 65, '{"a]":' * 5_000 + "1" + "}" * 5_000, "9" * 5_000]
    rows = [f'{{"title": "deep {name} {at}", "instruction": {cell}}}' for at, cell in enumerate(cells)]
    user.upload(
        chat := user.chat("1001"), name, f"[{','.join(rows)}]" if name == "a.json" else "\n".join(rows)
    )
    user.say(chat, "/import rules")
    items = user.ok("GET", f"/v1/changes/{user.newest_change(chat)['id']}/items")["items"]
    assert items[0]["status"] == "pending" and len(items) == 4
    for row, item in enumerate(items[1:3], 2):
        assert item["status"] == "quarantined"
        assert f"B{row}" in item["reason"] and "nested more than 64 levels" in item["reason"]
