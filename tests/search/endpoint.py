"""Scripted embeddings and reranking behind real HTTP. They test the pipeline, not the quality of results."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MEANINGS = [("refund", "money back", "환불"), ("shipping", "parcel", "배송"), ("password", "locked out")]


def embedding(text):
    return [float(any(word in text.lower() for word in words)) for words in MEANINGS] + [0.1]


class Endpoint:
    def reset(self):
        self.requests, self.failure, self.judge = [], None, lambda query, text: 0
        self.open = threading.Event()
        """While it is clear, any text with "slow" in it waits."""
        self.open.set()

    @property
    def embedded(self):
        return [text for path, _, body in self.requests if path == "/v1/embeddings" for text in body["input"]]

    @property
    def env(self):
        return {
            f"DESKHAND_{stage}_{name}": value
            for stage in ("EMBEDDING", "RERANK")
            for name, value in (("MODEL", "scripted"), ("BASE_URL", self.url), ("API_KEY", f"key-of-{stage}"))
        }


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        endpoint, body = (
            self.server.endpoint,
            json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
        )
        endpoint.requests.append((self.path, self.headers["Authorization"], body))
        if endpoint.failure:
            status, reply = endpoint.failure
        elif self.path == "/v1/embeddings":
            if any("slow" in text for text in body["input"]):
                endpoint.open.wait(60)
            data = [{"index": n, "embedding": embedding(text)} for n, text in enumerate(body["input"])]
            status, reply = 200, {"data": data[::-1]}
        else:
            scores = [endpoint.judge(body["query"], text) for text in body["documents"]]
            results = [{"index": n, "relevance_score": score} for n, score in enumerate(scores)]
            status, reply = 200, {"results": sorted(results, key=lambda each: -each["relevance_score"])}
        with suppress(ConnectionError):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())


@contextmanager
def scripted_endpoint():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.endpoint = endpoint = Endpoint()
        endpoint.url = f"http://127.0.0.1:{server.server_port}/v1"
        endpoint.reset()
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield endpoint
        finally:
            endpoint.open.set()
            server.shutdown()
