"""Diagnoses many channels side by side, and ranks them."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from ...core.errors import Problem
from ...core.identity import Caller
from ...core.phrases import Language
from ...files.workbook import write_workbook
from ...packs.checks import Severity
from ...upstream.channels import ChannelInfo
from ...upstream.gateway import Gateway
from .engine import diagnose
from .markdown import escape
from .report import ReportedFinding
from .wording import phrase

MAX_CHANNELS = 500
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
# The gateway keeps the pace. This only bounds how many channels' records are in memory.
_AT_ONCE = 6
_SUMMARISED = 10


@dataclass(frozen=True, slots=True)
class Standing:
    """`gaps` say what was not checked. `error` is set when nothing was."""

    channel: ChannelInfo
    findings: Sequence[ReportedFinding] = ()
    unread: Sequence[str] = ()
    gaps: Sequence[str] = ()
    error: str | None = None

    @property
    def counts(self) -> dict[Severity, int]:
        found = Counter(finding.severity for finding in self.findings)
        return {severity: found[severity] for severity in SEVERITIES}

    @property
    def worst(self) -> str:
        return self.findings[0].message if self.findings else ""

    def shown(self) -> dict[str, Any]:
        return {
            "id": self.channel.id,
            "name": self.channel.name,
            "counts": self.counts,
            "unread": list(self.unread),
            "complete": not self.gaps,
            "worst": self.worst,
        } | ({"error": self.error} if self.error else {})


async def survey(
    gateway: Gateway,
    caller: Caller,
    channels: Sequence[ChannelInfo],
    language: Language,
    progress: Callable[[int], Awaitable[None]],
) -> list[Standing]:
    """The worst first. A channel that was not fully checked ranks above one that has only warnings."""
    queue, standings = iter(channels), []

    async def work() -> None:
        for channel in queue:
            standings.append(await _standing(gateway, caller, channel, language))
            await progress(len(standings))

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(_AT_ONCE):
                group.create_task(work())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return sorted(standings, key=_rank)


def summary(standings: Sequence[Standing], environment: str, language: Language) -> str:
    troubled = [each for each in standings if each.findings or each.gaps]
    verdict = phrase(
        "fleet_verdict",
        language,
        total=len(standings),
        critical=sum(each.counts["critical"] > 0 for each in standings),
        partial=sum(bool(each.gaps) for each in standings),
        healthy=len(standings) - len(troubled),
    )
    blocks = [f"## {phrase('fleet', language, environment=escape(environment))}", verdict]
    if troubled:
        header = [phrase(key, language) for key in ("channel", "name", *SEVERITIES, "worst")]
        rows = [header, ["---"] * len(header), *(_row(each, language) for each in troubled[:_SUMMARISED])]
        blocks.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    if more := len(troubled[_SUMMARISED:]):
        blocks.append(phrase("more", language, count=more))
    affected = Counter(check for each in standings for check in dict.fromkeys(f.check for f in each.findings))
    if checks := ", ".join(f"{escape(check, 60)} ({count})" for check, count in affected.most_common(5)):
        blocks.append(phrase("commonest", language, checks=checks))
    return "\n\n".join(blocks)


def workbook(standings: Sequence[Standing], language: Language) -> bytes:
    def findings() -> Iterator[list[str]]:
        for each in standings:
            for found in each.findings:
                texts = [found.check, found.message, found.evidence, found.advice]
                fix = found.fix.label if found.fix else ""
                yield [each.channel.id, each.channel.name, phrase(found.severity, language), *texts, fix]

    who = [phrase("channel", language), phrase("name", language)]
    totals = [phrase(key, language) for key in (*SEVERITIES, "worst", "incomplete")]
    ranked = (
        [each.channel.id, each.channel.name, *each.counts.values(), each.worst, "; ".join(each.gaps)]
        for each in standings
    )
    details = phrase("finding_columns", language).split(",")
    return write_workbook(
        {
            phrase("channels", language): (who + totals, ranked),
            phrase("findings", language): (who + details, findings()),
        }
    )


async def _standing(gateway: Gateway, caller: Caller, channel: ChannelInfo, language: Language) -> Standing:
    try:
        found = await diagnose(gateway, caller.in_channel(channel.id), channel.name, language)
    except Problem as problem:
        if problem.code != "bad_channel":
            raise
        return Standing(channel, gaps=[problem.detail], error=problem.detail)
    gaps = [f"{each.resource}: {each.reason}" for each in found.unread]
    gaps += [f"{each.name}{phrase('cut_off', language)}" for each in found.resources if not each.complete]
    gaps += [f"{each.check}: {each.reason}" for each in found.skipped]
    error = found.unread[0].reason if found.unread and not found.resources else None
    return Standing(channel, found.findings, [each.resource for each in found.unread], gaps, error)


def _rank(standing: Standing) -> tuple[int, bool, int, int, str]:
    critical, warning, info = standing.counts.values()
    return -critical, not standing.gaps, -warning, -info, standing.channel.id


def _row(standing: Standing, language: Language) -> list[str]:
    note = f"**{phrase('incomplete', language)}.** " if standing.gaps else ""
    counts = ["?" if standing.error else str(count) for count in standing.counts.values()]
    worst = escape(standing.error or standing.worst, 90)
    return [escape(standing.channel.id, 60), escape(standing.channel.name, 40), *counts, note + worst]
