"""Keeps what a proposal was under its earlier digests, so that an approver can see what changed since."""

from collections.abc import Collection, Iterable

import sqlalchemy as sa

from ..core.errors import BadInput
from ..core.phrases import Phrase
from ..storage.ledger_tables import change_items as items
from ..storage.ledger_tables import revised_items as revised
from .model import ChangeSet, Item

_KEPT = ("change_id", "position", "status", "action", "plan")
_KEEP = sa.insert(revised).from_select(
    [*_KEPT, "version"],
    sa.select(*(items.c[name] for name in _KEPT), sa.bindparam("number", type_=sa.Integer)).where(
        items.c.change_id == sa.bindparam("change"), items.c.position == sa.bindparam("at")
    ),
)


def keep(connection: sa.Connection, change: ChangeSet, indexes: Iterable[int]) -> None:
    """Copies the items that a revision is about to replace, and counts the revision on `change`."""
    if rows := [{"change": change.id, "at": index, "number": len(change.versions)} for index in indexes]:
        connection.execute(_KEEP, rows)
    change.versions = [*change.versions, (change.digest, change.size)]
    change.revision += 1


class Since:
    """Compares a change set with what it was under `digest`."""

    def __init__(self, change: ChangeSet, digest: str) -> None:
        versions = {each: (number, size) for number, (each, size) in enumerate(change.versions)}
        versions[change.digest] = len(change.versions), change.size
        if digest not in versions:
            detail = Phrase("This change set never had that digest.", "이 변경안에 없었던 다이제스트입니다.")
            raise BadInput("unknown_digest", detail)
        version, self._size = versions[digest]
        later = revised.alias("later")
        first = sa.select(sa.func.min(later.c.version)).where(
            later.c.change_id == revised.c.change_id,
            later.c.position == revised.c.position,
            later.c.version >= version,
        )
        self._then = sa.and_(
            revised.c.change_id == change.id,
            revised.c.position < self._size,
            revised.c.version == first.correlate(revised).scalar_subquery(),
        )

    @property
    def changed(self) -> sa.ColumnElement[bool]:
        """Whether an item is new, or differs from what it was."""
        differs = sa.or_(revised.c.status != items.c.status, revised.c.plan != items.c.plan)
        was_other = sa.exists().where(self._then, revised.c.position == items.c.position, differs)
        return sa.or_(items.c.position >= self._size, was_other)

    def items(self, connection: sa.Connection, indexes: Collection[int]) -> dict[int, Item]:
        """Returns what those of the items that were revised had been."""
        rows = connection.execute(sa.select(revised).where(self._then, revised.c.position.in_(indexes)))
        return {r.position: Item.load(r.position, r.plan, status=r.status, action=r.action) for r in rows}
