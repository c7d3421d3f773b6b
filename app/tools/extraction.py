"""The tools that extract values and records from a document."""

from typing import Annotated

from pydantic import Field, StringConstraints

from ..features import extract
from ..features.context import RunContext
from .tool import Arguments, tool


class ExtractMetadata(Arguments):
    file_id: str
    fields: list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=60)]] = (
        Field(min_length=1, max_length=20, description="Such as effective_date, or people")
    )


class ExtractRecords(Arguments):
    file_id: str
    resource: str
    guidance: str | None = Field(None, max_length=2000)


@tool
async def extract_metadata(context: RunContext, arguments: ExtractMetadata) -> str:
    """Find named fields or entities in a document. Sure values become its metadata, for search filters."""
    return await extract.store_metadata(context, arguments.file_id, arguments.fields)


@tool
async def extract_records(context: RunContext, arguments: ExtractRecords) -> str:
    """Propose the records of a resource that a document holds. Unsure ones wait for a person's review."""
    return await extract.propose_records(context, arguments.file_id, arguments.resource, arguments.guidance)


TOOLS = [extract_metadata, extract_records]
