"""Runs the model's SQL on a chat's sheets, and shows the user the query and its rows."""

from collections.abc import Iterable
from typing import Any, Literal

from ..core.errors import BadInput
from ..core.events import Activity, Entry
from ..core.phrases import Phrase, joined, localize
from ..core.text import compact_json, new_id, storable
from ..tables.service import MAX_SQL, Answer
from .context import RunContext

CORRECTIONS = 3
_ROWS_BYTES = 12_000


class FailedQuery(Activity):
    type = "sql"
    sql: str
    error: str


class QueryResult(Activity):
    type = "sql"
    sql: str
    columns: list[str]
    rows: list[list[Any]]
    width: int
    total: int
    file: dict[Literal["id", "name", "rows"], str | int]
    sources: list[dict[Literal["file_id", "name", "sheet"], str]]


async def run_query(context: RunContext, sql: str, tool_name: str) -> str:
    """Returns the rows for the model. After a failure, `tool_name` may be called `CORRECTIONS` more times."""
    journal, chat, shown = context.journal, context.journal.chat, storable(sql[:MAX_SQL])
    left = CORRECTIONS - _failures(
        (entry for entry in journal.entries if entry.step == context.step), tool_name
    )
    if left < 0:
        detail = Phrase(
            "No more queries can run. Tell the user what went wrong.", "더 이상 쿼리를 실행할 수 없습니다."
        )
        raise BadInput("too_many_corrections", detail)
    try:
        answer = await context.services.tables.query(chat.id, chat.owner, sql)
    except BadInput as error:
        await journal.show(
            new_id("sql"), FailedQuery(sql=shown, error=storable(localize(error.detail, chat.language)))
        )
        advice = f"Corrections left: {left}." if left else "That was the last correction. Tell the user."
        raise BadInput(error.code, joined([error.detail, advice])) from None
    result = QueryResult(
        sql=shown,
        columns=answer.columns,
        rows=answer.rows,
        width=answer.width,
        total=answer.total,
        file={"id": answer.file.id, "name": answer.file.name, "rows": answer.exported},
        sources=[{"file_id": t.file.id, "name": t.file.name, "sheet": t.sheet} for t in answer.tables],
    )
    await journal.show(new_id("sql"), result)
    return _rendered(answer)


def _failures(entries: Iterable[Entry], tool_name: str) -> int:
    """Counts the tries in a row that have failed. Queries that were sent together are one try."""
    failures, tries = 0, {}
    for entry in entries:
        if entry.kind == "call" and entry.data["name"] == tool_name:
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
