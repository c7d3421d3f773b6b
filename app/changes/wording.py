"""What the model and people are told about a change set. No text grows with the number of items."""

from collections.abc import Sequence

from ..core.excerpts import from_difference
from ..core.text import compact_json, plain
from ..guardrails.redaction import hide_fields
from ..records.values import as_text
from .model import ChangeSet, Item, Tally
from .views import ChangeView

EXAMPLES = 5
_LENGTH = 60
_TO_DO = {"create": "생성", "update": "수정", "delete": "삭제", "call": "호출"}
_STATES = {
    "done": ("done", "완료"),
    "failed": ("failed", "실패"),
    "unknown": ("unknown", "결과 불명"),
    "pending": ("not sent", "미전송"),
    "sending": ("being sent", "전송 중"),
    "unchanged": ("unchanged", "변경 없음"),
    "skipped": ("skipped", "제외"),
    "quarantined": ("set aside", "보류"),
}


def fact(change: ChangeSet, tally: Tally, troubled: Sequence[Item] = ()) -> str:
    """One line for the model."""
    counts = ", ".join(f"{count} {status}" for status, count in tally.counts.items() if count)
    line = f"Change set {change.id} ({compact_json(change.title)}) is {change.status}: {counts}."
    if change.status in ("proposed", "rejected", "expired"):
        return f"{line} Nothing was written."
    if change.pause:
        line += f" {change.pause['detail']}"
    if tally.counts["pending"] and change.status == "partial":
        line += " Pending items were not sent; only the user can resume."
    if tally.counts["unknown"]:
        line += " Unknown items may have been written: do not propose them again."
    line += "".join(f" {item.status.capitalize()}, {_trouble(item)}" for item in troubled[:EXAMPLES])
    return " ".join(line.split())


def for_model(view: ChangeView, items: Sequence[Item]) -> str:
    counts = [f"{count} to {action}" for action, count in view.actions.items() if count]
    counts += [f"{count} {status}" for status, count in view.counts.items() if count and status != "pending"]
    lines = [f"Change set {view.id}: {', '.join(counts)}."]
    lines += [f"Quarantined: {_trouble(item)}" for item in _set_aside(items)]
    lines += [f"Note: {warning[:300]}" for warning in view.warnings[:8]]
    pending = view.counts["pending"]
    lines.append(
        "Nothing is written until the user approves it." if pending else "There is nothing to write."
    )
    return "\n".join(lines)


def preview(change: ChangeSet, view: ChangeView, items: Sequence[Item], hidden: Sequence[str] = ()) -> str:
    """Markdown for clients that draw no card. The model reads it too, so `hidden` fields are left out."""
    say = change.words
    counts = [
        say(f"{n:,} to {action}", f"{_TO_DO[action]} {n:,}건") for action, n in view.actions.items() if n
    ]
    counts += _counted(change, Tally(view.counts), but="pending")
    where = f"{plain(change.channel_name)}, {plain(change.environment)}"
    parts = [f"**{plain(change.title)}** ({where}): {', '.join(counts)}."]
    writes = [item for item in items if item.status == "pending"]
    lines = [
        f"- {say(item.action, _TO_DO[item.action])}: {plain(_gist(item, hidden))}"
        for item in writes[:EXAMPLES]
    ]
    if more := len(writes[EXAMPLES:]):
        lines.append(say(f"- and {more:,} more", f"- 외 {more:,}건"))
    parts.append("\n".join(lines))
    if set_aside := _set_aside(items):
        parts += [say("Set aside:", "보류된 항목:"), _listed(set_aside)]
    parts += [f"> {plain(warning)}" for warning in view.warnings]
    if not writes:
        parts.append(say("There is nothing to write.", "반영할 내용이 없습니다."))
    elif view.needs_second_approver:
        parts.append(
            say("Nothing is written until someone else approves it.", "다른 사람이 승인해야 반영됩니다.")
        )
    else:
        parts.append(
            say("Nothing is written until you approve it.", "승인하기 전에는 아무것도 반영되지 않습니다.")
        )
    return "\n\n".join(filter(None, parts))


def outcome(change: ChangeSet, tally: Tally, troubled: Sequence[Item]) -> str:
    say = change.words
    verdict = (
        say("Applied", "적용 완료") if change.status == "applied" else say("Not all applied", "일부 미적용")
    )
    parts = [f"{verdict}: **{plain(change.title)}**. {', '.join(_counted(change, tally))}."]
    if change.pause:
        stopped = change.pause["code"] == "stopped"
        parts.append(say("It was stopped.", "중지되었습니다.") if stopped else plain(change.pause["detail"]))
    parts.append(_listed(troubled[:EXAMPLES]))
    if tally.counts["unknown"]:
        parts.append(
            say(
                "An unknown write may or may not have happened. It is not sent again unless you decide so.",
                "결과 불명 항목은 반영되었을 수도 있습니다. 직접 결정하기 전에는 다시 보내지 않습니다.",
            )
        )
    if tally.counts["pending"]:
        parts.append(say("Resume it to send the rest.", "재개하면 나머지를 보냅니다."))
    return "\n\n".join(filter(None, parts))


def _counted(change: ChangeSet, tally: Tally, but: str = "") -> list[str]:
    counts = {str(status): count for status, count in tally.counts.items() if count and status != but}
    return [
        change.words(f"{counts[status]:,} {english}", f"{korean} {counts[status]:,}건")
        for status, (english, korean) in _STATES.items()
        if status in counts
    ]


def _set_aside(items: Sequence[Item]) -> list[Item]:
    return [item for item in items if item.status == "quarantined"][:EXAMPLES]


def _listed(items: Sequence[Item]) -> str:
    return "\n".join(f"- {plain(_trouble(item))}" for item in items)


def _trouble(item: Item) -> str:
    label = f" ({item.label[:60]})" if item.label else ""
    return f"{item.place}{label}: {(item.reason or '')[:240]}"


def _gist(item: Item, hidden: Sequence[str]) -> str:
    before, body = hide_fields([item.before or {}, item.body], hidden)
    if item.action == "create":
        return " · ".join(_short(value) for value in list(body.values())[:4])
    changes = (
        f"{name}: {_change(before.get(name), body[name])}" if name in body else name
        for name in item.changed[:3]
    )
    return " · ".join([item.label, *changes])


def _change(before: object, after: object) -> str:
    return " → ".join(map(_short, from_difference(as_text(before), as_text(after), _LENGTH)))


def _short(value: object) -> str:
    text = as_text(value) or "∅"
    return text if len(text) <= _LENGTH else f"{text[: _LENGTH - 1]}…"
