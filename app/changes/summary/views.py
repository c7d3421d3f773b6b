"""A change set's summary as clients receive it, and in words."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from ...core.phrases import Language, Phrase, joined, localize
from ...core.text import storable
from ..model import WORDS, Action
from .edits import SHORT
from .groups import Change, Group

_NAMED = 3


class EditView(BaseModel):
    fields: list[str]
    before: str | None = Field(description="Null where it differs from item to item. It is cut short.")
    after: str | None
    whole: bool = Field(description="Whether these are whole values, and not pieces of a longer text.")


class SummaryGroup(BaseModel):
    id: str
    action: Action | None = Field(description="Null for the last group, if it holds all the other writes.")
    text: str = Field(description="The whole group in one line.")
    count: int = Field(description="Its items, without those that are left out.")
    left_out: int
    resources: dict[str, int]
    edits: list[EditView] = Field(description="The first few changes that its items share.")
    more_edits: int


class Summary(BaseModel):
    digest: str
    groups: list[SummaryGroup]


def group_view(group: Group, language: Language) -> SummaryGroup:
    edits = []
    for change in group.changes[:_NAMED]:
        before, after = (side and storable(side) for side in change.sides())
        fields = [storable(localize(name, language)) for name in sorted(change.fields)[:20]]
        edits.append(EditView(fields=fields, before=before, after=after, whole=change.is_whole))
    return SummaryGroup(
        id=group.id,
        action=group.action,
        text=storable(localize(line(group), language)),
        count=group.count,
        left_out=group.left_out,
        resources=group.resources,
        edits=edits,
        more_edits=len(group.changes[_NAMED:]),
    )


def lines(groups: Sequence[Group]) -> list[Phrase]:
    """Returns a line for each group that still writes something."""
    return [line(group) for group in groups if group.count]


def line(group: Group) -> Phrase:
    """Returns a group in words, such as `state: live → paused, 120 rules`."""
    count = group.count or group.left_out
    if count > 1 and len(group.resources) == 1:
        [resource] = group.resources
        counted = Phrase(f"{count:,} {resource}", f"{resource} {count:,}건")
    else:
        counted = Phrase(f"{count:,} {'record' if count == 1 else 'records'}", f"{count:,}건")
    if group.changes:
        what = joined([*map(_change, group.changes[:_NAMED]), "…" if group.changes[_NAMED:] else ""], "; ")
    else:
        what = WORDS[group.action] if group.action else Phrase("other changes", "그 밖의 변경")
    return joined([what, counted], ", ")


def _change(change: Change) -> Phrase:
    old, new = change.sides()
    if old is None and new is None:
        what = Phrase("differs by record", "레코드마다 다름")
    elif not (change.is_whole or old):
        what = Phrase(f"adds “{new}”", f"“{new}” 추가")
    elif not (change.is_whole or new):
        what = Phrase(f"removes “{old}”", f"“{old}” 삭제")
    else:
        what = joined(["…" if side is None else side or "∅" for side in (old, new)], " → ")
    name = next(iter(change.fields)) if len(change.fields) == 1 else ""
    return joined([name if len(name) <= SHORT else name[:SHORT], what], ": ")
