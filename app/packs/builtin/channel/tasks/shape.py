"""Checks that any JSON value has the form of a task, so that the other checks can rely on it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..api import Phrase
from .graph import shown, type_of
from .values import OPERATORS

MAX_NODES = 100
MAX_VARIABLES = 50
MAX_LENGTH = {"name": 50, "trigger": 5000}


@dataclass(frozen=True, slots=True)
class _Field:
    expected: Phrase
    accepts: Callable[[Any], object]
    required: bool = True


def is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _one_of(*choices: str) -> _Field:
    return _Field(
        Phrase(f"one of {', '.join(choices)}", f"{', '.join(choices)} 중 하나"),
        lambda value: value in choices,
    )


def _optional(field: _Field) -> _Field:
    return replace(field, required=False)


def _texts_by_name(expected: Phrase) -> _Field:
    return _Field(
        expected, lambda value: isinstance(value, dict) and all(map(is_text, value.values())), False
    )


_THE_TASK = Phrase("The task", "태스크")
_TEXT = _Field(Phrase("some text", "텍스트"), is_text)
_VARIABLE = _Field(Phrase("the name of a variable", "변수 이름"), is_text)
_EDGE = _Field(
    Phrase("the ID of a node, or null to end the task", "단계 ID 또는 태스크를 끝내는 null"),
    is_text,
    required=False,
)
_TYPE = _one_of("string", "number", "boolean")
_TASK = {
    "name": _TEXT,
    "trigger": _TEXT,
    "state": _optional(_one_of("draft", "published")),
    "memory": _Field(
        Phrase("an object of variable names and types", "변수 이름과 타입을 담은 객체"),
        lambda value: isinstance(value, dict),
        False,
    ),
    "start": _Field(Phrase("the ID of the first node", "첫 단계의 ID"), is_text),
    "nodes": _Field(
        Phrase("a list of at least one node", "단계가 하나 이상인 목록"),
        lambda value: isinstance(value, list) and value,
    ),
}
_NODES = {
    "message": {"text": _TEXT, "next": _EDGE},
    "remember": {"prompt": _TEXT, "into": _VARIABLE, "next": _EDGE},
    "api": {
        "method": _one_of("GET", "POST", "PUT", "PATCH", "DELETE"),
        "url": _Field(
            Phrase("an http(s) URL with no variable in its host", "호스트에 변수가 없는 http(s) URL"),
            lambda value: isinstance(value, str) and re.fullmatch(r"https?://[^\s/?#{}]+([/?#]\S*)?", value),
        ),
        "headers": _texts_by_name(
            Phrase("an object of header names and texts", "헤더 이름과 값을 담은 객체")
        ),
        "body": _Field(Phrase("any JSON", "임의의 JSON"), lambda _: True, required=False),
        "save": _texts_by_name(
            Phrase("an object of variable names and fields of the reply", "변수 이름과 응답 필드를 담은 객체")
        ),
        "next": _EDGE,
        "on_error": _EDGE,
    },
    "branch": {
        "cases": _Field(
            Phrase("a list of at least one case", "조건이 하나 이상인 목록"),
            lambda value: isinstance(value, list) and value,
        ),
        "default": _Field(
            Phrase("the ID of the node to go to when no case matches", "맞는 조건이 없을 때 갈 단계의 ID"),
            is_text,
        ),
    },
    # A missing `until` has a check of its own.
    "agent": {
        "instruction": _TEXT,
        "until": _Field(Phrase("some text", "텍스트"), lambda value: isinstance(value, str), required=False),
        "next": _EDGE,
    },
    "handoff": {
        "team": _Field(Phrase("the ID of a team", "팀 ID"), is_text),
        "next": _Field(
            Phrase("left out, since a hand-off ends the task", "없음(상담원 연결로 태스크가 끝남)"),
            lambda _: False,
            required=False,
        ),
    },
}
_NODE = {"id": _TEXT, "type": _one_of(*_NODES)}
_CASE = {
    "variable": _VARIABLE,
    "op": _one_of(*OPERATORS),
    "value": _Field(Phrase("a string, a number or a boolean", "문자열, 숫자 또는 참/거짓"), type_of),
    "next": _EDGE,
}


def structure_errors(task: Any) -> Iterator[Phrase]:
    """Yields the faults that leave the graph unreadable."""
    if not isinstance(task, dict):
        yield Phrase(
            f"A task must be an object, not {shown(task)}.",
            f"태스크는 객체여야 합니다(입력: {shown(task).ko}).",
        )
        return
    yield from _fields(_THE_TASK, task, {name: _TASK[name] for name in ("memory", "start", "nodes")})
    if isinstance(memory := task.get("memory"), dict):
        yield from _memory(memory)
    if isinstance(nodes := task.get("nodes"), list):
        yield from _nodes(nodes)


def heading_errors(task: dict[str, Any]) -> Iterator[Phrase]:
    """Yields the faults outside the graph."""
    yield from _fields(_THE_TASK, task, {name: _TASK[name] for name in ("name", "trigger", "state")})
    for name, limit in MAX_LENGTH.items():
        if isinstance(text := task.get(name), str) and len(text) > limit:
            yield Phrase(
                f"The task's {name} has {len(text)} characters; the limit is {limit}.",
                f"태스크의 {name} 값이 {len(text)}자입니다. 최대 {limit}자입니다.",
            )


def _memory(memory: dict[str, Any]) -> Iterator[Phrase]:
    if len(memory) > MAX_VARIABLES:
        yield Phrase(
            f"The task has {len(memory)} variables; the limit is {MAX_VARIABLES}.",
            f"태스크의 변수가 {len(memory)}개입니다. 최대 {MAX_VARIABLES}개입니다.",
        )
        return
    for name, kind in memory.items():
        if not re.fullmatch(r"\w+", name):
            yield Phrase(
                f"The variable {shown(name)} may have only letters, digits and underscores in its name.",
                f"변수 {shown(name)}의 이름에는 글자, 숫자, 밑줄만 쓸 수 있습니다.",
            )
        if not _TYPE.accepts(kind):
            yield Phrase(
                f"The type of the variable {shown(name)} must be {_TYPE.expected}, not {shown(kind)}.",
                f"변수 {shown(name)}의 타입은 {_TYPE.expected.ko}여야 합니다(입력: {shown(kind).ko}).",
            )


def _nodes(nodes: list[Any]) -> Iterator[Phrase]:
    if len(nodes) > MAX_NODES:
        yield Phrase(
            f"The task has {len(nodes)} nodes; the limit is {MAX_NODES}. Split it into several tasks.",
            f"태스크의 단계가 {len(nodes)}개입니다. 최대 {MAX_NODES}개이니 여러 태스크로 나누세요.",
        )
        return
    ids = set()
    for number, node in enumerate(nodes, 1):
        label = shown(node["id"]) if isinstance(node, dict) and is_text(node.get("id")) else number
        where = Phrase(f"Node {label}", f"{label} 단계")
        if errors := list(_fields(where, node, _NODE)):
            yield from errors
            continue
        if node["id"] in ids:
            yield Phrase(
                f"{where} appears twice. Give each node its own id.",
                f"{where.ko}가 두 번 나옵니다. 단계마다 다른 id를 쓰세요.",
            )
        ids.add(node["id"])
        yield from _fields(where, node, _NODE | _NODES[node["type"]], closed=True)
        if node["type"] == "branch" and isinstance(node.get("cases"), list):
            for place, case in enumerate(node["cases"], 1):
                yield from _fields(
                    Phrase(f"{where}, case {place}", f"{where.ko}, 조건 {place}"), case, _CASE, closed=True
                )


def _fields(
    where: Phrase, value: Any, fields: dict[str, _Field], *, closed: bool = False
) -> Iterator[Phrase]:
    if not isinstance(value, dict):
        yield Phrase(
            f"{where} must be an object, not {shown(value)}.",
            f"{where.ko}: 객체여야 합니다(입력: {shown(value).ko}).",
        )
        return
    for name, field in fields.items():
        if value.get(name) is None:
            if field.required:
                yield Phrase(
                    f"{where} has no {name}. It must be {field.expected}.",
                    f"{where.ko}: {name} 값이 없습니다(필요한 값: {field.expected.ko}).",
                )
        elif not field.accepts(value[name]):
            yield Phrase(
                f"{where}: {name} must be {field.expected}, not {shown(value[name])}.",
                f"{where.ko}: {name} 값이 맞지 않습니다"
                f"(필요한 값: {field.expected.ko}, 입력: {shown(value[name]).ko}).",
            )
    for name in value if closed else ():
        if name not in fields and value[name] is not None:
            yield Phrase(
                f"{where} has an unknown field {shown(name)}. Its fields are: {', '.join(fields)}.",
                f"{where.ko}: {shown(name)} 필드는 쓸 수 없습니다. 쓸 수 있는 필드: {', '.join(fields)}.",
            )
