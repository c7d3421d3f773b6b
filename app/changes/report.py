"""Writes a change set's outcomes as a workbook that can be corrected and imported again."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..core.identity import Caller
from ..core.phrases import Language, Phrase, localize
from ..files.parsed import Cell, Row, Sheet
from ..files.workbook import Table, write_workbook
from ..packs.pack import Pack
from ..records.cells import CLEAR, ID_COLUMN, origin_mark, to_cell
from ..records.shape import Shape, shape_of
from .model import WORDS, Item
from .views import shown_values

_OUTCOME = Phrase("Deskhand outcome", "Deskhand 결과")
_COLUMNS = (
    _OUTCOME,
    Phrase("Deskhand action", "Deskhand 작업"),
    Phrase("Deskhand source", "Deskhand 출처"),
    Phrase("Deskhand reason", "Deskhand 사유"),
)
_REQUEST_COLUMNS = (Phrase("Deskhand record", "Deskhand 레코드"), Phrase("Deskhand request", "Deskhand 요청"))
OWN_COLUMNS = (*_COLUMNS, *(each.ko for each in _COLUMNS))
"""The headers that a report adds, in both languages. An import passes over them."""


def write_report(pack: Pack, caller: Caller, items: Sequence[Item], language: Language) -> bytes:
    """Writes a sheet for each resource, and one for deletes and other requests, which no import takes."""

    def worded(*texts: str | None) -> list[str | None]:
        return [text and localize(text, language) for text in texts]

    def outcome(item: Item) -> list[str | None]:
        return worded(WORDS[item.status], WORDS.get(item.action), item.place, item.reason)

    def rows(shape: Shape, group: Sequence[Item], fields: Sequence[str]) -> Iterator[list[Any]]:
        mark = origin_mark(caller, shape.name)
        for item in group:
            # A cell that could not be read goes back as it was, so that it is refused again until corrected.
            unread = {name: Cell(text, error="unread") for name, text in (item.wanted.texts or {}).items()}
            values = {
                name: CLEAR if value is None and item.wanted.named else to_cell(shape.field(name), value)
                for name, value in shown_values(pack, item).items()
            }
            if _is_by_id(item):
                values[ID_COLUMN] = f"{item.wanted.record_id}{mark}"
            yield [*(values.get(name, unread.get(name)) for name in fields), *outcome(item)]

    by_resource: dict[str, list[Item]] = {}
    requests = []
    for item in items:
        if item.resource and not item.wanted.delete:
            by_resource.setdefault(item.resource, []).append(item)
        else:
            request = f"{item.method} {item.path}" if item.method else None
            requests.append([item.label, request, *outcome(item)])
    sheets: dict[str, Table] = {}
    for name, group in by_resource.items():
        given = (field for item in group for field in (*shown_values(pack, item), *(item.wanted.texts or ())))
        fields = list(dict.fromkeys([*given, *([ID_COLUMN] if any(map(_is_by_id, group)) else [])]))
        sheets[name] = (
            [localize(each, language) for each in (*fields, *_COLUMNS)],
            rows(shape_of(pack, name), group, fields),
        )
    if requests:
        header = [localize(each, language) for each in (*_REQUEST_COLUMNS, *_COLUMNS)]
        sheets[localize(Phrase("Other requests", "기타 요청"), language)] = (header, requests)
    return write_workbook(sheets)


def _is_by_id(item: Item) -> bool:
    """Whether a row said which record it is. Without that, a rename imported again makes a new record."""
    return item.wanted.named and bool(item.wanted.record_id)


def skip_reasons(sheet: Sheet) -> Callable[[Row], Phrase | None]:
    """Returns a function that says why a row of a report stays out: it was left out the first time."""
    at = next((at for at, header in enumerate(sheet.columns) if header in (_OUTCOME, _OUTCOME.ko)), None)
    header = "" if at is None else sheet.columns[at]
    reason = Phrase(
        f'The report marks it as skipped. Clear its "{header}" cell to import it.',
        f'보고서에 제외로 표시된 행입니다. 가져오려면 "{header}" 셀을 비우세요.',
    )
    skipped = ("skipped", WORDS["skipped"].ko)
    return lambda row: reason if at is not None and row.cells[at].text in skipped else None
