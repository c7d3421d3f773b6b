"""Reads YAML as JSON data, straight from the parser's events.

`yaml.load` follows YAML 1.1, where the column `No` is false and `2024-01-01` is a date; OpenAPI asks for
1.2. It also forgets lines, hides repeated keys, and takes several times as long over a large spec.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from .faults import Unreadable

Place = tuple[str | int, ...]

MAX_BYTES = 100 * 2**20
MAX_DEPTH = 100
_WORDS = (
    dict.fromkeys(("", "~", "null", "Null", "NULL"))
    | dict.fromkeys(("true", "True", "TRUE"), True)
    | dict.fromkeys(("false", "False", "FALSE"), False)
)
# Digits with a leading zero stay text: in a pack they are a code, never an octal number.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]+)?")


@dataclass(slots=True)
class _OpenCollection:
    """A mapping or a list whose end has not been read yet."""

    value: Any
    anchor: str | None
    place: Place
    key: str | None = None


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Unreadable(path, 1, f"The file is larger than {MAX_BYTES // 2**20} MB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Unreadable(path, 1, f"Cannot read the file: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Unreadable(path, line, "The file is not UTF-8. Save it as UTF-8.") from None


def parse_yaml(text: str, path: Path, lines: dict[Place, int] | None = None) -> Any:
    """Parses YAML. Given `lines`, it records there the line of each item, and refuses a repeated key."""
    try:
        return _build(yaml.CBaseLoader(text), path, lines)
    except yaml.MarkedYAMLError as error:
        # An unclosed quote or bracket is noticed far below the line that opened it.
        unclosed = error.context_mark and any(word in str(error.context) for word in ("flow", "scanning"))
        mark = error.context_mark if unclosed else error.problem_mark
        hint = " Inside [ ] or { }, quote a text that holds braces." if "flow" in str(error.context) else ""
        line = mark.line + 1 if mark else 1
        raise Unreadable(path, line, f"This is not valid YAML: {error.problem}.{hint}") from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise Unreadable(path, line, f"This is not valid YAML: {error.reason}.") from None


def _build(parser: Any, path: Path, lines: dict[Place, int] | None) -> Any:
    documents: list[Any] = []
    top = _OpenCollection(documents, None, ())
    stack: list[_OpenCollection] = []
    anchors: dict[str, Any] = {}

    def fail(event: Any, message: str) -> Unreadable:
        return Unreadable(path, _line(event), message)

    while (event := parser.get_event()) is not None:
        kind = type(event)
        if kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            value, anchor, top = top.value, top.anchor, stack.pop()
            if kind is yaml.MappingEndEvent and "<<" in value:
                value = _merged(value)
        elif not isinstance(event, yaml.NodeEvent):
            if documents and kind is yaml.DocumentStartEvent:
                raise fail(event, "The file must hold one YAML document: remove this ---.")
            continue
        elif top.key is None and type(top.value) is dict:
            if not isinstance(event, yaml.ScalarEvent):
                raise fail(event, "A key must be plain text. Quote a value that starts with a brace.")
            top.key = key = event.value
            if lines is not None:
                if key in top.value:
                    raise fail(event, f"The key {key} is already on line {lines[*top.place, key]}.")
                lines[*top.place, key] = _line(event)
            continue
        else:
            place: Place = ()
            if lines is not None and stack:
                place = (*top.place, len(top.value) if top.key is None else top.key)
                lines.setdefault(place, _line(event))
            anchor = event.anchor
            if isinstance(event, yaml.ScalarEvent):
                value = _plain(event.value) if event.implicit[0] else event.value
            elif kind is yaml.AliasEvent:
                if anchor not in anchors:
                    raise fail(event, "This alias has no finished anchor. Quote a text that starts with *.")
                value = anchors[anchor]
            else:
                if len(stack) == MAX_DEPTH:
                    raise fail(event, f"This is nested more than {MAX_DEPTH} levels deep.")
                stack.append(top)
                top = _OpenCollection({} if kind is yaml.MappingStartEvent else [], anchor, place)
                continue
        if anchor:
            anchors[anchor] = value
        if top.key is None:
            top.value.append(value)
        else:
            top.value[top.key], top.key = value, None
    return documents[0] if documents else None


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _plain(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if number := _NUMBER.fullmatch(text):
        return float(text) if number.lastindex else int(text)
    return text


def _merged(mapping: dict[str, Any]) -> dict[str, Any]:
    bases = mapping["<<"] if isinstance(mapping["<<"], list) else [mapping["<<"]]
    if not all(isinstance(base, dict) for base in bases):
        return mapping
    del mapping["<<"]
    return {key: value for source in (*reversed(bases), mapping) for key, value in source.items()}
