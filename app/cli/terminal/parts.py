"""Words for a change set over several channels: its groups of channels, and how far each has come."""

from collections import Counter

from ...core.phrases import Phrase, joined
from .remote import Json

_NAMED = 8
_SET_APART = {
    "unchanged": Phrase("Nothing to change", "바꿀 내용 없음"),
    "skipped": Phrase("Left out", "제외"),
    "unread": Phrase("Could not be read", "읽지 못함"),
}


def several(change: Json) -> list[Json]:
    """Returns a set's parts, which a set of one channel and an older server do not have."""
    return list(change.get("parts") or ())


def heading(change: Json, group: Json, *, whole: bool) -> Phrase:
    """Says what a group of channels is, and names the first of them or, with `whole`, all."""
    known, count = {part["channel"]: part["channel_name"] for part in several(change)}, len(group["channels"])
    shown = group["channels"][: None if whole else _NAMED]
    names = joined((each if known[each] == each else f"{known[each]} ({each})" for each in shown), ", ")
    if more := count - len(shown):
        names = Phrase(f"{names} and {more:,} more", f"{names} 외 {more:,}개")
    if group["kind"] == "different":
        return Phrase(f"Only in {names}:", f"{names.ko}만 해당:")
    if group["kind"] == "same":
        return Phrase(f"The same in {count:,} channels: {names}", f"채널 {count:,}개에 같은 변경: {names.ko}")
    return joined([joined([_SET_APART[group["kind"]], names], ": "), group["detail"] or ""], ". ")


def progress(change: Json) -> Phrase:
    """Counts the channels that have ended, and names those that are being written to."""
    if not (parts := several(change)):
        return Phrase("", "")
    statuses = Counter(part["status"] for part in parts)
    ended = statuses["applied"] + statuses["partial"]
    total = ended + statuses["applying"] + statuses["waiting"]
    going = ", ".join([part["channel"] for part in parts if part["status"] == "applying"][:2])
    return joined([Phrase(f"channels {ended:,} / {total:,}", f"채널 {ended:,} / {total:,}"), going], " · ")


def has_gaps(change: Json) -> bool:
    return any(part["status"] == "unread" for part in several(change))
