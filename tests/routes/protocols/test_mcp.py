"""`/mcp`, through the official Python and TypeScript clients, on two replicas with no model."""

import base64
import io
import json
import subprocess

import pytest
from mcp import MCPError
from PIL import Image

from deskhand.packs.loader import load_pack
from deskhand.runtime.model.prompts import default_scene
from deskhand.runtime.runs.commands import commands_of
from deskhand.storage import tables
from deskhand.storage.database import Database
from tests.routes.protocols.conftest import HERE
from tests.support.mcp import agent_of
from tests.support.needs import missing, program
from tests.support.sandbox import CHANNEL_PACK, SECRET
from tests.support.server import serving
from tests.support.sizes import stores

COUNT = "SELECT count(*) FROM api.rules"
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
JSON = {"Accept": "application/json, text/event-stream"}


@pytest.fixture(scope="module")
def replicas(box, tmp_path_factory):
    folder, allowed = tmp_path_factory.mktemp("server"), {"DESKHAND_CORS_ORIGINS": "https://app.example.com"}
    with (
        stores("replicas") as settings,
        serving(folder, settings, box.env, allowed) as one,
        serving(folder, settings, box.env) as other,
    ):
        yield one, other
        assert "Traceback" not in one.log + other.log, one.log + other.log


@pytest.fixture(scope="module")
def server(replicas):
    return replicas[0]


@pytest.fixture
def agent(server, user):
    with agent_of(server, user.key) as connected:
        yield connected


@pytest.fixture(scope="module")
def pack(box):
    return load_pack(CHANNEL_PACK, box.env)


def insert(title):
    return f"INSERT INTO api.rules (title, instruction) VALUES ('{title}', 'x')"


def titled(box, channel, title):
    return [rule for rule in box.records(channel, "rules") if rule["title"] == title]


def test_a_file_from_one_replica_is_proposed_on_another_and_a_person_approves(replicas, box):
    one, other = replicas
    key, person = one.key("agent", ["1004", "1005"], propose_only=True), one.client("mina", ["1004", "1005"])
    with agent_of(one, key) as here, agent_of(other, key, mode="legacy") as there:
        channels = [each["id"] for each in here.ok("list_channels")["items"]]
        assert channels == here.ok("select_channel", query="1001-1009")["channels"] == ["1004", "1005"]
        sheet = base64.b64encode("title,instruction\nParking,주차 가능\n".encode()).decode()
        assert "news(" in here.ok("upload_file", name="news.csv", base64=sheet)["text"]
        assert "주차 가능" in there.ok("query_tables", sql="SELECT * FROM news")["text"]

        sql = "INSERT INTO api.rules (title, instruction) SELECT title, instruction FROM news"
        reply = there.ok("propose_changes", sql=sql, channels=channels)
        change = reply["change"]
        assert change["url"] == f"{other.url}/?change={change['id']}"
        assert "2 to create" in reply["text"]
        assert reply["text"].endswith(change["url"])
        assert '"label":"Parking"' in here.ok("get_change", change_id=change["id"], items="pending")["text"]
        assert titled(box, "1004", "Parking") == []

        following = here.start("get_change", change_id=change["id"], wait_seconds=60)
        digest = person.ok("GET", f"/v1/changes/{change['id']}")["digest"]
        person.ok("POST", f"/v1/changes/{change['id']}/approve", json={"digest": digest})
        ended = following.result().structured_content["change"]
    assert (ended["status"], ended["approver"], ended["counts"]["done"]) == ("applied", "mina", 2)
    assert [len(titled(box, channel, "Parking")) for channel in channels] == [1, 1]

    trail = one.client(role="admin").ok("GET", "/v1/audit?user=agent&limit=200")["items"]
    assert {"asked", "call", "proposed"} <= {
        row["action"] for row in trail if row["chat_id"] == reply["chat_id"]
    }


def test_parallel_calls_each_get_their_own_channel_and_the_owner_sees_them(replicas, user, agent):
    sql, channels = "SELECT DISTINCT _channel FROM api.rules", [str(n) for n in range(1004, 1010)]
    with agent_of(replicas[1], user.key) as twin:
        calls = [
            (agent, twin)[n % 2].start("query_tables", sql=sql, channels=[each])
            for n, each in enumerate(channels)
        ]
        answers = [call.result().content[0].text.splitlines()[1] for call in calls]
    assert answers == [f'["{each}"]' for each in channels]
    [chat] = user.ok("GET", "/v1/chats")["items"]
    messages = user.ok("GET", f"/v1/chats/{chat['id']}")["messages"]
    assert sum(each.get("activityType") == "sql" for each in messages) == len(channels)
    assert sum(each["role"] == "user" for each in messages) == len(channels)
    assert agent.call("propose_changes", sql=insert("Inherited"))["error"] == "no_channel"


