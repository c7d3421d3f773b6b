"""The longest gap in another user's stream during large jobs on records: `python -m benchmarks.gaps`.

One server does each job in turn, against an API that answers at once, while another user's answer streams
from a scripted model. The jobs on files are in `benchmarks.uploads`. It reads /proc, so needs Linux.
"""

import argparse
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.growth import copy_turns
from benchmarks.importing import record
from benchmarks.measuring import ALLOWED_GAP, Meter, bystander
from tests.changes.desk import running_desk
from tests.support.model import scripted_model
from tests.support.server import COMMAND, serving
from tests.support.sizes import SIZES, stores

JOBS = ("import", "change", "chat")
_TURNS = 20_000


def export_and_import(user, desk, job, rows, apply_seconds):
    chat = user.chat("source")
    with job(f"Export {rows:,} records"):
        [file] = user.say(chat, "/export rules").activities("file")
    chat = user.chat("target")
    file = user.upload(chat, "rules.xlsx", user.get(f"/v1/files/{file['id']}/content").content)
    with job(f"Plan an import of {rows:,} rows"):
        user.say(chat, "/import rules", files=[file["id"]])
        change = user.newest_change(chat)
    assert change["counts"]["pending"] == rows
    path = f"/v1/changes/{change['id']}"
    with job(f"Apply that import for {apply_seconds} s, and stop it"):
        user.ok("POST", f"{path}/approve", json={"digest": change["digest"]})
        deadline = time.monotonic() + apply_seconds
        while time.monotonic() < deadline and len(desk.writes) < rows:
            time.sleep(0.1)
        user.ok("POST", f"/v1/chats/{chat}/cancel")
    assert user.ok("GET", path)["counts"]["done"] == len(desk.writes) > 0
    with job(f"Write its report of {rows:,} rows"):
        user.get(f"{path}/report.xlsx").raise_for_status()


def change_all(user, job, records):
    chat = user.chat("large")
    with job(f"Plan a change of {records:,} records"):
        user.say(chat, "/change UPDATE api.rules SET live = false")
        change = user.newest_change(chat)
    assert change["counts"]["pending"] == records
    path = f"/v1/changes/{change['id']}"
    with job("Summarise that change, and leave one record out"):
        user.ok("GET", f"{path}/summary")
        revised = user.ok("POST", f"{path}/revise", json={"digest": change["digest"], "skip": [0]})
    assert revised["counts"]["pending"] == records - 1


def large_chat(server, user, job, chat):
    with job(f"Read a whole chat of {_TURNS:,} turns"):
        whole = user.get(f"/v1/chats/{chat}")
    assert whole.content.count(b'"role":"user"') == _TURNS
    with job("Back everything up"):
        backup = [*COMMAND, "backup", str(server.folder / "backup.zip")]
        subprocess.run(backup, env=server.env, check=True, capture_output=True)
    with job("Delete that chat"):
        user.ok("DELETE", f"/v1/chats/{chat}")


def measure(server, desk, model, options):
    user, meter = server.client(), Meter(server.process.pid)
    user.timeout = 600
    long = user.chat()
    user.say(long, "What would a customer be told about refunds?")
    if "chat" in options.only:
        copy_turns(server.database_url, long, _TURNS)
    with bystander(server, model) as other:

        @contextmanager
        def job(name):
            with other.during(name), meter.timing(name):
                yield
            figures = f"{meter.wall[name]:.1f} | {meter.cpu[name]:.1f} s | {other.verdict(name)}"
            print(f"| {name} | {figures} |", flush=True)

        print(f"{options.size}. The longest gap when idle is {other.idle * 1000:.0f} ms.\n")
        print(f"| Job | Seconds | Server CPU | Longest gap (at most +{ALLOWED_GAP * 1000:.0f} ms) |")
        print("|---|--:|--:|---|")
        if "import" in options.only:
            export_and_import(user, desk, job, options.records // 2, options.apply_seconds)
        if "change" in options.only:
            change_all(user, job, options.records)
        if "chat" in options.only:
            large_chat(server, user, job, long)
    print(f"\nThe server's memory peaked at {meter.peak_mb():.0f} MB.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--records", type=int, default=100_000, help="The import has half as many rows")
    parser.add_argument("--apply-seconds", type=int, default=10, help="The apply is stopped after so long")
    parser.add_argument("--size", choices=SIZES, default=SIZES[0])
    options = parser.parse_args()
    with (
        TemporaryDirectory() as name,
        running_desk() as desk,
        scripted_model() as model,
        stores(options.size) as settings,
    ):
        for number in range(options.records):
            for channel in ("large", "source")[: 1 + number % 2]:
                desk.add(channel, **record(number))
        pack = desk.pack(Path(name) / "pack")
        with serving(Path(name), settings, pack, model.env, fresh=True) as server:
            measure(server, desk, model, options)


if __name__ == "__main__":
    main()
