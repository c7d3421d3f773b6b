"""Routes that tell a client who it is and what it can use."""

from pathlib import Path

from pydantic import BaseModel, Field
from starlette.responses import Response

from ..core.errors import NotFound
from ..core.identity import Caller, Role
from ..core.phrases import Phrase
from ..features.selection.queries import search_channels
from ..records.shape import editable_resources
from ..runtime.runs.commands import commands_of
from .http.endpoint import Api, Input, Name, UserRequest, download

api = Api("Account")


class CommandView(BaseModel):
    name: str
    usage: str
    description: dict[str, str] = Field(description="By language.")


class Me(BaseModel):
    user: str
    role: Role
    model: str | None = Field(description="Null when only the commands work.")
    pack: str
    environments: list[str] = Field(description="The first is the default.")
    resources: list[str]
    editable: list[str] = Field(description="The resources whose records the pack lets you update.")
    commands: list[CommandView]
    examples: list[str] = Field(description="The pack's example files.")


class WhichChannels(Input):
    q: Name | None = Field(None, description="Part of an ID or a name, or a range such as 1004-1023.")
    environment: Name | None = None
    limit: int = Field(200, ge=1, le=1000)


class ChannelView(BaseModel):
    id: str
    name: str


class Channels(BaseModel):
    items: list[ChannelView]
    total: int


@api.route("GET /v1/me")
async def get_me(request: UserRequest) -> Me:
    """You, and what this server offers."""
    pack = request.services.pack
    return Me(
        user=request.principal.user,
        role=request.principal.role,
        model=request.services.model_name,
        pack=pack.config.name,
        environments=list(pack.config.environments),
        resources=list(pack.config.resources),
        editable=[] if request.principal.role == "viewer" else editable_resources(pack),
        commands=[
            CommandView(
                name=each.name,
                usage=each.usage,
                description={"en": each.description, "ko": each.description.ko},
            )
            for each in commands_of(pack).values()
        ],
        examples=sorted(_examples(request)),
    )


@api.route("GET /v1/channels")
async def list_channels(request: UserRequest, query: WhichChannels) -> Channels:
    """The channels that you may reach."""
    caller = Caller(request.principal, request.services.chats.environment(query.environment))
    found = search_channels(await request.services.channels.list(caller), query.q or "")
    return Channels(
        items=[ChannelView(id=each.id, name=each.name) for each in found[: query.limit]], total=len(found)
    )


@api.route("GET /v1/examples/{id}", media="application/octet-stream")
async def download_example(request: UserRequest) -> Response:
    """One of the pack's example files, by its name."""
    path = _examples(request).get(request.id)
    if path is None:
        raise NotFound(
            "example_not_found", Phrase("The pack has no such example.", "이 팩에는 그런 예제가 없습니다.")
        )
    return download(path.read_bytes(), path.name)


def _examples(request: UserRequest) -> dict[str, Path]:
    return {path.name: path for path in request.services.pack.folder.glob("examples/*") if path.is_file()}
