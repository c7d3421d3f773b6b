"""Logs, metrics and traces of a real server, with a scripted model and an OTLP receiver on loopback."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.client import eventually
from tests.support.model import USAGE, calls, fails, says
from tests.support.server import serving

TOKEN = "a-token-for-prometheus"
MODEL_KEY = "plain-model-key-123"
PASTED = "ghp_" + "a1B2" * 9


class _Receiver(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.posts.append((self.path, self.headers["Authorization"], body))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()


@pytest.fixture(scope="module")
def receiver():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Receiver) as running:
        running.posts = []
        threading.Thread(target=running.serve_forever, args=(0.05,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.fixture(scope="module")
def server_settings(receiver):
    return {
        "DESKHAND_METRICS_TOKEN": TOKEN,
        "OPENAI_API_KEY": MODEL_KEY,
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{receiver.server_port}/api/public/otel",
        "OTEL_EXPORTER_OTLP_HEADERS": "Authorization=Basic%20cGs6c2s=",
        "OTEL_BSP_SCHEDULE_DELAY": "100",
    }


def values(span):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes}


def trace_of(receiver, run_id):
    """The run's span, and those inside it in the order in which they began."""
    spans = [
        span
        for *_, body in receiver.posts
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]
    for root in spans:
        if values(root).get("deskhand.run.id") == run_id:
            inside = [span for span in spans if span.parent_span_id == root.span_id]
            return root, sorted(inside, key=lambda span: span.start_time_unix_nano)
    return None


def scrape(user):
    text = user.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).raise_for_status().text
    return {
        (
            sample.name.removeprefix("deskhand_"),
            *(value for _, value in sorted(sample.labels.items())),
        ): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def lines(server, **wanted):
    whole = server.log.rpartition("\n")[0].splitlines()
    return [line for line in map(json.loads, whole) if wanted.items() <= line.items()]


def read_then_answer(user, model, text="비밀스러운 질문"):
    model.script(
        calls("call_api", method="GET", path="/channels/1001/teams"),
        calls("call_api", method="GET", path="/channels/1001/billing"),
        says("confidential ", "answer"),
    )
    return user.say(user.chat("1001"), text)[0]["runId"]


def test_a_run_is_traced_with_its_model_calls_and_tools_but_no_content(server, user, model, receiver):
    run = read_then_answer(user, model)
    root, inside = eventually(lambda: trace_of(receiver, run))
    assert [span.name for span in inside] == ["chat scripted", "execute_tool call_api"] * 2 + [
        "chat scripted"
    ]
    assert values(inside[-1])["gen_ai.usage.input_tokens"] == USAGE["input"]
    assert [bool(span.status.code) for span in inside[1::2]] == [False, True]
    assert lines(server, message="run", run_id=run)[0]["trace_id"] == root.trace_id.hex()
    for path, authorization, body in receiver.posts:
        assert (path, authorization) == ("/api/public/otel/v1/traces", "Basic cGs6c2s=")
        assert not any(word.encode() in body for word in ("비밀스러운", "confidential", "billing", MODEL_KEY))


def test_content_is_traced_on_request_and_sent_before_the_server_exits(server, model, receiver, tmp_path):
    own = {
        "DESKHAND_TRACE_CONTENT": "true",
        "DESKHAND_DATA_DIR": str(tmp_path),
        "OTEL_BSP_SCHEDULE_DELAY": "600000",
    }
    with serving(tmp_path, server.env, own) as other:
        run = read_then_answer(other.client(), model, f"질문 {PASTED}")
        assert other.stop() == 0
    root, inside = trace_of(receiver, run)
    receiver.posts.clear()
    assert values(root)["input.value"] == "질문 [redacted]"
    assert "/channels/1001/teams" in values(inside[1])["input.value"]
    assert values(inside[-1])["output.value"] == "confidential answer"


def test_without_an_endpoint_the_tracer_is_never_loaded(tmp_path):
    script = """
import asyncio, sys
from deskhand.server import open_services
from deskhand.settings import load_settings
async def main():
    async with open_services(load_settings({"DESKHAND_DATA_DIR": sys.argv[1]})) as services:
        with services.observer.run("message", "run", "chat"):
            print(sorted(sys.modules.keys() & {"opentelemetry.sdk.trace", "google.protobuf"}))
asyncio.run(main())
"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "[]\n"


def test_metrics_count_what_happened(user, model):
    before = scrape(user)
    read_then_answer(user, model)
    chat = user.chat("1003")
    user.upload(chat, "rules.csv", "Inquiry type,Reply\nRefunds,Yes\nHours,Nine\n")
    user.say(chat, "/import rules")
    assert scrape(user)["change_items", "pending"] == 2
    user.approve(chat)
    after = eventually(lambda: (found := scrape(user))["active_runs",] == 0 and found)
    expected = {
        ("runs_total", "message", "finished"): 2,
        ("runs_total", "apply", "finished"): 1,
        ("model_calls_total", "scripted", "ok"): 3,
        ("first_token_seconds_count", "scripted"): 1,
        ("tokens_total", "scripted", "input"): 3 * USAGE["input"],
        ("tokens_total", "scripted", "cached"): 3 * USAGE["cached"],
        ("tokens_total", "scripted", "output"): 3 * USAGE["output"],
        ("tool_calls_total", "ok", "call_api"): 1,
        ("tool_calls_total", "error", "call_api"): 1,
        ("blocked_calls_total",): 1,
        ("change_items", "done"): 2,
        ("http_requests_total", "POST", "/v1/chats/{id}/files", "201"): 1,
    }
    assert {key: after[key] - before.get(key, 0) for key in expected} == expected


def test_metrics_need_the_token_or_an_admin_of_every_channel(server, user):
    keys = (
        "",
        "wrong",
        user.key,
        server.key(role="admin", channels=["1001"]),
        server.key(role="admin"),
        TOKEN,
    )
    replies = [user.get("/metrics", headers={"Authorization": f"Bearer {key}".strip()}) for key in keys]
    assert [reply.status_code for reply in replies] == [401, 401, 403, 403, 200, 200]
    assert user.get("/v1/chats", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 401


def test_the_log_ties_a_run_to_its_request_and_holds_no_secret_or_content(server, user, model):
    chat = user.chat()
    model.script(fails(400, f"The key {MODEL_KEY} is for another project, as is {PASTED}."))
    path, headers = f"/v1/chats/{chat}/messages", {"X-Request-ID": "from-the-proxy"}
    reply = user.post(path, json={"text": "private words"}, headers=headers)
    user.get(server.link)
    assert reply.headers["x-request-id"] == "from-the-proxy"
    (run,) = eventually(lambda: lines(server, message="run", request_id="from-the-proxy"))
    assert (run["chat_id"], run["outcome"], run["code"]) == (chat, "failed", "model_error")
    assert "another project" in lines(server, level="warning", run_id=run["run_id"])[0]["message"]
    eventually(
        lambda: lines(server, request_id="from-the-proxy", route="/v1/chats/{id}/messages", status=200)
    )
    eventually(lambda: lines(server, route="/signin"))
    for secret in (MODEL_KEY, PASTED, user.key, server.link.partition("=")[2], "private words"):
        assert secret not in server.log


def test_a_request_id_that_is_not_plain_is_replaced(user):
    assert user.get("/healthz", headers={"X-Request-ID": 'a", "b'}).headers["x-request-id"].startswith("req_")
