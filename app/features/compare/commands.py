"""`/compare` shows how two channels differ, and `/copy` proposes the records of one for the other."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...changes.model import DesiredRecord
from ...core.errors import BadInput, Blocked, Conflict, UpstreamError
from ...core.identity import Caller
from ...core.phrases import Language, Phrase, joined, localize
from ...core.text import new_id
from ...files.workbook import write_workbook
from ...packs.pack import Pack
from ...records.shape import Shape
from ..channels import ChosenChannel, note_read
from ..command import command
from ..context import RunContext
from ..replies import FileCard, escape, propose, say_preview
from ..resources import find_resource, why_not_importable
from .activity import Comparison, compared
from .differences import Difference, compare

_WORD = re.compile(r'(?:["“”][^"“”]*["“”]|\S)+')
_SAID = 3


@dataclass(frozen=True, slots=True)
class Place:
    caller: Caller
    id: str
    name: str

    def __str__(self) -> str:
        return f"{self.name} ({self.id}, {self.caller.environment})"

    def shown(self) -> ChosenChannel:
        return ChosenChannel(id=self.id, name=self.name, environment=self.caller.environment)


async def _place(context: RunContext, text: str) -> Place:
    """Reads `CHANNEL`, `CHANNEL@ENVIRONMENT`, or `ENVIRONMENT` for the chat's channel there."""
    environments, caller = context.services.pack.config.environments, context.caller
    text = re.sub('["“”]', "", text)
    query, _, environment = text.rpartition("@")
    if environment in environments:
        text, caller = query, replace(caller, environment=environment)
    channel = await context.services.channels.find(caller, text or context.require_channel())
    await note_read(context.journal, [channel.id])
    return Place(caller.in_channel(channel.id), channel.id, channel.name)


async def _two_places(context: RunContext, first: str, second: str) -> tuple[Place, Place]:
    a, b = await _place(context, first), await _place(context, second)
    if a.caller == b.caller:
        detail = Phrase(
            "Those are the same channel. Name another.", "같은 채널입니다. 다른 채널을 적어 주세요."
        )
        raise BadInput("same_channel", detail)
    return a, b


@command("compare", "A B", Phrase("Show how two channels differ", "두 채널의 설정을 비교합니다"))
async def compare_channels(context: RunContext, text: str) -> None:
    words, services, language = _WORD.findall(text), context.services, context.journal.chat.language
    if len(words) not in (1, 2):
        detail = Phrase(
            "Name two channels, as in /compare A B. Put a name that has spaces in quotes.",
            "/compare A B 처럼 채널 두 개를 적어 주세요. 띄어쓰기가 있는 이름은 따옴표로 묶으세요.",
        )
        raise BadInput("bad_command", detail)
    a, b = await _two_places(context, words[0] if words[1:] else "", words[-1])
    differences, unread = [], {}
    for name in services.pack.config.resources:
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


@command(
    "copy",
    "RESOURCE FROM",
    Phrase(
        "Preview a copy from another channel or environment",
        "다른 채널이나 환경에서 복사할 내용을 미리 봅니다",
    ),
)
async def copy_records(context: RunContext, text: str) -> None:
    context.require_editor()
    services, pack = context.services, context.services.pack
    resource, _, origin = text.partition(" ")
    if not origin:
        names = ", ".join(name for name in pack.config.resources if not why_not_importable(Shape(pack, name)))
        detail = Phrase(
            f"Say what to copy ({names}) and from where: /copy RESOURCE FROM.",
            f"복사할 대상({names})과 원본 채널을 적어 주세요: /copy RESOURCE FROM.",
        )
        raise BadInput("bad_command", detail)
    shape = _find_copyable(pack, resource)
    here, source = await _two_places(context, "", re.sub(r"(?i)^from ", "", origin))
    difference = await compare(services.db, services.gateway, shape.name, here.caller, source.caller)
    notes = []
    if extra := len(difference.only_a):
        notes.append(
            Phrase(
                f"Records that only this channel has are left as they are: {extra:,}.",
                f"이 채널에만 있는 {extra:,}건은 그대로 둡니다.",
            )
        )
    if not (records := _wanted(shape, difference)):
        none = Phrase(
            f"There is nothing to copy from {escape(str(source))}.",
            f"{escape(str(source))}에서 복사할 것이 없습니다.",
        )
        await context.journal.say(joined([none, *notes]))
        return
    title = Phrase(f"Copy {shape.name} from {source}", f"{source}에서 {shape.name} 복사")
    await say_preview(context, await propose(context, "copy", title, records, notes))


def _find_copyable(pack: Pack, text: str) -> Shape:
    shape = find_resource(pack, text)
    if why := why_not_importable(shape):
        detail = Phrase(
            f"{shape.name} cannot be copied: {why}.", f"{shape.name} 항목은 복사할 수 없습니다. {why.ko}."
        )
        raise BadInput("not_importable", detail)
    return shape


def _wanted(shape: Shape, difference: Difference) -> list[DesiredRecord]:
    """Lists updates first, so that a key that the source has twice is set aside and overwrites nothing."""
    records = []
    for pair in difference.changed:
        names = [name for name in pair.fields if name in shape.updatable or not shape.described]
        wanted = DesiredRecord(
            shape.name, {name: pair.b.values.get(name) for name in names}, pair.a.id, named=True
        )
        if masked := ", ".join(sorted(pair.a.masked.intersection(names))):
            wanted.left_out = Phrase(
                f"Replacing {masked} could erase the hidden values in it.",
                f"{masked} 필드를 바꾸면 그 안의 숨겨진 값이 지워질 수 있습니다.",
            )
        if names:
            records.append(wanted)
    new = (shape.writable(each.values, "create") for each in difference.only_b)
    return records + [DesiredRecord(shape.name, values, create_only=True, named=True) for values in new]
