"""Tells what became of each finding between two diagnoses of one channel."""

from collections.abc import Sequence

from ...core.events import Activity
from ...core.phrases import Phrase, joined
from ..replies import escape
from .markdown import bullets
from .report import Diagnosis, ReportedFinding

_LISTED = 8


class Recheck(Activity):
    """The findings after a fix. One that the second diagnosis could not see is `unchecked`, not `cleared`."""

    type = "recheck"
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

    def render(self) -> Phrase:
        blocks = [Phrase("## After the fixes", "## 수정 후 재진단")]
        for heading, findings in (
            (Phrase("Cleared", "해결됨"), self.cleared),
            (Phrase("New", "새로 발견됨"), self.appeared),
            (Phrase("Still found", "남아 있음"), self.remaining),
            (Phrase("Could not be checked", "확인하지 못함"), self.unchecked),
        ):
            if findings or findings is self.cleared:
                blocks += [joined(["**", heading, f": {len(findings)}**"], ""), listed(findings)]
        return joined(blocks, "\n\n")


def listed(findings: Sequence[ReportedFinding]) -> Phrase:
    return bullets([escape(finding.message, 160) for finding in findings], _LISTED)
