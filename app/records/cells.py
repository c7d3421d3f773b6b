"""Turns a sheet's cells into a field's values and back, so that an export imports as it was."""

import hashlib
import re
from collections.abc import Callable, Sequence
from typing import Any

from ..core.identity import Caller
from ..core.phrases import Phrase
from ..core.text import compact_json
from ..files.parsed import Cell
from ..files.sheets.cells import column_converter, column_note
from .fields import Field
from .names import join_names
from .values import as_text

CLEAR = "#CLEAR"
ID_COLUMN = "_id"
BLANK = object()
"""What an empty cell gives. It leaves a field as it is, whereas None clears it."""
_NAMES = {"type": "array", "items": {"type": "string"}}
_CLEAR_AS_TEXT = re.compile(rf"\\*{CLEAR}")
_MARKED_ID = re.compile(r"(.+)@([0-9a-f]{8})", re.DOTALL)
_AMBIGUOUS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def cell_reader(field: Field, column: Sequence[Cell], *, named: bool = True) -> Callable[[Cell], Any]:
    """Makes a function that gives a cell's value as a person means it, or raises BadInput.

    Names and labels stay text. A backslash before `#CLEAR` makes it ordinary text. Unless `named`, the cell
    holds the value as the API takes it.
    """
    is_text = named and (field.rule.ref or field.rule.labels)
    # Names are split at commas later. A column that uses another separator is split here.
    splits = is_text and list_note(field, column)
    schema = _NAMES if splits else {"type": "string"} if is_text else field.schema
    convert = column_converter(column, schema, field.path)

    def read(cell: Cell) -> Any:
        if named and CLEAR in cell.text and _CLEAR_AS_TEXT.fullmatch(text := cell.text.strip()):
            if text == CLEAR:
                return None
            literal = cell.text.replace("\\", "", 1)
            cell = Cell(literal, literal if isinstance(cell.value, str) else None)
        value = convert(cell)
        if splits and value is not None:
            return join_names([as_text(each) for each in value])
        return BLANK if value is None else value

    return read


def list_note(field: Field, column: Sequence[Cell]) -> Phrase | None:
    """Says at which separator a column's lists are split, if that was a choice."""
    if not field.is_list:
        return None
    return column_note(column, _NAMES if field.rule.ref or field.rule.labels else field.schema)


def to_cell(field: Field, value: Any) -> Any:
    """Returns what `write_workbook` must store for `cell_reader` to give this value back."""
    if isinstance(value, list) and (field.rule.ref or field.rule.labels):
        value = join_names([as_text(each) for each in value])
    if not isinstance(value, str):
        return value
    if field.is_decimal and _AMBIGUOUS.fullmatch(value):
        # As text, 1.234 could also be a thousand and more.
        return float(value)
    return as_cell_text(value)


def as_cell_text(value: Any) -> str:
    """Returns the text that a person types for a value. None is `#CLEAR`."""
    text = CLEAR if value is None else as_text(value)
    return text.replace("#", "\\#", 1) if value and _CLEAR_AS_TEXT.fullmatch(text.strip()) else text


def origin_mark(caller: Caller, resource: str) -> str:
    """Returns what an export writes after each ID, so that the ID counts only where it came from."""
    origin = compact_json([caller.environment, caller.channel, resource])
    return "@" + hashlib.sha256(origin.encode()).hexdigest()[:8]


def is_marked_id(text: str) -> bool:
    return _MARKED_ID.fullmatch(text.strip()) is not None
