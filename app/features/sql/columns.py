"""Turns a field's values into SQLite's, and a changed value back into the field's own."""

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from typing import Any

from ...core.errors import BadInput
from ...core.phrases import Phrase
from ...core.text import compact_json, storable
from ...files.formats.marks import split_link
from ...files.notes import quote
from ...files.parsed import Cell
from ...files.sheets.cells import column_converter
from ...files.sheets.schemas import flatten
from ...records.shape import Shape
from ...tables.channels import Affinity
from ...tables.names import spelled
from ...tables.statements import composed

_TYPES = {str: "string", bool: "boolean", int: "number", float: "number", dict: "object", list: "array"}
_SQL_INTEGERS = range(-(2**63), 2**63)
_CHOICES_NAMED = 8
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::[\d.]+)?(?P<zone>Z|[+-]\d\d:?\d\d)?")
_UTC = (None, "Z", "+00:00", "+0000")


class Column:
    """One top-level field of a resource. Its type is the spec's or, without one, that of `values`."""

    def __init__(self, shape: Shape, field: str, name: str, values: Iterable[Any] = ()) -> None:
        self.field, self.name = field, name
        self._field = known = shape.field(field)
        self.is_named = bool(known.rule.ref or known.rule.labels)
        """Whether people write it as a name or a label, which only the planner can resolve."""
        self.schema = flatten(known.schema)
        given = [value for value in values if value is not None]
        seen = set(map(type, given))
        huge = int in seen and any(type(each) is int and each not in _SQL_INTEGERS for each in given)
        held = {_TYPES[kind] for kind in seen if kind in _TYPES}
        self._types = known.types or held
        self.affinity = _affinity(held or (set() if self.is_named else self._types), huge)
        if known.is_decimal:
            # As a text, "900.00" would be greater than "1200.50".
            self.affinity = "NUMERIC"
        if (
            self.affinity == "NUMERIC"
            and (known.is_decimal or float in seen)
            and all(map(_fits_a_real, given))
        ):
            # NUMERIC would make an integer of "990.00", and SQLite's 990 / 4 is 247.
            self.affinity = "REAL"
        times = takewhile(bool, (_TIME.fullmatch(each) for each in given if isinstance(each, str) and each))
        self._zone = next((at["zone"] for at in times if at and at["zone"] not in _UTC), None)
        """The offset of its times, unless they are in UTC or have none."""
        is_text = "string" in self._types or not self._types
        self._holds_text = is_text and not (self.is_named or known.is_decimal)
        self._scalar: Callable[[Any], Any] = lru_cache(4096, typed=True)(self._converted)

    def describe(self) -> str:
        """Returns its name, with what a statement must know of its values."""
        choices = [each for each in self.schema.get("enum") or () if each is not None]
        if self._field.rule.labels:
            choices = [label for label, _ in self._field.choices]
        if ref := self._field.rule.ref:
            fact = f"{'JSON list of names' if 'array' in self._types else 'name'} in {ref}"
        elif choices:
            fact = "|".join(map(str, choices[:_CHOICES_NAMED])) + ("|…" if choices[_CHOICES_NAMED:] else "")
        elif self._types & {"object", "array"}:
            fact = "JSON"
        else:
            fact = "0|1" if self._types == {"boolean"} else ""
        return f"{spelled(self.name)} {fact}".strip()

    def from_sql(self, value: Any, old: Any = None) -> Any:
        """Returns what to write for `value`. Raises BadInput if the field cannot hold it."""
        if value is None or (value == "" and not self._holds_text):
            return None
        nested = self._types & {"object", "array"}
        if isinstance(old, dict | list) or (nested and not isinstance(old, str)):
            if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
                return _with_untouched(_parsed(value), old)
            if self._types == {"object"} and not self.is_named:
                return _parsed(str(value))
        return value if self.is_named else self._scalar(value)

    def require_zone(self, value: Any) -> None:
        """Raises BadInput for a time with no zone among local times.

        SQLite's date functions give UTC without saying so, and the API would take that for its local time.
        """
        if self._zone and isinstance(value, str) and (time := _TIME.fullmatch(value)) and not time["zone"]:
            detail = Phrase(
                f"{quote(value)} has no time zone. Add || 'Z' to what datetime() gives, which is UTC, "
                f"or || '{self._zone}' to a local time",
                f"{quote(value)} 값에 시간대가 없습니다. datetime()의 결과는 UTC이므로 || 'Z'를, "
                f"현지 시각에는 || '{self._zone}' 표기를 붙이세요",
            )
            raise BadInput("no_time_zone", detail)

    def _converted(self, value: Any) -> Any:
        schema: Mapping[str, Any] = {**self.schema, "type": sorted(self._types)}
        if isinstance(value, str):
            is_text = "string" in self._types or not self._types
            if is_text and not (schema.get("enum") or schema.get("format") in ("date", "date-time")):
                if not split_link(value.strip())[1]:
                    return value
                # A sheet's link. A field for a URL takes its address, and any other keeps every letter.
                cell = Cell(value, value)
            else:
                cell = Cell(value)
        else:
            if isinstance(value, float):
                if not math.isfinite(value) or (abs(value) > 2**53 and "integer" in self._types):
                    detail = Phrase(
                        f"{value} is too large for SQL", f"{value} 값은 SQL로 다루기에 너무 큽니다"
                    )
                    raise BadInput("not_a_number", detail)
                # Past 15 digits, 0.1 + 0.2 is only noise.
                value = float(f"{value:.15g}")
                value = int(value) if value.is_integer() and _fits_a_real(value) else value
            is_whole = isinstance(value, int) and self._types == {"integer"}
            if is_whole or self._types <= {"number"} or self._field.is_decimal:
                return value
            cell = Cell(str(value), value)
        return column_converter([cell], schema, self.field)(cell)


