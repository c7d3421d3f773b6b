"""Routes for a chat's workspace, and for the places that its claims cite."""

import asyncio

from pydantic import BaseModel, Field
from starlette.responses import Response

from ..core.errors import NotFound
from ..core.phrases import Phrase
from ..core.text import clip
from ..files import quotes
from ..runtime.plans import transfer, views
from ..sessions.workspace import Claim, Result
from .http.endpoint import Api, Input, UserRequest, download

api = Api("Workspace")

_REACH = 6
_LINE_BYTES = 8000


class WorkspaceView(BaseModel):
    index: str = Field(description="Markdown that says where to pick up.")
    plan: views.PlanView | None = Field(description="The newest.")
    resumable: list[int] = Field(description="The plans that `/resume NUMBER` would take up now.")
    results: list[Result]
    claims: list[Claim]


class Where(Input):
    line: int | None = Field(None, ge=1)
    sheet: str | None = None
    row: int | None = Field(None, ge=1)


class PassageLine(BaseModel):
    number: int
    page: int | None
    text: str


class Passage(BaseModel):
    name: str
    items: list[PassageLine]


@api.route("GET /v1/chats/{id}/workspace")
async def get_workspace(request: UserRequest) -> WorkspaceView:
    """The newest plan, the results and the claims."""
    workspace, busy = await request.services.chats.workspace(request.principal, request.id)
    plan = views.plan_view(workspace, workspace.plan, request.language) if workspace.plan else None
    if plan and busy and plan.status == "stopped":
        plan.status = "running"
    resumable = [] if busy else [each.number for each in workspace.resumable]
    if plan:
        plan.can.resume = plan.number in resumable
    return WorkspaceView(
        index=views.index(workspace),
        plan=plan,
        resumable=resumable,
        results=workspace.all(Result),
        claims=workspace.all(Claim),
    )


@api.route("GET /v1/chats/{id}/workspace.zip", media="application/zip")
async def export_workspace(request: UserRequest) -> Response:
    """The workspace as a folder of Markdown and YAML."""
    workspace, _ = await request.services.chats.workspace(request.principal, request.id)
    data = await transfer.export(request.services.files, request.principal.user, workspace)
    return download(data, f"workspace-{workspace.chat_id}.zip", "application/zip")


@api.route("GET /v1/files/{id}/passage")
async def read_passage(request: UserRequest, query: Where) -> Passage:
    """The text around a `line`, or around a `row` of a `sheet`."""
    files = request.services.files
    file = await files.get(request.id, request.principal.user)
    place = quotes.Place(line=query.line, sheet=query.sheet, row=query.row)
    near = await asyncio.to_thread(quotes.around, await files.opened(file), place, _REACH)
    if not near:
        raise NotFound(
            "place_not_found",
            Phrase("This file has no such line or row.", "이 파일에는 그런 줄이나 행이 없습니다."),
        )
    lines = (
        PassageLine(number=at.row or at.line or 0, page=at.page, text=clip(text, _LINE_BYTES))
        for at, text in near
    )
    return Passage(name=file.name, items=list(lines))
