"""Says when two values are the same, allowing for what any API does to what it stores."""

import json
import re
import unicodedata
from datetime import datetime
from typing import Any

_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def is_empty(value: Any) -> bool:
    return value is None or value in ("", [], {})


def as_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)


def tidy(value: Any) -> str:
    return unicodedata.normalize("NFC", as_text(value)).replace("\r\n", "\n").strip()


def loose(value: Any) -> str:
    """Returns a part of a key without the case and spacing that APIs fold and people vary."""
    return " ".join(tidy(value).casefold().split())


def same(one: Any, other: Any) -> bool:
    """Whether two values are equal. Null equals empty, 7 equals "7", and time zones do not matter."""
    if (type(one) is type(other) and one == other) or (is_empty(one) and is_empty(other)):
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
    return first == second or _same_moment(first, second)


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
