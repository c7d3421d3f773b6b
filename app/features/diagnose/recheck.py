"""What became of each finding between two diagnoses of one channel."""

from collections.abc import Sequence

from pydantic import BaseModel

from ...core.phrases import Language
from .markdown import escape
from .report import Diagnosis, ReportedFinding
from .wording import phrase

_LISTED = 8


class Recheck(BaseModel):
    """A finding is `unchecked`, never `cleared`, when the second diagnosis could not have seen it."""

    channel: str
    name: str
    environment: str
    cleared: list[ReportedFinding]
    remaining: list[ReportedFinding]
    appeared: list[ReportedFinding]
    unchecked: list[ReportedFinding]

    @classmethod
    def of(cls, before: Sequence[ReportedFinding], after: Diagnosis) -> "Recheck":
        then, now = {each.id for each in before}, {each.id for each in after.findings}
        skipped = {each.check for each in after.skipped}
        cut_off = not all(each.complete for each in after.resources)
        gone = [each for each in before if each.id not in now]
        return cls(
            channel=after.channel,
            name=after.name,
            environment=after.environment,
            cleared=[each for each in gone if not (cut_off or each.check in skipped)],
            remaining=[each for each in after.findings if each.id in then],
            appeared=[each for each in after.findings if each.id not in then],
            unchecked=[each for each in gone if cut_off or each.check in skipped],
        )

    def render(self, language: Language) -> str:
        blocks = [f"## {phrase('recheck', language)}"]
        for group in ("cleared", "appeared", "remaining", "unchecked"):
            findings: list[ReportedFinding] = getattr(self, group)
            if findings or group == "cleared":
                blocks += [f"**{phrase(group, language)}: {len(findings)}**", listed(findings, language)]
        return "\n\n".join(filter(None, blocks))


def listed(findings: Sequence[ReportedFinding], language: Language) -> str:
    lines = [f"- {escape(finding.message, 160)}" for finding in findings[:_LISTED]]
    if more := len(findings[_LISTED:]):
        lines.append(f"- {phrase('more', language, count=more)}")
    return "\n".join(lines)
