"""The engine's side of a pack's `Context`."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from ..changes import ledger, wording
from ..changes.importing import Reading
from ..changes.model import DesiredRecord, Item
from ..core.calls import Record
from ..core.errors import Conflict
from ..core.phrases import Language
from ..core.text import new_id
from ..files.store import File
from ..guardrails.redaction import hide_fields
from ..packs.checks import Text, say
from ..packs.context import Attachment, Change, Proposed, Row
from ..records.listing import list_records
from ..storage.ledger_tables import change_sets
from .context import RunContext
from .diagnose.markdown import escape


class PackContext:
    def __init__(self, run: RunContext) -> None:
        self._run = run
        self._services = run.services
        self._chat = run.journal.chat
        self._rows: dict[Row, DesiredRecord] = {}
        self._warnings: list[str] = []

    @property
    def language(self) -> Language:
        return self._chat.language

    def words(self, text: Text) -> str:
        return say(text, self.language)

    async def read(self, resource: str) -> list[Record]:
        self._run.require_channel()
        listing = await list_records(self._services.gateway, self._run.caller, resource)
        if not listing.complete:
            detail = f"The list of {resource} could not be read to its end. {listing.reason or ''}"
            raise Conflict("listing_incomplete", detail.strip())
        return list(await asyncio.to_thread(hide_fields, listing.records, self._services.pack.config.hide))

    async def proposed(self, resource: str) -> list[Record]:
        self._run.require_channel()
        caller = self._run.caller

        def work(connection: sa.Connection) -> list[Item]:
            ours = (change_sets.c.chat_id == caller.chat_id, change_sets.c.run_id == caller.run_id)
            found = ledger.find(connection, *ours, ledger.in_channel(caller), ledger.is_open())
            return [item for each in found for item in ledger.read(connection, each, status="pending")]

        items = (item for item in await self._services.db.read(work) if item.resource == resource)
        return [
            hide_fields(after, self._services.pack.config.hide) for item in items if (after := item.after)
        ]

    async def propose(
        self, title: Text, changes: Sequence[Change], *, notes: Sequence[Text] = (), strict: bool = True
    ) -> Proposed:
        self._run.require_channel()
        proposal = await self._services.changes.propose(
            self._run.journal,
            self._run.caller,
            kind="import" if any(change.rows for change in changes) else "edit",
            title=self.words(title),
            records=[self._wanted(change) for change in changes],
            warnings=[*self._warnings, *map(self.words, notes)],
            strict=strict,
        )
        preview = wording.preview(proposal.change, proposal.view, proposal.items)
        return Proposed(proposal.change.id, proposal.view.counts["pending"], preview)

    async def show(self, activity_type: str, content: dict[str, Any]) -> str:
        activity = new_id("activity")
        await self._run.journal.show(activity, activity_type, content)
        return activity

    async def say(self, markdown: Text, *, covers: str | None = None) -> None:
        await self._run.journal.say(self.words(markdown), covers=covers)

    def escape(self, text: str) -> str:
        return escape(text)

    async def files(self) -> list[Attachment]:
        uploads = await self._services.files.of_chat(self._chat.id, self._chat.owner, "upload")
        return [Attachment(file.id, file.name, file.kind) for file in uploads]

    async def content(self, file_id: str) -> bytes:
        return await self._services.files.content(await self._file(file_id))

    async def rows(self, file_id: str, resource: str, sheet: str | None = None) -> list[Row]:
        self._run.require_channel()
        reading = Reading(await self._file(file_id), self.language)
        await self._services.changes.sheets.read(self._run.caller, reading, resource, None, sheet)
        rows = {
            Row(dict(each.values), *each.source[0], usable=not (each.flaws or each.left_out)): each
            for each in reading.records
        }
        self._rows |= rows
        self._warnings += reading.warnings
        return list(rows)

    async def _file(self, file_id: str) -> File:
        return await self._services.files.get(file_id, self._chat.owner, self._chat.id)

    def _wanted(self, change: Change) -> DesiredRecord:
        """What was wrong with a row stays wrong with whatever is made of it."""
        self._services.pack.resource(change.resource)
        read = [self._rows[row] for row in change.rows]
        as_read = len(read) == 1 and read[0].resource == change.resource
        return replace(
            read[0] if as_read else DesiredRecord(change.resource),
            values=dict(change.values),
            record_id=None if change.id is None else str(change.id),
            delete=change.delete,
            source=[each.source[0] for each in read],
            file_id=read[0].file_id if read else None,
            flaws=[flaw for each in read for flaw in each.flaws],
            left_out=next(filter(None, [change.left_out, *(each.left_out for each in read)]), None),
        )
