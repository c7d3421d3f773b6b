"""Decides which of the selected channels each row of a sheet goes to.

A sheet with a channel column sends each row to the channel that it names. Any other sheet goes to them all.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...changes.model import DesiredRecord, Flaw, Source
from ...changes.plan.proposing import require_room
from ...changes.report import CHANNEL_COLUMN
from ...core.identity import Caller
from ...core.phrases import Phrase
from ...core.text import fold
from ...files.parsed import Sheet
from ...files.sheets.cells import header_key
from ...records.cells import is_marked_id, origin_mark
from ...tables.names import CHANNEL
from ..context import RunContext
from . import mapping

_OWN_HEADERS = (CHANNEL, CHANNEL_COLUMN, CHANNEL_COLUMN.ko)
_HEADERS = ("channel id", "채널 ID", "채널 아이디", "channel", "채널", "channel name", "채널명", "채널 이름")
_ID_WITHOUT_CHANNEL = Phrase(
    "an ID belongs to one channel, and the sheet has no channel column",
    "ID는 채널마다 다른데 시트에 채널 열이 없습니다",
)
_Row = tuple[str | None, Source]


@dataclass
class Destinations:
    """What the rows that have been read say of their channels. Rows are known by their file and source."""

    named: dict[_Row, str] = field(default_factory=dict)
    ids: dict[_Row, str] = field(default_factory=dict)
    """The exported IDs, each of which counts in one channel."""

    def add(self, other: "Destinations") -> None:
        self.named |= other.named
        self.ids |= other.ids

    def rename(self, renamed: Callable[[Source], Source]) -> None:
        """Follows a change to the records' sources, or their rows would seem to name no channel."""
        self.named = {(file, renamed(source)): text for (file, source), text in self.named.items()}
        self.ids = {(file, renamed(source)): text for (file, source), text in self.ids.items()}

    async def read(
        self,
        context: RunContext,
        file_id: str,
        sheet: Sheet,
        header: str | None = None,
        used: Collection[int | None] = (),
        id_column: int | None = None,
    ) -> int | None:
        """Notes each row's channel, and returns the column that gave them. An empty `header` means none."""
        at = await _find_column(context, sheet, used) if header is None else None
        if header:
            at = mapping.named_column(sheet, header)
        for row in sheet.rows if at is not None or context.journal.chat.more_channels else ():
            key = file_id, Source(sheet.name, row.number)
            if at is not None:
                self.named[key] = row.cells[at].text.strip()
            if id_column is not None and is_marked_id(text := row.cells[id_column].text.strip()):
                self.ids[key] = text
        return at

    def divide(
        self, records: Sequence[DesiredRecord], caller: Caller, selection: Mapping[str, str]
    ) -> dict[str, list[DesiredRecord]]:
        """Returns each channel's records. A row for no selected channel is flawed, and joins the first."""
        if not self.named and len(selection) == 1:
            return {channel: list(records) for channel in selection}
        names: dict[str, list[str]] = defaultdict(list)
        for channel, name in selection.items():
            names[_folded(name)].append(channel)
        found: dict[str, list[DesiredRecord]] = {channel: [] for channel in selection}
        first, count = next(iter(found.values())), 0
        for wanted in records:
            rows = [(wanted.file_id, source) for source in wanted.source]
            texts = list(dict.fromkeys(self.named[row] for row in rows if row in self.named))
            exported = self.ids.get(rows[0]) if rows else None
            channels, text = list(selection), ", ".join(texts)
            if texts:
                channels = [text] if text in selection else names.get(_folded(text), []) if text else []
            if texts and len(channels) != 1:
                flaw = Flaw(_not_selected(text, channels), CHANNEL)
                first.append(replace(wanted, flaws=[flaw], record_id=None, elsewhere=text, left_out=None))
            elif wanted.record_id and not exported and channels[1:]:
                flaw = Flaw(_ID_WITHOUT_CHANNEL, CHANNEL)
                first.append(replace(wanted, flaws=[flaw], record_id=None, elsewhere="", left_out=None))
            else:
                require_room(count := count + len(channels))
                for channel in channels:
                    own = (
                        _id_in(caller.in_channel(channel), wanted, exported) if exported else wanted.record_id
                    )
                    found[channel].append(replace(wanted, record_id=own))
        return found


def channel_header(headers: Sequence[str]) -> str | None:
    """Returns the header that a channel column would have, if there is one."""
    keys = {header_key(name) for name in (*_OWN_HEADERS, *_HEADERS)}
    return next((header for header in headers if header_key(header) in keys), None)


async def _find_column(context: RunContext, sheet: Sheet, used: Collection[int | None]) -> int | None:
    free = [(at, header) for at, header in enumerate(sheet.columns) if at not in used]
    if own := [at for at, header in free if header in _OWN_HEADERS]:
        return own[0]
    likely = [at for name in _HEADERS for at, header in free if header_key(header) == header_key(name)]
    if not likely:
        return None
    # "Channel" may also mean mail or phone. For one channel it counts only if it names a known channel.
    chat = context.journal.chat
    known = {_folded(each) for pair in chat.selection.items() for each in pair}
    listed = await context.services.channels.list(context.caller)
    known |= {_folded(text) for each in listed for text in (each.id, each.name)}
    cells = await asyncio.to_thread(
        lambda: {at: {_folded(r.cells[at].text) for r in sheet.rows} for at in likely}
    )
    return next((at for at in likely if cells[at] & known), likely[0] if chat.more_channels else None)


def _folded(text: str) -> str:
    return fold(text).replace(" ", "")


def _id_in(caller: Caller, wanted: DesiredRecord, exported: str) -> str | None:
    mark = origin_mark(caller, wanted.resource or "")
    return exported.removesuffix(mark) if exported.endswith(mark) else None


def _not_selected(text: str, matches: Sequence[str]) -> Phrase:
    if not text:
        return Phrase("the row names no channel", "이 행에는 채널이 적혀 있지 않습니다")
    if matches:
        return Phrase(
            f"several selected channels are named {text[:80]!r}; give the ID",
            f"선택한 채널 중 이름이 {text[:80]!r}인 채널이 여럿입니다. ID를 적어 주세요",
        )
    return Phrase(
        f"the row is for channel {text[:80]!r}, which is not selected",
        f"{text[:80]!r} 채널의 행인데, 이 채널은 선택되어 있지 않습니다",
    )
