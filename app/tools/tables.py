"""The tools for SQL over a channel's records and a chat's sheets."""

from dataclasses import replace

from pydantic import Field

from ..features.context import RunContext
from ..features.sql.change import propose_for_model
from ..features.sql.describe import describe
from ..features.sql.query import query_for_model
from .tool import Arguments, tool


class Describe(Arguments):
    question: str = Field("", description="What you want to find out, or a table's name")


class Query(Arguments):
    sql: str


class Change(Arguments):
    sql: str
    title: str | None = None
    withdraw: bool | None = Field(None, description="Take back this turn's earlier proposal")


@tool
async def describe_tables(context: RunContext, arguments: Describe) -> str:
    """The schemas of the tables that fit a question, with example queries."""
    return await describe(context, arguments.question)


@tool
async def query_tables(context: RunContext, arguments: Query) -> str:
    """Run one SQLite SELECT on the tables. Gives up to 50 rows and the true total. The user sees the rows,
    and can download them all."""
    return await query_for_model(context, arguments.sql, query_tables.name)


@tool
async def propose_changes(context: RunContext, arguments: Change) -> str:
    """Propose what SQLite INSERT, UPDATE and DELETE statements on api tables would change. The user sees
    a preview. INSERT matches by key, so it never doubles a record."""
    withdraw = bool(arguments.withdraw)
    return await propose_for_model(context, arguments.sql, arguments.title, withdraw, propose_changes.name)


TOOLS = [
    replace(describe_tables, output_bytes=16 * 1024),
    replace(query_tables, output_bytes=32 * 1024),
    propose_changes,
]
