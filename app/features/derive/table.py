"""`derive_columns`: has a model fill new columns for the rows of a SELECT, and keeps them as a table."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...core.errors import BadInput, OverLimit
from ...core.phrases import Phrase, joined
from ...core.text import compact_json
from ...tables.names import CHANNEL, ROW, spelled
from ...tables.statements import Sql, composed
from ...tables.stored import Rows
from ..context import RunContext
from ..sql.api_tables import for_reading
from ..sql.query import corrections, unfenced
from .batches import MAX_ROWS
from .columns import Column, Derived, derive

_EXAMPLES, _EXAMPLE_LENGTH = 2, 120
_LATER = "Do not call again now. Tell the user; if they ask to go on, repeat this call unchanged."


async def derive_table(
    context: RunContext, sql: str, instruction: str, columns: Sequence[Column], several: bool, tool_name: str
) -> str:
    """Returns a note for the model, whose length does not grow with the rows."""
    tables, chat, api, sql = (
        context.services.tables,
        context.journal.chat,
        for_reading(context),
        unfenced(sql),
    )
    listed = {each.name: each for each in await tables.listed(chat.id, chat.owner)}
    files = [listed[name].file for name in Sql(composed(sql)).sheets(listed)]
    with corrections(context, tool_name):
        rows = await tables.rows(chat.id, chat.owner, sql, api, MAX_ROWS)
        is_document = any(file.origin == "upload" and file.kind != "sheet" for file in files)
        if several and is_document and rows.source and ROW not in rows.columns:
            detail = Phrase(
                f"Select {ROW} too, so that each result can show where it came from.",
                f"결과마다 출처를 표시할 수 있도록 {ROW} 열도 선택하세요.",
            )
            raise BadInput("bad_columns", detail)
    lines = [f"Warning: {each}" for each in api.warnings]
    if not rows.rows:
        return "\n".join([*lines, "The SELECT gives no rows, so no table was made."])
    file_ids = [file.id for file in files]
    try:
        derived = await derive(context, rows, instruction, columns, several=several, file_ids=file_ids)
    except OverLimit as problem:
        raise OverLimit(problem.code, joined([problem.detail, _LATER])) from None
    answered, left_out = derived.answered, derived.left_out
    lines.append(f"{len(rows.rows) - len(left_out.rows):,} of {len(rows.rows):,} rows were answered.")
    if answered.rows:
        notes = [*api.warnings, *_notes(len(rows.rows), derived)]
        table = await tables.store(chat.id, chat.owner, "derived", answered, file_ids, notes)
        lines += _about(table.name, answered, columns)
    if left_out.rows:
        table = await tables.store(chat.id, chat.owner, "left_out", left_out, file_ids)
        lines.append(
            f"Left out: {derived.failed:,} rows that failed, {len(left_out.rows) - derived.failed:,} that "
            f"gave nothing. Table {table.name} has them, with _reason. Tell the user."
        )
    return "\n".join(lines)


def _notes(total: int, derived: Derived) -> Iterator[Phrase]:
    """Gives what a preview says of the table, whatever the model tells the user."""
    yield Phrase("a model wrote these values, so please review them.", "모델이 작성한 값이니 검토해 주세요.")
    if failed := derived.failed:
        yield Phrase(
            f"rows that got no usable answer are left out: {failed:,} of {total:,}.",
            f"{total:,}행 중 {failed:,}행은 쓸 수 있는 답을 얻지 못해 빠졌습니다.",
        )
    if empty := len(derived.left_out.rows) - failed:
        yield Phrase(
            f"rows in which the model found nothing: {empty:,} of {total:,}.",
            f"{total:,}행 중 {empty:,}행에서는 모델이 해당하는 내용을 찾지 못했습니다.",
        )


def _about(name: str, table: Rows, columns: Sequence[Column]) -> Iterator[str]:
    names = ", ".join(spelled(each) for each in table.columns if each != CHANNEL)
    yield f"Table {name}({names}) has {len(table.rows):,} rows."
    places = {column.name: table.columns.index(column.name) for column in columns}
    for column in columns:
        values = [row[places[column.name]] for row in table.rows]
        if column.choices or column.kind == "boolean":
            yield f"{column.name}: {compact_json(dict(Counter(values).most_common(20)))}"
        elif empty := values.count(None):
            yield f"{column.name} is NULL in {empty:,} rows."
    for row in table.rows[:_EXAMPLES] if any(column.is_prose for column in columns) else ():
        yield f"Like: {compact_json({n: str(row[at])[:_EXAMPLE_LENGTH] for n, at in places.items()})}"
    if ROW in table.columns:
        yield f"Keep each record's source: INSERT INTO api.… (…, {ROW}) SELECT …, {ROW} FROM {name}"
    else:
        yield f"To write it: UPDATE api.… AS r SET … = d.… FROM {name} d WHERE d.… = r.…"
