"""The Agents SDK's `Session`, over the log of a chat."""

import base64
from contextlib import suppress
from typing import Any

from agents import SessionABC

from ...core.errors import NotFound
from ...core.events import Entry
from ...features.context import RunContext
from ...sessions import log
from . import history
from .compaction import compact

_FEW_ENTRIES = 100


class LogSession(SessionABC):
    """The history of the conversation, or of one step of it."""

    def __init__(self, context: RunContext) -> None:
        self.session_id = f"{context.journal.chat.id}/{context.step}"
        self._context = context
        self._journal = context.journal
        self._earlier: list[Entry] | None = [] if context.step else None
        self._read_at = 0
        self._images: dict[str, str] = {}

    async def get_items(self, limit: int | None = None) -> list[Any]:
        items = history.build(await self.entries())
        self._read_at = len(self._journal.entries)
        return items if limit is None else items[max(len(items) - limit, 0) :]

    async def add_items(self, items: list[Any]) -> None:
        """Has nothing left to store: `LoggedModel` and each tool logged these items as they happened.

        The Runner offers a turn only once it is whole, so a Stop would lose its text and finished results.
        """

    async def pop_item(self) -> None:
        raise NotImplementedError("Nothing is removed from a chat's log.")

    async def clear_session(self) -> None:
        raise NotImplementedError("Nothing is removed from a chat's log.")

    async def entries(self) -> list[Entry]:
        """Returns this step's entries. Those of earlier runs are read once; the rest are in the journal."""
        chat, run, step = self._journal.chat, self._journal.run, self._context.step
        if self._earlier is None:
            stored = []
            if (run.first_seq or 0) > 1:
                db, span = self._context.services.db, self._journal.lease.last_seq - chat.history_start
                read = db.look_up if span <= _FEW_ENTRIES else db.read
                stored = await read(lambda c: log.read_step(c, chat.id, step, chat.history_start))
            self._earlier = [entry for entry in stored if entry.run_id != run.id]
        return self._earlier + [entry for entry in self._journal.entries if entry.step == step]

    async def images(self, items: list[Any]) -> dict[str, str]:
        """Returns the images that `items` name by file ID, as data URLs. The log holds only the IDs."""
        files, chat = self._context.services.files, self._journal.chat
        named = [item["image"] for item in items if "image" in item]
        for file_id in named:
            if file_id not in self._images:
                with suppress(NotFound):
                    file = await files.get(file_id, chat.owner, chat.id)
                    kind = "png" if file.name.endswith(".png") else "jpeg"
                    data = base64.b64encode(await files.content(file)).decode()
                    self._images[file_id] = f"data:image/{kind};base64,{data}"
        self._images = {file_id: self._images[file_id] for file_id in named if file_id in self._images}
        return self._images

    async def fit(self, items: list[Any], budget: int | None = None) -> list[Any]:
        """Brings the Runner's input up to date with the log, and compacts it if it is over `budget` bytes.

        The Runner's own copy of a turn lacks the server's notes, and differs from what the next run will
        read. With the log's copy each request extends the one before it, which providers can cache.
        """
        if len(self._journal.entries) > self._read_at:
            items = await self.get_items()
        budget = budget or self._context.services.limits.context_bytes
        if history.size(items) <= budget:
            return items
        return await compact(self._context, await self.entries(), budget)
