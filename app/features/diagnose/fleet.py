"""Diagnoses many channels side by side. It shows the progress, and then a ranking with its workbook."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap

from pydantic import BaseModel, Field

from ...core.errors import NotFound, Problem, TooLarge
from ...core.events import Activity
from ...core.identity import Caller
from ...core.phrases import Language, Phrase, joined, localize
from ...core.text import fold, new_id
from ...files.workbook import write_workbook
from ...packs.checks import Severity
from ...upstream.channels import ChannelInfo
from ...upstream.gateway import Gateway
from ..channels import note_read
from ..concurrency import map_concurrently
from ..context import RunContext
from ..replies import FileCard, escape
from .engine import diagnose
from .markdown import CUT_OFF, SEVERITIES, and_more
from .report import ReportedFinding

MAX_CHANNELS = 500
# The gateway keeps the pace. This only bounds how many channels' records are in memory.
_AT_ONCE = 6
_SUMMARISED = 10
_PROGRESS_SECONDS = 1.0
_INCOMPLETE = Phrase("Not fully checked", "진단 불완전")
_COLUMNS = [
    Phrase("Channel", "채널"),
    Phrase("Name", "이름"),
    *SEVERITIES.values(),
    Phrase("Top finding", "주요 문제"),
]


class FleetProgress(Activity):
    type = "fleet_progress"
    done: int
    total: int


class RankedChannel(BaseModel):
    id: str
    name: str
    counts: dict[Severity, int]
    unread: Sequence[str]
    complete: bool
    worst: str
    error: str = Field(exclude_if=lambda error: not error)


class Fleet(Activity):
    type = "fleet"
    environment: str
    channels: list[RankedChannel]
    file: FileCard


@dataclass(frozen=True, slots=True)
class _ChannelResult:
    """One channel's findings. `gaps` say what was not checked, and `error` is set when nothing was."""

    channel: ChannelInfo
    findings: Sequence[ReportedFinding] = ()
    unread: Sequence[str] = ()
    gaps: Sequence[str] = ()
    error: str = ""

    @property
    def counts(self) -> dict[Severity, int]:
        found = Counter(finding.severity for finding in self.findings)
        return {severity: found[severity] for severity in SEVERITIES}

    @property
    def worst(self) -> str:
        return self.findings[0].message if self.findings else ""

    def rank(self) -> tuple[int, bool, int, int, str]:
        """Sorts the worst first. A channel that was not fully checked is worse than one with warnings."""
        critical, warning, info = self.counts.values()
        return -critical, not self.gaps, -warning, -info, self.channel.id

    def shown(self, language: Language) -> RankedChannel:
        return RankedChannel(
            id=self.channel.id,
            name=self.channel.name,
            counts=self.counts,
            unread=self.unread,
            complete=not self.gaps,
            worst=self.worst,
            error=localize(self.error, language),
        )


def means_all(word: str) -> bool:
    return word.strip().casefold() in ("all", "전체")


async def diagnose_all(context: RunContext, containing: str) -> tuple[Phrase, str]:
    """Returns a summary whose length does not grow with the channels, and the ID of the ranking."""
    channels = _matching(await context.services.channels.list(context.caller), containing)
    return await diagnose_many(context, channels, Phrase("Diagnosis of all channels", "전체 채널 진단 결과"))


async def diagnose_selected(context: RunContext) -> tuple[Phrase, str]:
    channels = list(starmap(ChannelInfo, context.require_channels().items()))
    return await diagnose_many(
        context, channels, Phrase("Diagnosis of the selected channels", "선택한 채널 진단 결과")
    )


async def diagnose_many(
    context: RunContext, channels: Sequence[ChannelInfo], title: Phrase
) -> tuple[Phrase, str]:
    journal, chat, activity = context.journal, context.journal.chat, new_id("fleet")
    await note_read(journal, [each.id for each in channels])
    await journal.show(activity, FleetProgress(done=0, total=len(channels)))
    results: list[_ChannelResult] = []
    shown_at = time.monotonic()

    async def check(channel: ChannelInfo) -> None:
        nonlocal shown_at
        results.append(await _check(context.services.gateway, context.caller, channel, chat.language))
        if time.monotonic() >= shown_at + _PROGRESS_SECONDS:
            shown_at = time.monotonic()
            await journal.show(activity, FleetProgress(done=len(results), total=len(channels)))

    await map_concurrently(check, channels, _AT_ONCE)
    results.sort(key=_ChannelResult.rank)
    data = await asyncio.to_thread(_workbook, results, chat.language)
    file = FileCard.of(await context.add_file("diagnosis.xlsx", data))
    ranked = [each.shown(chat.language) for each in results]
    await journal.show(activity, Fleet(environment=chat.environment, channels=ranked, file=file))
    return joined([*_summary(title, results, escape(chat.environment)), file.link()], "\n\n"), activity