def test_the_default_scenes_tools_take_channels_and_the_read_only_ones_propose_nothing(user, agent, pack):
    tools = agent.tools()
    for name in default_scene(pack).tools:
        assert tools[name].input_schema["properties"]["channels"]["type"] == "array", name
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    image = agent.ok("upload_file", name="a.png", base64=base64.b64encode(picture.getvalue()).decode())
    note = agent.ok("upload_file", name="a.txt", text="Refunds take a week.")
    change = agent.ok("propose_changes", sql=insert("Kept"), channels=["1006"])["change"]
    here = {"channels": ["1006"]}
    samples = {
        "query_tables": ({"sql": insert("Read"), **here}, "Error"),
        "describe_tables": (here, "api.rules"),
        "diagnose_channel": ({"channels": ["1002"]}, "switched off"),
        "search_knowledge": ({"queries": ["refunds"], **here}, "take a week"),
        "find_operations": ({"query": "delete rule"}, "DELETE"),
        "read_file": ({"file_id": note["file_id"]}, "take a week"),
        "grep_file": ({"file_id": note["file_id"], "pattern": "week"}, "Refunds"),
        "view_image": ({"file_id": image["file_id"]}, "image/"),
        "load_skill": ({"name": "rules"}, "rule"),
        "list_channels": ({"query": "Harbor"}, "1002"),
        "select_channel": ({"query": "Harbor Books"}, "1002"),
        "get_change": ({"change_id": change["id"]}, "is proposed"),
        "get_result": ({"run_id": note["run_id"]}, "a.txt"),
    }
    assert {name for name, tool in tools.items() if tool.annotations.read_only_hint} == set(samples)
    for name, (arguments, expected) in samples.items():
        assert expected in agent.start(name, **arguments).result().model_dump_json(), name
    [only] = user.ok("GET", f"/v1/chats/{note['chat_id']}/changes")["items"]
    assert (only["id"], only["status"]) == (change["id"], "proposed")


def test_no_call_approves_or_starts_a_schedule_though_the_key_could(user, agent, box, pack):
    here, path = {"channels": ["1007"]}, "/channels/1007/rules"
    change = agent.ok(
        "call_api", method="POST", path=path, body={"title": "Raw", "instruction": "x"}, **here
    )["change"]
    for name in (
        "approve",
        "decide",
        "resume",
        *(n for n, c in commands_of(pack).items() if not c.open_to_model),
    ):
        assert "error" in agent.call("run_command", text=f"/{name} {change['id']}", **here), name
    assert "error" in agent.call("run_command", text="/schedule 0 9 * * * /diagnose", **here)
    with pytest.raises(MCPError, match="no tool"):
        agent.call("approve", change_id=change["id"])
    assert agent.ok("withdraw_change", change_id=change["id"])["change"]["status"] == "rejected"
    assert titled(box, "1007", "Raw") == []


def test_an_admin_can_open_the_link_of_an_ordinary_key_and_an_editor_cannot(server, agent):
    reply = agent.ok("run_command", text=f"/change {insert('Linked')}", channels=["1008"])
    path = f"/v1/changes/{reply['change']['id']}"
    assert server.client().get(path).status_code == 404
    assert server.client(channels=["1008"], role="admin").get(path).status_code == 404
    admin = server.client(role="admin")
    assert admin.ok("GET", path)["can"]["approve"]
    with agent_of(server, admin.key) as theirs:
        assert theirs.call("withdraw_change", change_id=reply["change"]["id"])["error"] == "proposer_only"


def test_the_person_whom_an_ordinary_key_is_for_can_open_its_link(server):
    with agent_of(server, server.key(person="jun")) as agent:
        change = agent.ok("propose_changes", sql=insert("For Jun"), channels=["1008"])["change"]
    assert server.client("jun", ["1008"]).ok("GET", f"/v1/changes/{change['id']}")["can"]["approve"]


def test_grants_and_roles_hold(server):
    with agent_of(server, server.key(channels=["1009"], role="viewer")) as viewer:
        assert '["1009"]' in viewer.ok("query_tables", sql="SELECT DISTINCT _channel FROM api.rules")["text"]
        assert (
            viewer.call("query_tables", sql=COUNT, channels=["1009", "1001"])["error"] == "channel_forbidden"
        )
        assert viewer.call("propose_changes", sql=insert("Viewed"))["error"] == "role_forbidden"


