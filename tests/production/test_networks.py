"""A company's own certificate authority, Google Cloud Storage's S3 interface, and Redis Cluster."""

import json
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import certifi
import pytest
import redis

from deskhand.core.tls import ssl_context
from deskhand.storage.blobs import S3Blobs
from tests.routes.auth.providers import OwnIssuer, new_key
from tests.support import forked
from tests.support.client import eventually
from tests.support.json_server import json_server
from tests.support.model import calls, says
from tests.support.needs import program
from tests.support.server import serving
from tests.support.tls import Authority

AWS = {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_DEFAULT_REGION": "auto"}


class Store(BaseHTTPRequestHandler):
    """Keeps what it is sent. Like Google Cloud Storage, it refuses the checksums that only AWS knows."""

    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def do_PUT(self):
        if any("checksum" in f"{name} {value}".lower() for name, value in self.headers.items()):
            self.close_connection = True
            return self.reply(403, b"<Error><Code>SignatureDoesNotMatch</Code></Error>")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.command in ("PUT", "POST"):
            self.server.kept[self.path] = body
        return self.reply(200, self.server.kept[self.path] if self.command == "GET" else b"")

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_DELETE = do_PUT


class Services:
    """The company's API, and its embedding and reranking server."""

    def __init__(self):
        self.paths = set()

    def answer(self, method, path, headers, body):
        self.paths.add(path)
        if path == "/embeddings":
            texts = json.loads(body)["input"]
            return 200, {"data": [{"index": at, "embedding": [1.0, 0.5]} for at in range(len(texts))]}
        if path == "/rerank":
            texts = json.loads(body)["documents"]
            return 200, {"results": [{"index": at, "relevance_score": 1} for at in range(len(texts))]}
        return 200, [{"id": 1, "title": "Sent over TLS"}]


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("company"))


