"""Sends input just past each stated limit: `python -m benchmarks.limits [--only WORD]`.

Each refusal must name its limit, come within 10 s, and raise the memory of the server and its workers by at
most 400 MB. The server also runs under a hard cap on memory. It reads /proc, so needs Linux. Exits with 1 on
any miss.
"""

import argparse
import resource
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from benchmarks.measuring import family, memory
from tests.limits.table import CASES, CHANNEL, MB
from tests.support.model import scripted_model
from tests.support.sandbox import sandbox
from tests.support.server import serving
from tests.support.sizes import SIZES, stores

SECONDS, MEGABYTES = 10, 400
HARD_CAP = 2048 * MB


def measure(case, server, user, model):
    """Prints the case's row, and returns whether it met every target."""
    model.reset()
    chat, given = user.chat(CHANNEL), case.make()
    with memory(server.process.pid) as samples:
        began = time.perf_counter()
        try:
            said = case.send(user, model, chat, given)
        except (AssertionError, httpx2.HTTPError) as error:
            said = ""
            print(f"{case.limit}: {error!r}", file=sys.stderr)
        seconds = time.perf_counter() - began
    added = max(samples) - samples[0]
    targets = {
        f"not named in {said[:150]!r}": case.named in said,
        "time": seconds <= SECONDS + case.waits,
        "memory": added <= MEGABYTES,
    }
    missed = ", ".join(name for name, met in targets.items() if not met)
    verdict = f"MISSED: {missed}" if missed else "met"
    print(f"| {case.limit} | {case.named} | {seconds:.2f} | {added:.0f} | {verdict} |")
    return not missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="WORD", help="the limits with this in their name")
    parser.add_argument("--size", choices=SIZES, default=SIZES[0])
    options = parser.parse_args()
    with (
        TemporaryDirectory() as name,
        sandbox(Path(name)) as box,
        scripted_model() as model,
        stores(options.size) as settings,
        serving(Path(name, "server"), settings, box.env, model.env, fresh=True) as server,
    ):
        for pid in family(server.process.pid):
            resource.prlimit(pid, resource.RLIMIT_DATA, (HARD_CAP, HARD_CAP))
        user = server.client()
        # What a process loads for its first file, query and answer is no part of any refusal.
        user.upload(chat := user.chat(CHANNEL), "first.csv", "a,b\n1,2\n")
        for text in ("/query SELECT 1", "Hello"):
            user.say(chat, text)
        print("| Limit | Named as | Seconds | Added MB | |\n|---|---|---|---|---|")
        met = [measure(case, server, user, model) for case in CASES if options.only in case.limit]
    print(f"\n{sum(met)} of {len(met)} met, on {options.size}, with a scripted model")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
