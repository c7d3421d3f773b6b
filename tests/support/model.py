"""A scripted model behind a real OpenAI-compatible HTTP server. It tests our code, not answer quality."""

import json
import select
import threading
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"input": 100, "cached": 40, "output": 10}


@dataclass
class Turn:
    """One reply. `parts` are text deltas; a `threading.Event` among them holds the stream until it is set.

    `calls` are (name, arguments) or (name, arguments, id). `end` is a finish reason, "eof" to just stop,
    or "reset" to break the connection. `status` and `error` make an HTTP error instead, whose
    whole JSON `body` can replace.
    """

    parts: list = field(default_factory=list)
    calls: list = field(default_factory=list)
    end: str = "stop"
    status: int = 200
    error: dict | None = None
    body: object = None
    reasoning: str | None = None
    phase: str | None = None
    hung_up: threading.Event = field(default_factory=threading.Event)


def says(*parts, **options):
    return Turn(parts=list(parts), **options)


def calls(name, /, **arguments):
    return Turn(calls=[(name, arguments)])


def fails(status, message="The model is down.", **error):
    return Turn(status=status, error={"message": message, **error})


def last_output(request):
    """The newest tool output in a Chat Completions request."""
    return next(m["content"] for m in reversed(request["messages"]) if m["role"] == "tool")


class ScriptedModel:
    """Replies with its turns in order, then by `fallback`. A turn may be a function of the request."""

    def __init__(self):
        self.url = ""
        self.reset()

    def reset(self):
        self.turns, self.requests, self.sizes = deque(), [], []
        self.fallback = lambda request: says("OK")

    def script(self, *turns):
        self.turns.extend(turns)

    @property
    def env(self):
        return {"OPENAI_BASE_URL": self.url, "DESKHAND_MODEL": "scripted"}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        model, body = self.server.model, self.rfile.read(int(self.headers["Content-Length"]))
        request = json.loads(body)
        model.requests.append(request)
        model.sizes.append(len(body))
        turn = model.turns.popleft() if model.turns else model.fallback
        turn = turn(request) if callable(turn) else turn
        self.send_response(turn.status)
        if turn.status != 200:
            data = json.dumps(turn.body or {"error": turn.error}).encode()
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "10")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)
            return
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        numbered = [
            (
                c[0],
                c[1] if isinstance(c[1], str) else json.dumps(c[1]),
                c[2] if c[2:] else f"call_{len(model.requests)}_{i}",
            )
            for i, c in enumerate(turn.calls)
        ]
        try:
            for event in (_responses if self.path.endswith("/responses") else _completions)(turn, numbered):
                self._send(event)
            self.close_connection = turn.end == "reset"
            if turn.end != "reset":
                self.wfile.write(b"0\r\n\r\n")
        except OSError:
            self.close_connection = True
            turn.hung_up.set()

    def _send(self, event):
        if isinstance(event, threading.Event):
            while not event.wait(0.02):
                if select.select([self.connection], [], [], 0)[0]:
                    raise ConnectionResetError
            return
        name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
        data = f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))


def _completions(turn, numbered):
    base = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}

    def chunk(delta, finish=None):
        return base | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield chunk({"role": "assistant", "content": ""})
    for part in turn.parts:
        yield chunk({"content": part}) if isinstance(part, str) else part
    for index, (name, arguments, call_id) in enumerate(numbered):
        function = {"name": name, "arguments": arguments}
        yield chunk(
            {"tool_calls": [{"index": index, "id": call_id, "type": "function", "function": function}]}
        )
    if turn.end in ("eof", "reset"):
        return
    yield chunk({}, "tool_calls" if numbered and turn.end == "stop" else turn.end)
    usage = {"prompt_tokens": USAGE["input"], "completion_tokens": USAGE["output"], "total_tokens": 110}
    yield base | {
        "choices": [],
        "usage": usage | {"prompt_tokens_details": {"cached_tokens": USAGE["cached"]}},
    }
    yield "[DONE]"


def _responses(turn, numbered):
    base = {"id": "resp_1", "object": "response", "created_at": 1, "model": "scripted", "output": []}
    yield {"type": "response.created", "response": base}
    place = {"item_id": "msg_1", "output_index": 0, "content_index": 0}
    for part in turn.parts:
        yield (
            {"type": "response.output_text.delta", "delta": part, **place} if isinstance(part, str) else part
        )
    if turn.end in ("eof", "reset"):
        return
    output = []
    if turn.reasoning:
        output.append({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": turn.reasoning})
    if text := "".join(part for part in turn.parts if isinstance(part, str)):
        content = [{"type": "output_text", "text": text, "annotations": []}]
        output.append(
            {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": content}
            | {"phase": turn.phase}
        )
    output += [
        {
            "type": "function_call",
            "id": f"fc_{call_id}",
            "call_id": call_id,
            "name": name,
            "arguments": arguments,
        }
        for name, arguments, call_id in numbered
    ]
    usage = {"input_tokens": USAGE["input"], "output_tokens": USAGE["output"], "total_tokens": 110}
    usage |= {
        "input_tokens_details": {"cached_tokens": USAGE["cached"], "cache_write_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    response = base | {"output": output, "usage": usage, "status": "completed"}
    if turn.end == "length":
        response |= {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    yield {"type": f"response.{response['status']}", "response": response}


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        with suppress(ConnectionError):
            raise


@contextmanager
def scripted_model():
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.model = ScriptedModel()
        server.model.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.model
        finally:
            server.shutdown()
