"""`python -m deskhand.sandbox`: the sandbox as a process of its own."""

import argparse
import sqlite3
import threading
from contextlib import suppress
from pathlib import Path

from .api import REQUESTS_PER_SECOND, TOKEN_SECONDS
from .serving import running


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m deskhand.sandbox", description="Serves on loopback.")
    parser.add_argument("--port", type=int, default=0, help="default: a free one")
    parser.add_argument("--data", type=Path, required=True, help="the SQLite file; made if absent")
    parser.add_argument("--client-secret", required=True)
    parser.add_argument("--token-seconds", type=int, default=TOKEN_SECONDS)
    parser.add_argument("--requests-per-second", type=float, default=REQUESTS_PER_SECOND)
    args = parser.parse_args()
    if not (args.token_seconds > 0 and args.requests_per_second > 0):
        parser.error("--token-seconds and --requests-per-second must be above 0")
    server = running(
        args.data,
        args.client_secret,
        port=args.port,
        token_seconds=args.token_seconds,
        requests_per_second=args.requests_per_second,
    )
    try:
        with suppress(KeyboardInterrupt), server as url:
            print(url, flush=True)
            threading.Event().wait()
    except (OSError, OverflowError, sqlite3.Error) as error:
        parser.exit(1, f"Cannot serve {args.data} on port {args.port}: {error}\n")


if __name__ == "__main__":
    main()
