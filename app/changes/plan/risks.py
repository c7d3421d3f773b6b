"""Finds what a planned write may do beyond what its preview shows, so that the approver is told."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ...core.phrases import Phrase, joined
from ...records.hidden import count_hidden
from ...records.reader import Reader
from ...records.referrers import referrers
from ...records.shape import Shape
from ...records.snapshot import Snapshot
from ...records.values import as_text
from ..model import Item

_RISKS = {
    "has_referrers": Phrase(
        "Other records refer to the deleted record. The API may delete or change them too, "
        "and an undo would not restore them.",
        "삭제할 레코드를 다른 레코드가 참조합니다. API가 함께 삭제하거나 바꿀 수 있으며, "
        "그 레코드는 되돌리기로 복구되지 않습니다.",
    ),
    "drops_hidden": Phrase(
        "The write removes a hidden value, which the preview does not show.",
        "미리보기에 표시되지 않는 숨겨진 값이 함께 지워집니다.",
    ),
    "exact_look_up": Phrase(
        "The key was looked up, and the look-up may miss a record that spells it in another letter case. "
        "If there is one, this makes a duplicate.",
        "키로 조회했지만 대소문자가 다르게 저장된 레코드는 찾지 못할 수 있습니다. "
        "그런 레코드가 있으면 중복이 생깁니다.",
    ),
}


def note_risk(reader: Reader, planned: Mapping[str, Snapshot], item: Item) -> None:
    """Gives a pending item its risk, if it has one, as its code and reason."""
    snapshot = planned[item.resource or ""]
    shape, before, after = snapshot.shape, item.before or {}, item.after
    if after is None:
        code = "has_referrers" if any(referrers(reader, planned, shape, before)) else None
    elif item.wanted.reverses is not None:
        code = None
    elif shape.hidden and _drops_hidden(shape, item):
        code = "drops_hidden"
    else:
        is_new_key = snapshot.minds_case and shape.key_of(after) != shape.key_of(before)
        key = as_text(shape.key_values(after)) if is_new_key else ""
        code = "exact_look_up" if key != key.swapcase() else None
    if code:
        item.code, item.reason = code, _RISKS[code]


def cautions(writes: Sequence[Item]) -> Iterator[Phrase]:
    """Yields each risk with the number of rows that have it."""
    for code, count in Counter(item.code for item in writes if item.code in _RISKS).items():
        yield joined([_RISKS[code or ""], Phrase(f"Rows: {count:,}.", f"해당하는 행: {count:,}건.")])


def _drops_hidden(shape: Shape, item: Item) -> bool:
    before = item.before or {}
    return any(
        count_hidden(item.body[name], shape.hidden) < count_hidden(before.get(name), shape.hidden)
        for name in item.changed
    )
