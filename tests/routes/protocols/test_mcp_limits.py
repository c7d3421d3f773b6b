"""`/mcp` in one process with a model, tight limits, and an identity provider."""

import json
import threading

import pytest
from mcp.client.auth.utils import extract_resource_metadata_from_www_auth
from mcp.shared.auth import ProtectedResourceMetadata

from tests.routes.auth.providers import OwnIssuer, new_key
from tests.routes.protocols.test_mcp import JSON, LIST, insert
from tests.runtime.plans.playing import answers
from tests.support.json_server import json_server
from tests.support.mcp import agent_of
from tests.support.model import says

PUBLIC = "https://desk.example.com"
RATE = 100


@pytest.fixture(scope="module")
def issuer():
    own = OwnIssuer(new_key("one"))
    with json_server(own):
        yield own


@pytest.fixture(scope="module")
def server_settings(issuer):
    groups = json.dumps({"support": {"role": "editor", "channels": ["1001"]}})
    oidc = {"ISSUER": issuer.url, "AUDIENCE": "api", "GROUPS": groups, "MCP_SCOPES": "openid deskhand"}
    own = {"PUBLIC_URL": PUBLIC, "RUNNING_CHATS": 1, "REQUESTS_PER_MINUTE": RATE, "MCP_WAIT_SECONDS": 0.5}
    named = own | {f"OIDC_{name}": value for name, value in oidc.items()}
    return {f"DESKHAND_{name}": str(value) for name, value in named.items()}


def finished(agent, reply):
    while reply.get("working"):
        reply = agent.call("get_result", run_id=reply["run_id"])
    return reply


def test_a_client_learns_where_to_sign_in_and_its_token_approves_nothing(server, issuer):
    stranger = server.client(key="none")
    refused = stranger.post("/mcp", json=LIST, headers=JSON)
    pointer = extract_resource_metadata_from_www_auth(refused)
    assert (refused.status_code, pointer) == (401, f"{PUBLIC}/.well-known/oauth-protected-resource/mcp")
    published = stranger.ok("GET", pointer.removeprefix(PUBLIC))
    assert ProtectedResourceMetadata.model_validate(published).scopes_supported == ["openid", "deskhand"]
    assert (published["resource"], published["authorization_servers"]) == (f"{PUBLIC}/mcp", [issuer.url])

    token = issuer.sign(aud=published["resource"], groups=["support"])
    with agent_of(server, token) as agent:
        change = finished(agent, agent.ok("propose_changes", sql=insert("Signed in")))["change"]
    assert change["url"].startswith(f"{PUBLIC}/?change=")
    path = f"/v1/changes/{change['id']}"
    assert server.client(key=token).get(path).status_code == 401
    assert server.client(role="admin").get(path).status_code == 404
    mina = server.client(key=issuer.sign(groups=["support"]))
    assert mina.ok("GET", path)["can"]["approve"]
    assert mina.post("/mcp", json=LIST, headers=JSON).status_code == 200
    elsewhere = server.client(key=issuer.sign(aud="https://other.example.com/mcp", groups=["support"]))
    assert elsewhere.post("/mcp", json=LIST, headers=JSON).status_code == 401


def test_a_long_plan_is_fetched_later_and_counts_as_a_running_chat(server, user, model):
    gate = threading.Event()
    model.script(answers(hold=gate, writes={"answer": "Counted the teams."}))
    with agent_of(server, user.key) as agent:
        steps = [{"scene": "errand", "task": "Count the teams"}]
        slow = agent.ok("submit_plan", steps=steps, channels=["1001"])
        behind = agent.ok("query_tables", sql="SELECT 6 * 7")
        assert (slow["working"], behind["working"]) == (True, True)
        assert agent.call("query_tables", sql="SELECT 1", chat="new")["error"] == "too_many_running"
        gate.set()
        assert "Counted the teams." in finished(agent, slow)["text"]
        assert "[42]" in finished(agent, behind)["text"]

    # The owner can go on in words, and the model then reads the calls as a sound history.
    model.script(says("It was 42."))
    assert user.say(slow["chat_id"], "What did my agent find?").text == "It was 42."
    assert "[42]" in json.dumps(model.requests[-1])


def test_calls_count_towards_the_rate_limit(user):
    # The count starts again each minute, which may happen once on the way.
    replies = (user.get("/mcp") for _ in range(2 * RATE + 1))
    assert next(each for each in replies if each.status_code != 405).json()["code"] == "rate_limited"
