"""A company's API whose writes can be held, refused or left in doubt, with an OAuth sign-in of its own."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

RULES = "/channels/{channel_id}/rules"


class Desk(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.release = threading.Event()
        self.reset()

    def reset(self):
        """`statuses` answers a title's first write. A write titled "Held" waits for `release`."""
        self.rules, self.statuses, self.revoked = [], {}, False
        self.release.clear()

    @property
    def titles(self):
        return [rule["title"] for rule in self.rules]

    def pack(self, folder):
        oauth = {"grant": "authorization_code", "client_id": "desk", "client_secret": "the-desks-secret"}
        oauth |= {"authorize_url": f"{self.url}/authorize", "token_url": f"{self.url}/token"}
        shared = {"headers": {"x-key": "the-shared-key"}}
        rules = {"list": f"GET {RULES}", "create": f"POST {RULES}", "key": ["title"]}
        config = {
            "name": "desk",
            "environments": dict.fromkeys(("staging", "production", "personal"), self.url),
            "auth": shared | {"environments": {"personal": {"oauth2": oauth}}},
            "second_approver": ["production"],
            "channel": {"id": "{channel_id}", "list": "GET /channels"},
            "allow": {"read": [f"GET {RULES}"], "write": [f"POST {RULES}"]},
            "writes": {"concurrency": 1},
            "resources": {"rules": rules | {"columns": {"title": ["Inquiry type"], "reply": ["Reply"]}}},
        }
        (folder / "pack.yaml").write_text(json.dumps(config))
        return folder


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        desk, url = self.server, urlsplit(self.path)
        if url.path == "/authorize":
            desk.revoked, asked = False, dict(parse_qsl(url.query))
            back = urlencode({"code": "granted", "state": asked["state"]})
            self._reply(302, {}, Location=f"{asked['redirect_uri']}?{back}")
        else:
            self._reply(200, [{"id": "7", "name": "Front desk"}] if url.path == "/channels" else desk.rules)

    def do_POST(self):
        desk, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/token":
            token = {"access_token": "a-personal-token", "token_type": "Bearer", "expires_in": 3600}
            return self._reply(200, token)
        rule = {"id": len(desk.rules) + 1, **json.loads(body)}
        if rule["title"] in ("Slow", "Held"):
            # Progress is announced at most twice a second.
            desk.release.wait(0.6 if rule["title"] == "Slow" else 60)
        status = 401 if desk.revoked else desk.statuses.pop(rule["title"], 201)
        if status == 201:
            desk.rules.append(rule)
        return self._reply(status, rule if status == 201 else {"error": "The desk says no."})

    def _reply(self, status, reply, **headers):
        data = json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)


@contextmanager
def serving_desk():
    with Desk() as desk:
        threading.Thread(target=desk.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield desk
        finally:
            desk.release.set()
            desk.shutdown()
