"""Writes what the model and people are told about a change set. No text grows with the number of items."""

from collections.abc import Mapping, Sequence

from ..core.excerpts import from_difference
from ..core.phrases import Phrase, joined, reworded
from ..core.text import compact_json, plain
from ..guardrails.redaction import hide_fields
from ..packs.pack import Pack
from ..records.values import as_text
from .model import WORDS, ChangeSet, Item, Status, Tally
from .summary import views as summary
from .summary.groups import Group
from .views import ChangeView, differences, warnings

EXAMPLES = 5
_LENGTH = 60
_ON_A_LINE = 4
_NOTES = 8
_COUNTED: dict[Status, str] = {
    **{"done": "done", "failed": "failed", "unknown": "unknown", "pending": "not sent"},
    **{"sending": "being sent", "unchanged": "unchanged", "skipped": "skipped", "quarantined": "set aside"},
}


def fact(change: ChangeSet, tally: Tally, troubled: Sequence[Item] = ()) -> str:
    """Returns one line that tells the model how a change set stands."""
    counts = ", ".join(f"{count} {status}" for status, count in tally.counts.items() if count)
    line = f"Change set {change.id} ({compact_json(change.title)}) is {change.status}: {counts}."
    if change.status in ("proposed", "rejected", "expired"):
        return f"{line} Nothing was written."
    if change.undo.undone:
        line += f" Of the done items, an undo has taken back {change.undo.undone}."
    if change.pause:
        line += f" {change.pause.detail}"
    if tally.counts["pending"] and change.status == "partial" and not change.undo.closed:
        line += " Pending items were not sent; only the user can resume."
    if tally.counts["unknown"]:
        line += " Unknown items may have been written: do not propose them again."
    line += "".join(f" {item.status.capitalize()}, {_trouble(item)}" for item in troubled[:EXAMPLES])
    return " ".join(line.split())


def for_model(pack: Pack, view: ChangeView, items: Sequence[Item], groups: Sequence[Group]) -> str:
    """Summarises a proposal for the model that made it. A small one shows its old and new values."""
    counts = [f"{count} to {action}" for action, count in view.actions.items() if count]
    counts += [f"{count} {status}" for status, count in view.counts.items() if count and status != "pending"]
    lines = [f"Change set {view.id}: {', '.join(counts)}."]
    lines += [f"- {' '.join(line.split())}" for line in summary.lines(groups)]
    if view.counts["pending"] <= EXAMPLES:
        lines += [
            item_line(pack, each) for each in items if (each.status, each.action) == ("pending", "update")
        ]
    lines += [f"Quarantined: {_trouble(item)}" for item in _set_aside(items)]
    lines += [f"Note: {warning[:300]}" for warning in view.warnings[:_NOTES]]
    if more := len(view.warnings[_NOTES:]):
        lines.append(f"The preview has {more} more notes.")
    pending = view.counts["pending"]
    lines.append(
        "Nothing is written until the user approves it." if pending else "There is nothing to write."
    )
    return "\n".join(lines)


def preview(
    pack: Pack, change: ChangeSet, view: ChangeView, items: Sequence[Item], groups: Sequence[Group]
) -> Phrase:
    """Returns Markdown for clients that draw no card. The model reads it too, so hidden fields stay out."""
    heading = f"**{plain(change.title)}** ({plain(change.channel_name)}, {plain(change.environment)}): "
    parts = [joined([heading, to_do(Tally(view.counts, view.actions)), "."], "")]
    if grouped := summarized(groups):
        parts += [grouped, Phrase("The first changes:", "처음 몇 건:")]
    parts += [first_writes(pack, items, EXAMPLES), set_aside(items)]
    parts += [joined([">", reworded(each, plain)]) for each in warnings(change, change.principal)]
    return joined([*parts, until_approved(view)], "\n\n")


def summarized(groups: Sequence[Group]) -> Phrase:
    return joined((joined(["-", reworded(line, plain)]) for line in summary.lines(groups)), "\n")


def to_do(tally: Tally) -> Phrase:
    """Counts a proposal's writes by action, and its other items by status."""
    counts = [
        Phrase(f"{n:,} to {each}", f"{WORDS[each].ko} {n:,}건") for each, n in tally.actions.items() if n
    ]
    return joined([*counts, counted(tally.counts | {"pending": 0})], ", ")


