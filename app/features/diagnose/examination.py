"""Runs every check of a pack over what was read, claiming no more than that can show."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from typing import get_args

from ...core.calls import Record
from ...core.phrases import Language, Phrase, joined
from ...packs.checks import Finding, Fix, Resources, Severity, Text, say
from ...packs.hooks import CodeCheck, Validator
from ...packs.pack import Pack
from ...records.listing import Listing
from ...records.shape import shape_of
from ...records.values import at
from ..replies import shorten
from .report import ProposedFix, ReportedFinding, ResourceSummary, Skipped

log = logging.getLogger(__name__)

_EXAMPLES = 5


class Examination:
    def __init__(self, pack: Pack, listings: Mapping[str, Listing], language: Language) -> None:
        self._pack = pack
        self._listings = listings
        self._language = language
        self._seen: Counter[str] = Counter()
        self._inactive: set[tuple[str | None, str]] = set()
        self.summaries: list[ResourceSummary] = []
        self.skipped: list[Skipped] = []
        self.findings: list[ReportedFinding] = []

    def run(self) -> None:
        for check in self._pack.checks:
            needs = tuple(check.needed(self._pack.config.resources))
            self._run(CodeCheck(check.id, needs, check.run))
        for code in self._pack.hooks.checks:
            self._run(code)
        for resource, validators in self._pack.hooks.validators.items():
            for validator in validators:
                needs = tuple(dict.fromkeys((resource, *validator.needs)))
                self._run(CodeCheck(validator.id, needs, partial(self._invalid, resource, validator)))
        self.findings.sort(key=lambda finding: get_args(Severity).index(finding.severity))
        self.summaries = [self._summary(name, listing) for name, listing in self._listings.items()]

    def _run(self, check: CodeCheck) -> None:
        if unread := ", ".join(name for name in check.needs if name not in self._listings):
            self._skip(
                check,
                Phrase(f"needs {unread}, which could not be read", f"읽지 못한 항목이 필요합니다: {unread}"),
            )
            return
        cut_off = [name for name in check.needs if not self._listings[name].complete]
        doubted = False
        try:
            for finding in check.run({name: self._value(name) for name in check.needs}):
                resource = finding.resource or next(iter(check.needs), None)
                # Part of a list can show that one of its records is wrong, but never that one is missing.
                if cut_off and (finding.record is None or cut_off != [resource]):
                    doubted = True
                    continue
                self.findings.append(self._reported(check.id, resource, finding))
                if finding.inactive and resource and finding.record is not None:
                    self._inactive.add((resource, self._identity(resource, finding.record)))
        except Exception as error:
            log.warning("The check %s failed", check.id, exc_info=True)
            cause = shorten(f"{type(error).__name__}: {error}", 200)
            self._skip(check, Phrase(f"the check failed: {cause}", f"검사 중 오류가 났습니다: {cause}"))
        else:
            if doubted:
                names = ", ".join(cut_off)
                self._skip(
                    check,
                    Phrase(
                        f"needs all of {names}, which was cut off", f"목록이 잘려 판단할 수 없습니다: {names}"
                    ),
                )

    def _skip(self, check: CodeCheck, reason: Phrase) -> None:
        self.skipped.append(Skipped(check=check.id, reason=self._say(reason)))

    def _say(self, text: Text) -> str:
        return say(text, self._language)

    def _value(self, name: str) -> Record | list[Record]:
        records = self._listings[name].records
        return records[0] if self._pack.resource(name).single else records

    def _invalid(self, resource: str, validator: Validator, resources: Resources) -> Iterator[Finding]:
        invalid = Phrase(
            f"this record of {resource} is not valid.", f"{resource}의 이 항목이 올바르지 않습니다."
        )
        message = self._say(validator.message or invalid)
        advice = self._say(
            validator.advice or Phrase("Correct the errors that are listed.", "표시된 오류를 고치세요.")
        )
        for record in self._listings[resource].records:
            if errors := validator.run(record, resources):
                yield Finding(
                    severity="critical",
                    message=f"{self._label(resource, record)}: {message}",
                    evidence=self._say(joined(errors)),
                    advice=advice,
                    record=record,
                )

    def _reported(self, check: str, resource: str | None, finding: Finding) -> ReportedFinding:
        record = finding.record
        about = self._identity(resource, record) if resource and record else say(finding.message, "en")
        id = f"{check}-{hashlib.sha256(ascii((resource, about)).encode()).hexdigest()[:10]}"
        self._seen[id] += 1
        record_id = self._record_id(resource, record) if resource and record else None
        place = f"{resource}/{record_id}" if record_id else resource or ""
        evidence = ": ".join(filter(None, (place, self._say(finding.evidence))))
        return ReportedFinding(
            id=id if self._seen[id] == 1 else f"{id}-{self._seen[id]}",
            check=check,
            severity=finding.severity,
            message=shorten(self._say(finding.message), 700),
            evidence=shorten(evidence, 2000),
            advice=shorten(self._say(finding.advice), 700),
            fix=finding.fix and self._proposed(finding.fix, resource, record_id),
        )

    def _proposed(self, fix: Fix, found_in: str | None, record_id: str | None) -> ProposedFix | None:
        """Returns the fix as a write, or None if the pack has no route for it or it names no record."""
        name = fix.resource or found_in or ""
        resource = self._pack.config.resources.get(name)
        if resource is None or getattr(resource, fix.action) is None:
            return None
        if fix.action == "create" or resource.single:
            record_id = None
        elif record_id is None or name != found_in:
            return None
        labels = {
            "create": Phrase(f"Add to {name}", f"{name}에 추가"),
            "update": Phrase(f"Update {name}", f"{name} 수정"),
            "delete": Phrase(f"Delete from {name}", f"{name}에서 삭제"),
        }
        label = self._say(fix.label or labels[fix.action])
        return ProposedFix(
            resource=name,
            action=fix.action,
            record_id=record_id,
            values=fix.values,
            label=shorten(label, 200),
        )

    def active(self, name: str) -> list[Record]:
        """Returns the records that no check has found to be out of use."""
        records = self._listings[name].records
        return [each for each in records if (name, self._identity(name, each)) not in self._inactive]

    def _summary(self, name: str, listing: Listing) -> ResourceSummary:
        active = self.active(name)
        named = [] if self._pack.resource(name).single else active
        labels = dict.fromkeys(self._label(name, record) for record in named)
        return ResourceSummary(
            name=name,
            total=len(listing.records),
            active=len(active),
            examples=list(labels)[:_EXAMPLES],
            complete=listing.complete,
        )

    def _record_id(self, name: str, record: Record) -> str | None:
        if (shape := shape_of(self._pack, name)).id_has_parents:
            return shape.id_of(record)
        value = record.get(shape.resource.id)
        return None if value is None else str(value)

    def _identity(self, name: str, record: Record) -> str:
        if self._pack.resource(name).single:
            return name
        return self._record_id(name, record) or repr(record)

    def _label(self, name: str, record: Record) -> str:
        resource = self._pack.resource(name)
        values = (at(record, field) for field in (*resource.key, "title", "name", resource.id))
        return shorten(str(next((value for value in values if value not in (None, "")), name)), 80)