def test_bad_input_is_an_error_that_names_its_cause(agent):
    for tool, arguments, code in [
        ("query_tables", {"channels": ["1001"]}, "bad_arguments"),
        ("query_tables", {"sql": COUNT, "channels": "1001"}, "bad_arguments"),
        ("query_tables", {"sql": COUNT + " " * 110_000}, "message_too_large"),
        ("query_tables", {"sql": COUNT, "environment": "moon"}, "unknown_environment"),
        ("query_tables", {"sql": COUNT, "channels": ["\0"]}, "channel_forbidden"),
        ("query_tables", {"sql": COUNT, "chat": "\0"}, "chat_not_found"),
        ("propose_changes", {"sql": "", "withdraw": True}, "bad_arguments"),
        (
            "derive_columns",
            {"sql": COUNT, "instruction": "a", "columns": ["a"], "channels": [1001]},
            "no_model",
        ),
        ("upload_file", {"name": "a.csv"}, "bad_arguments"),
        ("upload_file", {"name": "a.csv", "base64": "a,b"}, "bad_attachment"),
        ("upload_file", {"name": "a.txt", "text": "a" * (10 * 2**20 + 1)}, "too_large"),
        ("get_change", {"change_id": "\0"}, "change_not_found"),
    ]:
        assert agent.call(tool, **arguments)["error"] == code, tool


def test_a_pasted_credential_is_not_stored(user, agent):
    reply = agent.ok("query_tables", sql=f"SELECT 'kept {SECRET}', '{user.key}'")
    stored = json.dumps([reply, user.ok("GET", f"/v1/chats/{reply['chat_id']}")])
    assert ("kept" in stored, SECRET in stored, user.key in stored) == (True, False, False)


def test_a_call_enters_no_chat_of_the_console_and_an_idle_chat_gives_way_to_a_new_one(server, user, agent):
    assert agent.call("query_tables", sql="SELECT 1", chat=user.chat("1001"))["error"] == "chat_not_found"
    first = agent.ok("upload_file", name="old.csv", text="a,b\n1,2\n")
    assert "error" in agent.call("query_tables", sql="SELECT * FROM old", chat="new")
    db = Database(server.database_url)
    with db.engine.begin() as connection:
        connection.execute(tables.chats.update().filter_by(id=first["chat_id"]).values(updated_at=1))
    db.close()
    assert agent.ok("query_tables", sql="SELECT 1")["chat_id"] != first["chat_id"]
    assert agent.ok("read_file", file_id=first["file_id"])["chat_id"] == first["chat_id"]
    agent.ok("query_tables", sql="SELECT * FROM old", chat=first["chat_id"])


def test_a_key_is_needed_and_a_page_from_elsewhere_is_refused(server, user):
    def status(**headers):
        return user.post("/mcp", json=LIST, headers=JSON | headers).status_code

    assert status() == status(Origin=server.url) == status(Origin="https://app.example.com") == 200
    assert status(Origin="https://other.example.com") == status(Origin="null") == 403
    assert status(Origin="http://other.example.com", Host="other.example.com") == 403
    anonymous = user.post("/mcp", json=LIST, headers=JSON | {"Authorization": ""})
    assert (anonymous.status_code, anonymous.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert user.get("/.well-known/oauth-protected-resource/mcp").status_code == 404
    assert user.get("/mcp").status_code == 405
    assert (
        user.post("/mcp", content="{", headers=JSON | {"Content-Type": "application/json"}).status_code == 400
    )


@pytest.mark.parametrize(("mode", "year"), [("legacy", "2025"), ("auto", "2026")])
def test_the_typescript_client_does_the_whole_job(server, user, mode, year):
    if not (HERE / "node_modules/@modelcontextprotocol").exists():
        missing("the clients are not installed: run npm install --no-package-lock in tests/routes/protocols")
    command = [program("node"), HERE / "mcp-client.js", f"{server.url}/mcp", user.key, mode]
    seen = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    assert seen["version"].startswith(year)
    hints = {tool["name"]: tool["annotations"]["readOnlyHint"] for tool in seen["tools"]}
    assert (hints["query_tables"], hints["propose_changes"]) == (True, False)
    change = user.ok("GET", f"/v1/changes/{seen['proposed']['structuredContent']['change']['id']}")
    assert [part["channel"] for part in change["parts"]] == ["1010", "1011"]
    assert (seen["proposed"]["isError"], seen["refused"]["isError"]) == (False, True)
    assert "안녕하세요" in seen["followed"]["content"][0]["text"]
