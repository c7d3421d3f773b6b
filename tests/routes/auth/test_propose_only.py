"""A key that can propose but never cause a write, and the people who decide in its place."""

import json
import secrets

import httpx2
import pytest
import yaml

from tests.features.schedules.keeping import revoke_keys
from tests.support import forked
from tests.support.client import eventually
from tests.support.sandbox import copy_channel_pack
from tests.support.server import serving

CHANNEL = "1003"


@pytest.fixture(scope="module")
def server(box, tmp_path_factory):
    """Its environment `strict` is the same API, with a second approver."""
    folder = tmp_path_factory.mktemp("server")
    copy_channel_pack(folder / "pack")
    config = yaml.safe_load((folder / "pack/pack.yaml").read_text("utf-8"))
    config["environments"] = dict.fromkeys(("sandbox", "strict"), config["environments"]["sandbox"])
    (folder / "pack/pack.yaml").write_text(json.dumps(config | {"second_approver": ["strict"]}))
    with serving(folder, box.env, {"DESKHAND_PACK": str(folder / "pack")}) as running:
        yield running
        assert "Traceback" not in running.log, running.log


@pytest.fixture
def agent(server):
    return server.client(key=server.key(role="admin", propose_only=True))


def insert(title):
    return f"/change INSERT INTO api.rules (title, instruction) VALUES ('{title}', 'x')"


def propose(client, **options):
    chat, title = client.chat(CHANNEL, **options), secrets.token_hex(4)
    client.say(chat, insert(title))
    return client.newest_change(chat) | {"rule": title}


def act(client, change, verb, **body):
    body = {"digest": change["digest"], **body} if verb in ("approve", "revise") else body
    reply = client.post(f"/v1/changes/{change['id']}/{verb}", json=body)
    return "ok" if reply.is_success else reply.json()["code"]


def written(box, title):
    return sum(rule["title"] == title for rule in box.records(CHANNEL, "rules"))


def until(client, change, status):
    path = f"/v1/changes/{change['id']}"
    return eventually(lambda: (now := client.ok("GET", path))["status"] == status and now)


def test_no_route_lets_the_key_cause_a_write(server, box, browser):
    key = server.run("keys", "create", "bot", "--all-channels", "--role", "admin", "--propose-only").stdout
    assert "bot  admin  all channels  active  propose-only" in server.run("keys", "list").stdout
    agent = server.client(key=key.strip())
    change = propose(agent)
    assert (change["can"]["approve"], change["can"]["reject"]) == (False, True)

    assert act(agent, change, "approve") == act(agent, change, "resume") == "propose_only"
    assert act(agent, change, "decide", all=True, decision="resend") == "propose_only"
    approval, chat = f"{change['id']}.{change['digest']}", change["chat_id"]
    resume = [{"interruptId": approval, "status": "resolved", "payload": {"approved": True}}]
    part = {"type": "tool-x", "state": "approval-responded", "approval": {"id": approval, "approved": True}}
    for path, body in {
        "/v1/agui": {"threadId": chat, "runId": "1", "messages": [], "resume": resume},
        "/v1/ai-sdk": {"id": chat, "messages": [{"id": "1", "role": "assistant", "parts": [part]}]},
    }.items():
        assert "This key can only propose" in agent.post(path, json=body).text, path

    job = ("chat", insert("By the terminal"), "--channel", CHANNEL, "--yes", "--url", server.url)
    assert "This key cannot approve" in forked.run(job, server.env | {"DESKHAND_API_KEY": agent.key}).stdout

    assert browser.get("/signin", params={"token": agent.key}).headers["location"] == "/?signin=expired"
    assert browser.get("/v1/me", headers={"Cookie": f"deskhand_session={agent.key}"}).status_code == 401
    assert written(box, change["rule"]) == written(box, "By the terminal") == 0
    assert agent.ok("GET", f"/v1/changes/{change['id']}")["status"] == "proposed"


