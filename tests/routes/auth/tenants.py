"""Two tenants of one server: one with things to keep secret, and one who asks for them."""

import io
import json
import re
import secrets
import zipfile
from functools import cached_property

from tests.routes.auth.probes import SLOT
from tests.support.mcp import agent_of
from tests.support.model import calls, says

CHANNEL = "1002"
# It stands in all that the other tenant wrote, and in no request of ours.
WORD = "zebrafinch"
_ID = re.compile(r"[a-z]+_[0-9a-f]{16}")


def _sheet(word):
    return f"title,instruction\nRefund {word},Say {word}\n"


def step_done(note):
    return says(json.dumps({"status": "done", "note": note}))


class Neighbour:
    """`real` names one of each thing that they have. `ghost` names like things that never were."""

    def __init__(self, server, box, model):
        self._box = box
        box.create(CHANNEL, "rules", title=f"Refund policy {WORD}", instruction=WORD)
        box.create(CHANNEL, "knowledge", title=f"Refund policy {WORD}", body=f"Refund in {WORD} days")
        self.name = box.http.get(f"/channels/{CHANNEL}").json()["name"]
        self.client = client = server.client("theiruser", [CHANNEL], "admin")
        chat, thread = client.chat(CHANNEL, title=f"Refund {WORD}"), "theirthread"
        file = client.upload(chat, f"{WORD}.csv", _sheet(WORD))["id"]

        client.say(chat, f"/change INSERT INTO api.rules (title, instruction) VALUES ('Old {WORD}', 'x')")
        applied = client.newest_change(chat)
        approval = {"digest": applied["digest"]}
        server.client("approver", [CHANNEL]).ok("POST", f"/v1/changes/{applied['id']}/approve", json=approval)
        client.events(chat)

        # Whatever caches there are now hold their data.
        model.script(calls("search_knowledge", queries=["refund"]), says(WORD))
        client.say(chat, f"Refund {WORD}")
        model.script(calls("describe_tables"), step_done(WORD))
        client.say(chat, f"/probe {WORD}")
        client.say(chat, "/diagnose all")
        run = client.say(chat, "/import rules")[0]["runId"]
        event = {"id": "1", "thread": thread, "text": WORD, "channel": CHANNEL}
        client.events(client.ok("POST", "/v1/inbound", json=event)["chat_id"])
        message = {"id": "1", "role": "user", "content": WORD}
        client.post(
            "/v1/agui", json={"threadId": thread, "runId": "1", "messages": [message]}
        ).raise_for_status()

        change = client.newest_change(chat)
        ids = {"chat": chat, "file": file, "change": change["id"], "applied": applied["id"], "run": run}
        job = {"text": f"Refund {WORD}", "channels": [CHANNEL], "cron": "0 9 29 2 *"}
        ids["schedule"] = client.ok("POST", "/v1/schedules", json=job)["id"]
        self.real = ids | {
            "channel": CHANNEL,
            "name": self.name.split()[0],
            "user": "theiruser",
            "thread": thread,
        }
        self.ghost = {kind: f"{value[:-16]}{secrets.token_hex(8)}" for kind, value in ids.items()}
        self.ghost |= {
            "channel": "1999",
            "name": "Nobody",
            "user": "neveruser",
            "thread": "neverthread",
        }
        self.real["digest"], self.ghost["digest"] = change["digest"], "0" * len(change["digest"])
        with agent_of(server, client.key) as agent:
            made = agent.ok("upload_file", name=f"{WORD}.csv", text=_sheet(WORD))
        self.agent = {kind: made[f"{kind}_id"] for kind in ("chat", "file", "run")}
        """What their MCP client made, which is what a call could reach."""
        self.before = self.belongings()

    def belongings(self):
        chats = self.client.ok("GET", "/v1/chats")["items"]
        paths = [f"/v1/chats/{chat['id']}{part}" for chat in chats for part in ("", "/files", "/changes")]
        records = [self._box.records(CHANNEL, name) for name in ("rules", "knowledge", "tasks")]
        return [self.client.ok("GET", path) for path in [*paths, "/v1/schedules"]], records

    def leaks(self, shown, asked=""):
        """Their secrets in `shown`, other than those that were in what we `asked`."""
        named = [value for value in self.real.values() if value not in asked]
        patterns = [rf"(?<![\d.a-f]){value}(?![\da-f])" if value == CHANNEL else value for value in named]
        return re.findall("|".join([WORD, re.escape(self.name), rf"_{CHANNEL}\d\d\b", *patterns]), shown)

    def masked(self, text):
        """Without the names that we gave, and without IDs, which differ from one try to the next."""
        for kind, real in self.real.items():
            text = re.sub(f"{re.escape(real)}|{self.ghost[kind]}", kind, _ID.sub("ID", text))
        return text


class Visitor:
    """An admin of one other channel, with a chat, a file and a change set, each made when first needed."""

    def __init__(self, server, channel):
        self.channel, self.client = channel, server.client(channels=[channel], role="admin")

    @cached_property
    def chat(self):
        return self.client.chat(self.channel)

    @cached_property
    def file(self):
        return self.client.upload(self.chat, "ours.csv", _sheet("ours"))["id"]

    @cached_property
    def change(self):
        self.client.say(self.chat, "/import rules", files=[self.file])
        return self.client.newest_change(self.chat)["id"]

    @cached_property
    def schedule(self):
        return self.client.ok("POST", "/v1/schedules", json={"text": "/help", "cron": "0 9 29 2 *"})["id"]

    def fill(self, template, names, kind=None):
        """`<slot>` becomes `names[kind]`, `<chat>` theirs, `<own chat>` ours, and `<new>` a new ID."""

        def value(found):
            own, name = found.groups()
            if own or name == "new":
                return getattr(self, name) if own else f"new_{secrets.token_hex(8)}"
            return names[kind if found[0] == SLOT else name]

        return json.loads(re.sub(r"<(own )?(\w+)>", value, json.dumps(template)))


def readable(response):
    """All that a reply tells, with workbooks and archives unpacked."""
    if not response.content.startswith(b"PK"):
        return response.text
    with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
        parts = (name for name in archive.namelist() if not name.startswith("docProps"))
        return "\n".join(archive.read(name).decode(errors="replace") for name in parts)
