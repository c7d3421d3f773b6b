"""The rows of change sets and their items. Every function runs inside the caller's transaction."""

import time
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from ..core.calls import Record
from ..core.identity import Caller, Principal
from ..core.phrases import Phrase, dump_phrase, load_phrase, localize
from ..storage.ledger_tables import change_items as items
from ..storage.ledger_tables import change_sets as sets
from ..storage.tables import runs
from .model import CLOSED, Basis, ChangeSet, Item, Pause, Status, Tally, UndoState, taken_by

_STATE = ("status", "action", "record_id", "result", "echo", "code", "inferred", "attempt")
_ONE_ITEM = sa.and_(items.c.change_id == sa.bindparam("change"), items.c.position == sa.bindparam("at"))
_UPDATE_ITEM = sa.update(items).where(_ONE_ITEM)
_COLUMNS = tuple(sets.c.keys())
_UPDATE_SET = sa.update(sets).where(sets.c.id == sa.bindparam("change"))
_TALLY = (
    sa.select(items.c.status, items.c.action, sa.func.count())
    .where(items.c.change_id == sa.bindparam("change"), items.c.position < sa.bindparam("size"))
    .group_by(items.c.status, items.c.action)
)
_LOST = Phrase(
    "The server stopped after the request may have been sent.",
    "요청이 전송되었을 수 있는 시점에 서버가 멈췄습니다.",
)
_BROKEN = Pause(
    "interrupted", Phrase("The run that applied it ended early.", "적용 작업이 도중에 끝났습니다.")
)

_APPROVED = ("applying", "applied", "partial")
_OTHER = sets.alias("other")


def _is_live(run_id: sa.ColumnElement[str]) -> sa.Exists:
    live = sa.exists().where(runs.c.id == run_id, runs.c.status.in_(("queued", "running")))
    return live.correlate_except(runs)


IS_AHEAD = sa.and_(
    _OTHER.c.channel == sets.c.channel,
    _OTHER.c.environment == sets.c.environment,
    _OTHER.c.status == "applying",
    _OTHER.c.turn < sets.c.turn,
    _is_live(_OTHER.c.apply_run),
)
"""Whether another set is before this one in their channel's queue."""
AHEAD = sa.select(sa.func.count()).select_from(_OTHER).where(IS_AHEAD).correlate(sets).scalar_subquery()
# An undo may be in any chat, since a colleague can propose it from the channel's history.
_IS_CLOSED = sa.or_(
    sa.exists().where(_OTHER.c.undo_of == sets.c.id, _OTHER.c.status.in_(_APPROVED)),
    sa.exists().where(
        _OTHER.c.undo_of == sets.c.undo_of,
        _OTHER.c.created_at > sets.c.created_at,
        _OTHER.c.status.in_(_APPROVED),
    ),
)
_SETS = sa.select(
    sets,
    _is_live(sets.c.apply_run).label("live"),
    sa.case((sets.c.turn.is_not(None), AHEAD), else_=0).label("ahead"),
    _IS_CLOSED.label("closed"),
).order_by(sets.c.created_at.desc())
HAS_PENDING = sa.exists().where(
    items.c.change_id == sets.c.id, items.c.status == "pending", items.c.position < sets.c.size
)


def find(
    connection: sa.Connection, *where: sa.ColumnElement[bool], limit: int | None = None
) -> list[ChangeSet]:
    """Returns the matching sets, newest first, as time, a dead run or an undo has left them."""
    found = []
    for row in connection.execute(_SETS.where(*where).limit(limit)).all():
        values = dict(zip(_COLUMNS, row, strict=False), ahead=row.ahead)
        values["bases"] = [Basis(*each) for each in row.bases]
        values["principal"] = Principal.model_validate(row.principal)
        values |= {name: list(map(load_phrase, values[name])) for name in ("notes", "cautions")}
        values["pause"] = row.pause and Pause(row.pause["code"], load_phrase(row.pause["detail"]))
        change = ChangeSet(**values)
        if change.status == "proposed" and change.expires_at <= time.time():
            change.status = "expired"
        elif change.status == "applying" and not row.live:
            change.status, change.pause = "partial", _BROKEN
        if row.closed and change.status in _APPROVED:
            _account_for_undos(connection, change)
        found.append(change)
    return found


def approved_undos(connection: sa.Connection, change: ChangeSet) -> list[ChangeSet]:
    return find(connection, sets.c.undo_of == change.id, sets.c.status.in_(_APPROVED))


def _account_for_undos(connection: sa.Connection, change: ChangeSet) -> None:
    undone = taken = 0
    for undo in approved_undos(connection, change):
        counted = tally(connection, undo)
        # What an undo of the undo has put back stands again.
        undone += counted.count("done", "unchanged") - undo.undo.undone
        taken += counted.count(*taken_by(undo))
    change.undo = UndoState(True, undone, taken)
    own = tally(connection, change)
    if undone and undone >= own.count("done", "sending", "unknown"):
        change.status, change.pause = "undone", None
    elif change.status == "partial":
        change.pause = CLOSED


def get(connection: sa.Connection, change_id: str, *, lock: bool = False) -> ChangeSet | None:
    """Returns one set. A caller that locks the chat's row too must lock that first, as a run's writes do."""
    if lock:
        connection.execute(sa.select(sets.c.id).where(sets.c.id == change_id).with_for_update())
    return next(iter(find(connection, sets.c.id == change_id)), None)


def is_open() -> sa.ColumnElement[bool]:
    return sa.and_(sets.c.status == "proposed", sets.c.expires_at > time.time())


