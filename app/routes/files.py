"""Routes for files."""

import asyncio
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field
from starlette.datastructures import FormData, UploadFile
from starlette.responses import Response

from ..core.config import UPLOAD_BYTES
from ..core.errors import BadInput, NotFound, TooLarge
from ..core.phrases import Language, Phrase, localize
from ..core.spool import needing_room
from ..files.packing import texts_of
from ..files.pictures import SIDE
from ..files.store import UPLOADS, File, Origin
from .http.endpoint import Api, Input, UserRequest, download
from .http.streams import SSE
from .http.waits import showing_waits

api = Api("Files")

_FORM = {
    "type": "object",
    "required": ["file"],
    "properties": {"file": {"type": "string", "format": "binary"}},
}
_WAITS = (
    "Only with `Accept: text/event-stream`: the file has to wait for its turn. "
    "`waiting` events follow, and then a `result` with the file, or a `problem`."
)
_MULTIPART = {
    "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}},
    "responses": {"202": {"description": _WAITS, "content": {SSE: {}}}},
}


class SheetView(BaseModel):
    name: str
    header_row: int | None
    columns: list[str]
    rows: int
    hidden: bool
    notes: list[str] = Field(description="What was left out of the table, and why.")

    @classmethod
    def of(cls, summary: dict[str, Any], language: Language) -> "SheetView":
        return cls(**summary | {"notes": [localize(note, language) for note in summary["notes"]]})


class FileView(BaseModel):
    id: str
    name: str
    size: int
    kind: str
    origin: str
    sheets: list[SheetView] | None = Field(None, exclude_if=lambda sheets: sheets is None)
    encoding: str | None = Field(None, exclude_if=lambda name: name is None, description="Of a text file.")
    created_at: datetime

    @classmethod
    def of(cls, file: File, language: Language) -> "FileView":
        summaries = [] if file.origin == "table" else file.summaries()
        sheets = [SheetView.of(summary, language) for summary in summaries] or None
        created_at = datetime.fromtimestamp(file.created_at, UTC)
        origin = "upload" if file.origin in UPLOADS else file.origin
        return cls.model_validate(vars(file) | {"sheets": sheets, "created_at": created_at, "origin": origin})


class FileList(BaseModel):
    items: list[FileView]


class HowToAttach(BaseModel):
    draft: bool = Field(False, description="Only a message that names it sends it, not simply the next one.")
    encoding: str | None = Field(
        None, description="Of a text file, such as `shift_jis`. By default, detected."
    )


class HowToCopy(Input):
    encoding: str = Field(description="Such as `shift_jis`.")
    draft: bool = Field(False, description="As for an upload.")


class WhichPicture(Input):
    page: int = Field(1, ge=1)
    side: int = Field(SIDE, ge=16, le=SIDE, description="The longest side, in pixels.")


class WhichLines(Input):
    offset: int = Field(0, ge=0, description="How many lines to pass over.")
    limit: int = Field(50, ge=1, le=200)


class Lines(BaseModel):
    total: int
    notes: list[str] = Field(description="How the file was read, and what was left out.")
    pages: int = Field(description="Of a PDF, a presentation or an image; otherwise 0.")
    items: list[str] = Field(description="Each is cut at 2,000 characters.")


class WhenToDelete(Input):
    if_unsent: bool = Field(False, description="Refuse if a message, say from another tab, has taken it.")


class WhichRows(Input):
    sheet: str | None = Field(None, description="By default the first that is not hidden.")
    offset: int = Field(0, ge=0, description="How many data rows to pass over.")
    limit: int = Field(20, ge=1, le=200)


class RowView(BaseModel):
    number: int
    cells: list[str]


class Rows(BaseModel):
    sheet: SheetView
    items: list[RowView]


@api.route(
    "POST /v1/chats/{id}/files",
    status=201,
    max_bytes=UPLOAD_BYTES + 64 * 1024,
    extra=_MULTIPART,
    new_work=True,
)
async def upload_file(request: UserRequest, query: HowToAttach) -> FileView | Response:
    """Attach a file of up to 50 MB: a spreadsheet, a document, a presentation, an image, or text."""
    await request.services.chats.get(request.principal, request.id)
    with needing_room():
        form = await request.http.form(max_files=1, max_fields=10)
    return await showing_waits(request, _attach(request, form, query))


