"""How to read a well-formed node: where it leads, and which variables it reads and sets."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..api import Phrase, joined

Task = dict[str, Any]
Node = dict[str, Any]

PLACEHOLDER = re.compile(r"\{(\w+)\}")
TYPES = {
    "string": Phrase("text", "문자열"),
    "number": Phrase("number", "숫자"),
    "boolean": Phrase("yes or no", "예/아니요"),
}
_TEMPLATES = ("text", "prompt", "url", "instruction", "until", "body", "headers")


@dataclass(frozen=True, slots=True)
class Edge:
    """`label` is `next`, `on_error`, `default` or `case N`, from 1. No `target` ends the task."""

    node: str
    label: str
    target: str | None
    sets: tuple[str, ...] = ()


def edges(node: Node) -> list[Edge]:
    id = node["id"]
    match node["type"]:
        case "handoff":
            return []
        case "branch":
            cases = [Edge(id, f"case {n}", case.get("next")) for n, case in enumerate(node["cases"], 1)]
            return [*cases, Edge(id, "default", node["default"])]
        case "api":
            saved = tuple(node.get("save") or ())
            return [Edge(id, "next", node.get("next"), saved), Edge(id, "on_error", node.get("on_error"))]
        case "remember":
            return [Edge(id, "next", node.get("next"), (node["into"],))]
    return [Edge(id, "next", node.get("next"))]


def reads(node: Node) -> list[str]:
    names = [case["variable"] for case in node.get("cases") or ()]
    for text in _texts([node.get(field) for field in _TEMPLATES]):
        names += PLACEHOLDER.findall(text)
    return list(dict.fromkeys(names))


def _texts(values: list[Any]) -> Iterator[str]:
    while values:
        value = values.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            values.extend(value.values() if isinstance(value, dict) else value)


def type_of(value: object) -> str | None:
    """Returns the type of memory that can hold the value."""
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return "number"
    return "string" if isinstance(value, str) else None


def shown(value: object) -> Phrase:
    """Returns a value as an error message quotes it."""
    if isinstance(value, dict | list):
        return Phrase("an object", "객체") if isinstance(value, dict) else Phrase("a list", "목록")
    text = json.dumps(value, ensure_ascii=False, default=str)
    return joined([text if len(text) <= 60 else f"{text[:59]}…"])
