"""No route, tool or chat command reveals or changes what belongs to another tenant.

They are all found in the code. Each is given the other tenant's IDs and names, in each place that takes a
text. The answer must hold none of that tenant's secrets, and must be the answer that a made-up ID gets.
"""

import json
import re
import shutil

import pytest

from deskhand.packs.loader import load_pack
from deskhand.routes.http.app import APIS
from deskhand.runtime.mcp.catalog import offers
from deskhand.runtime.model.prompts import default_scene
from deskhand.runtime.runs.commands import commands_of
from deskhand.tools.registry import tools_of
from tests.routes.auth.probes import SLOT, least, variants
from tests.routes.auth.tenants import CHANNEL, WORD, Neighbour, Visitor, readable, step_done
from tests.support.mcp import agent_of
from tests.support.model import Turn
from tests.support.sandbox import CHANNEL_PACK

PACK = load_pack(CHANNEL_PACK, {"DESKHAND_SANDBOX_URL": "http://127.0.0.1", "DESKHAND_SANDBOX_SECRET": "x"})
ROUTES = {f"{each.method} {each.path}": each for api in APIS for each in api.endpoints}
TOOLS, COMMANDS, DEFAULT_TOOLS = tools_of(PACK), commands_of(PACK), default_scene(PACK).tools

KINDS = ["channel", "name", "chat", "file", "change", "applied", "run", "user", "thread", "schedule"]
OWN_IDS = {
    "/v1/chats/": "<own chat>",
    "/v1/agui/": "<own chat>",
    "/v1/ai-sdk/": "<own chat>",
    "/v1/files/": "<own file>",
    "/v1/changes/": "<own change>",
    "/v1/channels/": "<own channel>",
    "/v1/history/": "<own change>",
    "/v1/schedules/": "<own schedule>",
    "/v1/actions/": "none",
    "/v1/connections/": "sandbox",
    "/v1/examples/": "rules.en.xlsx",
}
_MESSAGE = {"id": "<new>", "role": "user"}
_THEIR_FILE = "/v1/files/<file>"
_VERDICT = {"id": "<change>.<digest>", "approved": True}
# Where the least that the schema demands would not get far. The first of each list is the base for variants.
SAMPLES = {
    "POST /v1/chats/{id}/messages": [{"text": "/channels"}],
    "GET /v1/chats/{id}/search": [{"q": "refund"}],
    "GET /v1/files/{id}/passage": [{"row": 2}],
    "POST /v1/changes/{id}/decide": [{"all": True, "decision": "skip"}],
    "POST /v1/schedules": [{"text": "/help", "cron": "0 9 29 2 *"}],
    "POST /v1/inbound": [{"id": "<new>", "thread": "<new>", "text": "Refund"}],
    "POST /v1/agui": [
        {"threadId": "<new>", "runId": "1", "messages": [_MESSAGE | {"content": "/channels"}]},
        {
            "threadId": "<own chat>",
            "runId": "1",
            "messages": [
                _MESSAGE
                | {"content": [{"type": "document", "source": {"type": "url", "value": _THEIR_FILE}}]}
            ],
        },
        {
            "threadId": "<own chat>",
            "runId": "1",
            "messages": [],
            "resume": [{"interruptId": _VERDICT["id"], "status": "resolved", "payload": {"approved": True}}],
        },
    ],
    "POST /v1/ai-sdk": [
        {"id": "<new>", "messages": [_MESSAGE | {"parts": [{"type": "text", "text": "/channels"}]}]},
        {"id": "<own chat>", "messages": [_MESSAGE | {"parts": [{"type": "file", "url": _THEIR_FILE}]}]},
        {
            "id": "<own chat>",
            "messages": [
                {
                    "id": "1",
                    "role": "assistant",
                    "parts": [{"type": "tool-x", "state": "approval-responded", "approval": _VERDICT}],
                }
            ],
        },
    ],
    "call_api": [
        {"method": "GET", "path": "/channels"},
        {"method": "GET", "path": "/channels/<own channel>/../<channel>/rules"},
        {"method": "GET", "path": "/channels/<own channel>/rules", "query": {"channel_id": "<channel>"}},
        {"method": "POST", "path": "/channels/<own channel>/rules", "body": {"channelId": "<channel>"}},
        *(
            {"method": each.route.method, "path": each.route.template.format(channel_id="<channel>", id=1)}
            for each in PACK.allowed
        ),
    ],
    "grep_file": [{"file_id": "<own file>", "pattern": "."}],
    "search_knowledge": [
        {"queries": ["refund"]},
        {"queries": ["refund"], "metadata": {"channel": "<channel>"}},
    ],
    "propose_import": [{"file_id": "<own file>", "resource": "rules"}],
    "interpret_rows": [{"file_id": "<new>", "resource": "rules"}],
    "diagnose_channel": [{"channel": "all"}],
    "run_command": [
        {"text": "/channels"},
        *({"text": f"/{name} <{kind}>"} for name in ("history", "undo") for kind in ("applied", "channel")),
        {"text": "/compare <channel>"},
        {"text": "/copy rules <channel>"},
        {"text": "/select <channel>"},
    ],
    "select_channel": [{"query": "all"}, {"query": "1001-1003"}],
    "query_tables": [{"sql": "SELECT * FROM sqlite_master"}, {"sql": "SELECT * FROM rules, knowledge"}],
    "propose_changes": [{"sql": "DELETE FROM api.rules WHERE _channel = '<channel>'"}],
    "derive_columns": [
        {"sql": "SELECT * FROM rules WHERE _channel = '<channel>'", "instruction": "Copy", "columns": ["a"]}
    ],
    "upload_file": [{"name": "ours.txt", "text": "Refund"}],
    "submit_plan": [{"steps": [{"scene": "probe", "task": "Refund"}]}],
}
MORE_LINES = {
    "schedule": ["/schedule daily 9:00 channels=<slot> /diagnose"],
    "schedules": [
        *(f"/schedules {verb} <schedule>" for verb in ("pause", "resume", "run", "delete", "confirm")),
        "/schedules edit <schedule> /help",
    ],
}