def test_an_editor_of_all_its_channels_approves_in_its_place_and_nobody_else_sees_it(server, box):
    agent = server.client(key=server.key(channels=[CHANNEL, "1004"], propose_only=True))
    change, editor = propose(agent), server.client("mina", [CHANNEL, "1004"])
    # The agent may have copied another customer's words into the set, which these two must not see.
    others = [server.client(channels=[CHANNEL], role=role) for role in ("editor", "admin")]
    others += [server.client(channels=["1004"]), server.client(role="viewer")]
    for other in [*others, server.client(key=server.key(propose_only=True))]:
        assert other.get(f"/v1/changes/{change['id']}").status_code == 404
        assert other.ok("GET", "/v1/changes?status=proposed")["items"] == []
    waiting = {each["id"]: each for each in editor.ok("GET", "/v1/changes?status=proposed")["items"]}
    assert (waiting[change["id"]]["can"]["approve"], waiting[change["id"]]["can"]["revise"]) == (True, True)

    assert act(editor, change, "approve") == "ok"
    assert until(agent, change, "applied")["approver"] == "mina"
    assert written(box, change["rule"]) == 1


def test_the_proposals_of_an_ordinary_key_stay_its_own(server):
    owner = server.client()
    change = propose(owner)
    assert act(server.client(role="admin"), change, "approve") == "change_not_found"
    assert act(owner, change, "approve") == "ok"


def test_a_person_takes_up_what_stopped_halfway(server, box, agent):
    rule, editor = box.create(CHANNEL, "rules", title="Contested", instruction="a"), server.client()
    chat = agent.chat(CHANNEL)
    agent.say(chat, "/change UPDATE api.rules SET instruction = 'b' WHERE title = 'Contested'")
    change, path = agent.newest_change(chat), f"/channels/{CHANNEL}/rules/{rule['id']}"
    box.http.patch(path, json={"instruction": "c"}).raise_for_status()
    assert act(editor, change, "approve") == "ok"
    assert until(editor, change, "partial")["can"]["retry"]
    assert not until(agent, change, "partial")["can"]["retry"]

    box.http.patch(path, json={"instruction": "a"}).raise_for_status()
    assert act(agent, change, "resume", retry_failed=True) == "propose_only"
    assert act(editor, change, "resume", retry_failed=True) == "ok"
    until(agent, change, "applied")
    assert box.http.get(path).json()["instruction"] == "b"


def test_a_revoked_key_of_an_agent_ends_its_proposals_but_not_those_of_its_user(server, box):
    agent = server.client(key=server.key("local", propose_only=True))
    editor, two = server.client(), [CHANNEL, "1004"]
    agent.say(chat := agent.chat(channels=two), insert("By the agent"))
    change = agent.newest_change(chat)
    with httpx2.Client(base_url=server.url, headers={"Origin": server.url}, trust_env=False) as console:
        console.get(server.link)
        chat = console.post("/v1/chats", json={"channels": two, "environment": "strict"}).json()["id"]
        console.post(f"/v1/chats/{chat}/messages", json={"text": insert("By hand")}).raise_for_status()
        [own] = console.get(f"/v1/chats/{chat}/changes").json()["items"]
        console.post("/v1/signout").raise_for_status()
    revoke_keys(server, "local")
    assert act(editor, change, "approve") == act(editor, own, "approve") == "ok"
    assert "may no longer change" in json.dumps(until(editor, change, "partial"))
    until(editor, own, "applied")
    assert (written(box, "By the agent"), written(box, "By hand")) == (0, 1)


def test_the_second_approver_is_neither_the_keys_user_nor_its_person(server, agent):
    key = server.run("keys", "create", "helper", "--all-channels", "--propose-only", "--for", "jun").stdout
    helper, jun, other = server.client(key=key.strip()), server.client("jun", [CHANNEL]), server.client()
    assert act(jun, propose(helper), "approve") == "ok"

    change = propose(helper, environment="strict")
    assert act(server.client("helper"), change, "approve") == "second_approver_required"
    assert act(jun, change, "approve") == act(agent, change, "reject") == "change_not_found"
    assert act(agent, propose(other, environment="strict"), "approve") == "propose_only"
    assert act(other, change, "revise", skip=[0]) == "proposer_only"
    assert act(other, change, "approve") == "ok"
