"""A diagnosis, in the shape that clients receive."""

from typing import Any, Literal

from pydantic import BaseModel

from ...packs.checks import Severity


class ResourceSummary(BaseModel):
    """`examples` name active records. Unless `complete`, the counts are of the part that was read."""

    name: str
    total: int
    active: int
    examples: list[str]
    complete: bool


class Unread(BaseModel):
    resource: str
    reason: str


class Skipped(BaseModel):
    check: str
    reason: str


class ProposedFix(BaseModel):
    """`record_id` is None for a create, and for a `single` resource."""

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


class Diagnosis(BaseModel):
    channel: str
    name: str
    environment: str
    resources: list[ResourceSummary]
    unread: list[Unread]
    skipped: list[Skipped]
    findings: list[ReportedFinding]

    @property
    def complete(self) -> bool:
        """Only a complete diagnosis without findings means a healthy channel."""
        return not self.unread and not self.skipped and all(each.complete for each in self.resources)