@pytest.fixture(scope="module")
def server_settings(tmp_path_factory):
    """The built-in pack, with a second approver, who sees others' proposals, and a scene for the tools."""
    folder = shutil.copytree(CHANNEL_PACK, tmp_path_factory.mktemp("pack") / "channel")
    text, spec = (folder / "pack.yaml").read_text(), PACK.config.openapi
    (folder / "pack.yaml").write_text(
        f"{text.replace(spec, str(CHANNEL_PACK / spec))}second_approver: true\n"
    )
    tools = [name for name in TOOLS if name not in DEFAULT_TOOLS]
    front = {"name": "probe", "description": "Calls tools.", "command": "probe", "tools": tools}
    (folder / "scenes" / "probe.md").write_text(f"---\n{json.dumps(front)}\n---\nCall the tools.\n")
    return {"DESKHAND_PACK": str(folder), "DESKHAND_RUNNING_CHATS": "1000", "DESKHAND_SCHEDULES": "1000"}


@pytest.fixture(scope="module")
def neighbour(server, box, model_server):
    return Neighbour(server, box, model_server)


@pytest.fixture
def them(neighbour, model):
    yield neighbour
    assert neighbour.belongings() == neighbour.before


def inputs(name, schema):
    """The samples as they are, and then the first with a slot in each place."""
    samples = SAMPLES.get(name) or [least(schema)]
    return [*samples, *variants(schema, samples[0])]


def kinds_for(template):
    return KINDS if SLOT in json.dumps(template) else [None]


def requests_to(route):
    endpoint, plain = ROUTES[route], {}
    own = next((value for start, value in OWN_IDS.items() if endpoint.path.startswith(start)), None)
    assert own or "{" not in endpoint.path, f"Say in OWN_IDS what the ID in {route} is."
    if route == "POST /v1/chats/{id}/files":
        plain["files"] = {"file": "A note"}
    others = []
    for hint, part in (("query", "params"), ("body", "json")):
        if hint in endpoint.hints:
            plain[part], *rest = inputs(route, endpoint.hints[hint].model_json_schema())
            others += [{part: each} for each in rest]
    if "{" in endpoint.path:
        others.append({"url": re.sub(r"\{.*?\}", SLOT, endpoint.path)})
    plain |= {"method": endpoint.method, "url": re.sub(r"\{.*?\}", own or "", endpoint.path)}
    return plain, [plain | each for each in others]


@pytest.mark.parametrize("route", ROUTES)
def test_route(server, them, model, route):
    # Reads have a channel to themselves, so that its lists hold nothing that another try has typed.
    reads = route.startswith("GET")
    us, (plain, others) = Visitor(server, "1001" if reads else "1004"), requests_to(route)
    request = us.fill(plain, {})
    if not ROUTES[route].public:
        assert us.client.request(**request, headers={"Authorization": ""}).status_code == 401
    reply = us.client.request(**request)
    assert "invalid_request" not in reply.text, f"Put a valid input for {route} in SAMPLES: {reply.text}"
    assert them.leaks(readable(reply)) == []
    for template in others:
        for kind in kinds_for(template):
            request = us.fill(template, them.real, kind)
            real, ghost = (
                us.client.request(**request),
                us.client.request(**us.fill(template, them.ghost, kind)),
            )
            assert real.status_code == ghost.status_code < 500, request
            assert them.leaks(readable(real), str(request)) == [], request
            if reads or real.is_error:
                assert them.masked(readable(real)) == them.masked(readable(ghost)), request
    assert them.leaks(json.dumps(model.requests), str(them.real)) == []


