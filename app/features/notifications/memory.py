"""Remembers what each schedule has told, and works out what is new. It runs in the caller's transaction.

A schedule has one row for each subject: a channel's findings, a channel's proposed writes, or its query's
result. A row holds IDs and digests, and nothing of a record.
"""

import hashlib
import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from ...changes import ledger
from ...changes.parts.whole import Whole
from ...storage.ledger_tables import change_sets as sets
from ...storage.tables import schedule_memory
from ..diagnose.report import Diagnosis, ReportedFinding
from .sightings import Result

_ROW = schedule_memory.c
_WRITES = "writes:"
_RESULT = "result"


@dataclass(frozen=True)
class ChannelNews:
    diagnosis: Diagnosis
    new: list[ReportedFinding]
    fixed: int


@dataclass(frozen=True)
class ProposalNews:
    new_writes: int = 0
    repeats: set[str] = field(default_factory=set)
    """The earlier sets that it repeats, unless they have expired."""


class Memory:
    def __init__(self, connection: sa.Connection, schedule_id: str) -> None:
        self._connection = connection
        self._schedule_id = schedule_id
        query = sa.select(_ROW.subject, _ROW.told).where(_ROW.schedule_id == schedule_id)
        rows = connection.execute(query.order_by(_ROW.subject).with_for_update())
        self._told: dict[str, Any] = {row.subject: row.told for row in rows}

    def findings(self, diagnosis: Diagnosis) -> ChannelNews:
        subject = _subject_of(diagnosis)
        before = self._told.get(subject, {})
        standing = _standing(before, diagnosis)
        self._keep(subject, standing | {each.id: each.check for each in diagnosis.findings})
        new = [each for each in diagnosis.findings if each.id not in before]
        return ChannelNews(diagnosis, new, len(before) - len(standing))

    def proposal(
        self, whole: Whole | None, writes: dict[str, list[str]], unread: Collection[str]
    ) -> ProposalNews:
        """Compares a run's `writes`, by channel, with those before. An `unread` channel keeps its own."""
        earlier = {
            name.removeprefix(_WRITES): t for name, t in self._told.items() if name.startswith(_WRITES)
        }
        ids = {told["part"] for told in earlier.values()}
        # Writes that were approved and are called for again have come back.
        unapproved = (
            ledger.find(self._connection, sets.c.id.in_(ids), sets.c.approver.is_(None)) if ids else []
        )
        known = {part.channel: set(earlier[part.channel]["writes"]) for part in unapproved}
        for channel in earlier.keys() - writes.keys() - set(unread):
            self._keep(_WRITES + channel, None)
        for channel, own in writes.items():
            assert whole
            kept = known.get(channel, ()) if channel in unread else ()
            self._keep(
                _WRITES + channel, {"part": whole.part_in(channel).id, "writes": sorted({*own, *kept})}
            )
        new = sum(each not in known.get(channel, ()) for channel, own in writes.items() for each in own)
        repeated = {
            part.whole_id for part in unapproved if part.status != "expired" and part.channel in writes
        }
        return ProposalNews(new, set() if new else repeated)

    def result(self, result: Result) -> tuple[bool, int | None]:
        """Returns whether the result is news, and how many rows the one before it had."""
        before = self._told.get(_RESULT)
        self._keep(_RESULT, {"digest": result.digest, "rows": result.rows})
        return (before["digest"] != result.digest, before["rows"]) if before else (result.rows > 0, None)

    def _keep(self, subject: str, told: Any) -> None:
        if (told or None) == self._told.get(subject):
            return
        key = {"schedule_id": self._schedule_id, "subject": subject}
        self._connection.execute(sa.delete(schedule_memory).filter_by(**key))
        if told:
            self._connection.execute(sa.insert(schedule_memory).values(told=told, **key))


def forget_fixed(connection: sa.Connection, diagnoses: Iterable[Diagnosis]) -> None:
    """Makes every schedule forget what these diagnoses no longer find, so that it is told if it returns."""
    by_subject = {_subject_of(each): each for each in diagnoses}
    query = sa.select(schedule_memory).where(_ROW.subject.in_(by_subject))
    # A schedule that has locked its rows is about to see the same for itself.
    for row in connection.execute(query.with_for_update(skip_locked=True)).all():
        own = sa.update(schedule_memory).filter_by(schedule_id=row.schedule_id, subject=row.subject)
        connection.execute(own.values(told=_standing(row.told, by_subject[row.subject])))


def writes_of(connection: sa.Connection, whole: Whole) -> dict[str, list[str]]:
    """Returns, by channel, a digest of each write that is the same whenever that write is proposed."""
    found: dict[str, list[str]] = {}
    for part in whole.included:
        for item in ledger.read(connection, part, status="pending"):
            write = json.dumps([item.method, item.path, item.wanted.query, item.body], sort_keys=True)
            # The placeholder for a new record's ID holds the ID of its change set.
            write = write.replace(part.id.removeprefix("chg_"), "")
            found.setdefault(part.channel, []).append(hashlib.sha256(write.encode()).hexdigest()[:12])
    return found


def _subject_of(diagnosis: Diagnosis) -> str:
    return f"findings:{diagnosis.environment}:{diagnosis.channel}"


def _standing(told: dict[str, str], diagnosis: Diagnosis) -> dict[str, str]:
    """Returns the check of each told finding, by ID, that the diagnosis finds or was unable to look for."""
    if not all(each.complete for each in diagnosis.resources):
        return told
    found, skipped = {each.id for each in diagnosis.findings}, {each.check for each in diagnosis.skipped}
    return {key: check for key, check in told.items() if key in found or check in skipped}
