"""The parts that several features' replies share: escaped text, file links and previews of change sets."""

import re
from collections.abc import Mapping, Sequence
from typing import Self

from ..changes.model import DesiredRecord, Kind
from ..changes.plan.proposing import Proposal
from ..changes.service import ChannelJob
from ..core.events import Activity
from ..core.phrases import Phrase, reworded
from ..core.text import plain
from ..files.store import File
from ..records.across import Unread, unread_note
from .context import RunContext

# Besides Markdown's own marks: what makes a bare URL, a www name or an address into a link.
_MARKUP = re.compile(
    r"[\\`*\[\]<>|~@]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE
)
_BLOCK_START = re.compile(r"^(\d*)([#+=.)-])")


class FileCard(Activity):
    """A file to download. Other activities hold one too."""

    type = "file"
    id: str
    name: str
    size: int

    @classmethod
    def of(cls, file: File) -> Self:
        return cls(id=file.id, name=file.name, size=file.size)

    def link(self) -> str:
        return f"[{plain(self.name)}](/v1/files/{self.id}/content)"


def shorten(text: str, length: int) -> str:
    """Returns `text` as one line of at most `length` characters."""
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[: length - 1]}…"


def escape(text: str, length: int = 240) -> Phrase:
    """Returns Markdown that shows `text` on one line, and never as a link, an image or a tag."""
    escaped = reworded(text, lambda each: _MARKUP.sub(r"\\\g<0>", shorten(each, length)))
    return reworded(escaped, lambda each: _BLOCK_START.sub(r"\1\\\2", each))


async def propose(
    context: RunContext,
    kind: Kind,
    title: str,
    records: Sequence[DesiredRecord],
    warnings: Sequence[str],
    *,
    strict: bool = False,
) -> Proposal:
    """Adds `records` to the run's change set for the chat's first channel, and shows its card."""
    jobs = {context.require_channel(): ChannelJob(records, warnings)}
    return await context.services.changes.propose_in(
        context.journal, context.caller, kind=kind, title=title, jobs=jobs, unread={}, strict=strict
    )


async def propose_in(
    context: RunContext, kind: Kind, title: str, jobs: Mapping[str, ChannelJob], unread: Unread | None = None
) -> Proposal:
    """Adds each channel's records to the run's one change set, and shows its card."""
    return await context.services.changes.propose_in(
        context.journal, context.caller, kind=kind, title=title, jobs=jobs, unread=unread or {}
    )


def unread_warning(unread: Unread) -> Phrase:
    """Returns Markdown that names the channels that a job could not read, or nothing."""
    return escape(unread_note({channel: problem.detail for channel, problem in unread.items()}), 600)


async def say_preview(context: RunContext, proposal: Proposal) -> None:
    """Describes a proposal in text, for the clients that draw no card, or for the model."""
    text = proposal.for_model() if context.journal.says_to_model else proposal.preview()
    await context.journal.say(text, covers=proposal.change.id)
