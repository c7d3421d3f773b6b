"""Runs the benchmarks one after another, and prints their figures as Markdown.

    python -m benchmarks                # all that need nothing but this checkout and `scripts/services`
    python -m benchmarks gaps overload  # only these
    python -m benchmarks --list

Each is also a command of its own, with flags: `python -m benchmarks.gaps --help`.
"""

import argparse
import os
import platform
import subprocess
import sys
import time
from typing import NamedTuple


class Benchmark(NamedTuple):
    command: str
    minutes: float
    """On two cores."""
    subject: str


BENCHMARKS = {
    "uploads": Benchmark("uploads", 3, "Large files: time, memory, and the gaps in another user's stream"),
    "gaps": Benchmark(
        "gaps", 2.5, "Those gaps in an export, a plan, an apply, a report, a backup and a delete"
    ),
    "overload": Benchmark("overload", 1, "1,000 streams, over ten seconds and in one burst"),
    "growth": Benchmark("growth", 1, "Reading the audit trail, a history and a chat, at 1× and 10×"),
    "limits": Benchmark("limits", 2, "Input just past each stated limit"),
    "soak": Benchmark("soak", 20, "Memory, file handles, tasks and temporary files under a mixed load"),
    "cpu": Benchmark(
        "serving --only cpu", 4, "CPU a turn beside the peers, which it installs; draws the chart"
    ),
    "streams": Benchmark("serving --only streams", 3, "200 streams, beside the peers"),
    "turns": Benchmark("serving --only growth start", 2, "CPU a turn as chats grow, and start-up"),
    "tokens": Benchmark("tokens", 0.5, "Tokens of whole jobs"),
    "records": Benchmark("records", 3, "Tokens of SQL jobs, and a preview of 100,000 records"),
    "channels": Benchmark("channels", 1, "One change in 20 and in 200 channels"),
    "importing": Benchmark("importing", 8, "Imports of 5,000 and 50,000 rows, in one process"),
    "importing-replicas": Benchmark("importing --size replicas", 9, "The same on PostgreSQL, Redis and S3"),
    "import-chaos": Benchmark("import_chaos", 2, "An import whose server is killed 20 times"),
    "import-chaos-replicas": Benchmark("import_chaos --size replicas", 3, "The same on those stores"),
    "chaos": Benchmark("chaos", 12, "Replicas whose parts break; needs nginx"),
    "replicas": Benchmark("replicas", 2, "What a turn asks of PostgreSQL and Redis"),
    "search": Benchmark("search_speed", 2, "Searching 50,000 passages"),
    "reading": Benchmark("reading", 2, "Reading and writing sheets"),
    "decoding": Benchmark("decoding --count 60", 1, "Guessing the encoding of short files"),
    "spec": Benchmark("big_spec", 0.5, "A spec of 1,200 operations"),
}
NEED_DATA = (
    "`benchmarks.retrieval` and `benchmarks.operations` need data of yours, and so run only by themselves."
)


def show_list():
    print("| Name | Minutes | Measures |\n|---|--:|---|")
    for name, each in BENCHMARKS.items():
        print(f"| {name} | {each.minutes:g} | {each.subject} |")
    print(f"\nAll take about {sum(each.minutes for each in BENCHMARKS.values()):.0f} minutes. {NEED_DATA}")


def run(name):
    """Runs one benchmark in a process of its own, and returns whether it succeeded."""
    module, *flags = BENCHMARKS[name].command.split()
    print(f"\n## {name}\n\n{BENCHMARKS[name].subject}. Load average: {os.getloadavg()[0]:.1f}.\n", flush=True)
    began = time.monotonic()
    status = subprocess.run([sys.executable, "-m", f"benchmarks.{module}", *flags], check=False).returncode
    outcome = f"FAILED with status {status} after" if status else "took"
    print(f"\n`{name}` {outcome} {(time.monotonic() - began) / 60:.1f} minutes.", flush=True)
    return status == 0


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    parser.add_argument("--list", action="store_true", help="show each name, and how long it takes")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]!r}. There are: {', '.join(BENCHMARKS)}")
    if options.list:
        show_list()
        return
    print(f"{os.cpu_count()} cores ({platform.machine()}), CPython {platform.python_version()}")
    if failed := [name for name in options.names or BENCHMARKS if not run(name)]:
        raise SystemExit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
