"""Stores proposals: a new change set, or more items for the one that a run has open."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa

from ...core.errors import BadInput, TooLarge
from ...core.identity import Caller
from ...core.memory import free_gradually
from ...core.phrases import Phrase, localize
from ...core.text import new_id, storable
from ...packs.pack import Pack
from ...sessions.chats import Chat
from ...storage import audit
from ...storage.database import Work
from .. import ledger, wording
from ..model import LIFETIME, ChangeSet, Item, Kind, Tally
from ..parts import grouping
from ..parts import wording as parts_wording
from ..parts.revising import leave_out
from ..parts.views import whole_view
from ..parts.whole import Whole, seal
from ..summary.groups import Group, summarize
from ..views import ChangeView
from . import digest

Transact = Callable[[Work[Any]], Awaitable[Any]]
MAX_ITEMS = 250_000
_ITEMS_PER_COMMIT = 1000
_SHARED = (
    *("chat_id", "run_id", "kind", "title", "principal", "environment", "language"),
    *("created_at", "expires_at", "revision", "part_of"),
)


class PartDraft(NamedTuple):
    """A set of one channel, or one part of a set, with all the items that it is to have."""

    part: ChangeSet
    items: Sequence[Item]


class Overtaken(Exception):
    """The set was decided or revised while items were being planned for it."""


@dataclass(frozen=True)
class Proposal:
    """A change set with all its items, and its view in English, for the model."""

    whole: Whole
    view: ChangeView
    by_part: Mapping[str, Sequence[Item]] = field(repr=False)
    items: Sequence[Item] = field(repr=False)
    pack: Pack = field(repr=False)
    groups: Sequence[Group] = field(repr=False)
    """The summary, if it tells more than the counts and the first few items do."""

    @classmethod
    async def of(cls, pack: Pack, drafts: Sequence[PartDraft], undo_of: str | None = None) -> "Proposal":
        def work() -> Proposal:
            whole = Whole.of(
                [each.part for each in drafts], (Tally.of(each.items) for each in drafts), undo_of
            )
            view = whole_view(pack, whole, whole.first.principal, "en")
            items = [item for part, own in drafts for item in whole.numbered(part, own)]
            groups = summarize(pack, items) if view.counts["pending"] > wording.EXAMPLES else []
            by_part = {part.id: own for part, own in drafts}
            return cls(
                whole, view, by_part, items, pack, groups if groups[1:] or view.actions["update"] else []
            )

        proposal = await asyncio.to_thread(work)
        free_gradually(proposal, proposal.items)
        return proposal

    @property
    def change(self) -> ChangeSet:
        return self.whole.change

    def preview(self) -> Phrase:
        if self.whole.covers_several:
            return parts_wording.preview(self.pack, self.whole, self.view, self.by_part, self.groups)
        return wording.preview(self.pack, self.change, self.view, self.items, self.groups)

    def for_model(self) -> str:
        said = wording.for_model(self.pack, self.view, self.items, self.groups)
        return f"{parts_wording.for_model(self.whole)}\n{said}" if self.whole.covers_several else said


def blank(chat: Chat, caller: Caller, kind: Kind, title: str) -> ChangeSet:
    if caller.channel is None:
        raise BadInput(
            "no_channel",
            Phrase(
                "This chat has no channel yet. Select one first.",
                "이 대화에는 아직 채널이 없습니다. 먼저 채널을 선택해 주세요.",
            ),
        )
    caller.principal.require_editor()
    caller.principal.require_channel(caller.channel)
    name = chat.selection.get(caller.channel)
    now = time.time()
    return ChangeSet(
        id=new_id("chg"),
        chat_id=chat.id,
        run_id=caller.run_id,
        kind=kind,
        title=storable(localize(title, chat.language)[:200]),
        principal=caller.principal,
        environment=caller.environment,
        channel=caller.channel,
        channel_name=name or caller.channel,
        language=chat.language,
        created_at=now,
        expires_at=now + LIFETIME,
    )


def beside(first: ChangeSet, channel: str, name: str, place: int) -> ChangeSet:
    """Returns a new, empty part of the set that `first` is a part of."""
    return ChangeSet(
        **{name: getattr(first, name) for name in _SHARED},
        id=new_id("chg"),
        channel=channel,
        channel_name=name,
        place=place,
        versions=[(digest, 0) for digest, _ in first.versions],
    )


def require_room(count: int) -> None:
    if count > MAX_ITEMS:
        raise TooLarge(
            "too_many_items",
            Phrase(
                f"A change set holds up to {MAX_ITEMS:,} items.",
                f"변경안 하나에는 항목을 {MAX_ITEMS:,}개까지 담을 수 있습니다.",
            ),
        )


async def store(
    transact: Transact,
    chat: Chat,
    caller: Caller,
    drafts: Sequence[PartDraft],
    also: Work[None] | None = None,
) -> list[PartDraft]:
    """Stores the items past those that each part already has. `also` joins the last commit.

    A large import is stored in many commits, so that other chats' writes get their turn. Only the last
    one makes the new items part of the set.
    """
    require_room(sum(len(each.items) for each in drafts))
    first = drafts[0].part
    updated, rows = await asyncio.to_thread(_updated, chat, drafts)
    unread = [each for each in drafts if each.part.left_out == "unread"]
    dropped = [(part.id, item) for part, items in unread for item in leave_out(items)]
    grown = [old.part for old, new in zip(drafts, updated, strict=True) if new.size > old.part.size]
    starts = range(0, len(rows) or 1, _ITEMS_PER_COMMIT)

    def commit(start: int, connection: sa.Connection) -> None:
        last = start == starts[-1]
        if last and first.digest:
            stored = ledger.get(connection, first.id, lock=True)
            if stored is None or (stored.status, stored.digest, stored.revision) != (
                "proposed",
                first.digest,
                first.revision,
            ):
                raise Overtaken
        for part in grown if start == 0 else ():
            if part.digest:
                ledger.drop_from(connection, part.id, part.size)
        ledger.add(connection, rows[start : start + _ITEMS_PER_COMMIT])
        if last:
            # A channel that one statement could not read gets none of the earlier statements' writes either.
            ledger.store(connection, [ledger.state_of(part_id, item) for part_id, item in dropped])
            # The sweep for rows that a crash cut short may have taken a very slow proposal for one.
            if len(starts) > 1 and any(ledger.count(connection, each) != each.size for each in updated):
                raise Overtaken
            if also:
                also(connection)
            known = {old.part.id for old in drafts if old.part.digest}
            ledger.save(connection, *(each for each in updated if each.id in known))
            ledger.save(connection, *(each for each in updated if each.id not in known), new=True)
            callers = (caller.in_channel(part.channel) for part in grown)
            audit.record(
                connection, *(audit.row(each, "proposed", change_id=first.whole_id) for each in callers)
            )

    def clear(connection: sa.Connection) -> None:
        for part in grown:
            stored = ledger.get(connection, part.id)
            ledger.drop_from(connection, part.id, stored.size if stored else 0)

    try:
        for start in starts:
            await transact(partial(commit, start))
    except BaseException:
        if len(starts) > 1:
            await asyncio.gather(transact(clear), return_exceptions=True)
        raise
    return [PartDraft(part, old.items) for part, old in zip(updated, drafts, strict=True)]


def _updated(chat: Chat, drafts: Sequence[PartDraft]) -> tuple[list[ChangeSet], list[tuple[str, Item, str]]]:
    """Returns the parts as they are to be stored, and their new items. It blocks."""
    before, covered = drafts[0].part.digest, {part.channel for part, _ in drafts}
    read = [each for each in dict.fromkeys([*chat.also_read, *chat.channels]) if each not in covered]
    updated, rows = [], []
    for part, items in drafts:
        new = replace(part, also_read=read, versions=[*part.versions, (before, part.size)] if before else [])
        if len(items) > part.size:
            plans = digest.update(new, items)
            rows += [(part.id, items[at], plans[at]) for at in range(part.size, len(items))]
        if part.part_of and part.left_out in (None, "unchanged"):
            new.left_out = "unchanged" if grouping.has_nothing_to_do(Tally.of(items)) else None
        updated.append(new)
    seal(updated, before)
    return updated, rows
