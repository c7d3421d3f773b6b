"""Remembers what each schedule has told, and works out what is new.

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
    is_new: bool
    repeats: set[str] = field(default_factory=set)
    """The earlier sets that it repeats, unless they have expired."""


class Memory:
    """Compares within the transaction that it was read in, and stores nothing until `save`."""

    def __init__(self, connection: sa.Connection, schedule_id: str) -> None:
        self._connection = connection
        self._schedule_id = schedule_id
        query = sa.select(_ROW.subject, _ROW.told).where(_ROW.schedule_id == schedule_id)
        rows = connection.execute(query)
        self._told: dict[str, Any] = {row.subject: row.told for row in rows}
        self._changed: dict[str, Any] = {}

    def findings(self, diagnosis: Diagnosis) -> ChannelNews:
        subject = _subject_of(diagnosis)
        before = self._told.get(subject, {})
        standing = _standing(before, diagnosis)
        self._keep(subject, standing | {each.id: each.check for each in diagnosis.findings})
        new = [each for each in diagnosis.findings if each.id not in before]
        return ChannelNews(diagnosis, new, len(before) - len(standing))

    def proposal(self, whole: Whole | None, unread: Collection[str]) -> ProposalNews:
        """A proposal is new if it has a write that the last one lacked. An `unread` channel keeps its own."""
        writes = _writes_of(self._connection, whole) if whole else {}
        parts = {part.channel: part for part in whole.parts} if whole else {}
        unread = {*unread, *(channel for channel, part in parts.items() if part.left_out == "unread")}
        earlier = {s.removeprefix(_WRITES): told for s, told in self._told.items() if s.startswith(_WRITES)}
        # A write that was approved and is called for again has come back.
        theirs = sets.c.id.in_([told["part"] for told in earlier.values()]), sets.c.approver.is_(None)
        unapproved = ledger.find(self._connection, *theirs)
        known = {part.channel: set(earlier[part.channel]["writes"]) for part in unapproved}
        for channel in earlier.keys() - writes.keys() - unread:
            self._keep(_WRITES + channel, None)
        for channel, own in writes.items():
            kept = own | known.get(channel, set()) if channel in unread else own
            self._keep(_WRITES + channel, {"part": parts[channel].id, "writes": sorted(kept)})
        if any(own - known.get(channel, set()) for channel, own in writes.items()):
            return ProposalNews(is_new=True)
        repeated = (part for part in unapproved if part.status != "expired" and part.channel in writes)
        return ProposalNews(is_new=False, repeats={part.whole_id for part in repeated})

    def result(self, result: Result) -> tuple[bool, int | None]:
        """Returns whether the result is news, and how many rows the one before it had."""
        before = self._told.get(_RESULT)
        self._keep(_RESULT, {"digest": result.digest, "rows": result.rows})
        return (before["digest"] != result.digest, before["rows"]) if before else (result.rows > 0, None)

    def save(self, connection: sa.Connection) -> None:
        own = sa.delete(schedule_memory).where(_ROW.schedule_id == self._schedule_id)
        connection.execute(own.where(_ROW.subject.in_(self._changed)))
        kept = ((subject, told) for subject, told in self._changed.items() if told)
        if rows := [{"schedule_id": self._schedule_id, "subject": s, "told": told} for s, told in kept]:
            connection.execute(sa.insert(schedule_memory), rows)

    def _keep(self, subject: str, told: Any) -> None:
        if (told or None) != self._told.get(subject):
            self._changed[subject] = told


def forget_fixed(connection: sa.Connection, diagnoses: Iterable[Diagnosis]) -> None:
    """Makes every schedule forget what these diagnoses no longer find, so that it is told if it returns."""
    by_subject = {_subject_of(each): each for each in diagnoses}
    query = sa.select(schedule_memory).where(_ROW.subject.in_(by_subject))
    # A row is locked by a run that is saving a diagnosis of its own.
    for row in connection.execute(query.with_for_update(skip_locked=True)).all():
        own = sa.update(schedule_memory).filter_by(schedule_id=row.schedule_id, subject=row.subject)
        connection.execute(own.values(told=_standing(row.told, by_subject[row.subject])))


def _writes_of(connection: sa.Connection, whole: Whole) -> dict[str, set[str]]:
    """Returns, by channel, a digest of each write that is the same whenever that write is proposed."""
    found: dict[str, set[str]] = {}
    for part in whole.included:
        for item in ledger.read(connection, part, status="pending"):
            write = json.dumps([item.method, item.path, item.wanted.query, item.body], sort_keys=True)
            # The placeholder for a new record's ID holds the ID of its change set.
            write = write.replace(part.id.removeprefix("chg_"), "")
            found.setdefault(part.channel, set()).add(hashlib.sha256(write.encode()).hexdigest()[:12])
    return found


def _subject_of(diagnosis: Diagnosis) -> str:
    return f"findings:{diagnosis.environment}:{diagnosis.channel}"


def _standing(told: dict[str, str], diagnosis: Diagnosis) -> dict[str, str]:
    """Returns the check of each told finding, by ID, that the diagnosis finds or was unable to look for."""
    if not all(each.complete for each in diagnosis.resources):
        return told
    found, skipped = {each.id for each in diagnosis.findings}, {each.check for each in diagnosis.skipped}
    return {key: check for key, check in told.items() if key in found or check in skipped}