def to_sql(value: Any) -> Any:
    """Returns a value as a statement sees it. A boolean is 0 or 1, and an object or a list is JSON text."""
    if isinstance(value, str):
        return value if value.isascii() else composed(storable(value))
    if isinstance(value, dict | list):
        return composed(compact_json(value))
    if isinstance(value, int):
        return int(value) if value in _SQL_INTEGERS else str(value)
    return None if value != value else value


def _affinity(types: set[str], huge: bool) -> Affinity:
    """With an affinity, `id = '7'` finds 7. It must not be one that would alter any value that is there."""
    if types and types <= {"string", "object", "array"}:
        return "TEXT"
    return "NUMERIC" if types and types <= {"boolean", "integer", "number"} and not huge else ""


def _fits_a_real(value: Any) -> bool:
    """Whether a number, or a decimal's text, has few enough digits before its point for a float to keep."""
    return abs(value) < 10**15 if isinstance(value, int | float) else len(str(value).partition(".")[0]) <= 15


def _parsed(text: str) -> Any:
    def finite(spelling: str) -> float:
        if not math.isfinite(number := float(spelling)):
            raise ValueError
        return number

    with suppress(ValueError, RecursionError):
        return json.loads(text, parse_constant=finite, parse_float=finite)
    raise BadInput(
        "not_json", Phrase(f"{quote(text)} is not valid JSON", f"{quote(text)} 값은 올바른 JSON이 아닙니다")
    )


def _with_untouched(new: Any, old: Any) -> Any:
    """Puts back each part of a JSON value that the statement left as it saw it."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {name: _with_untouched(value, old.get(name)) for name, value in new.items()}
    if isinstance(new, list) and isinstance(old, list):
        if len(new) == len(old):
            return list(map(_with_untouched, new, old))
        originals = {to_sql([each]): each for each in old}
        return [originals.get(to_sql([each]), each) for each in new]
    # SQL has no booleans, so `json_set(…, true)` writes 1.
    if isinstance(old, bool) and type(new) is int and new in (0, 1):
        return bool(new)
    return old if isinstance(old, str) and new == to_sql(old) else new
