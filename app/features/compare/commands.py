"""`/compare` and `/copy`: how two channels differ, and a proposal that closes the gap."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from os.path import commonprefix
from typing import Any

from ...changes import wording
from ...changes.model import DesiredRecord
from ...core.errors import BadInput, Blocked, Conflict, UpstreamError
from ...core.identity import Caller
from ...core.phrases import Phrase
from ...core.text import new_id
from ...files.workbook import write_workbook
from ...records.shape import Shape
from ...records.values import as_text
from ..channels import note_read
from ..command import Command
from ..context import RunContext
from ..diagnose.fleet_activity import attachment, link_to
from ..diagnose.markdown import escape
from ..diagnose.wording import clip
from .differences import Difference, Pair, compare

_WORD = re.compile(r'(?:["“”][^"“”]*["“”]|\S)+')
_SHOWN = 100
_FIELDS = 10
_CHARACTERS = 300
_SAID = 3


@dataclass(frozen=True, slots=True)
class Place:
    caller: Caller
    id: str
    name: str

    def __str__(self) -> str:
        return f"{self.name} ({self.id}, {self.caller.environment})"

    def shown(self) -> dict[str, str]:
        return {"id": self.id, "name": self.name, "environment": self.caller.environment}


async def _place(context: RunContext, text: str) -> Place:
    """`CHANNEL`, `CHANNEL@ENVIRONMENT`, or `ENVIRONMENT` for the chat's channel there."""
    environments, caller = context.services.pack.config.environments, context.caller
    text = re.sub('["“”]', "", text)
    query, _, environment = text.rpartition("@")
    if environment in environments:
        text, caller = query, replace(caller, environment=environment)
    channel = await context.services.channels.find(caller, text or context.require_channel())
    await note_read(context, [channel.id])
    return Place(caller.in_channel(channel.id), channel.id, channel.name)


async def _two_places(context: RunContext, first: str, second: str) -> tuple[Place, Place]:
    a, b = await _place(context, first), await _place(context, second)
    if a.caller == b.caller:
        detail = context.words(
            "Those are the same channel. Name another.", "같은 채널입니다. 다른 채널을 적어 주세요."
        )
        raise BadInput("same_channel", detail)
    return a, b


async def _compare(context: RunContext, text: str) -> None:
    words, chat = _WORD.findall(text), context.journal.chat
    if len(words) not in (1, 2):
        detail = context.words(
            "Name two channels, as in /compare A B. Put a name that has spaces in quotes.",
            "/compare A B 처럼 채널 두 개를 적어 주세요. 띄어쓰기가 있는 이름은 따옴표로 묶으세요.",
        )
        raise BadInput("bad_command", detail)
    a, b = await _two_places(context, words[0] if words[1:] else "", words[-1])
    differences, unread = [], {}
    for name in context.services.pack.config.resources:
        try:
            differences.append(await compare(context.services, name, a.caller, b.caller))
        except (UpstreamError, Blocked, Conflict) as problem:
            unread[name] = problem.detail
    content = {
        "a": a.shown(),
        "b": b.shown(),
        "resources": [_shown(Shape(context.services.pack, each.resource), each) for each in differences],
        "unread": [{"resource": name, "reason": reason} for name, reason in unread.items()],
    }
    blocks = [f"## A: {escape(str(a))} · B: {escape(str(b))}"]
    blocks.append("\n".join(line for each in differences for line in _said(context, each)))
    failed = context.words("Not compared", "비교하지 못함")
    blocks += [f"**{failed}: {escape(name)}.** {escape(reason)}" for name, reason in unread.items()]
    if any(each.only_a or each.only_b or each.changed for each in differences):
        header = [*context.words("Resource,Record,Field", "대상,항목,필드").split(","), str(a), str(b)]
        rows = _rows(differences, context.words("(absent)", "(없음)"))
        data = await asyncio.to_thread(write_workbook, {context.words("Differences", "차이"): (header, rows)})
        file = await context.services.files.add(chat.id, chat.owner, "comparison.xlsx", data, "report")
        content["file"] = attachment(file)
        blocks.append(link_to(file))
    activity = new_id("comparison")
    await context.journal.show(activity, "comparison", content)
    await context.journal.say("\n\n".join(filter(None, blocks)), covers=activity)


def _shown(shape: Shape, difference: Difference) -> dict[str, Any]:
    counts = {name: len(getattr(difference, name)) for name in ("only_a", "only_b", "changed")}
    return {
        "name": difference.resource,
        "copyable": _copyable(shape),
        "counts": counts | {"same": difference.same},
        "only_a": [each.label for each in difference.only_a[:_SHOWN]],
        "only_b": [each.label for each in difference.only_b[:_SHOWN]],
        "changed": [_changed(pair) for pair in difference.changed[:_SHOWN]],
    }


