"""Reads the public interface from outside. `scripts/release-interface` ran this on the release."""

import importlib
import inspect
import json
import re
from pathlib import Path

from tests.runtime.plans.playing import Cast, plan, writes
from tests.support import forked
from tests.support.model import calls, fails, says

PACK = Path(__file__).parent / "pack"
SHEET = "Inquiry type,Reply\nHours,9 to 6\n"
COMMANDS = [
    *(
        "serve",
        "link",
        "worker",
        "chat",
        "diagnose",
        "import",
        "sheet",
        "doctor",
        "backup",
        "restore",
        "move",
    ),
    *("keys create", "keys list", "keys expire", "keys revoke", "pack init", "pack check", "eval"),
]
IMPORTS = {
    "hooks": "Hooks Hooks.check Hooks.validator Hooks.tool Hooks.command Hooks.action Hooks.scene_check",
    "checks": "Finding Fix",
    "context": "Attachment Change Proposed Refusal Row Context.read Context.propose Context.proposed "
    "Context.show Context.say Context.files Context.content Context.rows Context.words Context.escape",
}
_PROSE = ("title", "description", "examples")
_PUBLIC_ACTIVITIES = ("change_set", "diagnosis", "fleet", "file")


def plain(schema, document, within=()):
    """A JSON schema with its references filled in and its prose left out."""
    if reference := schema.get("$ref"):
        target = document
        for name in reference.split("/")[1:]:
            target = target[name]
        if reference in within:
            return {}
        schema, within = target | {k: v for k, v in schema.items() if k != "$ref"}, (*within, reference)
    found = {name: value for name, value in schema.items() if name not in (*_PROSE, "$defs")}
    for name, value in found.items():
        if name == "properties":
            found[name] = {field: plain(each, document, within) for field, each in value.items()}
        elif name in ("anyOf", "oneOf"):
            found[name] = [plain(each, document, within) for each in value]
        elif name in ("items", "additionalProperties") and isinstance(value, dict):
            found[name] = plain(value, document, within)
    return found


def routes(user):
    """What each public route takes and gives, by its own OpenAPI description."""
    document, found = user.ok("GET", "/openapi.json"), {}

    def bodies(part):
        return {
            kind: plain(each.get("schema", {}), document) for kind, each in part.get("content", {}).items()
        }

    for path, methods in document["paths"].items():
        if path.startswith(("/auth/", "/signin", "/v1/auth", "/v1/signout")):
            continue
        for method, operation in methods.items():
            given = [each for each in operation.get("parameters", ()) if each["in"] != "path"]
            parameters = {
                "type": "object",
                "properties": {each["name"]: plain(each["schema"], document) for each in given},
                "required": [each["name"] for each in given if each.get("required")],
            }
            takes = {"parameters": parameters} | bodies(operation.get("requestBody", {}))
            gives = {
                f"{status} {kind}".strip(): schema
                for status, reply in operation["responses"].items()
                if status.startswith("2")
                for kind, schema in (bodies(reply) or {"": {}}).items()
            }
            found[f"{method.upper()} {re.sub(r'{.*?}', '{id}', path)}"] = {"takes": takes, "gives": gives}
    return found


def flags(command):
    """A command's flags, each with the values that it takes, and what its usage line requires."""
    shown = forked.run([*command.split(), "--help"], {"COLUMNS": "1000", "NO_COLOR": "1"})
    assert shown.returncode == 0, shown.stderr
    usage, _, rest = shown.stdout.partition("\n\n")
    found = {}
    for line in re.findall(r"^  (-\S.*?)(?:  |$)", rest, re.MULTILINE):
        choices = re.search(r"{(.*?)}", line)
        values = re.sub(r"\[.*\]", "...", re.sub(r"^.*(?:^|, )--?[\w-]+", "", line)).split()
        for name in re.findall(r"(?:^|, )(--?[\w-]+)", line):
            found[name] = {"values": len(values)} | dict.fromkeys(
                choices[1].split(",") if choices else (), True
            )
    usage, optional = usage.partition(f" {command}")[2], 1
    while optional:
        usage, optional = re.subn(r"\[[^][]*\]|\([^()]*\)", "", usage)
    return {"flags": found, "required words": len(usage.split())}


def signatures():
    """The parameters of what `pack.py` may import, as [name, kind, default]."""
    found = {}
    for module, names in IMPORTS.items():
        for name in names.split():
            target = importlib.import_module(f"deskhand.packs.{module}")
            for part in name.split("."):
                target = getattr(target, part)
            parameters = [] if name == "Hooks" else inspect.signature(target).parameters.values()
            found[f"{module}.{name}"] = {
                "async": inspect.iscoroutinefunction(target),
                "parameters": [
                    [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
                    for each in parameters
                ],
            }
    return found


def tools(user, model):
    """The arguments of each tool that the default scene, or the frozen pack's, offers to the model."""
    model.reset()
    model.script(says("Hello."), fails(400))
    user.say(chat := user.chat("1001"), "Hello")
    user.say(chat, "/tone all")
    offered = [tool["function"] for request in model.requests for tool in request["tools"]]
    return {tool["name"]: plain(tool["parameters"], tool["parameters"]) for tool in offered}


def _fields(value, where):
    yield f"{where}: {'number' if type(value) in (int, float) else type(value).__name__}"
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _fields(each, f"{where}.{name}")
    elif isinstance(value, list):
        for each in value:
            yield from _fields(each, f"{where}[]")


def events(user, model):
    """Each field, with its type, of the events that a tour of the built-in pack brings."""
    model.reset()
    chat, cast, read = user.chat("1002"), Cast(model), calls("call_api", method="GET", path="/channels/1002")
    cast["default"] = [read, calls("read_file", file_id="none"), says("Done."), fails(400), plan("errand")]
    cast["Read only what"] = [read, writes(answer="Read.")]
    texts = (
        "Look",
        "Fail",
        "Plan",
        "/diagnose",
        "/diagnose all 100",
        "/export rules",
        "/fix",
        "/channel 9999",
    )
    found = set()
    for event in (event for text in texts for event in user.say(chat, text)):
        name = event["type"]
        if activity := event.get("activityType"):
            if activity not in _PUBLIC_ACTIVITIES:
                continue
            name = f"{name} {activity}"
        found.update(_fields(event, name))
    cast["default"] = [read, says("Done.")]
    message = {"id": "1", "role": "user"}
    for path, turn in (("/v1/agui", "threadId"), ("/v1/ai-sdk", "id")):
        for text in ("Look", "/fix"):
            cast["default"] = [read, says("Done.")]
            body = (
                {
                    "runId": "1",
                    "messages": [message | {"content": text}],
                    "forwardedProps": {"channel": "1002"},
                }
                if path == "/v1/agui"
                else {"messages": [message | {"parts": [{"type": "text", "text": text}]}], "channel": "1002"}
            )
            reply = user.post(path, json=body | {turn: f"{turn}-{text[1:]}"}).raise_for_status()
            for event in map(json.loads, re.findall(r"^data: ({.*)", reply.text, re.MULTILINE)):
                if event["type"] != "ACTIVITY_SNAPSHOT" and not event["type"].startswith("data-"):
                    found.update(_fields(event, f"{path} {event['type']}"))
                elif event["type"] == "data-change_set":
                    found.add(f"{path} data-change_set")
    return sorted(each for each in found if not each.endswith(": NoneType"))
