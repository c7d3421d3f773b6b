"""The tools that turn a sheet into a change set."""

from pydantic import Field

from ..changes import wording
from ..core.errors import BadInput
from ..features.context import RunContext
from ..features.imports.commands import begin, import_file, propose
from .prose import interpret
from .reading import file_of
from .tool import Arguments, JsonObject, tool


class ProposeImport(Arguments):
    file_id: str
    resource: str = Field(description="One of the listed resources")
    mapping: JsonObject | None = Field(
        None, description="{field: column header}. Omit it first: if headers do not fit, you get the fields"
    )
    sheet: str | None = Field(None, description="Its name; omit for all")


class InterpretRows(Arguments):
    file_id: str
    resource: str
    sheet: str | None = None
    guidance: str | None = Field(None, max_length=2000, description="How the user wants rows read")


@tool
async def propose_import(context: RunContext, arguments: ProposeImport) -> str:
    """Propose importing every row of a sheet into a resource. Code converts and checks the rows."""
    given = (arguments.mapping or {}).items()
    if any(isinstance(header, dict | list) for _, header in given):
        raise BadInput("bad_mapping", "Each value of `mapping` is one column's header.")
    mapping = {name: None if header is None else str(header) for name, header in given}
    file = await file_of(context, arguments.file_id)
    proposal = await import_file(context, file, arguments.resource, mapping, arguments.sheet or None)
    return wording.for_model(proposal.view, proposal.items)


@tool
async def interpret_rows(context: RunContext, arguments: InterpretRows) -> str:
    """Like propose_import, for a sheet whose cells are prose that no column mapping fits."""
    reading = begin(context, await file_of(context, arguments.file_id))
    shape = context.services.changes.sheets.shape(arguments.resource)
    sheets = await context.services.changes.sheets.choose(reading, arguments.sheet or None)
    await interpret(context, reading, shape, sheets, arguments.guidance)
    proposal = await propose(context, reading)
    return wording.for_model(proposal.view, proposal.items)


TOOLS = [propose_import, interpret_rows]
