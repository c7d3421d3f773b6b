"""The tools that turn a sheet into a change set."""

from pydantic import Field

from ..core.errors import BadInput
from ..core.phrases import Phrase
from ..features.context import RunContext
from ..features.imports.commands import propose_records, read_sheets
from ..features.imports.prose import interpret
from .tool import Arguments, JsonObject, tool


class ProposeImport(Arguments):
    file_id: str
    resource: str
    mapping: JsonObject | None = Field(None, description="{field: column header}. Try without it first")
    sheet: str | None = Field(None, description="Its name; omit for all")


class InterpretRows(Arguments):
    file_id: str
    resource: str
    sheet: str | None = None
    guidance: str | None = Field(None, max_length=2000, description="How the user wants rows read")


@tool
async def propose_import(context: RunContext, arguments: ProposeImport) -> str:
    """Propose importing every row of a sheet into a resource."""
    given = (arguments.mapping or {}).items()
    if any(isinstance(header, dict | list) for _, header in given):
        raise BadInput(
            "bad_mapping",
            Phrase(
                "Each value of `mapping` is one column's header.", "`mapping`의 값은 열 제목이어야 합니다."
            ),
        )
    mapping = {name: None if header is None else str(header) for name, header in given}
    file = await context.file(arguments.file_id)
    context.require_editor()
    found = await read_sheets(context, file, arguments.resource, mapping, arguments.sheet or None)
    proposal = await propose_records(context, found)
    return proposal.for_model()


@tool
async def interpret_rows(context: RunContext, arguments: InterpretRows) -> str:
    """Like propose_import, for a sheet whose cells are prose that no column mapping fits."""
    file = await context.file(arguments.file_id)
    context.require_editor()
    found = await interpret(context, file, arguments.resource, arguments.sheet or None, arguments.guidance)
    proposal = await propose_records(context, found)
    return proposal.for_model()


TOOLS = [propose_import, interpret_rows]
