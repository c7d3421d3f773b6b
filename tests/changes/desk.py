"""An API on loopback that counts its writes and fails on demand, and the pack that describes it.

`rules` have a route for each record and take a PATCH. `notes` can only be listed, and take a PUT.
"""

import asyncio
import itertools
import json
import secrets
import threading
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from aiohttp import web

from tests.support.server import serving
from tests.support.sizes import stores

TEXT = {"type": "string", "minLength": 1, "maxLength": 2000}
FIELDS = {
    "rules": {
        "title": TEXT,
        "instruction": TEXT,
        "condition": {"type": ["string", "null"]},
        "code": {"type": "string"},
        "priority": {"type": "integer", "minimum": 0},
        "live": {"type": "boolean", "default": True},
    },
    "notes": {"name": TEXT, "text": {"type": "string"}, "rule_id": {"type": "integer"}, "secret": TEXT},
    "logs": {"line": TEXT},
}
REQUIRED = {"rules": ["title", "instruction"], "notes": ["name"], "logs": ["line"]}


@dataclass
class Write:
    number: int
    method: str
    path: str
    body: dict | None
    token: str
    key: str | None


class Desk:
    """`fault(write)` says what becomes of a write that arrives:

    None: it is stored and answered. "drop": stored, and the connection breaks. "lose": it breaks first.
    "bare": stored, and answered with 204. "hold": stored, and answered once `release` is set.
    A status, or a status and headers: refused so.
    """

    def __init__(self, latency=0.0):
        self.url, self.latency = "", latency
        self._data = defaultdict(dict)
        self._ids = itertools.count(1)
        self._answered = {}
        self.tokens = {}
        self.reset()

    def reset(self):
        self.writes, self.grants, self.unreadable = [], 0, set()
        self.fault = lambda write: None
        self.respell = lambda record: record
        self.release = threading.Event()

    def records(self, channel, resource="rules"):
        return list(self._data[channel, resource].values())

    def titles(self, channel):
        return sorted(record["title"] for record in self.records(channel))

    def add(self, channel, resource="rules", **values):
        record = {"id": next(self._ids), **({"live": True} if resource == "rules" else {}), **values}
        self._data[channel, resource][str(record["id"])] = record
        return record

    def remove(self, channel, record, resource="rules"):
        del self._data[channel, resource][str(record["id"])]

    async def handle(self, request):
        if request.path == "/token":
            return self._grant(await request.post())
        body = await request.json() if request.can_read_body else None
        holder = self.tokens.get(request.headers.get("Authorization", "").removeprefix("Bearer "))
        if holder is None:
            return _refusal(401)
        _, _, channel, resource, *rest = request.rel_url.parts
        record_id = rest[0] if rest else None
        if self.latency:
            await asyncio.sleep(self.latency)
        if request.method == "GET":
            return self._read(channel, resource, record_id, request.query)
        key = request.headers.get("Idempotency-Key")
        write = Write(len(self.writes) + 1, request.method, request.raw_path, body, holder, key)
        self.writes.append(write)
        fault = self.fault(write)
        if isinstance(fault, int | tuple):
            return _refusal(*fault) if isinstance(fault, tuple) else _refusal(fault)
        status, data = 0, None
        if fault != "lose":
            status, data = self._answered.get(key) or self._store(channel, resource, record_id, write)
            if key:
                self._answered[key] = status, data
        if fault == "hold":
            await asyncio.to_thread(self.release.wait, 60)
        if fault in ("drop", "lose"):
            request.transport.abort()
        if data is None or fault == "bare":
            return web.Response(status=204, content_type="application/json")
        return web.json_response(data, status=status)

    def _grant(self, form):
        """An authorization code is the name of the person who gave it."""
        self.grants += 1
        token = secrets.token_hex(16)
        self.tokens[token] = form.get("code", "the client")
        return web.json_response({"access_token": token, "token_type": "Bearer", "expires_in": 3600})

    def _read(self, channel, resource, record_id, query):
        stored = self._data[channel, resource]
        if record_id in self.unreadable:
            return _refusal(403)
        if record_id is not None:
            return web.json_response(stored[record_id]) if record_id in stored else _refusal(404)
        start = int(query.get("cursor", 0))
        end = start + int(query["limit"])
        page = list(itertools.islice(stored.values(), start, end))
        return web.json_response({"items": page, "next": end if end < len(stored) else None})

    def _store(self, channel, resource, record_id, write):
        stored = self._data[channel, resource]
        if resource == "publish":
            return 200, {"ok": True}
        if write.method == "POST":
            return 201, self.add(channel, resource, **self.respell(write.body))
        if record_id not in stored:
            return 404, {"message": "There is no such record."}
        if write.method == "DELETE":
            del stored[record_id]
            return 204, None
        kept = stored[record_id] if write.method == "PATCH" else {"id": stored[record_id]["id"]}
        stored[record_id] = kept | self.respell(write.body)
        return 200, stored[record_id]

    def pack(self, folder, grant="client_credentials", **keys):
        """Writes the pack into `folder`, and returns the setting that names it."""
        resources, paths = {}, {}
        for name, fields in FIELDS.items():
            many = f"/channels/{{channel_id}}/{name}"
            one, update = f"{many}/{{id}}", "PATCH" if name == "rules" else "PUT"
            resources[name] = {"list": f"GET {many}", "items": "items", "create": f"POST {many}"}
            paths[many] = {"get": {}, "post": _taking(fields, REQUIRED[name])}
            if name != "logs":
                resources[name] |= {"update": f"{update} {one}", "delete": f"DELETE {one}"}
                paths[one] = {"get": {}, "delete": {}, update.lower(): _taking(fields, [])}
        resources["rules"] |= {"get": "GET /channels/{channel_id}/rules/{id}", "key": ["title", "condition"]}
        resources["notes"]["key"] = ["name"]
        routes = [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods]
        oauth = {
            "grant": grant,
            "token_url": f"{self.url}/token",
            "client_id": "c",
            "client_secret": "s" * 20,
        }
        config = {
            "name": "desk",
            "openapi": "openapi.json",
            "environments": {"staging": self.url, "production": self.url},
            "auth": {"oauth2": oauth | {"authorize_url": f"{self.url}/authorize"}},
            "paging": {
                "style": "cursor",
                "param": "cursor",
                "next": "next",
                "size_param": "limit",
                "size": 500,
            },
            "allow": {
                "read": [route for route in routes if route.startswith("GET")],
                "write": [route for route in routes if not route.startswith("GET")]
                + ["POST /channels/{channel_id}/publish"],
            },
            "resources": resources,
            "hide": ["secret"],
            "instructions": "Read a sheet of prose with interpret_rows.",
        }
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "openapi.json").write_text(json.dumps({"openapi": "3.1.0", "paths": paths}))
        (folder / "pack.yaml").write_text(json.dumps(config | keys))
        return {"DESKHAND_PACK": str(folder)}


def _taking(fields, required):
    schema = {"type": "object", "properties": fields, "required": required, "additionalProperties": False}
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def _refusal(status, headers=None):
    return web.json_response({"message": f"Refused with {status}."}, status=status, headers=headers)


@contextmanager
def running_desk(latency=0.0, kind=Desk):
    desk, loop = kind(latency), asyncio.new_event_loop()

    async def start():
        runner = web.ServerRunner(web.Server(desk.handle, access_log=None), shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return runner

    runner = loop.run_until_complete(start())
    desk.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield desk
    finally:
        desk.release.set()
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def servers_of(desk, model_server, tmp_path_factory, **keys):
    """The body of a fixture that gives the server of a size, started once, on the desk's pack."""
    started = {}
    with ExitStack() as stack:

        def of_size(size):
            if size not in started:
                folder = tmp_path_factory.mktemp("server")
                pack = desk.pack(folder / "pack", **keys)
                settings = stack.enter_context(stores(size)) | {"DESKHAND_LEASE_SECONDS": "4"}
                started[size] = stack.enter_context(serving(folder, settings, pack, model_server.env))
            return started[size]

        yield of_size
        for each in started.values():
            assert "Traceback" not in each.log, each.log