def in_channel(caller: Caller) -> sa.ColumnElement[bool]:
    return sa.and_(sets.c.channel == caller.channel, sets.c.environment == caller.environment)


def save(connection: sa.Connection, *changes: ChangeSet, new: bool = False) -> None:
    rows = []
    for change in changes:
        values = {name: getattr(change, name) for name in _COLUMNS}
        values["principal"] = change.principal.model_dump(mode="json")
        values |= {name: list(map(dump_phrase, values[name])) for name in ("notes", "cautions")}
        values["pause"] = change.pause and {
            "code": change.pause.code,
            "detail": dump_phrase(change.pause.detail),
        }
        if not new:
            values["change"] = values.pop("id")
        rows.append(values)
    if rows:
        connection.execute(sa.insert(sets) if new else _UPDATE_SET, rows)


def reject_open(connection: sa.Connection, *where: sa.ColumnElement[bool]) -> int:
    return connection.execute(sa.update(sets).where(is_open(), *where).values(status="rejected")).rowcount


def of(change: ChangeSet) -> sa.ColumnElement[bool]:
    return sa.and_(items.c.change_id == change.id, items.c.position < change.size)


def tally(connection: sa.Connection, change: ChangeSet) -> Tally:
    result = Tally()
    for row in connection.execute(_TALLY, {"change": change.id, "size": change.size}):
        result.add(*row)
    return result


def tallies(connection: sa.Connection, changes: Sequence[ChangeSet]) -> dict[str, Tally]:
    """Returns the tally of each stored set, by ID and in their order."""
    if not changes[1:]:
        return {change.id: tally(connection, change) for change in changes}
    found = {change.id: Tally() for change in changes}
    groups = (items.c.change_id, items.c.status, items.c.action)
    query = sa.select(*groups, sa.func.count()).join(sets, sets.c.id == items.c.change_id)
    query = query.where(sets.c.id.in_(found), items.c.position < sets.c.size).group_by(*groups)
    for change_id, status, action, number in connection.execute(query):
        found[change_id].add(status, action, number)
    return found


def read(
    connection: sa.Connection,
    change: ChangeSet,
    *where: sa.ColumnElement[bool],
    status: Status | None = None,
    after: int = -1,
    offset: int = 0,
    limit: int | None = None,
) -> list[Item]:
    query = sa.select(items).where(of(change), items.c.position > after, *where)
    if status:
        query = query.where(items.c.status == status)
    rows = connection.execute(query.order_by(items.c.position).offset(offset).limit(limit))
    return [_item(row) for row in rows]


def _item(row: sa.Row[Any]) -> Item:
    reason = Phrase(row.reason, row.reason_ko) if row.reason_ko else row.reason
    return Item.load(row.position, row.plan, reason=reason, **{name: getattr(row, name) for name in _STATE})


def _reason(text: str | None) -> Record:
    return {"reason": text and str(text), "reason_ko": text and localize(text, "ko")}


def at(indexes: Collection[int]) -> sa.ColumnElement[bool]:
    return items.c.position.in_(indexes)


def add(connection: sa.Connection, planned: Iterable[tuple[str, Item, str]]) -> None:
    """Stores items, each given with the ID of its set and with its plan."""
    rows = [
        {"change_id": change_id, "position": item.index, "resource": item.resource, "plan": plan}
        | {name: getattr(item, name) for name in ("status", "action", "record_id", "code")}
        | _reason(item.reason)
        for change_id, item, plan in planned
    ]
    if rows:
        connection.execute(sa.insert(items), rows)


def count(connection: sa.Connection, change: ChangeSet, *where: sa.ColumnElement[bool]) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(items).where(of(change), *where)) or 0


def drop_from(connection: sa.Connection, change_id: str, index: int) -> None:
    connection.execute(sa.delete(items).where(items.c.change_id == change_id, items.c.position >= index))


def state_of(change_id: str, item: Item, *, replan: bool = False) -> Record:
    """Copies an item's state for `store`, since the item may move on before the commit."""
    state = {"change": change_id, "at": item.index} | {name: getattr(item, name) for name in _STATE}
    return state | _reason(item.reason) | ({"plan": item.plan()} if replan else {})


def store(connection: sa.Connection, states: Sequence[Record]) -> None:
    for replanned in (False, True):
        if rows := [state for state in states if ("plan" in state) == replanned]:
            connection.execute(_UPDATE_ITEM, rows)


def move(connection: sa.Connection, change: ChangeSet, *where: sa.ColumnElement[bool], **values: Any) -> int:
    """Updates the matching items, and returns how many there were."""
    values |= _reason(values["reason"]) if "reason" in values else {}
    return connection.execute(sa.update(items).where(of(change), *where).values(**values)).rowcount


def give_up_on_sending(connection: sa.Connection, change: ChangeSet) -> list[Item]:
    """Marks the items that were being sent as unknown, once no process waits for their replies."""
    lost = read(connection, change, status="sending")
    move(connection, change, items.c.status == "sending", status="unknown", code="no_answer", reason=_LOST)
    return lost


def created(connection: sa.Connection, caller: Caller, resource: str) -> set[str]:
    """Returns the IDs of the records that some item is known to have made."""
    query = sa.select(items.c.record_id).join(sets, sets.c.id == items.c.change_id)
    made = (items.c.resource == resource, items.c.action == "create", items.c.status == "done")
    return set(connection.scalars(query.where(in_channel(caller), *made)))
