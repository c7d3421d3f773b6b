"""Reads one job, runs it, and writes its reply."""

import json
import sqlite3
import sys
from tempfile import TemporaryFile

from . import Job, selecting, writing
from .database import Database, TooManyRows


def main() -> None:
    job: Job = json.loads(sys.stdin.buffer.readline())
    run = {"query": selecting.query, "rows": selecting.rows, "change": writing.change}[job["mode"]]
    db, rest = Database(job, sys.stdin.buffer), b""
    with TemporaryFile() as spool:
        try:
            reply, rest = run(db, job, spool)
        except MemoryError:
            reply = {"code": "sql_memory"}
        except TooManyRows:
            reply = {"code": "too_many_rows"}
        except sqlite3.Error as error:
            refused = "authoriz" in str(error) or "one statement" in str(error)
            detail = f"{(db.functions.failure or str(error))[:300].removesuffix('.')}."
            reply = {"code": "sql_refused" if refused else "sql_error", "detail": detail, "at": db.at}
    sys.stdout.buffer.write(json.dumps(reply).encode() + b"\n")
    sys.stdout.buffer.write(rest)


if __name__ == "__main__":
    main()
