"""Input tokens of whole jobs, counted on the requests that reach the model: `python -m benchmarks.tokens`."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import tiktoken

from tests.runtime.context import jobs
from tests.support.model import scripted_model
from tests.support.sandbox import sandbox
from tests.support.server import serving

ENCODING = tiktoken.get_encoding("o200k_base")
_FETCHING = ("load_skill", "read_file", "grep_file")


def inlined(requests, everything):
    """The same job with `everything` in the system prompt, and so with no call that fetches a part of it."""
    for request in requests:
        system, *messages = request["messages"]
        spared = {
            call["id"]
            for message in messages
            for call in message.get("tool_calls", ())
            if call["function"]["name"] in _FETCHING
        }
        if jobs.is_summary(request) or messages[-1].get("tool_call_id") in spared:
            continue
        kept = [
            message
            for message in messages
            if message.get("tool_call_id", message.get("tool_calls", [{}])[0].get("id")) not in spared
        ]
        yield request | {"messages": [system | {"content": system["content"] + everything}, *kept]}


def row(job, design, requests):
    encoded = [ENCODING.encode_ordinary(jobs.flat(request)) for request in requests]
    total, new = sum(map(len, encoded)), sum(jobs.fresh(encoded))
    figures = f"{len(encoded):,} | {total:,} | {max(map(len, encoded)):,} | {new:,} | {1 - new / total:.1%}"
    print(f"| {job} | {design} | {figures} |", flush=True)


def main():
    with TemporaryDirectory() as name, sandbox(folder := Path(name)) as box, scripted_model() as model:
        pack = jobs.heavy_pack(folder / "pack")
        channels = box.http.get("/channels?limit=100").json()["channels"]
        skills = [path.read_text("utf-8") for path in sorted((folder / "pack" / "skills").iterdir())]
        everything = "\n".join([*skills, json.dumps(channels, ensure_ascii=False), jobs.attachment()])

        seeded = {rule["id"]: rule for rule in box.records("1002", "rules")}
        amended = seeded["rule_100202"]

        def start_again():
            model.reset()
            for rule in box.records("1002", "rules"):
                if rule["id"] not in seeded:
                    box.http.delete(f"/channels/1002/rules/{rule['id']}").raise_for_status()
            box.http.patch(
                f"/channels/1002/rules/{amended['id']}", json={"instruction": amended["instruction"]}
            )

        def report(job):
            row(job, "Deskhand", model.requests)
            row("", "Inlined", inlined(model.requests, everything))

        print(
            "| Job | Design | Requests | Input tokens | Largest request | Not a repeated prefix | Repeated |"
        )
        print("|---|---|--:|--:|--:|--:|--:|")
        with serving(folder / "server", box.env, model.env, pack) as server:
            user = server.client(channels=[channel["id"] for channel in channels])
            jobs.greeting(user, model)
            report("Greeting")
            model.reset()
            jobs.five_turns(user, model, "1002", by_sql=True)
            report("5 turns")
            start_again()
            jobs.five_turns(user, model, "1002", skill="importing")
            row("5 turns, loading a skill, by API calls", "Deskhand", model.requests)
            start_again()
            chat, file = jobs.five_turns(user, model, "1002", skill="importing", by_sql=True)
            report("5 turns, loading a skill")
            jobs.more_turns(user, model, chat, file, "1002", 45)
            report("50 turns")
            jobs.more_turns(user, model, chat, file, "1002", 450)
            row("500 turns", "Deskhand", model.requests)


if __name__ == "__main__":
    main()
