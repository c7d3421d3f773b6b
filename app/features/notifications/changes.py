"""Notifies of a change set that waits for a second approver, and of a long apply that ended badly.

A set's title and its reasons may quote records, so a notification has only counts.
"""

import time

import sqlalchemy as sa

from ...changes import access, ledger
from ...changes import wording as change_wording
from ...changes.model import STOPPED
from ...changes.parts import whole as wholes
from ...changes.parts.whole import Whole
from ...core.phrases import Phrase
from ...packs.pack import Pack
from ...sessions.journal import Journal
from ...storage.ledger_tables import change_sets as sets
from ...storage.tables import notifications, runs
from . import wording
from .outbox import Notification

LONG_SECONDS = 10
LONG_WRITES = 100
_WAITING = "waiting:"


def newly_waiting(connection: sa.Connection, pack: Pack) -> list[Notification]:
    """Returns a notification for each set that waits for a second approver and has had none.

    Asking the ledger covers every way in which a set comes to wait: a run, even one whose process died, an
    undo, or a revision. A set whose run goes on may still grow, so it is left for later.
    """
    told = sa.exists().where(notifications.c.id == _WAITING + sa.func.coalesce(sets.c.part_of, sets.c.id))
    growing = sa.exists().where(runs.c.id == sets.c.run_id, runs.c.status == "running")
    guarded = [name for name in pack.config.environments if access.needs_second_approver(pack, name)]
    untold = sets.c.environment.in_(guarded), ledger.is_open(), ~told, ~growing, ledger.HAS_PENDING
    return [_waiting(whole) for whole in reversed(wholes.find(connection, *untold))]


def is_outdated(connection: sa.Connection, notification: Notification) -> bool:
    """Whether it asks for the approval of a set that no longer waits."""
    if not notification.id.startswith(_WAITING):
        return False
    parts = sa.or_(sets.c.id == notification.change_id, sets.c.part_of == notification.change_id)
    return not connection.scalar(sa.select(sa.exists().where(parts, ledger.is_open())))


def inherit(connection: sa.Connection, earlier_id: str, whole: Whole) -> None:
    """Gives a set the notification of the earlier set that it repeats, so that approvers are asked once."""
    values = {"id": _WAITING + whole.id, "change_id": whole.id, "chat_id": whole.first.chat_id}
    connection.execute(
        sa.update(notifications).where(notifications.c.id == _WAITING + earlier_id).values(values)
    )


def _waiting(whole: Whole) -> Notification:
    proposer = wording.person(whole.first.proposer)
    heading = Phrase(
        f"A proposal by {proposer} waits for a second approver.",
        f"{proposer} 님의 변경안이 다른 사람의 승인을 기다립니다.",
    )
    lines = [heading, _place(whole), change_wording.to_do(whole.tally)]
    return Notification(_WAITING + whole.id, whole.first.chat_id, lines, whole.id)


def ended_badly(connection: sa.Connection, journal: Journal) -> Notification | None:
    """Returns the notification for an apply that is ending unfinished, unless its user is surely watching."""
    run = journal.run
    whole = wholes.load(connection, run.input["change"])
    if whole is None or whole.first.apply_run != run.id or whole.status not in ("partial", "applying"):
        return None
    tally, pause = whole.tally, whole.change.pause
    if pause and pause.code == STOPPED.code and not tally.count("unknown", "sending"):
        return None
    began = connection.execute(sa.select(runs.c.created_at).where(runs.c.id == run.id)).scalar_one()
    is_long = time.time() - began >= LONG_SECONDS or sum(tally.actions.values()) >= LONG_WRITES
    # Nobody need be watching a run that outlived its process, or that a colleague began.
    if not (is_long or journal.lease.taken_over or whole.first.approver != whole.first.proposer):
        return None
    proposer = wording.person(whole.first.proposer)
    heading = Phrase(
        f"A change set by {proposer} was not fully applied.",
        f"{proposer} 님의 변경안이 모두 적용되지는 못했습니다.",
    )
    lines = [heading, _place(whole), change_wording.counted(tally.counts)]
    # The person who must take up an agent's set cannot open the agent's chat.
    change_id = whole.id if whole.first.principal.is_agent else None
    return Notification(f"apply:{run.id}", run.chat_id, lines, change_id)


def _place(whole: Whole) -> Phrase:
    """Names the channels that have something left to do."""
    parts = [part for part in whole.included if whole.tallies[part.id].unfinished]
    return wording.place(whole.first.environment, {part.channel: part.channel_name for part in parts})
