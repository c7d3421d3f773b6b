"""Writes what the model and people are told about a set with parts. No text grows with the channels."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ...core.phrases import Phrase, joined, reworded
from ...core.text import plain
from ...packs.pack import Pack
from ...records.across import named
from .. import views, wording
from ..model import Item, Tally
from ..summary.groups import Group
from ..views import ChangeView
from . import grouping
from .views import described, status_of, unread
from .whole import Whole

_GROUPS = 5
_WRITES_PER_GROUP = 3
_WARNINGS = 10
_SET_APART = {
    "unchanged": Phrase("Nothing to change", "바꿀 내용 없음"),
    "skipped": Phrase("Left out", "제외"),
}


def fact(whole: Whole, troubled: Sequence[Item] = ()) -> str:
    """Returns one line that tells the model how a change set stands."""
    line = wording.fact(whole.change, whole.tally, troubled)
    if not whole.covers_several:
        return line
    statuses = ", ".join(
        f"{count} {status}" for status, count in Counter(map(status_of, whole.parts)).items()
    )
    return " ".join(joined([line, f"Channels: {statuses}.", _unfinished(whole), unread(whole)]).split())


def for_model(whole: Whole) -> str:
    """Says which channels a proposal covers, for the model that made it."""
    found = grouping.groups(whole)
    sizes = {
        kind: sum(len(g.parts) for g in found if g.kind == kind)
        for kind in ("same", "different", "unchanged")
    }
    alike = sum(group.kind == "same" for group in found)
    counts = {
        f"get {'the same change' if alike == 1 else f'one of {alike} common changes'}": sizes["same"],
        "get a change of their own": sizes["different"],
        "get no change": sizes["unchanged"],
    }
    said = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    return f"It is one change set for {len(whole.parts)} channels: {said}."


def preview(
    pack: Pack, whole: Whole, view: ChangeView, items: Mapping[str, Sequence[Item]], summary: Sequence[Group]
) -> Phrase:
    """Returns Markdown for clients that draw no card. `items` are by the ID of their part."""
    change, total, found = described(whole), len(whole.parts), grouping.groups(whole)
    where = Phrase(
        f"{total:,} channels, {plain(change.environment)}", f"채널 {total:,}개, {plain(change.environment)}"
    )
    blocks = [joined([f"**{plain(change.title)}** (", where, "): ", wording.to_do(whole.tally), "."], "")]
    blocks.append(wording.summarized(summary))
    changing = [group for group in found if group.kind in ("same", "different")]
    for group in changing[:_GROUPS]:
        part, own = group.parts[0], items[group.parts[0].id]
        blocks += [
            _heading(group, whole.tallies[part.id]),
            wording.first_writes(pack, own, _WRITES_PER_GROUP),
            wording.set_aside(own),
        ]
    if rest := [channel for group in changing[_GROUPS:] for channel in group.channels]:
        blocks.append(_listed(Phrase("Other changes", "그 밖의 변경"), rest))
    blocks += [_listed(_SET_APART[g.kind], g.channels) for g in found if g.kind in _SET_APART]
    warnings = views.warnings(change, change.principal)
    if more := len(warnings[_WARNINGS:]):
        warnings[_WARNINGS:] = [Phrase(f"More warnings: {more:,}.", f"그 밖의 주의 사항: {more:,}건.")]
    blocks += [joined([">", reworded(each, plain)]) for each in warnings]
    return joined([*blocks, wording.until_approved(view)], "\n\n")


def outcome(whole: Whole, troubled: Sequence[Item]) -> Phrase:
    """Returns Markdown that says how an apply ended."""
    verdict = wording.outcome(whole.change, whole.tally, troubled)
    if not whole.covers_several:
        return verdict
    done, total = sum(part.status == "applied" for part in whole.included), len(whole.included)
    channels = Phrase(f"Channels done: {done:,} of {total:,}.", f"채널 {total:,}개 중 {done:,}개 완료.")
    missing = [reworded(each, plain) for each in (_unfinished(whole), unread(whole))]
    return joined([verdict, joined([channels, *missing])], "\n\n")


def _unfinished(whole: Whole) -> Phrase:
    if not (channels := [part.channel for part in whole.included if part.status == "partial"]):
        return Phrase("", "")
    names = named(channels)
    return Phrase(f"Not finished: {names}.", f"끝나지 않은 채널: {names.ko}.")


def _heading(group: grouping.ChannelGroup, tally: Tally) -> Phrase:
    counts, names, size = wording.to_do(tally), reworded(named(group.channels), plain), len(group.parts)
    if group.kind == "different":
        name = plain(group.parts[0].channel_name)
        return Phrase(
            f"**Only in {name}** ({names}): {counts}.", f"**{name}만 해당** ({names.ko}): {counts.ko}."
        )
    return Phrase(
        f"**The same in {size:,} channels** ({names}). In each: {counts}.",
        f"**채널 {size:,}개에 같은 변경** ({names.ko}). 채널마다 {counts.ko}.",
    )


def _listed(heading: Phrase, channels: Sequence[str]) -> Phrase:
    names = reworded(named(channels), plain)
    return Phrase(
        f"**{heading}** ({len(channels):,}): {names}.", f"**{heading.ko}** ({len(channels):,}개): {names.ko}."
    )
