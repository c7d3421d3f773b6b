"""Jobs on records: `python -m benchmarks.records [--only tokens|update] [--records 100000]`.

`tokens` counts the model's calls and tokens for four everyday jobs, at 1× and 10× the records. The model is
scripted, and looks at the records before it writes. `update` times the preview of an UPDATE beside a bare
HTTP loop that only reads the same records. It reads /proc, so needs Linux.
"""

import argparse
import asyncio
import csv
import io
import json
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp

from benchmarks.importing import LATENCY, record
from benchmarks.measuring import Meter, memory
from deskhand.sandbox.store import Store
from tests.changes.desk import running_desk
from tests.runtime.context.jobs import flat
from tests.support.model import calls, says, scripted_model
from tests.support.sandbox import sandbox
from tests.support.server import serving

OLD, NEW = "1588-1234", "1600-0000"
SALE = "title LIKE '%spring sale%' OR instruction LIKE '%spring sale%'"
PROPOSED = says(
    "I have proposed that change, with every record in the preview. It is applied once you approve it."
)
TEXTS = {
    "rules": ("title", "instruction", "condition", "handoff"),
    "knowledge": ("title", "body", "description"),
}


def fill(store, channel, scale):
    """607 rules, 120 about the sale, and 799 articles. 350 of those 1,406 records hold the phone number."""
    for n in range(607 * scale):
        topic = "the spring sale" if n < 120 * scale else "delivery"
        contact = OLD if n >= 507 * scale else "support"
        reply = f"Explain the terms of {topic} for product {n}. If the customer is unsure, name {contact}."
        rule = {"id": f"r{n}", "title": f"Product {n}: {topic}", "instruction": reply, "state": "live"}
        store.add(channel, "rules", rule | dict.fromkeys(("condition", "handoff", "team")))
    for n in range(799 * scale):
        body = f"Product {n} arrives within three days. Ask {OLD if n < 250 * scale else 'support'} for more."
        article = {"id": f"k{n}", "title": f"When does product {n} arrive?", "body": body, "kind": "article"}
        article |= {"state": "published" if n % 4 else "draft", "enabled": True, "folder": f"Folder {n % 7}"}
        store.add(channel, "knowledge", article | dict.fromkeys(("description", "url", "crawl")))


def faq(scale):
    text = io.StringIO()
    rows = (
        [f"Lamp {n}", "How do I clean it?", "Wipe it with a dry cloth.", "" if n % 7 else "yes"]
        for n in range(420 * scale)
    )
    csv.writer(text).writerows([["Product", "Question", "Answer", "Retired"], *rows])
    return text.getvalue()


def jobs():
    """Each job's message, the model's tool calls, the writes that it must propose at 1×, and its targets."""
    everywhere = "; ".join(
        f"UPDATE api.{name} SET " + ", ".join(f"{each} = replace({each}, '{OLD}', '{NEW}')" for each in texts)
        for name, texts in (TEXTS | {"settings": ("greeting",), "tasks": ("trigger", "nodes")}).items()
    )
    holding = " UNION ALL ".join(
        f"SELECT '{name}', count(*) FROM api.{name} WHERE {column} LIKE '%{OLD}%'"
        for name, column in (("rules", "instruction"), ("knowledge", "body"))
    )
    yield (
        "Pause every rule about the spring sale",
        [f"SELECT * FROM api.rules WHERE {SALE}"],
        f"UPDATE api.rules SET state = 'paused' WHERE {SALE}",
        (120, 3, 10_000),
    )
    yield (
        f"Our phone number changed from {OLD} to {NEW}. Update it everywhere",
        [holding],
        everywhere,
        (350, 3, 10_000),
    )
    yield f'/replace "{OLD}" "{NEW}"', None, None, (350, 0, 0)
    yield (
        "Import this FAQ, with the product in front of each title, and leave out the retired ones",
        ["SELECT * FROM faq LIMIT 5", "SELECT Retired, count(*) FROM faq GROUP BY 1"],
        "INSERT INTO api.knowledge (title, body, _row) "
        "SELECT Product || ': ' || Question, Answer, _row FROM faq WHERE Retired IS NULL",
        (360, 4, 15_000),
    )
    count = "SELECT folder, count(*) FROM api.knowledge WHERE state <> 'published' GROUP BY 1"
    yield "How many articles are unpublished, by folder?", [count], None, (0, 2, 10_000)


