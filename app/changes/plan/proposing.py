"""Stores proposals: a new change set, or more items for the one that a run has open."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from ...core.errors import BadInput, TooLarge
from ...core.identity import Caller
from ...core.phrases import Phrase, localize
from ...core.text import new_id, storable
from ...packs.pack import Pack
from ...sessions.chats import Chat
from ...storage import audit
from ...storage.database import Work
from .. import ledger, wording
from ..model import LIFETIME, ChangeSet, Item, Kind, Tally
from ..summary.groups import Group, summarize
from ..views import ChangeView, change_view
from . import digest

Transact = Callable[[Work[Any]], Awaitable[Any]]
MAX_ITEMS = 250_000
_ITEMS_PER_COMMIT = 1000


class Overtaken(Exception):
    """The set was decided or revised while items were being planned for it."""


@dataclass(frozen=True)
class Proposal:
    """A change set with all its items, and its view in English, for the model."""

    change: ChangeSet
    view: ChangeView
    items: Sequence[Item] = field(repr=False)
    pack: Pack = field(repr=False)
    groups: Sequence[Group] = field(repr=False)
    """The summary, if it tells more than the counts and the first few items do."""

    @classmethod
    def of(cls, pack: Pack, change: ChangeSet, items: Sequence[Item]) -> "Proposal":
        """Goes through every item, so it belongs on a thread."""
        view = change_view(pack, change, Tally.of(items), change.principal, "en")
        groups = summarize(pack, items) if view.counts["pending"] > wording.EXAMPLES else []
        return cls(change, view, items, pack, groups if groups[1:] or view.actions["update"] else [])

    def preview(self) -> Phrase:
        return wording.preview(self.pack, self.change, self.view, self.items, self.groups)

    def for_model(self) -> str:
        return wording.for_model(self.view, self.items, self.groups)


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
    name = chat.channel_name if caller.channel == chat.channel else None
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


async def store(
    transact: Transact,
    chat: Chat,
    caller: Caller,
    change: ChangeSet,
    items: Sequence[Item],
    also: Work[None] | None = None,
) -> ChangeSet:
    """Stores the items past those that the set already has. `also` joins the last commit.

    A large import is stored in many commits, so that other chats' writes get their turn. Only the last
    one makes the new items part of the set.
    """
    if len(items) > MAX_ITEMS:
        raise TooLarge(
            "too_many_items",
            Phrase(
                f"A change set holds up to {MAX_ITEMS:,} items.",
                f"변경안 하나에는 항목을 {MAX_ITEMS:,}개까지 담을 수 있습니다.",
            ),
        )
    read = [each for each in (*chat.also_read, chat.channel) if each and each != change.channel]
    updated = replace(change, also_read=list(dict.fromkeys(read)))
    updated.versions = [*change.versions, (change.digest, change.size)] if change.size else []
    planned = list(zip(items, await asyncio.to_thread(digest.update, updated, items), strict=True))
    starts = range(change.size, len(items), _ITEMS_PER_COMMIT)

    def commit(start: int, connection: sa.Connection) -> None:
        last = start == starts[-1]
        if last and change.size:
            stored = ledger.get(connection, change.id, lock=True)
            if stored is None or (stored.status, stored.digest, stored.revision) != (
                "proposed",
                change.digest,
                change.revision,
            ):
                raise Overtaken
        if start == change.size:
            ledger.drop_from(connection, change.id, start)
        ledger.add(connection, change.id, planned[start : start + _ITEMS_PER_COMMIT])
        if last:
            # The sweep for rows that a crash cut short may have taken a very slow proposal for one.
            if len(starts) > 1 and ledger.count(connection, updated) != len(items):
                raise Overtaken
            if also:
                also(connection)
            ledger.save(connection, updated, new=not change.size)
            audit.record(connection, audit.row(caller, "proposed", change_id=change.id))

    def clear(connection: sa.Connection) -> None:
        stored = ledger.get(connection, change.id)
        ledger.drop_from(connection, change.id, stored.size if stored else 0)

    try:
        for start in starts:
            await transact(partial(commit, start))
    except BaseException:
        if len(starts) > 1:
            await asyncio.gather(transact(clear), return_exceptions=True)
        raise
    return updated
