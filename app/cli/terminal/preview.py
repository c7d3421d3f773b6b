"""Draws a proposed change set from its requests, as the server holds them."""

import json
from collections.abc import Iterator
from typing import Any

from rich.padding import Padding
from rich.text import Text

from ...core.excerpts import from_difference
from ...core.phrases import Phrase, joined
from . import parts
from .remote import Json, Remote
from .screen import Screen, one_line

_FIRST_ITEMS = 10
_FIRST_GROUPS = 5
_FIRST_ITEMS_OF_GROUP = 3
_UNSUMMARISED = 5
_VALUE_LENGTH = 200
_ACTIONS = {
    "create": (Phrase("create", "생성"), "green"),
    "update": (Phrase("update", "수정"), "yellow"),
    "delete": (Phrase("delete", "삭제"), "red"),
    "call": (Phrase("call", "호출"), "magenta"),
}
_LEFT_OUT = {
    "unchanged": Phrase("unchanged", "변경 없음"),
    "skipped": Phrase("skipped", "제외"),
    "quarantined": Phrase("set aside", "보류"),
}
_SENT = {
    "done": Phrase("done", "완료"),
    "failed": Phrase("failed", "실패"),
    "unknown": Phrase("unknown", "결과 불명"),
    "pending": Phrase("not sent", "미전송"),
}


def show_counts(screen: Screen, change: Json) -> None:
    """Says in a line how far an approved change set has come, and in another why it stopped."""
    screen.line(joined([f"{change['title']}:", joined(_counted(change, _SENT | _LEFT_OUT), ", ")]), "bold")
    if change["pause"]:
        screen.line(change["pause"]["detail"], "yellow")


def _counted(change: Json, words: dict[str, Phrase]) -> list[Phrase]:
    counts = ((change["counts"][status], word) for status, word in words.items())
    return [Phrase(f"{count:,} {word}", f"{word.ko} {count:,}건") for count, word in counts if count]


def show(screen: Screen, remote: Remote, change: Json, *, whole: bool = False) -> None:
    """Draws the first items, each value cut short; or with `whole`, all of every item."""
    counts = change["counts"]
    screen.line(change["title"], "bold")
    where = f"{change['channel_name']} ({change['channel']}), {change['environment']}"
    if count := len(parts.several(change)):
        screen.line(
            Phrase(
                f"Channels: {count:,}, {change['environment']}", f"채널: {count:,}개, {change['environment']}"
            )
        )
    else:
        screen.line(Phrase(f"Channel: {where}", f"채널: {where}"))
    if counts["pending"] > _UNSUMMARISED:
        _show_summary(screen, remote, change)
    if count:
        _show_groups(screen, remote, change, whole)
    else:
        _show_items(screen, remote, change["id"], counts, None if whole else _FIRST_ITEMS)
        screen.line()
    for warning in change["warnings"]:
        screen.line(f"! {warning}", "yellow")
    totals = [
        Phrase(f"{count:,} to {action}", f"{_ACTIONS[action][0].ko} {count:,}건")
        for action, count in change["actions"].items()
        if count
    ]
    totals += _counted(change, _LEFT_OUT)
    screen.line(f"{screen.text(joined(totals, ', '))}.", "bold")


def _show_groups(screen: Screen, remote: Remote, change: Json, whole: bool) -> None:
    """Draws each change once, under the channels that get it, and then the channels that get none."""
    changing = [group for group in change["groups"] if group["kind"] in ("same", "different")]
    for group in changing[: None if whole else _FIRST_GROUPS]:
        screen.line()
        screen.line(parts.heading(change, group, whole=whole), "bold cyan")
        most = None if whole else _FIRST_ITEMS_OF_GROUP
        _show_items(screen, remote, change["id"], group["counts"], most, group["channels"][0])
    screen.line()
    if not whole and (more := sum(len(group["channels"]) for group in changing[_FIRST_GROUPS:])):
        screen.line(
            Phrase(
                f"… and {more:,} more channels with other changes", f"… 변경 내용이 다른 채널 {more:,}개 더"
            ),
            "dim",
        )
    for group in change["groups"][len(changing) :]:
        screen.line(
            parts.heading(change, group, whole=whole), "yellow" if group["kind"] == "unread" else "dim"
        )


