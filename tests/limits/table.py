"""An input just past each stated limit, and the words with which its refusal must name that limit.

`test_limits.py` checks the refusals of the light cases. `python -m benchmarks.limits` sends them all, and
measures time and memory too. Both need a server with the built-in pack and a scripted model.
"""

import base64
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass

from tests.files.documents import drawn_pdf, hwp, image, raw_docx, record
from tests.files.making import ods, pdf, raw_xlsx
from tests.support.client import eventually
from tests.support.model import Turn, calls, says

KB, MB = 2**10, 2**20
CHANNEL = "1001"
RULES = f"/channels/{CHANNEL}/rules"


@dataclass(frozen=True)
class Case:
    limit: str
    named: str
    send: Callable
    """Takes a user, the model, a chat and what `make` gave, and returns the refusal's text."""
    make: Callable
    heavy: bool = False
    waits: float = 0
    """The seconds that it may take to reach the limit."""


def _refusal(response):
    assert 400 <= response.status_code < 500, (response.status_code, response.text[:300])
    return response.json()["detail"]


def post(path):
    def send(user, model, chat, body):
        content = body if isinstance(body, str) else json.dumps(body)
        return _refusal(user.post(path.format(chat=chat), content=content))

    return send


def get(path):
    return lambda user, model, chat, query: _refusal(user.get(path.format(chat=chat), params=query))


def upload(name):
    return lambda user, model, chat, data: _refusal(
        user.post(f"/v1/chats/{chat}/files", files={"file": (name, data)})
    )


def command(user, model, chat, text):
    return user.say(chat, text).text


def tool(name):
    def send(user, model, chat, arguments):
        model.script(Turn(calls=[(name, arguments)]), says("No."))
        [result] = user.say(chat, "Do it").results
        return result

    return send


def extraction(user, model, chat, text):
    file = user.upload(chat, "notes.txt", text)["id"]
    model.script(calls("submit_plan", **plan(1)), calls("extract_metadata", file_id=file, fields=["date"]))
    return " ".join(user.say(chat, "Do it").results)


def uploads(user, model, chat, count):
    for _ in range(count - 1):
        user.upload(chat, "a.txt", "a")
    return upload("a.txt")(user, model, chat, b"a")


def backlog(user, model, chat, count):
    """Sends `count` events to a thread that stays busy with an earlier one."""

    def send(name):
        return user.post("/v1/inbound", json=event() | {"id": name, "thread": chat})

    model.script(says(threading.Event()))
    send("first")
    eventually(lambda: model.requests)
    *accepted, last = map(send, names(count))
    assert all(each.is_success for each in accepted)
    return _refusal(last)


def nested(depth):
    return '{"a":' * depth + "1" + "}" * depth


def counting(rows):
    return f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {rows})"


def repeated(rows, columns, text="x"):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}"><text:p>{text}</text:p>'
    return ods(
        f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-cell></table:table-row>'
    )


def event(*sizes, text="Hello"):
    files = [{"name": "a.txt", "content": base64.b64encode(b"a" * size).decode()} for size in sizes]
    return {"id": "1", "thread": "limits", "text": text, "attachments": files}


def attached(count):
    part = {"type": "file", "mediaType": "text/plain", "url": "data:text/plain,a"}
    return {"id": "limits", "messages": [{"id": "1", "role": "user", "parts": [part] * count}]}


def plan(count, **step):
    return {"steps": [{"scene": "extract", "task": "Look", **step}] * count}


def names(count):
    return [f"name{number}" for number in range(count)]


_message, _chat, _inbound = post("/v1/chats/{chat}/messages"), post("/v1/chats"), post("/v1/inbound")
_search, _api = get("/v1/chats/{chat}/search"), tool("call_api")
_WRITE = {"method": "POST", "path": RULES}

REQUESTS = [
    Case("A JSON request", "640 KB", _chat, lambda: " " * (640 * KB + 1)),
    Case("Nesting of a request", "200 levels", _chat, lambda: nested(202)),
    Case("Nesting of an AG-UI request", "200 levels", post("/v1/agui"), lambda: nested(100_000)),
    Case("An AG-UI request", "75 MB", post("/v1/agui"), lambda: " " * (75 * MB + 1), heavy=True),
    Case("A message", "100 KB", _message, lambda: {"text": "a" * (100 * KB + 1)}),
    Case("Files named by a message", "500", _message, lambda: {"files": names(501)}),
    Case("Files inside a message", "20 files", post("/v1/ai-sdk"), lambda: attached(21)),
    Case("A title", "200 characters", _chat, lambda: {"title": "a" * 201}),
    Case("Channels of a new chat", "1000", _chat, lambda: {"channels": names(1001)}),
    Case("Channels selected", "1,000", command, lambda: "/select " + ",".join(names(1001))),
    Case("An event's text", "100 KB", _inbound, lambda: event(text="a" * (100 * KB + 1))),
    Case("An event's attachments", "20", _inbound, lambda: event(*[1] * 21)),
    Case("An event's bytes", "50 MB", _inbound, lambda: event(25 * MB, 25 * MB + 1), heavy=True),
    Case("A page of chats", "200", get("/v1/chats"), lambda: {"limit": 201}),
    Case("A page of items", "1000", get("/v1/changes/any/items"), lambda: {"limit": 1001}),
    Case("A search of items", "200 characters", get("/v1/changes/any/items"), lambda: {"q": "a" * 201}),
    Case(
        "Items decided at once",
        "10000",
        post("/v1/changes/any/decide"),
        lambda: {"decision": "skip", "items": list(range(10_001))},
    ),
    Case("A picture's side", "1568", get("/v1/files/any/picture"), lambda: {"side": 1569}),
    Case("A search's question", "1,000 characters", _search, lambda: {"q": "a" * 1001}),
    Case("A search's wordings", "1 to 5", _search, lambda: {"q": names(6)}),
    Case("A search's results", "100", _search, lambda: {"q": "a", "limit": 101}),
]

