"""A channel's history as clients receive it.

Colleagues read it, so it is made from the written records alone. A set's title, warnings and reasons, and
an item's sheet and row, come from a chat, and may name its files or other channels.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field

from ...core.calls import Record
from ...core.identity import Principal
from ...core.phrases import Language, Phrase, joined, localize
from ...core.text import storable
from ...guardrails.redaction import hide_fields
from ...packs.pack import Pack
from ..model import WRITES, Action, ChangeSet, Item, Kind, SetStatus, Status
from ..views import Difference, item_view

NOTICE = Phrase(
    "This history holds only the changes that were made through Deskhand. Changes that were made in the "
    "product itself, or by other tools, are not here.",
    "이 기록에는 Deskhand를 통해 반영한 변경만 있습니다. "
    "제품에서 직접 바꾸거나 다른 도구로 바꾼 내용은 없습니다.",
)
NAMED = 3
Counts = dict[tuple[str | None, Action, Status], int]
"""How many items were written, by resource, action and status."""

_DONE = {
    "create": Phrase("created", "추가"),
    "update": Phrase("updated", "수정"),
    "delete": Phrase("deleted", "삭제"),
    "call": Phrase("other calls", "기타 호출"),
}


class HistoryRow(BaseModel):
    """One write, without the fields that the pack hides."""

    index: int
    status: Status = Field(description="`done`, or `unknown` if the API's answer was lost.")
    action: Action
    resource: str | None
    record_id: str | None
    label: str
    changed: list[str]
    before: Record | None
    after: Record | None
    body: Any = Field(description="Of a call that is not about one record.")
    differences: list[Difference]


class HistoryEntry(BaseModel):
    """An applied change set, as far as it concerns the channels that were asked about."""

    id: str = Field(description="Send `/undo ID` in a chat on the channel to propose an undo.")
    status: SetStatus
    kind: Kind
    approved_at: datetime
    proposer: str
    approver: str | None
    summary: str = Field(description="What it wrote, counted by code.")
    title: str | None = Field(description="Null unless you proposed it.")
    records: list[str] = Field(description="The first few records' names. With `record`, those that match.")
    channels: list[str]
    actions: dict[Action, int]
    unknown: int = Field(description="How many more writes may have happened.")
    undone: int = Field(description="How many of its writes an undo has taken back.")
    undo_of: str | None
    can_undo: bool


class HistoryPage(BaseModel):
    items: list[HistoryEntry]
    next: str | None
    notice: str = Field(description="Says that only changes made through Deskhand are listed.")


class HistoryRows(BaseModel):
    items: list[HistoryRow]
    total: int
    next: str | None


def summary(kind: Kind, counts: Counts) -> Phrase:
    """Returns, for example, "rules: 2 created, 1 updated"."""
    lines = []
    for resource in sorted({key[0] or "" for key in counts}):
        done = ((counts.get((resource or None, each, "done"), 0), _DONE[each]) for each in WRITES)
        parts = [Phrase(f"{n:,} {word}", f"{word.ko} {n:,}건") for n, word in done if n]
        if unknown := sum(n for key, n in counts.items() if (key[0] or "", key[2]) == (resource, "unknown")):
            parts.append(Phrase(f"{unknown:,} unknown", f"결과 불명 {unknown:,}건"))
        lines.append(joined([resource, joined(parts, ", ")], ": "))
    said = joined(lines, "; ")
    return Phrase(f"Undo. {said}", f"되돌리기. {said.ko}") if kind == "undo" else said


def entry_view(
    parts: Sequence[ChangeSet],
    counts: Counts,
    examples: Sequence[Item],
    reader: Principal,
    language: Language,
) -> HistoryEntry:
    first, statuses = parts[0], {part.status for part in parts}
    order: tuple[SetStatus, ...] = ("applying", "partial", "applied", "undone")
    status = next(each for each in order if each in statuses)
    actions = {each: sum(n for key, n in counts.items() if key[1:] == (each, "done")) for each in WRITES}
    standing = sum(actions.values()) - sum(part.undo.taken for part in parts)
    return HistoryEntry(
        id=first.id,
        status=status,
        kind=first.kind,
        approved_at=datetime.fromtimestamp(first.approved_at or 0, UTC),
        proposer=first.proposer,
        approver=first.approver,
        summary=localize(summary(first.kind, counts), language),
        title=first.title if first.proposer == reader.user else None,
        records=[storable(item.label[:100]) for item in examples if item.label],
        channels=[part.channel for part in parts],
        actions=actions,
        unknown=sum(counts.values()) - sum(actions.values()),
        undone=sum(part.undo.undone for part in parts),
        undo_of=first.undo_of,
        can_undo=reader.role != "viewer" and status != "applying" and standing > 0,
    )


def row_view(pack: Pack, part: ChangeSet, item: Item, language: Language) -> HistoryRow:
    view = item_view(pack, part, item, language)
    # The proposer is shown the hidden fields that they typed themselves. Their colleagues are not.
    before, after, body = hide_fields([view.before, view.after, view.body], pack.config.hide)
    shown = dict(view) | {"before": before, "after": after, "body": body if item.action == "call" else None}
    return HistoryRow(**{name: shown[name] for name in HistoryRow.model_fields})
