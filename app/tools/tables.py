"""The tools for SQL over a chat's sheets."""

from collections.abc import Iterable
from dataclasses import replace

from pydantic import Field

from ..core.errors import BadInput
from ..core.events import Entry
from ..core.text import compact_json, new_id, storable
from ..features.context import RunContext
from ..tables.service import MAX_SQL, Answer
from .tool import Arguments, tool

CORRECTIONS = 3
_ROWS_BYTES = 12_000


class Describe(Arguments):
    question: str = Field("", description="What you want to find out, or a table's name")


class Query(Arguments):
    sql: str = Field(description="One SQLite SELECT")


@tool
async def describe_tables(context: RunContext, arguments: Describe) -> str:
    """The schemas of the attached sheets that fit a question, with example queries."""
    chat = context.journal.chat
    return await context.services.tables.describe(chat.id, chat.owner, arguments.question)


@tool
async def query_tables(context: RunContext, arguments: Query) -> str:
    """Run SQL on the attached sheets. Gives up to 50 rows and the true total. The user sees the SQL and
    the rows, and can download them all."""
    journal, chat = context.journal, context.journal.chat
    failures = _failures(entry for entry in journal.entries if entry.step == context.step)
    if failures > CORRECTIONS:
        raise BadInput("too_many_corrections", "No more queries can run. Tell the user what went wrong.")
    shown = {"sql": storable(arguments.sql[:MAX_SQL])}
    try:
        answer = await context.services.tables.query(chat.id, chat.owner, arguments.sql)
    except BadInput as error:
        await journal.show(new_id("sql"), "sql", shown | {"error": storable(error.detail)})
        left = CORRECTIONS - failures
        advice = f"Corrections left: {left}." if left else "That was the last correction. Tell the user."
        raise BadInput(error.code, f"{error.detail} {advice}") from None
    result = {
        "columns": answer.columns,
        "rows": answer.rows,
        "width": answer.width,
        "total": answer.total,
        "file": {"id": answer.file.id, "name": answer.file.name, "rows": answer.exported},
        "sources": [{"file_id": t.file.id, "name": t.file.name, "sheet": t.sheet} for t in answer.tables],
    }
    await journal.show(new_id("sql"), "sql", shown | result)
    return _rendered(answer)


def _failures(entries: Iterable[Entry]) -> int:
    """How many tries in a row have failed. Queries that were sent together are one try."""
    failures, tries = 0, {}
    for entry in entries:
        if entry.kind == "call" and entry.data["name"] == query_tables.name:
            tries[entry.data["id"]] = failures + 1
        elif entry.kind == "result" and entry.data["id"] in tries:
            failures = max(failures, tries[entry.data["id"]]) if "error" in entry.data else 0
    return failures


def _rendered(answer: Answer) -> str:
    lines, room = [compact_json(answer.columns)], _ROWS_BYTES
    for row in map(compact_json, answer.rows):
        if (room := room - len(row.encode())) < 0:
            break
        lines.append(row)
    shown = len(lines) - 1
    facts = [
        f"{answer.total:,} rows in all" + ("" if shown == answer.total else f"; the first {shown} are shown")
    ]
    if answer.width > len(answer.columns):
        facts.append(f"{len(answer.columns)} of {answer.width} columns are shown")
    held = "The whole result" if answer.exported == answer.total else f"Its first {answer.exported:,} rows"
    facts.append(f'{held}: file_id {answer.file.id}, sheet "Result", from row 2')
    return "\n".join([*lines, f"[{'. '.join(facts)}.]"])


TOOLS = [replace(describe_tables, output_bytes=16 * 1024), replace(query_tables, output_bytes=32 * 1024)]
