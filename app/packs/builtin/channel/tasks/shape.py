"""Checks that any JSON value has the form of a task, so that the other checks can rely on it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from .graph import shown, type_of
from .values import OPERATORS

MAX_NODES = 100
MAX_VARIABLES = 50
MAX_LENGTH = {"name": 50, "trigger": 5000}


@dataclass(frozen=True, slots=True)
class _Field:
    expected: str
    accepts: Callable[[Any], object]
    required: bool = True


def is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _one_of(*choices: str) -> _Field:
    return _Field(f"one of {', '.join(choices)}", lambda value: value in choices)


def _optional(field: _Field) -> _Field:
    return replace(field, required=False)


def _texts_by_name(expected: str) -> _Field:
    return _Field(
        expected, lambda value: isinstance(value, dict) and all(map(is_text, value.values())), False
    )


_TEXT = _Field("some text", is_text)
_VARIABLE = _Field("the name of a variable", is_text)
_EDGE = _Field("the ID of a node, or null to end the task", is_text, required=False)
_TYPE = _one_of("string", "number", "boolean")
_TASK = {
    "name": _TEXT,
    "trigger": _TEXT,
    "state": _optional(_one_of("draft", "published")),
    "memory": _Field("an object of variable names and types", lambda value: isinstance(value, dict), False),
    "start": _Field("the ID of the first node", is_text),
    "nodes": _Field("a list of at least one node", lambda value: isinstance(value, list) and value),
}
_NODES = {
    "message": {"text": _TEXT, "next": _EDGE},
    "remember": {"prompt": _TEXT, "into": _VARIABLE, "next": _EDGE},
    "api": {
        "method": _one_of("GET", "POST", "PUT", "PATCH", "DELETE"),
        "url": _Field(
            "an http(s) URL with no variable in its host",
            lambda value: isinstance(value, str) and re.fullmatch(r"https?://[^\s/?#{}]+([/?#]\S*)?", value),
        ),
        "headers": _texts_by_name("an object of header names and texts"),
        "body": _Field("any JSON", lambda _: True, required=False),
        "save": _texts_by_name("an object of variable names and fields of the reply"),
        "next": _EDGE,
        "on_error": _EDGE,
    },
    "branch": {
        "cases": _Field("a list of at least one case", lambda value: isinstance(value, list) and value),
        "default": _Field("the ID of the node to go to when no case matches", is_text),
    },
    # A missing `until` has a check of its own.
    "agent": {
        "instruction": _TEXT,
        "until": _Field("some text", lambda value: isinstance(value, str), required=False),
        "next": _EDGE,
    },
    "handoff": {
        "team": _Field("the ID of a team", is_text),
        "next": _Field("left out, since a hand-off ends the task", lambda _: False, required=False),
    },
}
_NODE = {"id": _TEXT, "type": _one_of(*_NODES)}
_CASE = {
    "variable": _VARIABLE,
    "op": _one_of(*OPERATORS),
    "value": _Field("a string, a number or a boolean", type_of),
    "next": _EDGE,
}


def structure_errors(task: Any) -> Iterator[str]:
    """Faults that leave the graph unreadable."""
    if not isinstance(task, dict):
        yield f"A task must be an object, not {shown(task)}."
        return
    yield from _fields("The task", task, {name: _TASK[name] for name in ("memory", "start", "nodes")})
    if isinstance(memory := task.get("memory"), dict):
        yield from _memory(memory)
    if isinstance(nodes := task.get("nodes"), list):
        yield from _nodes(nodes)


def heading_errors(task: dict[str, Any]) -> Iterator[str]:
    """Faults outside the graph."""
    yield from _fields("The task", task, {name: _TASK[name] for name in ("name", "trigger", "state")})
    for name, limit in MAX_LENGTH.items():
        if isinstance(text := task.get(name), str) and len(text) > limit:
            yield f"The task's {name} has {len(text)} characters; the limit is {limit}."


def _memory(memory: dict[str, Any]) -> Iterator[str]:
    if len(memory) > MAX_VARIABLES:
        yield f"The task has {len(memory)} variables; the limit is {MAX_VARIABLES}."
        return
    for name, kind in memory.items():
        if not re.fullmatch(r"\w+", name):
            yield f"The variable {shown(name)} may have only letters, digits and underscores in its name."
        if not _TYPE.accepts(kind):
            yield f"The type of the variable {shown(name)} must be {_TYPE.expected}, not {shown(kind)}."


def _nodes(nodes: list[Any]) -> Iterator[str]:
    if len(nodes) > MAX_NODES:
        yield f"The task has {len(nodes)} nodes; the limit is {MAX_NODES}. Split it into several tasks."
        return
    ids = set()
    for number, node in enumerate(nodes, 1):
        named = isinstance(node, dict) and is_text(node.get("id"))
        where = f"Node {shown(node['id']) if named else number}"
        if errors := list(_fields(where, node, _NODE)):
            yield from errors
            continue
        if node["id"] in ids:
            yield f"{where} appears twice. Give each node its own id."
        ids.add(node["id"])
        yield from _fields(where, node, _NODE | _NODES[node["type"]], closed=True)
        if node["type"] == "branch" and isinstance(node.get("cases"), list):
            for place, case in enumerate(node["cases"], 1):
                yield from _fields(f"{where}, case {place}", case, _CASE, closed=True)


def _fields(where: str, value: Any, fields: dict[str, _Field], *, closed: bool = False) -> Iterator[str]:
    if not isinstance(value, dict):
        yield f"{where} must be an object, not {shown(value)}."
        return
    for name, field in fields.items():
        if value.get(name) is None:
            if field.required:
                yield f"{where} has no {name}. It must be {field.expected}."
        elif not field.accepts(value[name]):
            yield f"{where}: {name} must be {field.expected}, not {shown(value[name])}."
    for name in value if closed else ():
        if name not in fields and value[name] is not None:
            yield f"{where} has an unknown field {shown(name)}. Its fields are: {', '.join(fields)}."