def first_writes(pack: Pack, items: Sequence[Item], most: int) -> Phrase:
    writes = [item for item in items if item.status == "pending"]
    lines = [item_line(pack, item) for item in writes[:most]]
    if more := len(writes[most:]):
        lines.append(Phrase(f"- and {more:,} more", f"- 외 {more:,}건"))
    return joined(lines, "\n")


def set_aside(items: Sequence[Item]) -> Phrase:
    first = _set_aside(items)
    return joined([Phrase("Set aside:", "보류된 항목:"), _listed(first)] if first else [], "\n\n")


def until_approved(view: ChangeView) -> Phrase:
    if not view.counts["pending"]:
        return Phrase("There is nothing to write.", "반영할 내용이 없습니다.")
    if view.needs_second_approver:
        return Phrase(
            "Nothing is written until someone else approves it.", "다른 사람이 승인해야 반영됩니다."
        )
    return Phrase("Nothing is written until you approve it.", "승인하기 전에는 아무것도 반영되지 않습니다.")


def outcome(change: ChangeSet, tally: Tally, troubled: Sequence[Item]) -> Phrase:
    """Returns Markdown that says how an apply ended."""
    verdict = (
        Phrase("Applied", "적용 완료")
        if change.status == "applied"
        else Phrase("Not all applied", "일부 미적용")
    )
    parts = [joined([verdict, f": **{plain(change.title)}**. ", counted(tally.counts), "."], "")]
    if change.pause:
        stopped = Phrase("It was stopped.", "중지되었습니다.")
        parts.append(stopped if change.pause.code == "stopped" else reworded(change.pause.detail, plain))
    parts.append(_listed(troubled[:EXAMPLES]))
    if tally.counts["unknown"]:
        parts.append(
            Phrase(
                "An unknown write may or may not have happened. It is not sent again unless you decide so.",
                "결과 불명 항목은 반영되었을 수도 있습니다. 직접 결정하기 전에는 다시 보내지 않습니다.",
            )
        )
    if tally.counts["pending"] and not change.undo.closed:
        parts.append(Phrase("Resume it to send the rest.", "재개하면 나머지를 보냅니다."))
    return joined(parts, "\n\n")


def counted(counts: Mapping[Status, int]) -> Phrase:
    found = ((counts[status], Phrase(word, WORDS[status].ko)) for status, word in _COUNTED.items())
    return joined((Phrase(f"{n:,} {word}", f"{word.ko} {n:,}건") for n, word in found if n), ", ")


def _set_aside(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if item.status == "quarantined"][:EXAMPLES]


def _listed(items: Sequence[Item]) -> Phrase:
    return joined((joined(["-", reworded(_trouble(item), plain)]) for item in items), "\n")


def _trouble(item: Item) -> Phrase:
    label = f" ({item.label[:60]})" if item.label else ""
    return joined([item.place, f"{label}: ", reworded(item.reason or "", lambda text: text[:240])], "")


def item_line(pack: Pack, item: Item) -> Phrase:
    """Returns a list item in Markdown that says what one write does."""
    changes = [
        Phrase(f"{name}: {_change(old, new)}", f"{name.ko}: {_change(old.ko, new.ko)}")
        for name, old, new in differences(pack, item)
    ]
    gist = _first([item.label, *changes]) if changes else _gist(item, pack.config.hide)
    return joined(["- ", WORDS[item.action], ": ", reworded(gist, plain)], "")


def _gist(item: Item, hidden: Sequence[str]) -> Phrase:
    before, body = hide_fields([item.shown_before or {}, item.body], hidden)
    if item.shown and body:
        body |= {name: value for name, value in hide_fields(item.shown_after, hidden).items() if name in body}
    if item.action == "create":
        return _first([_short(value) for value in body.values()])
    changes = (
        f"{name}: {_change(before.get(name), body[name])}" if name in body else name for name in item.changed
    )
    return _first([item.label, *changes])


def _first(parts: Sequence[str]) -> Phrase:
    """Joins the parts that fit on a line, and counts the rest."""
    more = len(parts[_ON_A_LINE:])
    rest = Phrase(f"and {more:,} more", f"외 {more:,}개") if more else ""
    return joined([*parts[:_ON_A_LINE], rest], " · ")


def _change(before: object, after: object) -> str:
    return " → ".join(map(_short, from_difference(as_text(before), as_text(after), _LENGTH)))


def _short(value: object) -> str:
    text = as_text(value) or "∅"
    return text if len(text) <= _LENGTH else f"{text[: _LENGTH - 1]}…"
