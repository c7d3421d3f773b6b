"""Puts a test's own mock behind a real HTTP server."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        path = self.path if self.server.with_query else urlsplit(self.path).path
        status, reply = self.server.answer(self.command, path, self.headers, body)
        data = b"" if reply is None else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_PATCH = do_DELETE = do_GET


@contextmanager
def json_server(mock, with_query=False):
    """Serves `mock.answer(method, path, headers, body)`, and sets `mock.url`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, mock.url = mock.answer, f"http://127.0.0.1:{server.server_port}"
        server.with_query = with_query
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield mock
        finally:
            server.shutdown()
