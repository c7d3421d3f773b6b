"""A webhook on loopback, which answers as Slack does, and the settings of a server that posts to it."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.client import eventually

SECRET_PATH = "/services/T000/B000/wh1spered0nly"
CONSOLE = "https://deskhand.example.com"
_CHECK = {
    **{"id": "rule-off", "find": "rules[?!live]", "severity": "warning", "message": "{title} is off."},
    "fix": {"action": "update", "values": {"live": True}},
}


def settings_of(desk, receiver, folder):
    pack = desk.pack(folder / "pack", second_approver=["production"])
    (folder / "pack/checks.yaml").write_text(json.dumps([_CHECK]))
    return pack | {"DESKHAND_NOTIFY_URL": receiver.url, "DESKHAND_LEASE_SECONDS": "4"}


def unread(user):
    return [chat["id"] for chat in user.ok("GET", "/v1/chats", params={"unread": True})["items"]]


class Receiver(ThreadingHTTPServer):
    """Gives each of `replies` once, as (status, headers), and then accepts. With None it drops the line."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = self.origin + SECRET_PATH
        self.replies, self.requests, self.accepted = [], [], []

    def about(self, key):
        """The accepted texts whose link names a chat or a change set."""
        return [text for text in self.accepted if text.endswith(f"={key}")]

    def wait(self, key, count=1):
        eventually(lambda: len(self.about(key)) >= count, 60)
        return self.about(key)[count - 1]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        if not (reply := self.server.replies.pop(0) if self.server.replies else (200, {})):
            return
        status, headers = reply
        if status == 200:
            self.server.accepted.append(body["text"])
        self.send_response(status)
        for name, value in (headers | {"Content-Length": "2"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"ok" if status == 200 else b"no")


@contextmanager
def receiving():
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.shutdown()
