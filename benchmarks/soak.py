"""A light, mixed load for a long time: `python -m benchmarks.soak [--minutes 20]`.

In each round, four users chat, upload, query, import and delete side by side, with a scripted model. Between
rounds the server rests, and its memory, file handles, tasks and temporary files are counted, with those of
its workers. Exits 1 unless they stay level. It reads /proc, so needs Linux.
"""

import argparse
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.importing import record
from benchmarks.measuring import family, resident_mb
from deskhand.files.workbook import write_workbook
from tests.changes.desk import running_desk
from tests.support.model import calls, says, scripted_model
from tests.support.server import serving
from tests.support.sizes import SIZES, stores

_ROWS, _IMPORTED = 5000, 40
# A rest lasts this many times as long as its round, which keeps about a third of a core busy.
_REST = 3
# How far the last quarter's median may lie above the second's. The first quarter is the warm-up.
_ALLOWED = {
    "Memory, MB": 15,
    "File handles": 4,
    "Tasks": 2,
    "Threads": 4,
    "Processes": 0,
    "Temporary files": 0,
}


def answer(request):
    last = request["messages"][-1]
    if last["role"] == "tool":
        return says("That is the count.")
    if "Count" in str(last["content"]):
        return calls("query_tables", sql="SELECT count(*) FROM api.rules")
    return says("Let me think", threading.Event()) if "Think" in str(last["content"]) else says(*"가" * 50)


def talk(user, chat, _):
    for text in ("Hello", "Count the rules", "Thanks"):
        assert user.say(chat, text).ending == "success"
    with user.sending(chat, "Think") as stream:
        stream.until(lambda events: events.text)
    user.ok("POST", f"/v1/chats/{chat}/cancel")
    assert user.ok("GET", f"/v1/chats/{chat}", params={"runs": 2})["earlier"]


def query(user, chat, number):
    lines = (f"{number}-{row},상품 {row},{row % 97}" for row in range(_ROWS))
    file = user.upload(chat, "orders.csv", "\n".join(["order,product,amount", *lines]))
    [table] = user.say(chat, "/query SELECT count(*) FROM orders", files=[file["id"]]).activities("sql")
    assert table["rows"] == [[_ROWS]]
    user.ok("DELETE", f"/v1/files/{file['id']}")


def import_rules(user, chat, number):
    """Each round's sheet gives the same rules a new text."""
    rows = ([f"Rule {row}", f"Reply {number}"] for row in range(_IMPORTED))
    file = user.upload(chat, "rules.xlsx", write_workbook({"rules": (["title", "instruction"], rows)}))
    user.say(chat, "/import rules", files=[file["id"]])
    change = user.approve(chat)
    assert change["counts"]["done"] == _IMPORTED
    user.get(f"/v1/changes/{change['id']}/report.xlsx").raise_for_status()


def preview(user, chat, _):
    assert user.say(chat, "/export rules").activities("file")
    assert user.say(chat, "/change UPDATE api.rules SET live = false").activities("change_set")
    assert user.post(f"/v1/chats/{chat}/files", files={"file": ("broken.xlsx", b"PK\3\4")}).status_code < 500


def play(job, user, number):
    chat = user.chat("imported" if job is import_rules else "read")
    job(user, chat, number)
    user.ok("DELETE", f"/v1/chats/{chat}")


def sample(server, admin, scratch):
    processes, handles, threads = family(server.process.pid), [], 0
    for pid in processes:
        with suppress(OSError):
            handles += [str(each.readlink()) for each in Path(f"/proc/{pid}/fd").iterdir()]
            threads += len(list(Path(f"/proc/{pid}/task").iterdir()))
    # Every chat is deleted by now, so a stored file counts too. So does one that is open but has no name.
    files = [
        each for folder in (scratch, server.folder / "data") for each in folder.rglob("*") if each.is_file()
    ]
    unnamed = [each for each in handles if each.endswith("(deleted)")]
    tasks = re.search(r"^deskhand_tasks (\d+)", admin.get("/metrics").text, re.MULTILINE)[1]
    memory = resident_mb(server.process.pid)
    figures = (memory, len(handles), int(tasks), threads, len(processes), len(files) + len(unnamed))
    return dict(zip(_ALLOWED, figures, strict=True))


def report(samples):
    """Prints the table, and returns whether everything stayed level."""
    print("| Median at rest | First quarter | Second | Third | Last | Allowed rise from the second | |")
    print("|---|--:|--:|--:|--:|--:|---|")
    count, level = len(samples), True
    for name, allowed in _ALLOWED.items():
        quarters = [
            median(each[name] for each in samples[count * n // 4 : count * (n + 1) // 4]) for n in range(4)
        ]
        level &= (stays := quarters[3] - quarters[1] <= allowed)
        figures = " | ".join(f"{each:.0f}" for each in quarters)
        print(f"| {name} | {figures} | {allowed} | {'level' if stays else 'GROWS'} |")
    return level


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--size", choices=SIZES, default=SIZES[0])
    options = parser.parse_args()
    jobs, samples = (talk, query, import_rules, preview), []
    with (
        TemporaryDirectory() as name,
        running_desk() as desk,
        scripted_model() as model,
        stores(options.size) as settings,
        ThreadPoolExecutor(len(jobs)) as pool,
    ):
        (scratch := Path(name) / "tmp").mkdir()
        for number in range(200):
            desk.add("read", **record(number))
        model.fallback, pack = answer, desk.pack(Path(name) / "pack")
        with serving(Path(name), settings, pack, model.env, {"TMPDIR": str(scratch)}, fresh=True) as server:
            users, admin = [server.client() for _ in jobs], server.client(role="admin")
            end = time.monotonic() + options.minutes * 60
            while (began := time.monotonic()) < end or len(samples) < 4:
                list(pool.map(play, jobs, users, [len(samples)] * len(jobs)))
                time.sleep(min(_REST * (time.monotonic() - began), 10))
                samples.append(sample(server, admin, scratch))
                model.requests.clear()
            assert "Traceback" not in server.log, server.log
    print(f"{options.size}, {options.minutes:g} minutes, {len(samples)} rounds\n")
    raise SystemExit(0 if report(samples) else 1)


if __name__ == "__main__":
    main()
