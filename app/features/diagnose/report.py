"""Describes a diagnosis as clients receive it."""

from typing import Any, Literal, Self

from pydantic import BaseModel, Field, SkipValidation

from ...core.events import Activity
from ...core.phrases import Language, localize
from ...packs.checks import Severity
from ..conversations.rates import Rates


class ResourceSummary(BaseModel):
    """Counts a resource's records, or unless `complete` those that were read. `examples` are active ones."""

    name: str
    total: int
    active: int
    examples: list[str]
    complete: bool


class Unread(BaseModel):
    resource: str
    reason: SkipValidation[str]  # Validation would turn a Phrase into its English.


class Skipped(BaseModel):
    check: str
    reason: str


class ProposedFix(BaseModel):
    """The write that clears a finding. `record_id` is None for a create, and for a `single` resource."""

    resource: str
    action: Literal["create", "update", "delete"]
    record_id: str | None
    values: dict[str, Any]
    label: str


class ReportedFinding(BaseModel):
    id: str
    check: str
    severity: Severity
    message: str
    evidence: str
    advice: str
    fix: ProposedFix | None


class Diagnosis(Activity):
    type = "diagnosis"
    channel: str
    name: str
    environment: str
    resources: list[ResourceSummary]
    unread: list[Unread]
    skipped: list[Skipped]
    findings: list[ReportedFinding]
    conversations: Rates | None = Field(None, exclude_if=lambda rates: rates is None)
    """Only in the diagnosis of one channel that has conversations. It adds no finding."""

    @property
    def complete(self) -> bool:
        """Tells whether everything was checked. Only then does a lack of findings mean a healthy channel."""
        return not self.unread and not self.skipped and all(each.complete for each in self.resources)

    def localized(self, language: Language) -> Self:
        unread = [
            Unread(resource=each.resource, reason=localize(each.reason, language)) for each in self.unread
        ]
        return self.model_copy(update={"unread": unread})
