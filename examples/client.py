"""Imports a sheet into a channel, asking before it writes. Needs `pip install httpx2`.

DESKHAND_API_KEY=... python examples/client.py http://127.0.0.1:8000 1001 rules.xlsx
"""

import os
import sys
from pathlib import Path

import httpx2

url, channel, sheet = sys.argv[1:]
key = os.environ["DESKHAND_API_KEY"]
http = httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=60)


def checked(response):
    if response.is_error:
        response.read()
        sys.exit("{code}: {detail}".format(**response.json()))
    return response


def call(method, path, **options):
    return checked(http.request(method, path, **options)).json()


def stream(method, path, **options):
    """Prints a run's text as it comes. Returns the change set that the run showed last, if any."""
    change = None
    with http.stream(method, path, **options) as response:
        for sent in httpx2.EventSource(checked(response)):
            match sent.json() if sent.data else {}:
                case {"type": "TEXT_MESSAGE_CONTENT", "delta": delta}:
                    print(delta, end="", flush=True)
                case {"type": "ACTIVITY_SNAPSHOT", "activityType": "change_set", "content": content}:
                    change = content
                case {"type": "RUN_ERROR", "message": message}:
                    sys.exit(message)
                case {"type": "RUN_FINISHED"}:
                    print()
                    return change
    sys.exit("The stream was cut. The run goes on: follow the chat's events with Last-Event-ID.")


chat = f"/v1/chats/{call('POST', '/v1/chats', json={'channel': channel})['id']}"
file = call("POST", f"{chat}/files", files={"file": (Path(sheet).name, Path(sheet).read_bytes())})
change = stream("POST", f"{chat}/messages", json={"text": "/import", "files": [file["id"]]})
if change is None:
    sys.exit(1)
if change["can"]["approve"]:
    print("Write this? [y/N] ", end="", flush=True)
    if sys.stdin.readline().strip() == "y":
        run = call("POST", f"/v1/changes/{change['id']}/approve", json={"digest": change["digest"]})["run"]
        change = stream("GET", f"{chat}/events", params={"run": run})
        sys.exit(0 if change["status"] == "applied" else 1)