def _show_items(
    screen: Screen, remote: Remote, change_id: str, counts: Json, most: int | None, channel: str | None = None
) -> None:
    headings = {
        "pending": None,
        "quarantined": Phrase("Set aside, and not written:", "보류되어 반영되지 않는 항목:"),
    }
    for status, heading in headings.items():
        if not counts[status]:
            continue
        if not channel:
            screen.line()
        if heading:
            screen.line(heading, "bold yellow")
        for item in remote.items(change_id, status, most, channel):
            _show_item(screen, item, most and _VALUE_LENGTH)
        if most and (more := counts[status] - most) > 0:
            screen.line(Phrase(f"… and {more:,} more", f"… 외 {more:,}건"), "dim")


def _show_summary(screen: Screen, remote: Remote, change: Json) -> None:
    groups = [
        each for each in remote.call("GET", f"/v1/changes/{change['id']}/summary")["groups"] if each["count"]
    ]
    if groups[1:] or change["actions"]["update"]:
        screen.line()
        for group in groups:
            screen.line(f"• {group['text']}", _ACTIONS[group["action"] or "call"][1])


def _show_item(screen: Screen, item: Json, length: int | None) -> None:
    rows = ", ".join(str(source["row"]) for source in item["source"])
    place = f"{item['method']} {item['path']}"
    if rows:
        sheet = _value(item["source"][0]["sheet"], None)
        place = Phrase(f"{sheet} row {rows}", f"{sheet} {rows}행")
    heading = Text()
    if item["status"] == "pending":
        action, colour = _ACTIONS[item["action"]]
        heading.append(f"{screen.text(action)} ", f"bold {colour}")
    heading.append(_value(item["label"], length)).append(f"  {screen.text(place)}", "dim")
    screen.console.print(heading, soft_wrap=True)
    for line in _details(screen, item, length):
        # Indented as it wraps, so that a long cell cannot pass for an item of its own.
        if screen.is_terminal:
            screen.console.print(Padding.indent(line, 4))
        else:
            screen.console.print(Text("    ") + line, soft_wrap=True)


def _details(screen: Screen, item: Json, length: int | None) -> Iterator[Text]:
    def field(name: str, *values: Any) -> Text:
        return Text.assemble((f"{one_line(name)}: ", "dim"), " → ".join(_value(v, length) for v in values))

    if item["status"] != "pending":
        yield Text(one_line(item["reason"] or ""), "yellow")
        return
    # `after` has names for references and labels for choices, which the request's body has not.
    body, before = item["after"] or item["body"], item["before"] or {}
    yield from (field(f"?{name}", value) for name, value in item["query"].items())
    if item.get("differences"):
        for each in item["differences"]:
            yield field(each["name"], *from_difference(each["before"], each["after"], length))
    elif item["action"] == "update":
        for name in item["changed"]:
            yield field(name, *from_difference(_text(before.get(name)), _text(body.get(name)), length))
    elif isinstance(body, dict):
        yield from (field(name, value) for name, value in body.items())
    elif body is not None:
        yield field("body", body)
    notes = [Phrase(f"Link: {link}", f"링크: {link}") for link in item["links"]]
    notes += [item["reason"]] if item["reason"] else []
    notes += [] if item["reversible"] else [Phrase("This cannot be undone.", "되돌릴 수 없습니다.")]
    yield from (Text(screen.text(note), "yellow") for note in notes)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _value(value: Any, length: int | None) -> str:
    text = _text(value)
    return one_line(text if length is None or len(text) <= length else f"{text[:length]}…") or "∅"
