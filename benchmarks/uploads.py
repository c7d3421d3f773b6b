"""What large files cost their owner, the server's memory, and another user: `python -m benchmarks.uploads`.

The model is scripted. Memory is the resident size of the server and all its workers together, in which the
pages that they share count once for each.
"""

import argparse
import base64
import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import bystander, memory
from benchmarks.reading import HEADER, rows
from deskhand.core.turns import LARGE_PLACES, SMALL_PLACES
from deskhand.files import jobs
from deskhand.files.workbook import write_workbook
from tests.support.model import calls, says, scripted_model
from tests.support.sandbox import sandbox
from tests.support.server import serving
from tests.support.sizes import SIZES, stores

ROWS, COLUMNS = 200_000, 29
TINY = b"name,price\nMug,50\n"
CEILING_MB = LARGE_PLACES * jobs.LARGE_MEGABYTES + SMALL_PLACES * jobs.SMALL_MEGABYTES


def wide_csv():
    """About 46 MB of numbers and of English and Korean words, few of which repeat."""
    lines = [",".join(f"column {at}" for at in range(COLUMNS))]
    for row in range(ROWS):
        numbers = [(row * 7919 + at * 104_729) % 1_000_003 for at in range(COLUMNS - 2)]
        cells = (f"{'x' * (at % 2)}{number}" for at, number in enumerate(numbers))
        lines.append(f"{row},{','.join(cells)},주문번호 {row:06} ok")
    return "\r\n".join(lines).encode()


def inline_bodies():
    """Requests that carry a text file of 31 MB."""
    text = "".join(f"{n} {'The parcel is on its way. ' * 12}\n" for n in range(97_500))
    encoded = base64.b64encode(text.encode()).decode()
    source = {"type": "data", "value": encoded, "mimeType": "text/plain"}
    agui = {"id": "m", "role": "user", "content": [{"type": "document", "source": source}]}
    ui = {"id": "m", "role": "user", "parts": [{"type": "file", "url": f"data:text/plain;base64,{encoded}"}]}
    return {
        "/v1/agui": json.dumps({"threadId": "a", "runId": "r", "messages": [agui]}).encode(),
        "/v1/ai-sdk": json.dumps({"id": "b", "messages": [ui]}).encode(),
    }


def seconds_of(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def use_tool(user, chat, model, tool, expected, **arguments):
    model.script(calls(tool, **arguments), says("Done."))
    results = user.say(chat, "Look").results
    assert expected in str(results), results


def target(name, figure, limit, unit):
    print(f"| {name} | {figure:,.0f} {unit} | {limit:,} {unit} | {'met' if figure <= limit else 'MISSED'} |")


def measure_jobs(server, model, user, wide):
    """Prints each job's time, memory and gap. Returns the wide file, and the peak memory of its upload."""
    workbook, bodies = write_workbook({"FAQ": (HEADER, rows(ROWS))}), inline_bodies()
    print("| Job | Time | Peak memory | Longest gap in another user's stream |\n|---|---|---|---|")
    with bystander(server, model) as other:

        @contextmanager
        def job(name):
            with memory(server.process.pid) as samples, other.during(name):
                began = time.perf_counter()
                yield samples
                took = time.perf_counter() - began
            print(f"| {name} | {took:.1f} s | {max(samples):.0f} MB | {other.verdict(name)} |", flush=True)

        chat = user.chat()
        with job("A server's first tool call, on 18 bytes"):
            tiny = user.upload(chat, "tiny.csv", TINY)
            use_tool(user, chat, model, "read_file", "Mug", file_id=tiny["id"])
        with job(f"Upload the wide CSV, {len(wide) / 1e6:.0f} MB") as upload:
            file = user.upload(chat, "wide.csv", wide)
        with job("grep it"):
            use_tool(user, chat, model, "grep_file", "[1 match]", file_id=file["id"], pattern="번호 199999")
        for name in ("Query it for the first time", "Query it again"):
            with job(name):
                use_tool(
                    user, chat, model, "query_tables", "19999900000", sql='SELECT sum("column 0") FROM wide'
                )
        with job(f"Upload a workbook of {ROWS:,} rows"):
            user.upload(user.chat(), "faq.xlsx", workbook)
        for path, body in bodies.items():
            with job(f"A 31 MB inline attachment to {path}"):
                assert '"OK"' in user.post(path, content=body).text
    print(f"\nThe longest gap when idle is {other.idle * 1000:.0f} ms.\n")
    return file, max(upload)


def measure_queue(server, user, wide):
    """Returns the time of a tiny upload behind four wide ones of two users, and the peak memory."""
    senders = [user, second := server.client()] * 2
    second.timeout = user.timeout
    with memory(server.process.pid) as samples, ThreadPoolExecutor(4) as pool:
        uploads = [pool.submit(each.upload, each.chat(), "wide.csv", wide) for each in senders]
        time.sleep(2)
        waited = seconds_of(user.upload, user.chat(), "tiny.csv", TINY)
        assert not any(each.done() for each in uploads), "a wide upload ended too soon to be in the way"
        for each in uploads:
            each.result()
    return waited, max(samples)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, default=SIZES[0])
    size, wide = parser.parse_args().size, wide_csv()
    with (
        TemporaryDirectory() as name,
        stores(size) as settings,
        sandbox(Path(name)) as box,
        scripted_model() as model,
    ):
        everything = Path(name, "server"), settings, box.env, model.env
        with serving(*everything, fresh=True) as server:
            user = server.client()
            user.timeout = 600
            first, *later = (seconds_of(user.upload, user.chat(), "tiny.csv", TINY) for _ in range(11))
            file, one = measure_jobs(server, model, user, wide)
            waited, four = measure_queue(server, user, wide)
        with serving(*everything, fresh=True) as replica:
            reader = replica.client(key=user.key)
            reader.ok("GET", "/v1/chats")
            path = f"/v1/files/{file['id']}/rows"
            reads = [
                seconds_of(reader.ok, "GET", f"{path}?offset={at}&limit=1") for at in (150_000, 7, ROWS - 1)
            ]
    print(f"| {size} | Measured | Target | |\n|---|---|---|---|")
    target("An 18-byte CSV behind four wide ones", waited * 1000, 1000, "ms")
    target("One row of the wide CSV on a new replica, the slowest of three", max(reads) * 1000, 100, "ms")
    target("Peak memory for one wide upload", one, 400, "MB")
    target("Peak memory for four, against the workers' ceiling", four, CEILING_MB, "MB")
    usual = statistics.median(later) * 1000
    print(f"\nA server's first tiny upload takes {first * 1000:.0f} ms, and the later ones {usual:.0f} ms.")


if __name__ == "__main__":
    main()
