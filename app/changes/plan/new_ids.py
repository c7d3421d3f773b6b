"""Makes and resolves placeholders for the IDs that earlier items will make.

A placeholder holds its change set's random ID and counts only as a whole value or path segment of a request
that the model wrote, so no text of a person's is ever taken for one.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from ...core.calls import Call

_TOKEN = re.compile(r"ref_([0-9a-f]{16})_([0-9]{1,7})")


def token(change_id: str, index: int) -> str:
    return f"ref_{change_id.removeprefix('chg_')}_{index}"


def is_token(text: str) -> bool:
    return bool(_TOKEN.fullmatch(text))


def maker_of(change_id: str, record_id: str | None) -> int | None:
    """Returns the index of the item that creates a record, if the record's ID is a placeholder."""
    found = _TOKEN.fullmatch((record_id or "").rpartition("/")[2])
    return int(found[2]) if found and f"chg_{found[1]}" == change_id else None


def found_in(call: Call) -> set[tuple[str, int]]:
    """Returns the change set and index of everything in the call that looks like a placeholder."""
    matches = map(_TOKEN.fullmatch, strings([call.path.split("/"), call.query, call.body]))
    return {(f"chg_{match[1]}", int(match[2])) for match in matches if match}


def resolved(call: Call, ids: Mapping[str, Any]) -> Call:
    path = "/".join(quote(str(ids[part]), safe="") if part in ids else part for part in call.path.split("/"))
    return Call(call.method, path, replaced(call.query, ids), replaced(call.body, ids))


def replaced(value: Any, ids: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        return {name: replaced(each, ids) for name, each in value.items()}
    if isinstance(value, list):
        return [replaced(each, ids) for each in value]
    return ids.get(value, value) if isinstance(value, str) else value


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)
