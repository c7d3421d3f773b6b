"""An API that is nothing like the sandbox: no spec, two environments, and lists that hold only summaries."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

NOTES, NOTE = "/desks/{desk}/notes", "/desks/{desk}/notes/{id}"
CHECKS = [
    {
        "id": id,
        "find": find,
        "severity": "warning",
        "message": "{title}",
        "fix": {"action": "update", "values": values},
    }
    for id, find, values in (
        ("unpinned", "notes[?pinned == `false`]", {"pinned": True}),
        ("grey", "notes[?colour == 'grey']", {"colour": "blue"}),
    )
]
PACK_PY = """
from pydantic import BaseModel

from deskhand.packs.context import Change, Refusal
from deskhand.packs.hooks import Hooks

hooks = Hooks()


@hooks.command("Make a note of the newest file", usage="TITLE")
async def note_file(context, title):
    if not (files := await context.files()):
        raise Refusal("no_file", "Attach a file first.")
    body = (await context.content(files[0].id)).decode()
    proposed = await context.propose("A note", [Change("notes", {"title": title, "body": body})])
    saved, new = await context.read("notes"), await context.proposed("notes")
    await context.show("notes", {"saved": saved, "new": new})
    await context.say(proposed.preview, covers=proposed.id)


class Text(BaseModel):
    text: str


@hooks.action()
def count_words(arguments: Text):
    return {"words": len(arguments.text.split())}
"""


class Notes:
    """`desks` holds notes by (environment, desk). Those in `closed` refuse to be read."""

    def __init__(self):
        self.desks, self.closed, self.writes, self.ids = {}, set(), [], count(1)
        self.stalled, self.released = threading.Event(), threading.Event()

    def add(self, environment, desk, **values):
        note = {"id": next(self.ids), "desk": desk, "pinned": True, **values}
        note |= {"created_at": f"2026-01-01T00:00:{note['id']:02}Z", "pin_code": f"code-{note['id']}"}
        self.desks.setdefault((environment, desk), []).append(note)
        return note

    def answer(self, method, path, body):
        environment, _, *rest = path.strip("/").split("/")
        if not rest:
            return 200, [
                {"id": desk, "name": desk.title()} for each, desk in self.desks if each == environment
            ]
        place = environment, rest[0]
        if method == "GET" and place in self.closed:
            return 403, {"error": "This desk is closed."}
        if method == "GET" and any(
            note.get("title") == "Stall" and note["pinned"] for note in self.desks[place]
        ):
            self.stalled.set()
            self.released.wait(60)
        if method != "GET":
            self.writes.append((method, *place, body))
        if method == "POST":
            return 201, self.add(*place, **body)
        if len(rest) == 2:
            return 200, [{k: v for k, v in note.items() if k != "body"} for note in self.desks[place]]
        note = next(note for note in self.desks[place] if note["id"] == int(rest[2]))
        note |= body or {}
        if body and note["title"] == "Last words":
            self.closed.add(place)
        return 200, note

    def pack(self, folder):
        routes = {
            "list": f"GET {NOTES}",
            "get": f"GET {NOTE}",
            "create": f"POST {NOTES}",
            "update": f"PATCH {NOTE}",
        }
        config = {
            "name": "notes",
            "environments": {name: f"{self.url}/{name}" for name in ("production", "staging")},
            "channel": {"id": "{desk}", "list": "GET /desks"},
            "allow": {"read": list(routes.values())[:2], "write": list(routes.values())[2:]},
            "resources": {"notes": routes | {"key": ["title"]}},
            "hide": ["pin_code"],
        }
        (folder / "pack.yaml").write_text(json.dumps(config))
        (folder / "checks.yaml").write_text(json.dumps(CHECKS))
        (folder / "pack.py").write_text(PACK_PY)
        return folder


@contextmanager
def notes_api():
    notes = Notes()

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, reply = notes.answer(
                self.command, self.path.partition("?")[0], json.loads(sent or "null")
            )
            data = json.dumps(reply).encode()
            if notes.stalled.is_set() and "/stall/" in self.path:
                return
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = do_PATCH = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        notes.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield notes
        finally:
            server.shutdown()
