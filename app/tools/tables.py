"""The tools for SQL over a chat's sheets."""

from dataclasses import replace

from pydantic import Field

from ..features.context import RunContext
from ..features.query import run_query
from .tool import Arguments, tool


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
    return await run_query(context, arguments.sql, query_tables.name)


TOOLS = [replace(describe_tables, output_bytes=16 * 1024), replace(query_tables, output_bytes=32 * 1024)]