async def _attach(request: UserRequest, form: FormData, query: HowToAttach) -> FileView:
    try:
        upload = form.get("file")
        if not isinstance(upload, UploadFile):
            raise BadInput(
                "no_file",
                Phrase(
                    "Send multipart/form-data with the file in a field named `file`.",
                    "파일을 `file` 필드에 담아 multipart/form-data로 보내세요.",
                ),
            )
        if (upload.size or 0) > UPLOAD_BYTES:
            raise TooLarge("too_large", Phrase("The file is larger than 50 MB.", "파일이 50MB보다 큽니다."))
        origin: Origin = "draft" if query.draft else "unsent"
        user, name, encoding = request.principal.user, upload.filename or "", query.encoding or None
        file = await request.services.files.add(request.id, user, name, upload.file, origin, encoding)
    finally:
        await form.close()
    return FileView.of(file, request.language)


@api.route("POST /v1/files/{id}/copies", status=201, new_work=True)
async def copy_file(request: UserRequest, body: HowToCopy) -> FileView:
    """Attach a text file to its chat again, read in another encoding. The copy has an ID of its own."""
    files = request.services.files
    file = await files.get(request.id, request.principal.user)
    origin: Origin = "draft" if body.draft else "unsent"
    return FileView.of(await files.copy(file, origin, body.encoding), request.language)


@api.route("GET /v1/chats/{id}/files")
async def list_files(request: UserRequest) -> FileList:
    """A chat's files, the newest first."""
    services, user = request.services, request.principal.user
    await services.chats.get(request.principal, request.id)
    files = await services.files.of_chat(request.id, user)
    return FileList(items=[FileView.of(file, request.language) for file in files])


@api.route("GET /v1/files/{id}")
async def get_file(request: UserRequest) -> FileView:
    """A file's name, size and sheets."""
    return FileView.of(await request.services.files.get(request.id, request.principal.user), request.language)


@api.route("DELETE /v1/files/{id}", status=204)
async def delete_file(request: UserRequest, query: WhenToDelete) -> None:
    """Delete a file from storage, search, SQL and later model requests."""
    await request.services.chats.delete_file(request.principal, request.id, if_unsent=query.if_unsent)


@api.route("GET /v1/files/{id}/content", media="application/octet-stream")
async def download_file(request: UserRequest) -> Response:
    """A file's bytes, as a download."""
    files = request.services.files
    file = await files.get(request.id, request.principal.user)
    return download(await files.content(file), file.name)


@api.route("GET /v1/files/{id}/picture", media="image/*")
async def get_picture(request: UserRequest, query: WhichPicture) -> Response:
    """An image, or a page of a PDF, downscaled and drawn anew as PNG or JPEG."""
    files = request.services.files
    picture = await files.picture(await files.get(request.id, request.principal.user), query.page, query.side)
    return Response(picture.data, media_type=picture.media_type)


@api.route("GET /v1/files/{id}/lines")
async def read_lines(request: UserRequest, query: WhichLines) -> Lines:
    """Lines of a document or a text file, as the model reads them."""
    files = request.services.files
    parsed = await files.opened(await files.get(request.id, request.principal.user))
    lines = await asyncio.to_thread(lambda: parsed.lines[query.offset : query.offset + query.limit])
    return Lines(
        total=len(parsed.lines),
        notes=[localize(note, request.language) for note in parsed.notes],
        pages=len(parsed.page_starts),
        items=[line[:2_000] for line in lines],
    )


@api.route("GET /v1/files/{id}/rows")
async def read_rows(request: UserRequest, query: WhichRows) -> Rows:
    """Rows of a sheet, as a person sees them."""
    files = request.services.files
    parsed = await files.opened(await files.get(request.id, request.principal.user))
    for sheet in parsed.sheets:
        if sheet.name == query.sheet or (query.sheet is None and not sheet.hidden):
            rows = await asyncio.to_thread(
                sheet.rows.__getitem__, slice(query.offset, query.offset + query.limit)
            )
            items = [RowView(number=row.number, cells=texts_of(row.cells)) for row in rows]
            return Rows(sheet=SheetView.of(sheet.summary(), request.language), items=items)
    raise NotFound(
        "sheet_not_found", Phrase("This file has no such sheet.", "이 파일에는 그런 시트가 없습니다.")
    )
