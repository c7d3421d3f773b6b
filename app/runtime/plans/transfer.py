"""Moves a workspace: into another chat, or out as a folder of Markdown and YAML."""

import io
import re
import zipfile
from typing import Any

import sqlalchemy as sa
import yaml

from ...core.errors import Conflict
from ...core.events import MAIN
from ...core.phrases import Phrase
from ...features.channels import note_read, select_channels
from ...features.context import RunContext
from ...features.plans import load_workspace
from ...files.store import FileStore
from ...sessions import chats, log
from ...sessions.chats import Chat
from ...sessions.workspace import Claim, Item, Marker, Plan, Result, Workspace
from .inputs import thread_text
from .views import index

_FILE_ID = re.compile(r"file_[0-9a-f]{16}")


async def take_over(context: RunContext, chat_id: str) -> Workspace:
    """Copies another of the user's chats' workspace, files and channels. That chat stays as it is."""
    services, chat = context.services, context.journal.chat

    def read(connection: sa.Connection) -> tuple[Chat, Workspace, str]:
        other = chats.get(connection, chat_id, chat.owner)
        said = thread_text(log.read_step(connection, other.id, MAIN, 0))
        return other, Workspace.load(connection, other.id), said

    other, theirs, said = await services.db.read(read)
    if other.id == chat.id or (await load_workspace(context)).records:
        raise Conflict(
            "workspace_in_use",
            Phrase(
                "This chat has a workspace of its own. Continue in a new chat.",
                "이 대화에는 이미 작업 공간이 있습니다. 새 대화에서 이어받으세요.",
            ),
        )
    chats.require_idle(other)
    if not theirs.records:
        raise Conflict(
            "workspace_empty",
            Phrase("That chat has no workspace to continue.", "그 대화에는 이어받을 작업 공간이 없습니다."),
        )
    if other.environment != chat.environment:
        raise Conflict(
            "other_environment",
            Phrase(
                f"That chat works in the environment {other.environment}.",
                f"그 대화는 {other.environment} 환경에서 작업합니다.",
            ),
        )
    if other.channel:
        await select_channels(
            context.journal, await services.channels.find_all(context.caller, other.channels)
        )
    await note_read(context.journal, other.also_read)

    used = {each.file_id for each in theirs.all(Result)} | {each.source for each in theirs.all(Claim)}
    copies: dict[str, str] = {}

    def renamed(text: str) -> str:
        return _FILE_ID.sub(lambda found: copies.get(found[0], found[0]), text)

    # The oldest first, so that a result can name the copies of the files that it came from.
    for file in reversed(await services.files.of_chat(other.id, chat.owner)):
        origin = "upload" if file.origin == "unsent" else file.origin
        if origin == "upload" or file.id in used:
            data = await services.files.content(file)
            data = renamed(data.decode()).encode() if file.origin == "workspace" else data
            copy = await services.files.add(chat.id, chat.owner, file.name, data, origin)
            copies[file.id] = copy.id
            if origin == "upload" and (metadata := await services.search.metadata(file)):
                await services.search.annotate(copy, metadata)
    records = [each.model_validate_json(renamed(each.model_dump_json())) for each in theirs.records.values()]
    if said:
        thread = await services.files.add(chat.id, chat.owner, "thread.md", said.encode(), "output")
        records.append(Result(name="thread", part=other.id, file_id=thread.id, file_name=thread.name))
    ours = Workspace(chat.id, records)
    await context.journal.transact(lambda connection: ours.store(connection, records, []))
    return ours


async def export(files: FileStore, owner: str, workspace: Workspace) -> bytes:
    """Returns the workspace as a zip. A part's name comes from a model, so it is never a path as it is."""
    content: dict[str, bytes] = {"INDEX.md": f"# Workspace\n\n{index(workspace)}\n".encode()}

    taken = {"index.md"}

    def add(path: str, data: bytes) -> None:
        stem, _, suffix = path.rpartition(".")
        names = (f"{stem}-{n}.{suffix}" if n > 1 else path for n in range(1, len(content) + 2))
        free = next(name for name in names if name.casefold() not in taken)
        content[free] = data
        taken.add(free.casefold())

    for plan in workspace.all(Plan):
        markers = [_plain(each) for each in workspace.all(Marker) if each.plan == plan.number]
        add(f"plans/{plan.number}.yaml", _yaml(_plain(plan) | {"markers": markers}))
    for result in workspace.all(Result):
        add(f"results/{result.file_name}", await files.content(await files.get(result.file_id, owner)))
    add("claims.yaml", _yaml([{"id": claim.key, **_plain(claim)} for claim in workspace.all(Claim)]))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in content.items():
            archive.writestr(f"workspace/{path}", data)
    return packed.getvalue()


def _plain(record: Item) -> dict[str, Any]:
    return record.model_dump(exclude_defaults=True, exclude={"origin", "routed", "plan", "korean"})


def _yaml(value: Any) -> bytes:
    return yaml.safe_dump(value, allow_unicode=True, sort_keys=False).encode()
