"""Writes a change set's outcomes as a workbook that can be corrected and imported again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ..core.phrases import Language, Phrase, localize
from ..files.parsed import Cell, Row, Sheet
from ..files.workbook import Table, write_workbook
from ..packs.pack import Pack
from ..records.cells import CLEAR, ID_COLUMN, origin_mark, to_cell
from ..records.shape import Shape, shape_of
from .model import STATUSES, WORDS, ChangeSet, Item
from .parts.views import status_of
from .parts.whole import Whole
from .views import shown_values

_Row = tuple[ChangeSet, Item]

CHANNEL_COLUMN = Phrase("Deskhand channel", "Deskhand 채널")
CHANNELS_SHEET = Phrase("Deskhand channels", "Deskhand 채널 목록")
_CHANNEL_NAME = Phrase("Deskhand channel name", "Deskhand 채널 이름")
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


def write_report(pack: Pack, whole: Whole, items: Mapping[str, Sequence[Item]], language: Language) -> bytes:
    """Writes a sheet for each resource, and one for deletes and other requests, which no import takes.

    `items` are by the ID of their part. A set over several channels gets a column and a sheet for them.
    """
    strays = (item.wanted.elsewhere is not None for own in items.values() for item in own)
    with_channel = whole.covers_several or any(strays)

    def worded(*texts: str | None) -> list[str | None]:
        return [text and localize(text, language) for text in texts]

    def outcome(part: ChangeSet, item: Item) -> list[str | None]:
        channel = (
            [part.channel if item.wanted.elsewhere is None else item.wanted.elsewhere] if with_channel else []
        )
        return worded(*channel, WORDS[item.status], WORDS.get(item.action), item.place, item.reason)

    def rows(shape: Shape, group: Sequence[_Row], fields: Sequence[str]) -> Iterator[list[Any]]:
        marks = {part.id: origin_mark(part.caller(part.principal), shape.name) for part in whole.parts}
        for part, item in group:
            # A cell that could not be read goes back as it was, so that it is refused again until corrected.
            unread = {name: Cell(text, error="unread") for name, text in (item.wanted.texts or {}).items()}
            values = {
                name: CLEAR if value is None and item.wanted.named else to_cell(shape.field(name), value)
                for name, value in shown_values(pack, item).items()
            }
            if _is_by_id(item):
                values[ID_COLUMN] = f"{item.wanted.record_id}{marks[part.id]}"
            yield [*(values.get(name, unread.get(name)) for name in fields), *outcome(part, item)]

    by_resource: dict[str, list[_Row]] = {}
    requests = []
    for part, item in ((each, row) for each in whole.parts for row in items[each.id]):
        if item.resource and not item.wanted.delete:
            by_resource.setdefault(item.resource, []).append((part, item))
        else:
            request = f"{item.method} {item.path}" if item.method else None
            requests.append([item.label, request, *outcome(part, item)])
    own = (CHANNEL_COLUMN, *_COLUMNS) if with_channel else _COLUMNS
    sheets: dict[str, Table] = {}
    for name, group in by_resource.items():
        given = (f for _, item in group for f in (*shown_values(pack, item), *(item.wanted.texts or ())))
        by_id = any(_is_by_id(item) for _, item in group)
        fields = list(dict.fromkeys([*given, *([ID_COLUMN] if by_id else [])]))
        header = [localize(each, language) for each in (*fields, *own)]
        sheets[name] = (header, rows(shape_of(pack, name), group, fields))
    if requests:
        header = [localize(each, language) for each in (*_REQUEST_COLUMNS, *own)]
        sheets[localize(Phrase("Other requests", "기타 요청"), language)] = (header, requests)
    if whole.covers_several:
        sheets[localize(CHANNELS_SHEET, language)] = _channels(whole, language)
    return write_workbook(sheets)


def _channels(whole: Whole, language: Language) -> Table:
    """Returns how each channel ended, which includes those that have no rows."""
    header = [CHANNEL_COLUMN, _CHANNEL_NAME, _OUTCOME, _COLUMNS[-1], *(WORDS[each] for each in STATUSES)]
    rows = []
    for part in whole.parts:
        texts = [
            part.channel,
            part.channel_name,
            WORDS[status_of(part)],
            part.pause.detail if part.pause else "",
        ]
        rows.append([*(localize(text, language) for text in texts), *whole.tallies[part.id].counts.values()])
    return [localize(each, language) for each in header], rows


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
