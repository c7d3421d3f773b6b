"""Finds the marks that Deskhand shows in place of a secret, a personal detail or a long text."""

import re
from typing import Any
from urllib.parse import unquote

from ...core.phrases import Phrase
from ...files.formats.shown import CUT_MARK
from ...guardrails.personal import MARK
from ...guardrails.redaction import REDACTED
from ...tables.worker import SHOWN_CHARACTERS
from ..model import Flaw, Item
from . import new_ids

_CUT = re.compile(
    re.escape(CUT_MARK) + r"|\[Cut: this is the start of|\[Cut\. The whole is in file_id|see file_id log_\d"
)
_SHORTEST_EXCERPT = 40
_SECRET = Phrase(
    f"it holds {REDACTED}, which stands in for a secret; give the real value, or change it in the product",
    f"비밀 값을 가린 표시({REDACTED})가 들어 있습니다. 실제 값을 입력하거나 제품에서 직접 수정하세요",
)
_MASKED = Phrase(
    "it holds a mark that stands in for a customer's personal detail; leave the detail out",
    "고객의 개인정보를 가린 표시가 들어 있습니다. 그 부분을 빼 주세요",
)
_SHORTENED = Phrase(
    "it holds a text that was shortened for display; give the whole text",
    "표시하려고 줄인 글이 들어 있습니다. 전체 내용을 입력하세요",
)
_NO_ID = Phrase(
    "it holds a stand-in for the ID of a record that does not exist yet",
    "아직 만들어지지 않은 레코드의 임시 ID가 들어 있습니다",
)


def flaws(change_id: str, item: Item) -> list[Flaw]:
    """Returns a flaw for each part of the request that holds a mark, also in a field that is only resent."""
    call, before = item.call, item.before or {}
    fields = item.body.items() if isinstance(item.body, dict) else [(None, item.body)]
    new_id = new_ids.token(change_id, 0).removesuffix("0")
    found = [
        Flaw(Phrase(f"{name}: {why}", f"{name}: {why.ko}") if name else why, name)
        for name, value in [*fields, (None, unquote(call.path)), (None, call.query)]
        for text in new_ids.strings(value)
        if (why := _why_not(text, before.get(name or ""), new_id, item))
    ]
    return list(dict.fromkeys(found))


def _why_not(text: str, old: Any, new_id: str, item: Item) -> Phrase | None:
    """`new_id` is how the stand-ins for the set's new IDs begin."""
    if REDACTED in text:
        return _SECRET
    if MARK.search(text):
        return _MASKED
    if _CUT.search(text) or ("…" in text and _is_excerpt(text, old, item)):
        return _SHORTENED
    if text.startswith(new_id):
        return None if text.removeprefix(new_id) in map(str, item.references) else _NO_ID
    return None


def _is_excerpt(text: str, old: Any, item: Item) -> bool:
    """Whether an ellipsis in `text` marks a cut of ours. People write ellipses too, so evidence is needed."""
    if item.wanted.reverses is not None:
        return False
    from_model = not item.wanted.source or item.wanted.confidence is not None
    if from_model and text.endswith("…") and len(text) == SHOWN_CHARACTERS + 1 and text != old:
        return True
    new = " ".join(text.split())
    before, _, after = new.rpartition("…")
    edge = before[-_SHORTEST_EXCERPT:]
    for whole in (" ".join(each.split()) for each in new_ids.strings(old)):
        # The old text goes on where the new one has the ellipsis, and the new one has lost that part.
        rest = whole.partition(edge)[2] if len(edge) == _SHORTEST_EXCERPT else ""
        if not before and len(after) >= _SHORTEST_EXCERPT:
            rest = whole.rpartition(after[:_SHORTEST_EXCERPT])[0]
        if "…" not in rest and rest.strip(" .") not in new:
            return True
    return False
