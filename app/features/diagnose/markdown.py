"""A diagnosis as short Markdown, for people and for the model."""

import re
from collections import Counter
from collections.abc import Iterator

from ...core.phrases import Language
from .report import Diagnosis, ReportedFinding, ResourceSummary
from .wording import clip, phrase

_PER_CHECK = 3
_FINDINGS_CHARACTERS = 8000
_PER_LIST = 20
# Besides Markdown's own marks: what makes a bare URL, a www name or an address into a link.
_MARKUP = re.compile(
    r"[\\`*\[\]<>|~@]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE
)
_BLOCK_START = re.compile(r"^(\d*)([#+=.)-])")


def render(diagnosis: Diagnosis, language: Language = "en") -> str:
    names = {key: escape(getattr(diagnosis, key), 80) for key in ("name", "channel", "environment")}
    counts = Counter(finding.severity for finding in diagnosis.findings)
    verdict = [" · ".join(f"{phrase(severity, language)}: {count}" for severity, count in counts.items())]
    if not diagnosis.complete:
        verdict.append(phrase("partial", language))
    sections = {
        "unread": [f"- {escape(each.resource)}: {escape(each.reason)}" for each in diagnosis.unread],
        "skipped": [f"- {escape(each.check)}: {escape(each.reason)}" for each in diagnosis.skipped],
        "in_use": [_resource(each, language) for each in diagnosis.resources],
    }
    blocks = [
        f"## {phrase('title', language, **names)}",
        *(list(filter(None, verdict)) or [phrase("healthy", language)]),
        "\n".join(_findings(diagnosis.findings, language)),
    ]
    if fixable := sum(finding.fix is not None for finding in diagnosis.findings):
        blocks.append(phrase("how_to_fix", language, count=fixable))
    for heading, lines in sections.items():
        if len(lines) > _PER_LIST:
            lines[_PER_LIST:] = [f"- {phrase('more', language, count=len(lines) - _PER_LIST)}"]
        if lines:
            blocks += [f"### {phrase(heading, language)}", "\n".join(lines)]
    return "\n\n".join(filter(None, blocks))


def _findings(findings: list[ReportedFinding], language: Language) -> Iterator[str]:
    groups: dict[tuple[str, str], list[ReportedFinding]] = {}
    for finding in findings:
        groups.setdefault((finding.severity, finding.check), []).append(finding)
    room, left = _FINDINGS_CHARACTERS, len(findings)
    for group in groups.values():
        if room <= 0:
            yield f"- {phrase('more', language, count=left)}"
            return
        advised = ""
        for finding in group[:_PER_CHECK]:
            parts = [f"- **{phrase(finding.severity, language)}** {escape(finding.message)}"]
            if finding.advice != advised:
                parts.append(escape(advised := finding.advice))
            if finding.evidence:
                parts.append(f"({escape(finding.evidence, 400)})")
            if finding.fix:
                parts.append(f"*{phrase('fix', language, label=escape(finding.fix.label, 100))}*")
            line = " ".join(parts)
            room -= len(line)
            yield line
        if len(group) > _PER_CHECK:
            yield f"  {phrase('more_alike', language, count=len(group) - _PER_CHECK)}"
        left -= len(group)


def _resource(summary: ResourceSummary, language: Language) -> str:
    count = phrase(
        "active" if summary.total else "none", language, active=summary.active, total=summary.total
    )
    note = "" if summary.complete else phrase("cut_off", language)
    examples = ", ".join(escape(example, 40) for example in summary.examples)
    return f"- {escape(summary.name)}: {count}{note}" + (f" — {examples}" if examples else "")


def escape(text: str, length: int = 240) -> str:
    """Text that stays text: on one line, and never a link, an image or a tag."""
    return _BLOCK_START.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", clip(text, length)))
