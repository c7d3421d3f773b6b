"""`/compare` shows how two channels differ."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ...core.errors import BadInput, Blocked, Conflict, UpstreamError
from ...core.phrases import Language, Phrase, joined, localize
from ...core.text import new_id
from ...files.workbook import write_workbook
from ...records.shape import Shape
from ..channels import first_only
from ..command import command
from ..context import RunContext
from ..replies import FileCard, escape
from ..resources import why_not_importable
from .activity import Comparison, compared
from .differences import Difference, compare
from .places import Place, two_places

_WORD = re.compile(r'(?:["“”][^"“”]*["“”]|\S)+')
_SAID = 3


@command("compare", "A B", Phrase("Show how two channels differ", "두 채널의 설정을 비교합니다"), "reads")
async def compare_channels(context: RunContext, text: str) -> None:
    words, services, language = _WORD.findall(text), context.services, context.journal.chat.language
    if len(words) not in (1, 2):
        detail = Phrase(
            "Name two channels, as in /compare A B. Put a name that has spaces in quotes.",
            "/compare A B 처럼 채널 두 개를 적어 주세요. 띄어쓰기가 있는 이름은 따옴표로 묶으세요.",
        )
        raise BadInput("bad_command", detail)
    a, b = await two_places(context, words[0] if words[1:] else "", words[-1])
    differences, unread = [], {}
    for name in services.pack.setup:
        try:
            differences.append(await compare(services.db, services.gateway, name, a.caller, b.caller))
        except (UpstreamError, Blocked, Conflict) as problem:
            unread[name] = problem.detail
    shown = Comparison(
        a=a.shown(),
        b=b.shown(),
        resources=[
            compared(d, not why_not_importable(Shape(services.pack, d.resource)), language)
            for d in differences
        ],
        unread=[{"resource": name, "reason": localize(reason, language)} for name, reason in unread.items()],
    )
    blocks = [f"## A: {escape(str(a))} · B: {escape(str(b))}"]
    blocks.append(joined((line for each in differences for line in _summary(each)), "\n"))
    failed = Phrase("**Not compared: ", "**비교하지 못함: ")
    blocks += [joined([failed, escape(name), ".** ", escape(reason)], "") for name, reason in unread.items()]
    if any(each.only_a or each.only_b or each.changed for each in differences):
        data = await asyncio.to_thread(_workbook, differences, a, b, language)
        shown.file = FileCard.of(await context.add_file("comparison.xlsx", data))
        blocks.append(shown.file.link())
    activity = new_id("comparison")
    await context.journal.show(activity, shown)
    await context.journal.say(joined(blocks, "\n\n"), covers=activity)
    if not words[1:] and (narrowed := first_only(context.journal.chat)):
        await context.journal.say(escape(narrowed))


def _summary(difference: Difference) -> Iterator[Phrase]:
    groups = {
        Phrase("Only in A", "A에만 있음"): [each.label for each in difference.only_a],
        Phrase("Only in B", "B에만 있음"): [each.label for each in difference.only_b],
        Phrase("Different", "다름"): [f"{p.a.label} ({', '.join(p.fields)})" for p in difference.changed],
    }
    alike = Phrase(f"{difference.same:,} the same", f"{difference.same:,}건 같음")
    yield joined([f"- **{escape(difference.resource)}**:", alike])
    for heading, labels in groups.items():
        if labels:
            named = "; ".join(escape(label, 70) for label in labels[:_SAID])
            yield joined(["  -", heading, f"({len(labels):,}): {named}{'; …' if labels[_SAID:] else ''}"])
    for pair in difference.changed[:_SAID]:
        for what, a, b in pair.described[:3]:
            values = joined([escape(a or "∅", 70), escape(b or "∅", 70)], " → ")
            yield joined([f"    - {escape(pair.a.label, 70)} ·", joined([escape(what), values], ": ")])
        if more := len(pair.described[3:]):
            rest = Phrase(f"and {more:,} more", f"외 {more:,}개")
            yield joined([f"    - {escape(pair.a.label, 70)} ·", rest])


def _workbook(differences: Sequence[Difference], a: Place, b: Place, language: Language) -> bytes:
    absent = localize(Phrase("(absent)", "(없음)"), language)
    header = localize(Phrase("Resource,Record,Field", "대상,항목,필드"), language).split(",")
    rows: list[list[Any]] = []
    for each in differences:
        rows += ([each.resource, one.label, None, one.values, absent] for one in each.only_a)
        rows += ([each.resource, one.label, None, absent, one.values] for one in each.only_b)
        rows += (
            [each.resource, pair.a.label, *part] for pair in each.changed for part in pair.details(language)
        )
    return write_workbook(
        {localize(Phrase("Differences", "차이"), language): ([*header, str(a), str(b)], rows)}
    )