def tokens(folder):
    import tiktoken

    encode = tiktoken.get_encoding("o200k_base").encode_ordinary
    print("| Job | Records | Writes | Calls | Input tokens | Output tokens | Target |")
    print("|---|---|--:|--:|--:|--:|---|")
    with (
        sandbox(folder) as box,
        scripted_model() as model,
        serving(folder / "s", box.env, model.env) as server,
    ):
        store, user = Store(folder / "sandbox.db", ()), server.client()
        for scale, channel in ((1, "2001"), (10, "2010")):
            store.add("", "channels", {"id": channel, "name": f"Shop {scale}"})
            settings = {"bot_enabled": True, "bot_name": "Helper", "language": "en", "greeting": "Hello"}
            store.add(channel, "settings", settings)
            fill(store, channel, scale)
        for message, queries, statement, (writes, most_calls, most_tokens) in jobs():
            for scale, channel in ((1, "2001"), (10, "2010")):
                turns = [calls("query_tables", sql=each) for each in queries or ()]
                turns += [calls("propose_changes", sql=statement)] if statement else []
                turns += [PROPOSED] if turns else []
                model.reset()
                model.script(*turns)
                chat = user.chat(channel)
                files = [user.upload(chat, "faq.csv", faq(scale))["id"]] if "FAQ" in message else []
                events = user.say(chat, message, files=files)
                assert not any(each.startswith("Error") for each in events.results), events.results
                if writes:
                    assert user.newest_change(chat)["counts"]["pending"] == writes * scale
                else:
                    assert sum(n for _, n in events.activities("sql")[0]["rows"]) == (799 * scale + 3) // 4
                read = sum(len(encode(flat(each))) for each in model.requests)
                written = sum(len(encode(json.dumps([each.parts, each.calls]))) for each in turns)
                met = len(model.requests) <= most_calls and read + written <= most_tokens
                figures = f"{writes * scale:,} | {len(model.requests)} | {read:,} | {written:,}"
                target = f"{most_calls} calls, {most_tokens:,} tokens: {'met' if met else 'MISSED'}"
                print(f"| {message if scale == 1 else ''} | {scale}× | {figures} | {target} |", flush=True)
        store.close()


def bare_read(url, page):
    """The floor: the same pages, parsed and kept."""

    async def read():
        async with aiohttp.ClientSession(url, raise_for_status=True) as http:
            token = (await (await http.post("/token")).json())["access_token"]
            headers, records, cursor = {"Authorization": f"Bearer {token}"}, [], 0
            began = time.perf_counter()
            while cursor is not None:
                query = {"limit": page, "cursor": cursor}
                reply = await (await http.get("/channels/1/rules", params=query, headers=headers)).json()
                records += reply["items"]
                cursor = reply["next"]
            return time.perf_counter() - began

    return asyncio.run(read())


def update(folder, count, page):
    print(f"\n{count:,} records, {page} to a page, {LATENCY * 1000:.0f} ms of latency\n")
    print("| Records changed | Seconds | ÷ reading (at most 1.5) | Server CPU | Peak MB (at most 600) | |")
    print("|--:|--:|--:|--:|--:|---|")
    with running_desk(LATENCY) as desk:
        for number in range(count):
            desk.add("1", **record(number))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            bare = pool.submit(bare_read, desk.url, page).result()
        print(f"| Only reading | {bare:.1f} | | | | |", flush=True)
        paging = {"style": "cursor", "param": "cursor", "next": "next", "size_param": "limit", "size": page}
        pack = desk.pack(folder / "pack", paging=paging)
        for changed, where in ((count // 100, "title LIKE '%99번 상품%'"), (count, "true")):
            with serving(folder / str(changed), pack, fresh=True) as server:
                user, meter = server.client(), Meter(server.process.pid)
                chat, user.timeout = user.chat("1"), 600
                with memory(server.process.pid) as samples, meter.timing("update"):
                    user.say(chat, f"/change UPDATE api.rules SET live = false WHERE {where}")
                assert user.newest_change(chat)["counts"]["pending"] == changed
                wall, peak = meter.wall["update"], max(*samples, meter.peak_mb())
                figures = f"{wall:.1f} | {wall / bare:.2f} | {meter.cpu['update']:.1f} s | {peak:.0f}"
                met = wall <= 1.5 * bare and peak <= 600
                print(f"| {changed:,} | {figures} | {'met' if met else 'MISSED'} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("tokens", "update"))
    parser.add_argument("--records", type=int, default=100_000, help="A multiple of 100")
    parser.add_argument("--page", type=int, default=100, help="The channel pack reads 100 records to a page")
    options = parser.parse_args()
    with TemporaryDirectory() as name:
        if options.only != "update":
            tokens(Path(name))
        if options.only != "tokens":
            update(Path(name), options.records, options.page)


if __name__ == "__main__":
    main()
