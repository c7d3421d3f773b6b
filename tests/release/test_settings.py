"""The release's settings are still read, under their names, and still take the values that they took."""

import json

import pytest

from tests.support import forked
from tests.support.client import eventually
from tests.support.json_server import json_server
from tests.support.model import fails, says, scripted_model
from tests.support.server import serving

URL = "http://127.0.0.1:9"
"""Nothing connects to it: `keys list` only reads the settings."""
NUMBERS = (
    "MODEL_TIMEOUT TURNS LEASE_SECONDS DRAIN_SECONDS PING_SECONDS CONTEXT_BYTES RUN_TOKENS DAY_TOKENS "
    "RUNNING_CHATS REQUESTS_PER_MINUTE SQL_SECONDS SQL_MEGABYTES RETENTION_DAYS AUDIT_RETENTION_DAYS "
    "JUDGED_CHATS OIDC_SESSION_SECONDS"
)
# Each has a value that the release took, and one that it refused by name, which shows that it is read.
CHECKED = {
    **{f"DESKHAND_{name}": ("20000", "-1") for name in NUMBERS.split()},
    **{f"DESKHAND_{role}MODEL_API": ("responses", "x") for role in ("", "FALLBACK_", "JUDGE_")},
    **{
        f"{prefix}_{name}": values
        for prefix in (
            "OPENAI",
            *(f"DESKHAND_{each}" for each in ("FALLBACK", "JUDGE", "EMBEDDING", "RERANK")),
        )
        for name, values in (("BASE_URL", (URL, "x")), ("API_KEY", ("key", "열쇠")))
    },
    "DESKHAND_DATABASE_URL": ("", "x"),
    "DESKHAND_REDIS_URL": ("rediss://127.0.0.1:9", "x"),
    "DESKHAND_SECRET_KEY": ("k" * 32, "short"),
    "DESKHAND_PUBLIC_URL": (URL, "x"),
    "DESKHAND_PRICES": ("1.25,0.125,10", "x"),
    "DESKHAND_SEMANTIC_WEIGHT": ("0.7", "2"),
    "DESKHAND_ENCODINGS": ("utf_8,cp949", "x"),
    "DESKHAND_LOG_LEVEL": ("debug", "x"),
    "DESKHAND_LOG_FORMAT": ("text", "x"),
    "DESKHAND_METRICS_TOKEN": ("m" * 16, "short"),
    "DESKHAND_TRACE_CONTENT": ("true", "x"),
    "DESKHAND_OIDC_ISSUER": (URL, "x"),
    "DESKHAND_OIDC_SCOPES": ("openid email", "email"),
    "DESKHAND_OIDC_GROUPS": ('{"support": {"role": "editor", "channels": ["*"]}}', "x"),
    **{f"DESKHAND_{role}MODEL": ("name", "") for role in ("", "JUDGE_", "EMBEDDING_", "RERANK_")},
}
# The release refuses a DESKHAND_OIDC_ name that it does not know, so it is enough that these are taken.
OIDC = "CLIENT_ID CLIENT_SECRET AUDIENCE USER_CLAIM GROUPS_CLAIM ROLE_CLAIM CHANNELS_CLAIM"
SOUND = (
    {name: good for name, (good, _) in CHECKED.items()}
    | {f"DESKHAND_OIDC_{name}": name.lower() for name in OIDC.split()}
    | {"DESKHAND_FALLBACK_MODEL": "name"}
)


def start(folder, settings):
    return forked.run(["keys", "list"], SOUND | {"DESKHAND_DATA_DIR": str(folder)} | settings)


def test_the_values_that_the_release_took_are_taken(tmp_path):
    started = start(tmp_path, {})
    assert (started.returncode, (tmp_path / "deskhand.db").exists()) == (0, True), started.stderr


@pytest.mark.parametrize(
    ("name", "wrong"),
    [(name, wrong) for name, (_, wrong) in CHECKED.items()]
    + [(f"OTEL_EXPORTER_OTLP_{each}ENDPOINT", "x") for each in ("", "TRACES_")]
    + [("DESKHAND_OIDC_UNKNOWN", "x")],
)
def test_a_wrong_value_is_refused_by_name(tmp_path, name, wrong):
    refused = start(tmp_path, {name: wrong})
    assert refused.returncode == 2 and name in refused.stderr, refused.stderr


class Collector:
    """Takes what is posted to it, and keeps each request's path and bearer."""

    def __init__(self):
        self.seen = set()

    def answer(self, method, path, headers, body):
        self.seen.add((path, headers["Authorization"], json.loads(body)["model"]))
        return 400, {}


def test_settings_have_their_effect(tmp_path, box, model):
    with scripted_model() as spare, json_server(Collector()) as embedder:
        settings = {
            "DESKHAND_FALLBACK_MODEL": "spare",
            "DESKHAND_FALLBACK_BASE_URL": spare.url,
            "DESKHAND_EMBEDDING_MODEL": "embedder",
            "DESKHAND_EMBEDDING_BASE_URL": embedder.url,
            "DESKHAND_EMBEDDING_API_KEY": "embedding-key",
            "DESKHAND_CORS_ORIGINS": "https://a.example,https://b.example",
            "DESKHAND_METRICS_TOKEN": "m" * 16,
            "DESKHAND_PRICES": "1000,1000,1000",
            "DESKHAND_DAY_TOKENS": "100",
        }
        with serving(tmp_path, box.env, model.env, settings) as server:
            user = server.client()
            model.fallback = lambda _: fails(503)
            spare.script(says("Standing in."))
            chat = user.chat()
            assert user.say(chat, "Hello").text == "Standing in."
            assert (model.requests[0]["model"], spare.requests[0]["model"]) == ("scripted", "spare")
            assert user.ok("GET", "/v1/usage")["total"]["cost"] == pytest.approx(0.11)
            assert user.say(chat, "Again").ending == "day_budget"
            allowed = user.get("/v1/me", headers={"Origin": "https://b.example"})
            assert allowed.headers["Access-Control-Allow-Origin"] == "https://b.example"
            assert server.client(key="m" * 16).get("/metrics").status_code == 200
            user.upload(chat, "note.txt", "Returns take 14 days.")
            user.get(f"/v1/chats/{chat}/search?q=returns")
            assert eventually(lambda: embedder.seen) == {("/embeddings", "Bearer embedding-key", "embedder")}
