"""Shows a diagnosis of many channels: its progress, then the ranking and its workbook."""

import asyncio
import time
from collections.abc import Sequence

from ...core.phrases import Language
from ...core.text import new_id, plain
from ...files.store import File
from ...upstream.channels import ChannelInfo
from ..context import RunContext
from . import fleet

_PROGRESS_SECONDS = 1.0


def means_all(word: str) -> bool:
    return word.strip().casefold() in ("all", "전체")


async def show_fleet(
    context: RunContext, channels: Sequence[ChannelInfo], language: Language
) -> tuple[str, str]:
    """Returns the summary, in `language`, and the ID of the activity."""
    journal, chat, activity = context.journal, context.journal.chat, new_id("fleet")
    due = 0.0

    async def progress(done: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _PROGRESS_SECONDS
            await journal.show(activity, "fleet_progress", {"done": done, "total": len(channels)})

    await progress(0)
    standings = await fleet.survey(
        context.services.gateway, context.caller, channels, chat.language, progress
    )
    data = await asyncio.to_thread(fleet.workbook, standings, chat.language)
    file = await context.services.files.add(chat.id, chat.owner, "diagnosis.xlsx", data, "report")
    ranked = [each.shown() for each in standings]
    content = {"environment": chat.environment, "channels": ranked, "file": attachment(file)}
    await journal.show(activity, "fleet", content)
    return f"{fleet.summary(standings, chat.environment, language)}\n\n{link_to(file)}", activity


def attachment(file: File) -> dict[str, object]:
    return {"id": file.id, "name": file.name, "size": file.size}


def link_to(file: File) -> str:
    return f"[{plain(file.name)}](/v1/files/{file.id}/content)"
