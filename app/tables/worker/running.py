"""Runs one job."""

import sqlite3
from tempfile import TemporaryFile
from typing import Any

from . import Job, selecting, writing
from .database import Database, TooManyRows


def run_job(job: Job) -> tuple[dict[str, Any], bytes]:
    """Returns a reply, which has a `code` if the job failed, and a workbook or lines of JSON."""
    run = {"query": selecting.query, "rows": selecting.rows, "change": writing.change}[job["mode"]]
    db, rest = Database(job), b""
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
    return reply, rest
