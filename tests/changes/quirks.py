"""An API whose 2xx is not always a write that happened, and the pack that describes it.

`plain` has no keys about outcomes, `queued` has a `job`, `guarded` has `success` and `if_match`,
`batched` has a `bulk` route and a `job`, and `wrapped` has a `bulk` route, `wrap` and `write_as`.
"""

import asyncio
import json

from aiohttp import web

from tests.changes.desk import Desk, Write

JOB = {"poll": "Location", "done": "status == 'done'", "failed": "status == 'error'", "id": "result.id"}


class Quirks(Desk):
    """`answer(write, store)` gives the reply to a write, and calls `store()` if the write is to happen."""

    def reset(self):
        super().reset()
        self.answer = lambda write, store: store()
        self.jobs, self.polls, self.etags = [], 0, []
        self.after_read = lambda record: None
        self.hold = lambda write: False

    def queue(self, write, store, address=None):
        """Answers 202. The write happens when the test calls `finish`."""
        self.jobs.append({"store": store, "reply": {"status": "running"}})
        address = address or f"/channels/{write.path.split('/')[2]}/jobs/{len(self.jobs) - 1}"
        return web.json_response({"id": "job", "status": "queued"}, status=202, headers={"Location": address})

    def finish(self, *numbers):
        for number in numbers or range(len(self.jobs)):
            job = self.jobs[number]
            if job["reply"]["status"] == "running":
                job["reply"] = {"status": "done", "result": job["store"]()}

    async def handle(self, request):
        _, _, channel, resource, *rest = request.rel_url.parts
        record_id = rest[0] if rest else None
        record = self._data[channel, resource].get(record_id)
        etag = record and f'"{hash(json.dumps(record))}"'
        if resource == "jobs":
            self.polls += 1
            return web.json_response(self.jobs[int(record_id)]["reply"])
        if request.method == "GET":
            reply = self._read(channel, resource, record_id, {"limit": 10_000})
            if record:
                reply.headers["ETag"] = etag
                self.after_read(record)
            return reply
        body = await request.json() if request.can_read_body else None
        key = request.headers.get("Idempotency-Key")
        write = Write(len(self.writes) + 1, request.method, request.raw_path, body, "", key)
        self.writes.append(write)
        self.etags.append(request.headers.get("If-Match"))
        if self.etags[-1] not in (None, etag):
            return web.Response(status=412)

        def store(rows=body):
            if record_id == "bulk":
                return {"items": [self.add(channel, resource, **row) for row in rows]}
            return self._store(channel, resource, record_id, write)[1]

        answer = self.answer(write, store)
        if self.hold(write):
            await asyncio.to_thread(self.release.wait, 60)
        return answer if isinstance(answer, web.Response) else web.json_response(answer)

    def pack(self, folder):
        resources = {}
        for name in ("plain", "queued", "guarded", "batched", "wrapped"):
            many = f"/channels/{{channel_id}}/{name}"
            resources[name] = {
                **{"list": f"GET {many}", "get": f"GET {many}/{{id}}", "create": f"POST {many}"},
                **{"update": f"PATCH {many}/{{id}}", "delete": f"DELETE {many}/{{id}}"},
            }
        routes = [route for each in resources.values() for route in each.values()]
        bulk = {"create": "POST /channels/{channel_id}/batched/bulk", "size": 4, "results": "items"}
        routes += [bulk["create"], "GET /channels/{channel_id}/jobs/{id}"]
        for each in resources.values():
            each |= {"items": "items", "key": ["title"], "columns": {"instruction": ["instruction"]}}
        for name in ("queued", "batched"):
            resources[name]["fields"] = {"parent": {"ref": name}}
        resources["queued"]["job"] = JOB
        resources["guarded"] |= {"success": "code == 'OK'", "record": "data || @", "if_match": True}
        resources["batched"] |= {"bulk": bulk, "job": JOB}
        routes.append(in_bulk := "POST /channels/{channel_id}/wrapped/bulk")
        resources["wrapped"] |= {"wrap": "data", "bulk": bulk | {"create": in_bulk}}
        resources["wrapped"]["fields"] = {"parent": {"ref": "wrapped", "write_as": "parent_id"}}
        config = {
            "name": "quirks",
            "environments": {"production": self.url},
            "writes": {"accepted_wait": 0.3, "idempotency_header": "Idempotency-Key"},
            "allow": {
                "read": [route for route in routes if route.startswith("GET")],
                "write": [route for route in routes if not route.startswith("GET")],
            },
            "resources": resources,
        }
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "pack.yaml").write_text(json.dumps(config))
        return {"DESKHAND_PACK": str(folder)}
