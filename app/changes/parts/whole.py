"""A change set as people see it: one row of the ledger, or a row for each of its channels.

The parts share an ID, a digest and a run. Everything else about the whole is worked out from them, so the
whole and its parts cannot disagree.
"""

import hashlib
import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import sqlalchemy as sa

from ...core.errors import BadInput
from ...core.identity import Principal
from ...core.phrases import Phrase
from ...storage.ledger_tables import change_items as items
from ...storage.ledger_tables import change_sets as sets
from .. import ledger
from ..model import FIRST_PART_FAILED, ChangeSet, Item, Pause, SetStatus, Tally, UndoState

_BATCH = 2000


@dataclass
class Whole:
    """`id` is a part's own when that part is looked at alone, as in a channel's history."""

    id: str
    parts: list[ChangeSet]
    tallies: dict[str, Tally]
    """By the ID of the part."""
    starts: dict[str, int]
    """The index of each part's first item. Indexes run through the whole set."""
    undo_of: str | None

    @classmethod
    def of(
        cls,
        parts: Sequence[ChangeSet],
        tallies: Iterable[Tally],
        undo_of: str | None = None,
        *,
        alone: bool = False,
    ) -> "Whole":
        ids, first = [part.id for part in parts], parts[0]
        starts = dict(zip(ids, accumulate((part.size for part in parts), initial=0), strict=False))
        own = first.id if alone else first.whole_id
        return cls(own, list(parts), dict(zip(ids, tallies, strict=True)), starts, undo_of or first.undo_of)

    @property
    def has_parts(self) -> bool:
        return self.id != self.parts[0].id

    @property
    def covers_several(self) -> bool:
        """A set that is made in a chat with several channels has parts even while it has only one."""
        return len(self.starts) > 1

    @property
    def included(self) -> list[ChangeSet]:
        """The parts that an approval covers."""
        return [part for part in self.parts if not part.left_out]

    @property
    def first(self) -> ChangeSet:
        """The first part that is not left out. It speaks for the others in what they share."""
        return next((part for part in self.parts if not part.left_out), self.parts[0])

    @property
    def tally(self) -> Tally:
        return Tally.total(self.tallies[part.id] for part in self.parts)

    @property
    def status(self) -> SetStatus:
        if not self.has_parts:
            return self.first.status
        found = {part.status for part in self.included}
        if not found:
            return "applied" if self.first.approver else self.first.status
        if "undone" in found and all(map(self._is_taken_back, self.included)):
            return "undone"
        order: tuple[SetStatus, ...] = ("proposed", "expired", "rejected", "applying", "partial")
        return next((status for status in order if status in found), "applied")

    @property
    def change(self) -> ChangeSet:
        """The set as one row would describe it. Only its parts are ever saved."""
        if not self.has_parts:
            return self.first
        status, included = self.status, self.included
        unfinished = [part for part in included if part.status == "partial"] or included
        undo = UndoState(
            bool(included) and all(part.undo.closed for part in unfinished),
            sum(part.undo.undone for part in included),
            sum(part.undo.taken for part in included),
        )
        resources = {part.resource for part in self.parts if part.size}
        applying = [part for part in included if part.status == "applying"]
        return replace(
            # While it applies, it waits as the first of its unfinished parts does.
            next((part for part in applying if part.turn is not None), next(iter(applying), self.first)),
            id=self.id,
            channel=self.first.channel,
            channel_name=self.first.channel_name,
            status=status,
            size=sum(part.size for part in self.parts),
            resource=resources.pop() if len(resources) == 1 else None,
            pause=self._pause() if status == "partial" else None,
            undo=undo,
            undo_of=self.undo_of,
        )

    def seen_by(self, reader: Principal) -> "Whole":
        """Drops the parts that are left out and that `reader` has no grant for."""
        seen = [part for part in self.parts if not part.left_out or reader.may_reach(part.channel)]
        return replace(self, parts=seen or self.parts[:1])

    def is_within_reach(self, reader: Principal) -> bool:
        return all(reader.may_reach(part.channel) for part in self.seen_by(reader).parts)

    def part_in(self, channel: str) -> ChangeSet:
        if part := next((part for part in self.parts if part.channel == channel), None):
            return part
        detail = Phrase(
            f"This change set does not cover channel {channel[:80]}.",
            f"이 변경안에는 {channel[:80]} 채널이 없습니다.",
        )
        raise BadInput("no_such_part", detail)

    def split(self, indexes: Iterable[int]) -> dict[str, list[int]]:
        """Returns the items' positions in their parts, by part. The last takes any index past the end."""
        starts, found = [self.starts[part.id] for part in self.parts], defaultdict(list)
        for index in indexes:
            at = max(bisect_right(starts, index) - 1, 0)
            found[self.parts[at].id].append(index - starts[at])
        return dict(found)

    def numbered(self, part: ChangeSet, own: Iterable[Item]) -> list[Item]:
        """Gives a part's items the indexes that they have in the whole."""
        start = self.starts[part.id]
        return [replace(item, index=item.index + start) for item in own] if start else list(own)

    def read(
        self, connection: sa.Connection, indexes: Collection[int]
    ) -> Iterator[tuple[ChangeSet, list[Item]]]:
        """Yields each part that has some of the items, with those items as the part numbers them."""
        positions = self.split(indexes)
        for part in self.parts:
            if part.id in positions:
                yield part, ledger.read(connection, part, ledger.at(positions[part.id]))

    def every(self, connection: sa.Connection) -> Iterator[Item]:
        for part in self.parts:
            for after in range(-1, part.size - 1, _BATCH):
                yield from self.numbered(part, ledger.read(connection, part, after=after, limit=_BATCH))

    def indexes(
        self, connection: sa.Connection, part: ChangeSet, *where: sa.ColumnElement[bool]
    ) -> list[int]:
        query = sa.select(items.c.position).where(ledger.of(part), *where).order_by(items.c.position)
        return [self.starts[part.id] + position for position in connection.scalars(query)]

    def recount(self, connection: sa.Connection) -> None:
        self.tallies = ledger.tallies(connection, self.parts)

    def _is_taken_back(self, part: ChangeSet) -> bool:
        wrote = self.tallies[part.id].count("done", "sending", "unknown")
        return part.status == "undone" or (not wrote and (part.undo.closed or part.status == "applied"))

    def _pause(self) -> Pause | None:
        pauses = [part.pause for part in self.included if part.pause]
        held = (each for each in pauses if each.code == FIRST_PART_FAILED.code)
        return next(held, next(iter(pauses), None))


