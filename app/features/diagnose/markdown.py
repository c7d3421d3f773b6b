"""Writes a diagnosis as short Markdown, for people and for the model."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...core.phrases import Language, Phrase, joined, localize
from ...packs.checks import Severity
from ..conversations import rates
from ..replies import escape
from .report import Diagnosis, ReportedFinding, ResourceSummary

SEVERITIES: dict[Severity, Phrase] = {
    "critical": Phrase("Critical", "심각"),
    "warning": Phrase("Warning", "경고"),
    "info": Phrase("Note", "참고"),
}
CUT_OFF = Phrase("(the list was cut off; there are more)", "(목록이 잘려 일부만 읽었습니다)")
_PARTIAL = Phrase(
    "This diagnosis is incomplete, so there may be problems that it does not show.",
    "진단이 완전하지 않아, 여기에 나오지 않은 문제가 있을 수 있습니다.",
)
_PER_CHECK = 3
_FINDINGS_CHARACTERS = 8000
_PER_LIST = 20


def render(diagnosis: Diagnosis, language: Language = "en") -> str:
    name, place = (
        escape(diagnosis.name, 80),
        f"({escape(diagnosis.channel, 80)}, {escape(diagnosis.environment, 80)})",
    )
    counts = Counter(finding.severity for finding in diagnosis.findings)
    verdict = joined((joined([SEVERITIES[each], str(count)], ": ") for each, count in counts.items()), " · ")
    verdict = joined([verdict, "" if diagnosis.complete else _PARTIAL], "\n\n")
    blocks = [
        Phrase(f"## Diagnosis of {name} {place}", f"## {name} 진단 결과 {place}"),
        verdict or Phrase("No problems found.", "발견된 문제가 없습니다."),
        joined(_findings(diagnosis.findings), "\n"),
    ]
    if fixable := sum(finding.fix is not None for finding in diagnosis.findings):
        blocks.append(
            Phrase(
                f"Findings with a fix: {fixable}. `/fix` proposes them in this channel's chat.",
                f"자동 수정할 수 있는 항목: {fixable}건. 이 채널의 대화에서 `/fix` 를 보내면 제안합니다.",
            )
        )
    unread = [joined([escape(each.resource), escape(each.reason)], ": ") for each in diagnosis.unread]
    skipped = [joined([escape(each.check), escape(each.reason)], ": ") for each in diagnosis.skipped]
    for heading, lines in (
        (Phrase("### Could not be read", "### 읽지 못한 항목"), unread),
        (Phrase("### Checks skipped", "### 건너뛴 검사"), skipped),
        (Phrase("### What is active", "### 사용 중인 항목"), [*map(_resource, diagnosis.resources)]),
    ):
        blocks += [heading, bullets(lines, _PER_LIST)] if lines else []
    blocks += [rates.render(diagnosis.conversations)] if diagnosis.conversations else []
    return localize(joined(blocks, "\n\n"), language)


def bullets(lines: Sequence[str], limit: int) -> Phrase:
    """Lists the first `limit` lines, and counts the rest."""
    rest = [and_more(len(lines) - limit)] if len(lines) > limit else []
    return joined((joined(["-", line]) for line in [*lines[:limit], *rest]), "\n")


def and_more(count: int) -> Phrase:
    return Phrase(f"…and {count} more.", f"…외 {count}건.")


def _findings(findings: list[ReportedFinding]) -> Iterator[Phrase]:
    groups: dict[tuple[str, str], list[ReportedFinding]] = {}
    for finding in findings:
        groups.setdefault((finding.severity, finding.check), []).append(finding)
    room, left = _FINDINGS_CHARACTERS, len(findings)
    for group in groups.values():
        if room <= 0:
            yield joined(["-", and_more(left)])
            return
        advised = ""
        for finding in group[:_PER_CHECK]:
            parts: list[str] = [
                joined(["- **", SEVERITIES[finding.severity], "**"], ""),
                escape(finding.message),
            ]
            if finding.advice != advised:
                parts.append(escape(advised := finding.advice))
            if finding.evidence:
                parts.append(f"({escape(finding.evidence, 400)})")
            if label := finding.fix and escape(finding.fix.label, 100):
                parts.append(Phrase(f"*Fix available: {label}*", f"*자동 수정 가능: {label}*"))
            room -= len(line := joined(parts))
            yield line
        if alike := len(group[_PER_CHECK:]):
            yield Phrase(f"  …and {alike} more of this kind.", f"  …같은 종류 {alike}건이 더 있습니다.")
        left -= len(group)


def _resource(summary: ResourceSummary) -> Phrase:
    active, total = summary.active, summary.total
    count = (
        Phrase(f"{active} of {total} active", f"{total}개 중 {active}개 사용 중")
        if total
        else Phrase("none", "없음")
    )
    line = joined([f"{escape(summary.name)}:", count, "" if summary.complete else CUT_OFF])
    return joined([line, ", ".join(escape(example, 40) for example in summary.examples)], " — ")