def _matching(channels: Sequence[ChannelInfo], containing: str) -> list[ChannelInfo]:
    chosen = [each for each in channels if fold(containing) in fold(f"{each.id} {each.name}")]
    if not chosen:
        raise NotFound("no_channels", Phrase("There is no channel to diagnose.", "진단할 채널이 없습니다."))
    if len(chosen) > MAX_CHANNELS:
        detail = Phrase(
            f"Up to {MAX_CHANNELS} channels are diagnosed at once. Narrow them: /diagnose all TEXT.",
            f"한 번에 {MAX_CHANNELS}개까지 진단합니다. /diagnose all 검색어 로 범위를 좁히세요.",
        )
        raise TooLarge("too_many_channels", detail)
    return chosen


async def _check(
    gateway: Gateway, caller: Caller, channel: ChannelInfo, language: Language
) -> _ChannelResult:
    try:
        found = await diagnose(gateway, caller.in_channel(channel.id), channel.name, language)
    except Problem as problem:
        if problem.code not in ("bad_channel", "channel_forbidden"):
            raise
        return _ChannelResult(channel, gaps=[problem.detail], error=problem.detail)
    gaps = [joined([each.resource, each.reason], ": ") for each in found.unread]
    gaps += [joined([each.name, CUT_OFF]) for each in found.resources if not each.complete]
    gaps += [joined([each.check, each.reason], ": ") for each in found.skipped]
    error = found.unread[0].reason if found.unread and not found.resources else ""
    return _ChannelResult(channel, found.findings, [each.resource for each in found.unread], gaps, error)


def _summary(title: Phrase, results: Sequence[_ChannelResult], environment: str) -> Iterator[Phrase]:
    troubled = [each for each in results if each.findings or each.gaps]
    total, healthy = len(results), len(results) - len(troubled)
    critical = sum(each.counts["critical"] > 0 for each in results)
    partial = sum(bool(each.gaps) for each in results)
    yield joined(["##", title, f"({environment})"])
    yield Phrase(
        f"Channels: {total}. With critical findings: {critical}. Not fully checked: {partial}. "
        f"No problems: {healthy}.",
        f"채널 {total}개 중 심각한 문제 {critical}개, 진단 불완전 {partial}개, 문제 없음 {healthy}개.",
    )
    if troubled:
        rows: list[Sequence[str]] = [_COLUMNS, ["---"] * len(_COLUMNS), *map(_row, troubled[:_SUMMARISED])]
        yield joined(
            (joined([*(joined(["| ", cell, " "], "") for cell in row), "|"], "") for row in rows), "\n"
        )
    if more := len(troubled[_SUMMARISED:]):
        yield and_more(more)
    affected = Counter(check for each in results for check in dict.fromkeys(f.check for f in each.findings))
    if checks := ", ".join(f"{escape(check, 60)} ({count})" for check, count in affected.most_common(5)):
        yield Phrase(
            f"Commonest findings, by channels affected: {checks}.", f"가장 흔한 문제(해당 채널 수): {checks}."
        )


def _row(result: _ChannelResult) -> list[str]:
    note = joined(["**", _INCOMPLETE, ".**"], "") if result.gaps else ""
    counts = ["?" if result.error else str(count) for count in result.counts.values()]
    worst = joined([note, escape(result.error or result.worst, 90)])
    return [escape(result.channel.id, 60), escape(result.channel.name, 40), *counts, worst]


def _workbook(results: Sequence[_ChannelResult], language: Language) -> bytes:
    def findings() -> Iterator[list[str]]:
        for each in results:
            for found in each.findings:
                texts = [found.check, found.message, found.evidence, found.advice]
                severity, fix = (
                    localize(SEVERITIES[found.severity], language),
                    found.fix.label if found.fix else "",
                )
                yield [each.channel.id, each.channel.name, severity, *texts, fix]

    totals = [localize(column, language) for column in (*_COLUMNS, _INCOMPLETE)]
    details = Phrase("Severity,Check,Finding,Evidence,Advice,Fix", "심각도,검사,내용,근거,조치,자동 수정")
    ranked = (
        [r.channel.id, r.channel.name, *r.counts.values(), r.worst, localize(joined(r.gaps, "; "), language)]
        for r in results
    )
    sheets: dict[Phrase, tuple[list[str], Iterable[Sequence[object]]]] = {
        Phrase("Channels", "채널"): (totals, ranked),
        Phrase("Findings", "발견 사항"): (totals[:2] + localize(details, language).split(","), findings()),
    }
    return write_workbook({localize(name, language): sheet for name, sheet in sheets.items()})
