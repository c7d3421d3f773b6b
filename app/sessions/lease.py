"""A chat's lock: a lease on its row, timed by the database's clock.

A chat is idle, reserved for a run that waits for a worker, held under a lease, or reserved for a parked
run, which gets no worker until it is woken. Every write of a run checks the lease in its own transaction,
so a process that froze past it can write nothing more.
"""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from ..core.events import Entry
from ..core.text import new_id
from ..storage import tables
from ..storage.database import Database
from . import chats, log, runs
from .chats import Chat
from .runs import Run

_CHATS = tables.chats
_PARKED = _CHATS.c.lease_until == tables.PARKED


class LeaseLost(Exception):
    """Another process has taken the run over. This one must stop and write nothing more."""


@dataclass(slots=True)
class Lease:
    """A run that has the lock, with what it has logged so far."""

    chat: Chat
    run: Run
    token: str
    entries: list[Entry]
    last_seq: int
    taken_over: bool = False


class Leases:
    """Takes, renews and frees the locks of chats. Every method runs inside the caller's transaction."""

    def __init__(self, db: Database, lease_seconds: float) -> None:
        self.db = db
        self.lease_seconds = lease_seconds
        self._until = db.now + lease_seconds
        by_id = sa.update(_CHATS).where(_CHATS.c.id == sa.bindparam("chat"))
        held = by_id.where(_CHATS.c.lease == sa.bindparam("held"))
        self._set = by_id
        self._take = by_id.values(lease_until=self._until)
        self._renew = held.values(lease_until=self._until)
        busy = sa.and_(_CHATS.c.owner == sa.bindparam("user"), _CHATS.c.lease_until < tables.PARKED)
        self._running = sa.select(sa.func.count()).select_from(_CHATS).where(busy)

    def take(self, connection: sa.Connection, chat: Chat, run: Run) -> Lease:
        """Starts `run` at once, in a chat whose row the caller has locked."""
        chats.require_idle(chat)
        last_seq = log.last_seq(connection, chat.id)
        run.status, run.first_seq = "running", last_seq + 1
        runs.insert(connection, chat, run)
        chat.run_id, token = run.id, new_id("lease")
        values = {"run_id": run.id, "lease": token, "run_count": chat.run_count, "updated_at": time.time()}
        connection.execute(self._take, {"chat": chat.id, **values})
        return Lease(chat, run, token, [], last_seq)

    def enqueue(self, connection: sa.Connection, run: Run) -> bool:
        """Queues `run` behind whatever its chat is doing, and returns whether the chat was idle.

        After the commit, hand the run's ID to a worker.
        """
        chat = chats.get(connection, run.chat_id, None, lock=True)
        runs.insert(connection, chat, run)
        values = {"chat": chat.id, "run_count": chat.run_count, "updated_at": time.time()}
        if chat.run_id is None:
            connection.execute(self._take, values | {"run_id": run.id})
        else:
            connection.execute(self._set, values)
        return chat.run_id is None

    def claim(self, connection: sa.Connection, run_id: str) -> Lease | None:
        """Takes the lock for a queued run. None if it is not its turn, or another worker was quicker."""
        run = runs.get(connection, run_id)
        if run is None:
            return None
        token = new_id("lease")
        reserved = sa.update(_CHATS).where(
            _CHATS.c.id == run.chat_id, _CHATS.c.run_id == run_id, _CHATS.c.lease.is_(None)
        )
        row = connection.execute(
            reserved.values(lease=token, lease_until=self._until).returning(_CHATS)
        ).first()
        if row is None:
            return None
        run = runs.get(connection, run_id) or run  # as it is now that the chat's row is ours
        chat, last_seq = chats.from_row(row), log.last_seq(connection, run.chat_id)
        if run.first_seq is not None:
            # Readers may have seen one text entry that was never stored. Its position is not used again.
            entries = log.read_run(connection, chat.id, run_id, run.first_seq)
            return Lease(chat, run, token, entries, last_seq + 1, taken_over=True)
        run.status, run.first_seq = "running", last_seq + 1
        started = sa.update(tables.runs).where(tables.runs.c.id == run_id)
        connection.execute(started.values(status=run.status, first_seq=run.first_seq))
        return Lease(chat, run, token, [], last_seq)

    def renew(self, connection: sa.Connection, lease: Lease, **values: Any) -> None:
        """Extends the lease and sets any other columns of the chat, or raises `LeaseLost`."""
        if not connection.execute(
            self._renew, {"chat": lease.chat.id, "held": lease.token, **values}
        ).rowcount:
            raise LeaseLost

    def renew_all(self, connection: sa.Connection, leases: list[Lease]) -> tuple[set[str], set[str]]:
        """Returns the leases that were renewed, and those that are lost.

        A row that someone has locked is neither: waiting for it, if a frozen replica has it, would cost
        every other run of this process its lease.
        """
        ours = sa.and_(
            _CHATS.c.id.in_([h.chat.id for h in leases]), _CHATS.c.lease.in_([h.token for h in leases])
        )
        free = sa.select(_CHATS.c.id).where(ours).with_for_update(skip_locked=True).correlate(None)
        renewal = sa.update(_CHATS).where(_CHATS.c.id.in_(free)).values(lease_until=self._until)
        renewed = set(connection.scalars(renewal.returning(_CHATS.c.lease)))
        lost = {lease.token for lease in leases} - renewed
        if lost:
            lost -= set(connection.scalars(sa.select(_CHATS.c.lease).where(ours)))
        return renewed, lost

    def release(self, connection: sa.Connection, lease: Lease) -> str | None:
        """Frees the lock, after `renew`. Returns the queued run that the chat is now reserved for."""
        following = runs.next_queued(connection, lease.chat.id)
        if following:
            connection.execute(self._take, {"chat": lease.chat.id, "run_id": following.id, "lease": None})
            return following.id
        connection.execute(
            self._set, {"chat": lease.chat.id, "run_id": None, "lease": None, "lease_until": None}
        )
        return None

    def hand_over(self, connection: sa.Connection, lease: Lease, *, park: bool = False) -> None:
        """Gives up the lease, after `renew`. The run stays unfinished, for the next sweep or for `wake`."""
        until = tables.PARKED if park else 0
        connection.execute(self._set, {"chat": lease.chat.id, "lease": None, "lease_until": until})

    def parked(self, connection: sa.Connection, may_go_on: Mapping[str, sa.ColumnElement[bool]]) -> list[str]:
        """Returns the chats whose parked run is cancelled, or meets the condition for its kind."""
        run = tables.runs.c
        due = sa.or_(run.cancel, *(sa.and_(run.kind == kind, ready) for kind, ready in may_go_on.items()))
        query = sa.select(_CHATS.c.id).join(tables.runs, run.id == _CHATS.c.run_id)
        return list(connection.scalars(query.where(_PARKED, due)))

    def wake(self, connection: sa.Connection, chat_ids: list[str]) -> list[str]:
        """Makes the parked runs of these chats wait for a worker, as queued ones do. Returns the runs."""
        free = sa.select(_CHATS.c.id).where(_CHATS.c.id.in_(chat_ids), _PARKED)
        free = free.with_for_update(skip_locked=True).correlate(None)
        waking = sa.update(_CHATS).where(_CHATS.c.id.in_(free)).values(lease_until=self._until)
        return list(connection.scalars(waking.returning(_CHATS.c.run_id)))

    def expire(
        self, connection: sa.Connection, *only: sa.ColumnElement[bool], alive: Collection[str] = ()
    ) -> list[str]:
        """Revokes the leases that ran out, but not those in `alive`. Returns the runs that need a worker."""
        late = (
            sa.select(_CHATS.c.id, _CHATS.c.lease)
            .where(_CHATS.c.lease_until < self.db.now, *only)
            .with_for_update(skip_locked=True)
        )
        ids = [chat_id for chat_id, token in connection.execute(late) if token not in alive]
        if not ids:
            return []
        revoke = sa.update(_CHATS).where(_CHATS.c.id.in_(ids)).values(lease=None, lease_until=self._until)
        return list(connection.scalars(revoke.returning(_CHATS.c.run_id)))

    def count_running(self, connection: sa.Connection, user: str) -> int:
        self.db.serialize_on(connection, f"running:{user}")
        return connection.scalar(self._running, {"user": user}) or 0