FILES = [
    Case("A file", "50 MB", upload("a.txt"), lambda: bytes(50 * MB + 1), heavy=True),
    Case("A small file, unpacked", "20 MB", upload("a.xlsx"), lambda: raw_xlsx(" " * 20 * MB)),
    Case("HWP text, unpacked", "20 MB", upload("a.hwp"), lambda: hwp({"DocInfo": bytes(20 * MB + 1)})),
    Case(
        "PDF pages, unpacked", "100 MB", upload("a.pdf"), lambda: drawn_pdf([" " * 51 * MB] * 2), heavy=True
    ),
    Case("Rows", "200,000 rows", upload("a.csv"), lambda: b"id\n" + b"x\n" * 200_001, heavy=True),
    Case("Columns", "2,000 columns", upload("a.ods"), lambda: repeated(1, 2001)),
    Case("Cells", "6,000,000 cells", upload("a.ods"), lambda: repeated(6001, 1000), heavy=True),
    Case(
        "Characters",
        "200,000,000 characters",
        upload("a.ods"),
        lambda: repeated(6700, 1, "x" * 30_000),
        heavy=True,
    ),
    Case("Sheets", "500 sheets", upload("a.xls"), lambda: b"<table><tr><td>a<td>b</table>" * 501),
    Case("Lines", "2,000,000 lines", upload("a.txt"), lambda: b"a\n" * 2_000_001, heavy=True),
    Case("Pages", "2,000 pages", upload("a.pdf"), lambda: pdf([["a"]] * 2001), heavy=True),
    Case(
        "Elements of a paragraph",
        "1,000,000 elements",
        upload("a.docx"),
        lambda: raw_docx("<w:p>" + "<w:r/>" * 1_000_000 + "</w:p>"),
        heavy=True,
    ),
    Case("Pixels", "50,000,000 pixels", upload("a.png"), lambda: image((7072, 7071), mode="1", colour=0)),
    Case("Nesting of XML", "200 levels", upload("a.xlsx"), lambda: raw_xlsx("<a>" * 199 + "</a>" * 199)),
    Case("Nesting of HTML", "200 levels", upload("a.xls"), lambda: b"<table><tr><td>" + b"<div>" * 201),
    Case("Nesting of a JSON file", "64 levels", upload("a.json"), lambda: b"[" * 100_000),
    Case(
        "Nesting of HWP",
        "100 levels",
        upload("a.hwp"),
        lambda: hwp({"DocInfo": b"".join(record(17, level) for level in range(101))}),
    ),
]

SQL = [
    Case("Length of SQL", "20,000 characters", command, lambda: "/query SELECT 1" + "0" * 19_993),
    Case("A value in SQL", "10,000,000", command, lambda: "/query SELECT zeroblob(10000001)"),
    Case(
        "Time of SQL",
        "10 s",
        command,
        lambda: f"/query {counting(-1)} SELECT max(i) FROM n",
        heavy=True,
        waits=10,
    ),
    Case(
        "Memory of SQL",
        "256 MB",
        command,
        lambda: f"/query {counting(300)} SELECT count(DISTINCT printf('%.1000000c%d', 'a', i)) FROM n",
        heavy=True,
    ),
    Case(
        "Rows that SQL changes",
        "250,000",
        command,
        lambda: f"/change {counting(250_001)} INSERT INTO api.rules (title, instruction) SELECT i, i FROM n",
        heavy=True,
    ),
]

TOOLS = [
    Case("A path", "4096 characters", _api, lambda: {"method": "GET", "path": "/" + "a" * 4096}),
    Case("Nesting of a body", "64 levels", _api, lambda: _WRITE | {"body": nested(66)}),
    Case("Nesting of a body sent as text", "200 levels", _api, lambda: _WRITE | {"body": nested(5000)}),
    Case("Nesting of arguments", "200 levels", _api, lambda: _WRITE | {"body": json.loads(nested(201))}),
    Case("Steps of a plan", "12 steps", tool("submit_plan"), lambda: plan(13)),
    Case("Parts of a step", "1 to 100", tool("submit_plan"), lambda: plan(1, each=names(101))),
    Case(
        "Rows that a model reads",
        "20,000 rows",
        tool("derive_columns"),
        lambda: {"sql": f"{counting(20_001)} SELECT i FROM n", "instruction": "Say", "columns": ["said"]},
    ),
    Case("Text to extract from", "200,000 characters", extraction, lambda: "a" * 200_001),
]

# Most of their time goes to the requests that are accepted. The last one leaves a run that never ends.
COUNTS = [
    Case("Files in a chat", "500 files", uploads, lambda: 501, heavy=True, waits=60),
    Case("Events that wait", "200 events", backlog, lambda: 201, heavy=True, waits=10),
]

CASES = [*REQUESTS, *FILES, *SQL, *TOOLS, *COUNTS]
