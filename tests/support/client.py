"""Talks to a server as a user's program would."""

import json
import time
from contextlib import contextmanager

import httpx2


class Events(list):
    """The events of a stream. Each has its SSE ID under "_id"."""

    def of(self, kind):
        return [event for event in self if event["type"] == kind]

    @property
    def text(self):
        return "".join(event["delta"] for event in self.of("TEXT_MESSAGE_CONTENT"))

    @property
    def results(self):
        return [event["content"] for event in self.of("TOOL_CALL_RESULT")]

    def activities(self, kind):
        return [event["content"] for event in self.of("ACTIVITY_SNAPSHOT") if event["activityType"] == kind]

    @property
    def ending(self):
        """ "success", "cancelled", or the error's code."""
        last = self[-1]
        assert last["type"] in ("RUN_FINISHED", "RUN_ERROR"), last
        return last["code"] if last["type"] == "RUN_ERROR" else last["outcome"]["type"]


class Stream:
    """An open SSE reply. `events` holds all that has been read."""

    def __init__(self, response):
        assert response.status_code == 200, response.read()
        self.response, self.events, self.comments = response, Events(), 0
        self._lines = response.iter_lines()

    def until(self, wanted):
        """Reads until `wanted(events)` is true, or to the end."""
        event_id = None
        for line in self._lines:
            if line.startswith("id: "):
                event_id = line[4:]
            elif line.startswith("data: "):
                self.events.append(json.loads(line[6:]) | {"_id": event_id})
            elif line.startswith(":"):
                self.comments += 1
            if line and wanted(self.events):
                break
        return self.events

    def rest(self):
        return self.until(lambda _: False)


class Client(httpx2.Client):
    def __init__(self, url, key):
        super().__init__(
            base_url=url, headers={"Authorization": f"Bearer {key}"}, trust_env=False, timeout=60
        )
        self.key = key

    def ok(self, method, path, **options):
        response = self.request(method, path, **options)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def chat(self, channel=None, **fields):
        return self.ok("POST", "/v1/chats", json={"channel": channel, **fields})["id"]

    def upload(self, chat, name, data):
        data = data.encode() if isinstance(data, str) else data
        return self.ok("POST", f"/v1/chats/{chat}/files", files={"file": (name, data)})

    @contextmanager
    def sending(self, chat, text, **fields):
        with self.stream("POST", f"/v1/chats/{chat}/messages", json={"text": text, **fields}) as response:
            yield Stream(response)

    @contextmanager
    def following(self, chat, after=None):
        with self.stream(
            "GET", f"/v1/chats/{chat}/events", headers={"Last-Event-ID": after} if after else {}
        ) as reply:
            yield Stream(reply)

    def say(self, chat, text, **fields):
        with self.sending(chat, text, **fields) as stream:
            return stream.rest()

    def events(self, chat, after=None):
        with self.following(chat, after) as stream:
            return stream.rest()

    def newest_change(self, chat):
        return self.ok("GET", f"/v1/chats/{chat}/changes")["items"][0]

    def approve(self, chat):
        """Approves the chat's newest change set, waits for its run, and returns it as it then is."""
        change = self.newest_change(chat)
        self.ok("POST", f"/v1/changes/{change['id']}/approve", json={"digest": change["digest"]})
        self.events(chat)
        return self.ok("GET", f"/v1/changes/{change['id']}")


def eventually(probe, seconds=30):
    """Returns the first true value of `probe`, for what no event announces."""
    deadline = time.monotonic() + seconds
    while not (value := probe()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return value
