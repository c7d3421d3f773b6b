"""Measures how often `find_operations` ranks the right operation first, and among the first three.

    python -m benchmarks.operations SPECS [--held-out] [--misses]

SPECS is a folder with the files that are named below. GitHub's is in the npm package `@octokit/openapi`, and
the others are in the repositories chatwoot/chatwoot, intercom/Intercom-OpenAPI and twilio/twilio-oai. Every
operation of a spec is allowed, and the pack has no `words` and no resources, so it gives the search no help.
"""

import argparse
import time
from pathlib import Path

import yaml

from deskhand.packs.config import PackConfig
from deskhand.packs.hooks import Hooks
from deskhand.packs.openapi.operations import find_operations
from deskhand.packs.openapi.spec import read_spec
from deskhand.packs.pack import Pack
from deskhand.packs.routes import Route

REQUESTS = Path(__file__).parent / "data" / "operations"
SPECS = {
    "github": "api.github.com.json",
    "chatwoot": "chatwoot-application.yaml",
    "intercom": "intercom-2.16.yaml",
    "twilio": "twilio-2010.yaml",
}


def read_requests(part):
    return yaml.safe_load((REQUESTS / f"{part}.yaml").read_text(encoding="utf-8"))


def allow_everything(path):
    """Returns a pack that allows each operation of a spec: a GET as a read, and the others as writes."""
    spec = read_spec(path)
    allow = {"read": [], "write": []}
    for operation in spec.operations:
        allow["read" if operation.route.method == "GET" else "write"].append(str(operation.route))
    config = PackConfig(name=path.stem, environments={"test": "http://127.0.0.1:9"}, allow=allow)
    return Pack(path.parent, config, spec, {}, [], Hooks())


def first_three(pack, request):
    """Returns the first three routes in the text that the model reads."""
    headings = [line for line in find_operations(pack, request).splitlines() if not line.startswith(" ")]
    routes = [line.partition(" (")[0] for line in headings if " (read" in line or " (write" in line]
    return [Route.parse(route).shape() for route in routes[:3]]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("specs", type=Path)
    parser.add_argument("--held-out", action="store_true", help="also score the held-out requests")
    parser.add_argument("--misses", action="store_true", help="show the tuning requests that were missed")
    arguments = parser.parse_args()
    parts = ["tuning", "held_out"] if arguments.held_out else ["tuning"]
    scores = {}
    for name, file in SPECS.items():
        pack = allow_everything(arguments.specs / file)
        known = {entry.route.shape() for entry in pack.allowed}
        for which in ("first", "later"):
            start = time.process_time()
            find_operations(pack, "list users")
            print(
                f"{name}, {len(known)} operations, {which} search: {time.process_time() - start:.3f} s of CPU"
            )
        for part in parts:
            for request, right in read_requests(part)[name].items():
                if not known.issuperset(right):
                    raise SystemExit(f"{file} lacks one of {right}")
                hits = [route in right for route in first_three(pack, request)]
                for group in (name, "English" if request.isascii() else "Korean", "all"):
                    scores.setdefault((part, group), []).append((any(hits[:1]), any(hits)))
                if arguments.misses and part == "tuning" and not any(hits):
                    print(f"  missed {request!r}: {first_three(pack, request)}")
    for (part, group), results in sorted(scores.items()):
        first, three = map(sum, zip(*results, strict=True))
        count = len(results)
        print(f"{part:9}{group:9} first {first}/{count}, first three {three}/{count} ({three / count:.0%})")


if __name__ == "__main__":
    main()
