"""Says when two values are the same, allowing for what any API does to what it stores."""

import json
import re
import unicodedata
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]{1,100})?(e[+-][0-9]{2,3})?")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_to_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode


def is_empty(value: Any) -> bool:
    return value is None or value in ("", [], {})


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value) if type(value) is int else _to_json(value)


def as_number(value: Any) -> Decimal | None:
    """Returns the number that a value is, or plainly spells. A code such as `007` is not one."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Decimal(repr(value))
    return Decimal(value) if isinstance(value, str) and _NUMBER.fullmatch(value) else None


def at(record: Mapping[str, Any], path: str) -> Any:
    """Returns the value under a name or, where the record has no such name, at that dotted path."""
    if path in record:
        return record[path]
    first, _, rest = path.partition(".")
    return at(record[first], rest) if rest and isinstance(record.get(first), dict) else None


def tidy(value: Any) -> str:
    return unicodedata.normalize("NFC", as_text(value)).replace("\r\n", "\n").strip()


def loose(value: Any) -> str:
    """Returns a part of a key without the case and spacing that APIs fold and people vary."""
    return " ".join(unicodedata.normalize("NFC", as_text(value)).casefold().split())


def same(one: Any, other: Any) -> bool:
    """Whether two values are equal. Null equals empty, 7 equals "7.00", and time zones do not matter."""
    if type(one) is type(other) and (one == other or isinstance(one, int)):
        return bool(one == other)
    if is_empty(one) and is_empty(other):
        return True
    if isinstance(one, dict) and isinstance(other, dict):
        return all(same(one.get(name), other.get(name)) for name in one.keys() | other.keys())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(one, str) and isinstance(other, dict | list):
        try:
            return same(json.loads(one), other)
        except (ValueError, RecursionError):
            return False
    first, second = tidy(one), tidy(other)
    if first == second or _same_moment(first, second):
        return True
    # Two texts, such as the versions 1.1 and 1.10, are numbers only where the field's type says so.
    is_mixed = isinstance(one, str) != isinstance(other, str)
    return is_mixed and (number := as_number(one)) is not None and number == as_number(other)


def is_respaced(one: Any, other: Any) -> bool:
    """Whether two texts differ, but only in ways that `same` overlooks, such as a space at the end."""
    return isinstance(one, str) and isinstance(other, str) and one != other and tidy(one) == tidy(other)


def matches(given: Any, stored: Any) -> bool:
    """Whether an object equals a stored one in the fields that it gives."""
    if not (given and isinstance(given, dict) and isinstance(stored, dict)):
        return False
    return all(same(each, stored.get(n)) or matches(each, stored.get(n)) for n, each in given.items())


def resembles(sent: Any, stored: Any) -> bool:
    """Whether `stored` could be the API's spelling of `sent`, as `ff0000` is of `#FF0000`."""
    if isinstance(sent, dict) and isinstance(stored, dict):
        return all(resembles(value, stored[name]) for name, value in sent.items() if name in stored)
    if isinstance(sent, list) and isinstance(stored, list):
        return len(sent) == len(stored)
    return same(sent, stored) or _NOT_ALPHANUMERIC.sub("", loose(sent)) == _NOT_ALPHANUMERIC.sub(
        "", loose(stored)
    )


def _same_moment(first: str, second: str) -> bool:
    if not (_TIMESTAMP.match(first) and _TIMESTAMP.match(second)):
        return False
    try:
        return datetime.fromisoformat(first) == datetime.fromisoformat(second)
    except ValueError:
        return False
