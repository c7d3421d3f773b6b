"""The search route, and the metadata that its filter reads."""

from typing import Any

from pydantic import BaseModel, Field, Json

from ..core.identity import Caller
from ..core.phrases import localize
from ..features.search import search
from ..search.service import BEST, Filters, Hit
from .http.endpoint import Api, Input, Name, Text, UserRequest

api = Api("Search")


class What(Input):
    q: str = Field(description="The question. Repeat `q` for up to five wordings of it, the best first.")
    limit: int = Field(BEST, ge=1, le=100)
    file_id: Name | None = None
    kind: Name | None = Field(None, description="sheet, text, pdf, docx, or one of the pack's resources.")
    page: int | None = Field(None, ge=1, le=1_000_000)
    metadata: Json[dict[str, Any]] | None = Field(None, description="A JSON object of values to match.")


class HitView(BaseModel):
    file_id: str = Field(description="For a channel's record, a copy of it as it was when found.")
    name: str
    kind: str
    record_id: str | None
    page: int | None = Field(description="In a PDF.")
    sheet: str | None
    row: int | None = Field(description="The passage's first, in a sheet.")
    line: int | None = Field(description="The passage's first, in any other file.")
    text: str
    score: float = Field(description="From 0 to 1. It orders the hits of one search, and means no more.")

    @classmethod
    def of(cls, hit: Hit) -> "HitView":
        source, passage = hit.source, hit.passage
        return cls(
            file_id=hit.file_id,
            name=source.name,
            kind=source.kind,
            record_id=source.record_id,
            page=passage.page,
            sheet=passage.sheet,
            row=None if passage.sheet is None else passage.first,
            line=passage.first if passage.sheet is None else None,
            text=passage.text,
            score=round(hit.score, 6),
        )


class Hits(BaseModel):
    items: list[HitView]
    complete: bool
    gaps: list[str] = Field(description="Why a better passage may have been missed.")


class Correction(Input):
    field: Name
    found: Name = Field(description="The value that an extraction quarantined.")
    value: Text = Field(description="What a person accepted in its place.")


class Metadata(Input):
    metadata: dict[Name, Text | bool | int | list[Text]] = Field(max_length=100)
    corrections: list[Correction] = Field([], max_length=1000, exclude_if=lambda given: not given)


@api.route("GET /v1/files/{id}/metadata")
async def get_metadata(request: UserRequest) -> Metadata:
    """The named values that searches can filter this file by."""
    services = request.services
    file = await services.files.get(request.id, request.principal.user)
    corrections = [
        Correction(field=field, found=found, value=value)
        for field, found, value in await services.search.corrections(file)
    ]
    return Metadata.model_construct(metadata=await services.search.metadata(file), corrections=corrections)


@api.route("PATCH /v1/files/{id}/metadata")
async def change_metadata(request: UserRequest, body: Metadata) -> Metadata:
    """Set named values, such as one that an extraction quarantined. Other names stay as they are."""
    services = request.services
    file = await services.files.get(request.id, request.principal.user)
    await services.search.annotate(file, body.metadata)
    if body.corrections:
        await services.search.note_corrections(file, [(c.field, c.found, c.value) for c in body.corrections])
    return await get_metadata(request)


@api.route("GET /v1/chats/{id}/search")
async def search_chat(request: UserRequest, query: What) -> Hits:
    """The best passages of a chat's files and its channel's knowledge, the best first."""
    services = request.services
    chat = await services.chats.get(request.principal, request.id)
    caller = Caller(request.principal, chat.environment, chat.channel, chat.id)
    filters = Filters(query.file_id, query.kind, query.page, query.metadata or {})
    queries = request.http.query_params.getlist("q")
    results = await search(
        services.search, services.gateway, caller, queries, filters, query.limit, selected=len(chat.channels)
    )
    gaps = [localize(gap, request.language) for gap in results.gaps]
    return Hits(items=list(map(HitView.of, results.hits)), complete=not gaps, gaps=gaps)
