"""What the model reads of tables: their schemas, and queries that run on them as they stand."""

from collections.abc import Iterator, Sequence

from ..core.text import compact_json
from ..search.keywords import terms
from .catalog import Listed
from .channels import ChannelTable
from .names import API, HIDDEN, ROW, quoted, spelled
from .sheets import Column, Table, Value, column_names

_DETAILED = 40
_NAMED = 40
_VALUE = 40


def describe(
    chosen: Sequence[tuple[Listed, Table | ChannelTable]], others: Sequence[Listed], question: str
) -> str:
    sheets = [(listed, table) for listed, table in chosen if isinstance(table, Table)]
    parts = [_schema(listed, table, set(terms(question).split())) for listed, table in sheets]
    parts += [
        f"CREATE TABLE {listed.name} ({', '.join(f'{quoted(name)} {kind}' for name, kind in table.columns)});"
        for listed, table in chosen
        if isinstance(table, ChannelTable)
    ]
    for listed, table in sheets[:1]:
        parts.append("\n".join(["Examples, in SQLite's dialect:", *examples(listed.name, table.columns)]))
    if others:
        parts.append(f"Other tables, which describe_tables gives by name: {names(others)}.")
    return "\n\n".join(parts)


def names(tables: Sequence[Listed]) -> str:
    more = f" and {len(tables) - _NAMED} more" if len(tables) > _NAMED else ""
    return ", ".join(table.name for table in tables[-_NAMED:]) + more


def resources(resource_names: Sequence[str]) -> str:
    return ", ".join(f"{API}.{spelled(name)}" for name in resource_names)


def outline(listed: Listed) -> str:
    """Returns a sheet's table in one line, which is enough to write most statements."""
    columns = ", ".join(spelled(name) for name in column_names(listed.headers)[:_DETAILED])
    return f"{listed.name}({columns}{', …' if listed.headers[_DETAILED:] else ''}), {listed.rows:,} rows"


def examples(table: str, columns: Sequence[Column]) -> Iterator[str]:
    own = [column for column in columns if column.name not in (ROW, HIDDEN) and column.distinct]
    texts = sorted((c for c in own if c.type == "TEXT"), key=lambda c: (c.distinct < 2, c.distinct))
    number = next((quoted(c.name) for c in reversed(own) if c.type == "NUMERIC"), None)
    day = next((quoted(c.name) for c in own if c.type == "DATE"), None)
    yield f"-- How many rows\nSELECT count(*) AS n FROM {table};"
    if texts:
        group, value = quoted(texts[0].name), str(texts[0].examples[0])[:_VALUE]
        yield (
            f"-- The most common values, with their shares\nSELECT {group}, count(*) AS n, "
            f"round(100.0 * count(*) / sum(count(*)) OVER (), 1) AS percent FROM {table} "
            "GROUP BY 1 ORDER BY n DESC;"
        )
        yield f"-- Rows to cite\nSELECT {ROW}, {group} FROM {table} WHERE instr({group}, {_literal(value)});"
    if day:
        measure = f"sum({number}) AS total" if number else "count(*) AS n"
        month = f"substr({day}, 1, 7) AS month"
        yield f"-- By month\nSELECT {month}, {measure} FROM {table} GROUP BY 1 ORDER BY 1;"
    elif number:
        yield f"-- A sum and an average\nSELECT sum({number}), round(avg({number}), 2) FROM {table};"


def _schema(listed: Listed, table: Table, asked: set[str]) -> str:
    file = listed.file
    ranked = sorted(table.columns, key=lambda c: c.name != ROW and asked.isdisjoint(terms(c.name).split()))
    detailed = {column.name for column in ranked[:_DETAILED]}
    lines = [
        f"-- {compact_json(file.name)} (file_id {file.id}), sheet {compact_json(listed.sheet)}, "
        f"{listed.rows:,} rows",
        *(f"-- {' '.join(note.split())}" for note in listed.notes),
        f"CREATE TABLE {listed.name} (",
        *(f"  {quoted(c.name)} {c.type}, -- {_facts(c)}" for c in table.columns if c.name in detailed),
    ]
    if rest := [f"{quoted(c.name)} {c.type}" for c in table.columns if c.name not in detailed]:
        lines.append(f"  {', '.join(rest)}")
    return "\n".join([*lines, ");"])


def _facts(column: Column) -> str:
    if column.name in (ROW, HIDDEN):
        return column.note
    shown = list(map(_shown, column.examples))
    if column.type != "TEXT":
        values = " to ".join(shown)
    elif len(shown) == column.distinct:
        values = ", ".join(shown)
    else:
        values = f"{column.distinct:,} different, like {', '.join(shown)}"
    return "; ".join(filter(None, [values, f"{column.empty:,} NULL" if column.empty else "", column.note]))


def _shown(value: Value) -> str:
    if not isinstance(value, str):
        return str(value)
    return _literal(value[:_VALUE].replace("\n", "\\n")) + ("…" if len(value) > _VALUE else "")


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
