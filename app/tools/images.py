"""The tool with which the model looks at an image, or at a page of a PDF."""

from pydantic import Field

from ..core.text import compact_json
from ..features.context import RunContext
from .tool import Arguments, WithImage, tool


class View(Arguments):
    file_id: str
    page: int | None = Field(None, description="From 1")


@tool
async def view_image(context: RunContext, arguments: View) -> str:
    """Look at an image, or at a scanned or drawn PDF page."""
    files, file = context.services.files, await context.file(arguments.file_id)
    page = 1 if arguments.page is None else arguments.page
    drawn = await files.picture(file, page)
    # The copy is stored, so that later requests send the same bytes without drawing them again.
    name = f"view_image-output.{drawn.media_type.removeprefix('image/')}"
    copy = await files.add(file.chat_id, file.owner, name, drawn.data, "output")
    return WithImage(f"{compact_json(file.name)}, page {page} of {drawn.pages}.", copy.id)


TOOLS = [view_image]
