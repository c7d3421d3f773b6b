"""A change set's outcomes as a workbook, whose sheets of records can be corrected and imported again."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..files.parsed import Cell
from ..files.workbook import Table, write_workbook
from ..packs.pack import Pack
from .model import Item
from .views import shown_values

OUTCOME = "Deskhand outcome"
OWN_COLUMNS = (OUTCOME, "Deskhand action", "Deskhand source", "Deskhand reason")


def write_report(pack: Pack, items: Sequence[Item]) -> bytes:
    """Deletes and other requests go on a sheet of their own, which no import takes for records."""
    by_resource: dict[str, list[Item]] = {}
    requests = []
    for item in items:
        if item.resource and not item.wanted.delete:
            by_resource.setdefault(item.resource, []).append(item)
        else:
            request = f"{item.method} {item.path}" if item.method else None
            requests.append([item.label, request, *_outcome(item)])
    sheets: dict[str, Table] = {}
    for name, group in by_resource.items():
        given = (field for item in group for field in (*shown_values(pack, item), *(item.wanted.texts or ())))
        fields = list(dict.fromkeys(given))
        sheets[name] = ([*fields, *OWN_COLUMNS], _rows(pack, group, fields))
    if requests:
        sheets["Other requests"] = (["Deskhand record", "Deskhand request", *OWN_COLUMNS], requests)
    return write_workbook(sheets)


def _rows(pack: Pack, items: Sequence[Item], fields: Sequence[str]) -> Iterator[list[Any]]:
    for item in items:
        # A cell that could not be read goes back as it was, so that it is refused again until corrected.
        unread = {name: Cell(text, error="unread") for name, text in (item.wanted.texts or {}).items()}
        values = shown_values(pack, item)
        yield [*(values.get(name, unread.get(name)) for name in fields), *_outcome(item)]


def _outcome(item: Item) -> list[Any]:
    return [item.status, None if item.action == "none" else item.action, item.place, item.reason]
