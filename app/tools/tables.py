"""The tools for SQL over a channel's records and a chat's sheets."""

from dataclasses import replace
from typing import Any

from pydantic import Field, field_validator

from ..features.context import RunContext
from ..features.derive.columns import Column
from ..features.derive.table import derive_table
from ..features.sql.change import propose_for_model
from ..features.sql.describe import describe
from ..features.sql.query import query_for_model
from .tool import Arguments, tool, unquoted


class Describe(Arguments):
    question: str = Field("", description="What you want to find out, or a table's name")


class Query(Arguments):
    sql: str


class Change(Arguments):
    sql: str
    title: str | None = None
    withdraw: bool | None = Field(None, description="Take back this turn's proposal")


class Derive(Arguments):
    sql: str = Field(description="Select id or _row too")
    instruction: str = Field(max_length=12_000)
    columns: list[str] = Field(description="Like: reply, urgent:yes|no")
    several: bool | None = Field(None, description="Many per row")

    @field_validator("columns", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> Any:
        """Also takes what models send instead: one text, or `{name: its type or its choices}`."""
        if isinstance(given, str):
            given = unquoted(given) if given.startswith(("[", "{")) else given.split(",")
        if isinstance(given, dict):
            return [f"{n}: {'|'.join(map(str, v)) if isinstance(v, list) else v}" for n, v in given.items()]
        return given


@tool
async def describe_tables(context: RunContext, arguments: Describe) -> str:
    """The schemas of the tables that fit a question, with example queries."""
    return await describe(context, arguments.question)


@tool
async def query_tables(context: RunContext, arguments: Query) -> str:
    """Run one SQLite SELECT on the tables. Gives the true total and the first rows: 50, or fewer if they
    are long. The user sees them."""
    return await query_for_model(context, arguments.sql, query_tables.name)


@tool
async def propose_changes(context: RunContext, arguments: Change) -> str:
    """Propose what SQLite INSERT, UPDATE and DELETE statements on api tables would change. The user sees
    a preview. INSERT matches by key, so it never doubles a record."""
    withdraw = bool(arguments.withdraw)
    return await propose_for_model(context, arguments.sql, arguments.title, withdraw, propose_changes.name)


@tool
async def derive_columns(context: RunContext, arguments: Derive) -> str:
    """A model rewrites, translates or judges each row, into a table."""
    columns, several = list(map(Column.parse, arguments.columns)), bool(arguments.several)
    return await derive_table(
        context, arguments.sql, arguments.instruction, columns, several, derive_columns.name
    )


TOOLS = [
    replace(describe_tables, output_bytes=16 * 1024),
    replace(query_tables, output_bytes=32 * 1024),
    propose_changes,
    derive_columns,
]