def load(connection: sa.Connection, change_id: str, *, lock: bool = False) -> Whole | None:
    """Returns the set with that ID, or the part with that ID alone. Lock the chat's row first."""
    ours = sa.or_(sets.c.id == change_id, sets.c.part_of == change_id)
    if lock:
        connection.execute(sa.select(sets.c.id).where(ours).order_by(sets.c.place).with_for_update()).all()
    parts = ledger.find(connection, ours)
    return _whole(connection, parts, alone=parts[0].id == change_id) if parts else None


def lock_parts(connection: sa.Connection, part_ids: Collection[str]) -> None:
    """Locks some parts of one set, in the order in which `load` does."""
    if part_ids:
        query = sa.select(sets.c.id).where(sets.c.id.in_(part_ids)).order_by(sets.c.place)
        connection.execute(query.with_for_update()).all()


def find(connection: sa.Connection, *where: sa.ColumnElement[bool], limit: int | None = None) -> list[Whole]:
    """Returns the sets that have a matching part, the newest first, each of them once."""
    whole_id = sa.func.coalesce(sets.c.part_of, sets.c.id)
    newest = (
        sa.select(whole_id).where(*where).group_by(whole_id).order_by(sa.func.max(sets.c.created_at).desc())
    )
    found = (load(connection, each) for each in connection.scalars(newest.limit(limit)).all())
    return [whole for whole in found if whole]


def _whole(connection: sa.Connection, parts: list[ChangeSet], *, alone: bool) -> Whole:
    parts.sort(key=lambda part: part.place)
    undo_of = None
    if not alone and parts[0].undo_of:
        undo_of = connection.scalar(sa.select(sets.c.part_of).where(sets.c.id == parts[0].undo_of))
    return Whole.of(parts, ledger.tallies(connection, parts).values(), undo_of, alone=alone)


def seal(parts: Sequence[ChangeSet], before: str) -> None:
    """Gives the parts of a set one digest, after those that changed got a digest of their own items.

    It covers the digest `before`, and so the parts that did not change.
    """
    if parts[0].part_of:
        covered = [before, *([each.id, each.channel, each.digest, each.left_out] for each in parts)]
        digest = hashlib.sha256(json.dumps(covered).encode()).hexdigest()
        for part in parts:
            part.digest = digest