def _changed(pair: Pair) -> dict[str, Any]:
    details, fields = list(pair.details()), []
    for name, *values in details[:_FIELDS]:
        a, b = map(as_text, values)
        # Two long texts are shown from where they part.
        start = len(commonprefix([a, b])) - 40  # noqa: RUF071
        if start > 0 and max(len(a), len(b)) > _CHARACTERS:
            a, b = f"…{a[start:]}", f"…{b[start:]}"
        fields.append({"name": name, "a": clip(a, _CHARACTERS), "b": clip(b, _CHARACTERS)})
    return {"label": pair.a.label, "fields": fields, "more": len(details) - len(fields)}


def _said(context: RunContext, difference: Difference) -> Iterator[str]:
    groups = {
        context.words("Only in A", "A에만 있음"): [each.label for each in difference.only_a],
        context.words("Only in B", "B에만 있음"): [each.label for each in difference.only_b],
        context.words("Different", "다름"): [
            f"{p.a.label} ({', '.join(p.fields)})" for p in difference.changed
        ],
    }
    alike = context.words(f"{difference.same:,} the same", f"{difference.same:,}건 같음")
    yield f"- **{escape(difference.resource)}**: {alike}"
    for heading, labels in groups.items():
        if labels:
            named = "; ".join(escape(label, 70) for label in labels[:_SAID])
            yield f"  - {heading} ({len(labels):,}): {named}{'; …' if labels[_SAID:] else ''}"


def _rows(differences: Sequence[Difference], absent: str) -> Iterator[list[Any]]:
    for each in differences:
        yield from ([each.resource, one.label, None, one.values, absent] for one in each.only_a)
        yield from ([each.resource, one.label, None, absent, one.values] for one in each.only_b)
        yield from ([each.resource, pair.a.label, *part] for pair in each.changed for part in pair.details())


async def _copy(context: RunContext, text: str) -> None:
    context.require_channel()
    context.caller.principal.require_editor()
    resource, _, origin = text.partition(" ")
    if not origin:
        names = ", ".join(
            n for n in context.services.pack.config.resources if _copyable(Shape(context.services.pack, n))
        )
        detail = context.words(
            f"Say what to copy ({names}) and from where: /copy RESOURCE FROM.",
            f"복사할 대상({names})과 원본 채널을 적어 주세요: /copy RESOURCE FROM.",
        )
        raise BadInput("bad_command", detail)
    shape = context.services.changes.sheets.shape(resource)
    here, source = await _two_places(context, "", re.sub(r"(?i)^from ", "", origin))
    difference = await compare(context.services, shape.name, here.caller, source.caller)
    notes = []
    if extra := len(difference.only_a):
        notes.append(
            context.words(
                f"Records that only this channel has are left as they are: {extra:,}.",
                f"이 채널에만 있는 {extra:,}건은 그대로 둡니다.",
            )
        )
    if not (records := _wanted(shape, difference)):
        none = context.words(
            f"There is nothing to copy from {escape(str(source))}.",
            f"{escape(str(source))}에서 복사할 것이 없습니다.",
        )
        await context.journal.say(" ".join([none, *notes]))
        return
    title = context.words(f"Copy {shape.name} from {source}", f"{source}에서 {shape.name} 복사")
    proposal = await context.services.changes.propose(
        context.journal, context.caller, kind="copy", title=title, records=records, warnings=notes
    )
    preview = wording.preview(proposal.change, proposal.view, proposal.items)
    await context.journal.say(preview, covers=proposal.change.id)


def _wanted(shape: Shape, difference: Difference) -> list[DesiredRecord]:
    """Updates come first, so that a key that the source has twice is set aside and overwrites nothing."""
    records = []
    for pair in difference.changed:
        names = [name for name in pair.fields if name in shape.updatable or not shape.described]
        wanted = DesiredRecord(shape.name, {name: pair.b.values.get(name) for name in names}, pair.a.id)
        if masked := ", ".join(sorted(pair.a.masked.intersection(names))):
            wanted.left_out = f"Replacing {masked} could erase the hidden values in it."
        if names:
            records.append(wanted)
    new = (shape.writable(each.values, "create") for each in difference.only_b)
    return records + [DesiredRecord(shape.name, values, create_only=True) for values in new]


def _copyable(shape: Shape) -> bool:
    return bool(shape.allowed & {"create", "update"} and (shape.resource.key or shape.resource.single))


COMMANDS = [
    Command(
        "compare", "A B", Phrase("Show how two channels differ", "두 채널의 설정을 비교합니다"), _compare
    ),
    Command(
        "copy",
        "RESOURCE FROM",
        Phrase(
            "Preview a copy from another channel or environment",
            "다른 채널이나 환경에서 복사할 내용을 미리 봅니다",
        ),
        _copy,
    ),
]
