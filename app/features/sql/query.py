"""`/query`: runs one SELECT over records and sheets, and shows the user the query and its rows."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from ...core.errors import BadInput
from ...core.events import Activity, Entry
from ...core.phrases import Phrase, joined, localize
from ...core.text import compact_json, new_id, storable
from ...tables.service import MAX_SQL, Answer
from ..command import Command
from ..context import RunContext
from ..notifications.sightings import Result, saw_result
from ..replies import FileCard, escape
from .api_tables import for_reading

CORRECTIONS = 3
_ROWS_BYTES = 12_000
_SAMPLE_BYTES = 3_000
_ROWS_SAID = 20
_FENCED = re.compile(r"```(?:sql(?:ite)?\s)?(.*)```", re.DOTALL | re.IGNORECASE)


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
    resources: list[str]
    warnings: list[str]
    """Why the result may be short of the truth, such as a list that could not be read to its end."""


async def query_for_model(context: RunContext, sql: str, tool_name: str) -> str:
    with corrections(context, tool_name):
        answer, warnings = await _show(context, new_id("sql"), unfenced(sql))
    return "\n".join([*(f"Warning: {each}" for each in warnings), _rendered(answer)])


@contextmanager
def corrections(context: RunContext, tool_name: str) -> Iterator[None]:
    """After its SQL has failed, lets `tool_name` be called `CORRECTIONS` more times, and says so."""
    entries = (entry for entry in context.journal.entries if entry.step == context.step)
    if (left := CORRECTIONS - _failures(entries, tool_name)) < 0:
        detail = Phrase(
            "No more queries can run. Tell the user what went wrong.", "더 이상 쿼리를 실행할 수 없습니다."
        )
        raise BadInput("too_many_corrections", detail)
    try:
        yield
    except BadInput as error:
        advice = f"Corrections left: {left}." if left else "That was the last correction. Tell the user."
        raise BadInput(error.code, joined([error.detail, advice])) from None


def unfenced(sql: str) -> str:
    """Returns SQL without the Markdown fence that it was pasted in."""
    return fenced[1].strip() if (fenced := _FENCED.fullmatch(sql.strip())) else sql


async def _show(context: RunContext, activity_id: str, sql: str) -> tuple[Answer, list[Phrase]]:
    journal, chat, api = context.journal, context.journal.chat, for_reading(context)
    shown = storable(sql[:MAX_SQL])
    try:
        answer = await context.services.tables.query(chat.id, chat.owner, sql, api)
    except BadInput as error:
        failed = FailedQuery(sql=shown, error=storable(localize(error.detail, chat.language)))
        await journal.show(activity_id, failed)
        raise
    result = QueryResult(
        sql=shown,
        columns=answer.columns,
        rows=answer.rows,
        width=answer.width,
        total=answer.total,
        file={"id": answer.file.id, "name": answer.file.name, "rows": answer.exported},
        sources=[{"file_id": t.file.id, "name": t.file.name, "sheet": t.sheet} for t in answer.tables],
        resources=list(api.tables),
        warnings=[localize(each, chat.language) for each in api.warnings],
    )
    await journal.show(activity_id, result)
    saw_result(Result(answer.digest, answer.total, complete=not api.warnings))
    return answer, api.warnings


async def _query(context: RunContext, sql: str) -> None:
    if not sql:
        example = "`/query SELECT * FROM api.rules`"
        raise BadInput(
            "bad_command", Phrase(f"Give a SELECT: {example}", f"SELECT 문을 적어 주세요: {example}")
        )
    activity_id = new_id("sql")
    answer, warnings = await _show(context, activity_id, unfenced(sql))
    parts = [*(joined([">", escape(each, 500)]) for each in warnings), _markdown(answer)]
    await context.journal.say(joined(parts, "\n\n"), covers=activity_id)


query = Command(
    "query",
    "SQL",
    Phrase("Run a SELECT on records and sheets", "레코드와 시트를 SELECT 문으로 조회합니다"),
    _query,
    "reads",
    has_tool=True,
    verbatim=True,
)


def _markdown(answer: Answer) -> Phrase:
    """Returns the first rows for the clients that draw no card."""
    rows, total = answer.rows[:_ROWS_SAID], answer.total
    cells = [
        ["" if cell is None else escape(str(cell), 60) for cell in row] for row in [answer.columns, *rows]
    ]
    lines = [f"| {' | '.join(row)} |" for row in [cells[0], ["---"] * len(answer.columns), *cells[1:]]]
    count = Phrase(f"Rows: {total:,}.", f"{total:,}행.")
    if len(rows) < total:
        count = Phrase(
            f"The first {len(rows)} of {total:,} rows.", f"{total:,}행 중 처음 {len(rows)}행입니다."
        )
    return joined(["\n".join(lines), joined([count, FileCard.of(answer.file).link()])], "\n\n")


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
    # Rows that are only a sample of the result are not worth many tokens.
    room = _ROWS_BYTES if answer.total == len(answer.rows) else _SAMPLE_BYTES
    lines = [compact_json(answer.columns)]
    for row in map(compact_json, answer.rows):
        if (room := room - len(row.encode())) < 0 and lines[1:]:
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