@pytest.mark.parametrize("name", TOOLS)
def test_tool(server, them, model, name):
    templates = inputs(name, TOOLS[name].arguments.model_json_schema())
    answers = []
    for names in (them.real, them.ghost):
        us = Visitor(server, "1005")
        assert us.file
        tries = [us.fill(each, names, kind) for each in templates for kind in kinds_for(each)]
        model.reset()
        model.script(Turn(calls=[(name, each) for each in tries]))
        model.fallback = step_done("Done.")
        # The user names the channel, or a chat would refuse to switch for that reason alone.
        text = f"{'' if name in DEFAULT_TOOLS else '/probe '}Look at {names['channel']}, {names['name']}"
        events = us.client.say(us.chat, text)
        assert events.ending == "success", events[-1]
        assert them.leaks(json.dumps([events, model.requests]), str(them.real)) == []
        by_call = {event["toolCallId"]: event["content"] for event in events.of("TOOL_CALL_RESULT")}
        results = [by_call[event["toolCallId"]] for event in events.of("TOOL_CALL_START")]
        assert not results[0].startswith("Error (bad_arguments)"), f"Put arguments for {name} in SAMPLES."
        for arguments, result in zip(tries, results, strict=True):
            assert them.leaks(result, str(arguments)) == [], arguments
        # They run side by side, so which of two like calls comes first may vary.
        answers.append(sorted(map(them.masked, results)))
    assert answers[0] == answers[1]


@pytest.mark.parametrize("name", offers(PACK, True))
def test_mcp_tool(server, them, model, name):
    """`test_tool` tries the shared tools' own arguments. Here is each place where MCP takes an ID."""
    schema = offers(PACK, True)[name].schema
    samples = SAMPLES.get(name) or [least(schema)]
    places = {"channels": ["channel", "name"], "chat": ["chat"], "file_id": ["file"]}
    places |= {"change_id": ["change", "applied"], "run_id": ["run"]}
    places |= {"query": ["channel", "name"]} if "channel" in name else {}
    assert {field for field in schema["properties"] if field.endswith("_id")} <= places.keys()
    tries = [(samples[0], None)] + [
        (each, kind)
        for field, about in schema["properties"].items()
        for kind in places.get(field, ())
        for each in variants({"type": "object", "properties": {field: about}}, samples[0])
    ]
    model.fallback, answers = step_done("Done."), []
    us = Visitor(server, "1008")
    with agent_of(server, us.client.key) as agent:
        us.file = agent.ok("upload_file", name="ours.csv", text="title,instruction\nRefund,Yes\n")["file_id"]
        for template, kind in tries:
            for names in (them.real | them.agent, them.ghost)[: 2 if kind else 1]:
                answers.append(json.dumps(agent.call(name, **(given := us.fill(template, names, kind)))))
                assert them.leaks(answers[-1], str(given)) == [], given
            if kind and name != "upload_file":
                assert them.masked(answers[-2]) == them.masked(answers[-1]), given
    assert "bad_arguments" not in answers[0], f"Put arguments for {name} in SAMPLES."


@pytest.mark.parametrize("name", COMMANDS)
def test_command(server, them, model, name):
    words = ["rules" if "RESOURCE" in word else "<own channel>" for word in COMMANDS[name].usage.split()]
    slotted = (" ".join([*words[:at], SLOT, *words[at + 1 :]]) for at in range(len(words)))
    answers = []
    lines = [f"/{name} {rest}" for rest in ("", "all", " ".join(words), *slotted)]
    lines += MORE_LINES.get(name, [])
    for names in (them.real, them.ghost):
        us, said, asked = Visitor(server, "1006"), [], ""
        assert us.file
        for line in lines:
            for kind in KINDS[:6] if SLOT in line else [None]:
                asked += (text := us.fill(line, names, kind))
                events = us.client.say(us.chat, text)
                assert them.leaks(json.dumps([events, model.requests]), asked) == [], text
                said.append((events.ending, them.masked(events.text)))
        answers.append(said)
        model.reset()
    assert answers[0] == answers[1]


def test_the_same_requests_do_show_the_secrets_to_their_owner(them):
    """Otherwise finding none would prove nothing."""
    for template in (
        "/v1/chats/{chat}/search?q=refund",
        "/v1/files/{file}/content",
        "/v1/changes/{change}/report.xlsx",
        "/v1/channels?q={name}",
        "/v1/channels/{channel}/history",
        "/v1/history/{applied}/items",
        "/v1/usage?channel={channel}",
        "/v1/audit?user={user}",
    ):
        path = template.format(**them.real)
        assert them.leaks(readable(them.client.get(path)), path), path


def test_a_grant_that_is_taken_away_leaves_no_cache_to_read(server, them):
    wide = server.client("moved", ["1007", CHANNEL])
    chat = wide.chat(CHANNEL)
    search = f"/v1/chats/{chat}/search?q=refund"
    assert WORD in wide.get(search).text
    assert them.name in wide.say(wide.chat(), "/diagnose all").text

    narrow = server.client("moved", ["1007"])
    for path in (search, "/v1/channels"):
        assert them.leaks(narrow.get(path).text, CHANNEL) == []
    assert them.leaks(json.dumps(narrow.say(narrow.chat(), "/diagnose all"))) == []
    assert narrow.post(f"/v1/chats/{chat}/messages", json={"text": "/diagnose"}).status_code == 403
