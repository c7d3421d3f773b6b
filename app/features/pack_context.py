"""Implements the `Context` that a pack's commands and tools are given."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import sqlalchemy as sa

from ..changes import ledger
from ..changes.model import DesiredRecord, Item, Kind
from ..core.calls import Record
from ..core.events import Draft, Shown
from ..core.phrases import Language, Phrase
from ..core.text import new_id
from ..guardrails.redaction import hide_fields
from ..packs.checks import Text, as_phrase, say
from ..packs.context import Attachment, Change, Proposed, Row
from ..storage.ledger_tables import change_sets
from .channels import first_only
from .context import RunContext
from .imports.commands import read_sheets
from .replies import escape, propose
from .resources import read_whole


class PackContext:
    def __init__(self, run: RunContext) -> None:
        self._run = run
        self._services = run.services
        self._chat = run.journal.chat
        self._rows: dict[Row, DesiredRecord] = {}
        self._warnings: list[str] = []
        self.narrowed: Phrase | None = None
        """Says that the work was done in one of several selected channels, once some was."""

    @property
    def language(self) -> Language:
        return self._chat.language

    def words(self, text: Text) -> str:
        return say(text, self.language)

    async def read(self, resource: str) -> list[Record]:
        self._enter_channel()
        records = await read_whole(self._services.gateway, self._run.caller, resource)
        return list(await asyncio.to_thread(hide_fields, records, self._services.pack.config.hide))

    async def proposed(self, resource: str) -> list[Record]:
        self._enter_channel()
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
        self._enter_channel()
        kind: Kind = "import" if any(change.rows for change in changes) else "edit"
        records, warnings = list(map(self._wanted, changes)), [*self._warnings, *map(as_phrase, notes)]
        warnings += filter(None, [self.narrowed])
        proposal = await propose(self._run, kind, as_phrase(title), records, warnings, strict=strict)
        preview = self.words(proposal.preview())
        return Proposed(proposal.change.id, proposal.view.counts["pending"], preview)

    async def show(self, activity_type: str, content: dict[str, Any]) -> str:
        shown: Shown = {"id": new_id("activity"), "type": activity_type, "content": content}
        await self._run.journal.append(Draft("activity", shown))
        return shown["id"]

    async def say(self, markdown: Text, *, covers: str | None = None) -> None:
        await self._run.journal.say(as_phrase(markdown), covers=covers)

    def escape(self, text: str) -> str:
        return str(escape(text))

    async def files(self) -> list[Attachment]:
        return [Attachment(file.id, file.name, file.kind) for file in await self._run.uploads()]

    async def content(self, file_id: str) -> bytes:
        return await self._services.files.content(await self._run.file(file_id))

    async def rows(self, file_id: str, resource: str, sheet: str | None = None) -> list[Row]:
        self._enter_channel()
        found = await read_sheets(self._run, await self._run.file(file_id), resource, None, sheet)
        # A pack's command works in the first channel, so another channel's row is flawed here.
        first = dict(islice(self._chat.selection.items(), 1))
        [own] = found.destinations.divide(found.records, self._run.caller, first).values()
        rows = {
            Row(dict(each.values), *each.source[0], usable=not (each.flaws or each.left_out)): each
            for each in own
        }
        self._rows |= rows
        self._warnings += found.warnings
        return list(rows)

    def _enter_channel(self) -> None:
        self._run.require_channel()
        self.narrowed = first_only(self._chat)

    def _wanted(self, change: Change) -> DesiredRecord:
        """Turns a pack's change into a record, which keeps the flaws of the rows that it was made from."""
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
            left_out=next(
                filter(None, [as_phrase(change.left_out or ""), *(each.left_out for each in read)]), None
            ),
        )
