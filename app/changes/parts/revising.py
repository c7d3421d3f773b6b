"""Revises a proposal part by part, and leaves whole channels out or takes them in again."""

import asyncio
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from ...core.calls import Record
from ...core.errors import BadInput
from ...core.phrases import Phrase
from ...records.listing import for_each
from ...records.reader import Reader
from .. import ledger, revisions
from ..model import ChangeSet, Item, Tally
from ..plan import digest
from ..plan.revising import Revision, revise
from . import grouping
from .whole import Whole, seal

CHANNEL_LEFT_OUT = "channel_left_out"
_LEFT_OUT = Phrase("Its channel was left out.", "채널이 제외되었습니다.")


@dataclass(frozen=True)
class ChannelChoice:
    skip: Collection[str] = ()
    include: Collection[str] = ()


@dataclass
class Revised:
    """A revision that is worked out and not yet stored. Both mappings are by the ID of the part."""

    parts: dict[str, ChangeSet] = field(default_factory=dict)
    states: dict[str, list[Record]] = field(default_factory=dict)

    def store(self, connection: sa.Connection, whole: Whole) -> None:
        """Stores the items, and updates the parts of `whole` for the caller to save."""
        before = whole.first.digest
        for part in whole.parts:
            revisions.keep(connection, part, (state["at"] for state in self.states.get(part.id, ())))
            if new := self.parts.get(part.id):
                ledger.store(connection, self.states[part.id])
                for name in ("digest", "ordered", "cautions", "likeness", "left_out"):
                    setattr(part, name, getattr(new, name))
        seal(whole.parts, before)


def leave_out(items: Collection[Item]) -> list[Item]:
    """Skips the writes of a channel that is left out, and returns them."""
    writes = [item for item in items if item.status == "pending"]
    for item in writes:
        item.status, item.code, item.reason = "skipped", CHANNEL_LEFT_OUT, _LEFT_OUT
    return writes


async def revise_whole(
    reader_for: Callable[[ChangeSet], Reader],
    whole: Whole,
    items: Mapping[str, list[Item]],
    revision: Revision,
    channels: ChannelChoice,
) -> Revised:
    """`items` are by the ID of the part, and `revision` has the indexes of the whole."""
    _check(whole, revision, channels)
    skip, include, correct = map(whole.split, (revision.skip, revision.include, revision.correct))
    revised = Revised()

    async def one(stored: ChangeSet) -> None:
        part, own, start = replace(stored), items[stored.id], whole.starts[stored.id]
        moved: list[Item] = []
        if part.left_out == "skipped" and part.channel in channels.include:
            part.left_out, moved = None, [item for item in own if item.code == CHANNEL_LEFT_OUT]
            for item in moved:
                item.status, item.code, item.reason = "pending", None, None
        typed = {at: revision.correct[at + start] for at in correct.get(part.id, ())}
        asked = Revision(skip.get(part.id, ()), include.get(part.id, ()), typed)
        states: dict[int, Record] = {}
        if part.left_out in ("skipped", "unread"):
            if asked.include or asked.correct:
                raise _is_left_out(part)
        elif asked.skip or asked.include or asked.correct or not whole.has_parts:
            states = {state["at"]: state for state in await revise(reader_for(part), part, own, asked)}
            if part.part_of:
                part.left_out = "unchanged" if grouping.has_nothing_to_do(Tally.of(own)) else None
        if not part.left_out and part.channel in channels.skip:
            part.left_out, moved = "skipped", leave_out(own)
        if moved:
            await asyncio.to_thread(digest.update, part, own)
            states |= {item.index: ledger.state_of(part.id, own[item.index], replan=True) for item in moved}
        if states or part != stored:
            revised.parts[part.id], revised.states[part.id] = part, list(states.values())

    await for_each(reader_for(whole.first).gateway, whole.parts, one)
    return revised


def _check(whole: Whole, revision: Revision, channels: ChannelChoice) -> None:
    size = whole.starts[whole.parts[-1].id] + whole.parts[-1].size
    if outside := sorted(i for i in (*revision.skip, *revision.include, *revision.correct) if i >= size):
        detail = Phrase(
            f"There is no item {outside[0]}: the last is {size - 1}.",
            f"{outside[0]}번 항목은 없습니다. 마지막은 {size - 1}번입니다.",
        )
        raise BadInput("no_such_item", detail)
    if (channels.skip or channels.include) and not whole.has_parts:
        detail = Phrase(
            "This change set covers one channel. To leave that channel out, reject it.",
            "이 변경안은 채널 하나만 다룹니다. 그 채널을 제외하려면 변경안을 거절하세요.",
        )
        raise BadInput("no_such_part", detail)
    for channel in {*channels.skip, *channels.include}:
        part = whole.part_in(channel)
        if channel in channels.include and part.left_out == "unread":
            raise _is_left_out(part)
        if channel in channels.include and channel in channels.skip:
            detail = Phrase(
                f"Channel {channel} cannot be both left out and taken in.",
                f"{channel} 채널을 제외하면서 동시에 포함할 수는 없습니다.",
            )
            raise BadInput("invalid_request", detail)


def _is_left_out(part: ChangeSet) -> BadInput:
    detail = Phrase(
        f"Channel {part.channel} is left out. Take it in first.",
        f"{part.channel} 채널은 제외되어 있습니다. 먼저 채널을 다시 포함하세요.",
    )
    if part.left_out == "unread":
        detail = Phrase(
            f"Channel {part.channel} could not be read. Ask for a new proposal.",
            f"{part.channel} 채널은 읽지 못했습니다. 새로 제안을 요청해 주세요.",
        )
    return BadInput("channel_left_out", detail)