@pytest.fixture(scope="module")
def store():
    with ThreadingHTTPServer(("127.0.0.1", 0), Store) as server:
        server.kept, server.url = {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def company(authority, store, model_server, tmp_path_factory):
    """A server whose every neighbour has a certificate of the private authority."""
    folder = tmp_path_factory.mktemp("server")
    with ExitStack() as stack:
        services = stack.enter_context(json_server(Services()))
        issuer = stack.enter_context(json_server(OwnIssuer(new_key("key"))))
        api, issuer.url, stored, model = (
            stack.enter_context(authority.in_front_of(each.url))
            for each in (services, issuer, store, model_server)
        )
        pack = {"name": "tls", "environments": {"production": api}, "channel": {"id": "{channel_id}"}}
        pack["resources"] = {"rules": {"list": "GET /channels/{channel_id}/rules"}}
        pack["allow"] = {"read": ["GET /channels/{channel_id}/rules"]}
        (folder / "pack").mkdir()
        (folder / "pack/pack.yaml").write_text(json.dumps(pack))
        settings = {
            "SSL_CERT_FILE": str(authority.file),
            "REQUESTS_CA_BUNDLE": certifi.where(),
            "DESKHAND_PACK": str(folder / "pack"),
            "OPENAI_BASE_URL": model,
            "DESKHAND_S3_BUCKET": "files",
            "AWS_ENDPOINT_URL": stored,
            "OTEL_EXPORTER_OTLP_ENDPOINT": stored,
            "OTEL_BSP_SCHEDULE_DELAY": "100",
            "DESKHAND_OIDC_ISSUER": issuer.url,
            "DESKHAND_OIDC_AUDIENCE": "api",
            "DESKHAND_OIDC_GROUPS": json.dumps({"staff": {"role": "editor", "channels": ["7"]}}),
        }
        for kind in ("EMBEDDING", "RERANK"):
            settings |= {f"DESKHAND_{kind}_MODEL": "small", f"DESKHAND_{kind}_BASE_URL": api}
        server = stack.enter_context(serving(folder, model_server.env, AWS, settings))
        server.services, server.issuer = services, issuer
        yield server


def test_the_model_the_api_and_the_traces_trust_the_authority(company, model, store):
    model.script(calls("call_api", method="GET", path="/channels/7/rules"), says("Read."))
    user = company.client()
    events = user.say(user.chat("7"), "List the rules")
    assert events.text == "Read." and "Sent over TLS" in events.results[0]
    assert eventually(lambda: store.kept.get("/v1/traces"), 10)


def test_the_identity_provider_is_trusted(company):
    assert (
        company.client(key=company.issuer.sign(groups=["staff"])).ok("GET", "/v1/me")["user"] == "oidc:mina"
    )


def test_s3_and_the_search_models_are_trusted(company, store):
    user = company.client()
    user.upload(chat := user.chat(), "note.txt", "Returns take 14 days.")
    user.upload(chat, "other.txt", "Returns of food are not accepted.")
    assert b"Returns take 14 days." in store.kept.values()
    search = f"/v1/chats/{chat}/search?q=returns"
    assert eventually(lambda: user.get(search) and {"/embeddings", "/rerank"} <= company.services.paths, 10)


def test_the_terminal_trusts_a_server_behind_the_authority(company, authority):
    with authority.in_front_of(company.url) as url:
        ended = forked.run(["diagnose", "7", "--url", url], company.env | {"DESKHAND_API_KEY": company.key()})
    assert ended.returncode == 0 and ended.stdout, ended.stderr


def test_another_authority_is_not_enough(company, tmp_path):
    ended = forked.run(["doctor", "--json"], company.env | {"SSL_CERT_FILE": str(Authority(tmp_path).file)})
    checks = {check["name"]: check["status"] for check in json.loads(ended.stdout)["checks"]}
    assert (checks["files"], checks["model"]) == ("failed", "failed")


def test_the_public_authorities_stay_trusted(authority, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    public = ssl.create_default_context(cafile=certifi.where()).get_ca_certs(binary_form=True)
    assert set(ssl_context().get_ca_certs(binary_form=True)) > set(public)


def test_s3_keeps_trusting_the_bundle_that_aws_names(authority, store, monkeypatch, tmp_path):
    with authority.in_front_of(store.url) as url:
        settings = {"AWS_CA_BUNDLE": authority.file, "SSL_CERT_FILE": Authority(tmp_path).file}
        for name, value in (AWS | settings | {"AWS_ENDPOINT_URL": url}).items():
            monkeypatch.setenv(name, str(value))
        S3Blobs("files").put("key", b"kept")
    assert store.kept["/files/key"] == b"kept"


@pytest.mark.parametrize("content", [None, "no certificate"])
def test_a_file_without_certificates_stops_the_start(company, tmp_path, content):
    if content:
        (tmp_path / "ca.pem").write_text(content)
    ended = forked.run(["serve", "--port", 0], company.env | {"SSL_CERT_FILE": str(tmp_path / "ca.pem")})
    assert ended.returncode == 2 and "SSL_CERT_FILE" in ended.stderr and "Traceback" not in ended.stderr


def test_a_store_that_refuses_the_checksums_of_aws_takes_our_uploads(store, monkeypatch):
    for name, value in (AWS | {"AWS_ENDPOINT_URL": store.url}).items():
        monkeypatch.setenv(name, value)
    blobs = S3Blobs("files")
    blobs.put("plain", "환불".encode())
    assert blobs.get("plain") == "환불".encode()


@pytest.fixture
def cluster(tmp_path):
    """A Redis Cluster of one shard, which answers every command that has a single key."""
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as two:
        port, bus = one.getsockname()[1], two.getsockname()[1]
    flags = f"--bind 127.0.0.1 --port {port} --cluster-enabled yes --cluster-port {bus}".split()
    with (
        subprocess.Popen(
            [program("redis-server"), *flags], cwd=tmp_path, stdout=subprocess.DEVNULL
        ) as process,
        redis.Redis("127.0.0.1", port) as client,
    ):

        def answers(*command):
            with suppress(redis.RedisError):
                return client.execute_command(*command)

        try:
            eventually(lambda: answers("CLUSTER", "ADDSLOTSRANGE", 0, 16383))
            eventually(lambda: answers("SET", "key", 1))
            yield f"127.0.0.1:{port}"
        finally:
            process.kill()


def test_redis_cluster_is_refused_by_name(company, cluster):
    for command, scheme in [("serve --port 0", "redis"), ("doctor", "redis"), ("doctor", "redis+cluster")]:
        ended = forked.run(command.split(), company.env | {"DESKHAND_REDIS_URL": f"{scheme}://{cluster}"})
        assert ended.returncode and "Redis Cluster is not supported" in ended.stdout + ended.stderr
