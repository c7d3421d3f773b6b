"""Applies an edit to a task, and says exactly what differs afterwards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .graph import Node, Task, edges, reads
from .shape import structure_errors


@dataclass(frozen=True, slots=True)
class Difference:
    """One difference: of the task itself when `node` is None, and of a whole node when `field` is None."""

    node: str | None
    field: str | None
    before: Any
    after: Any


def with_nodes(task: Task, nodes: Sequence[Node], remove: Sequence[str]) -> Task:
    """Merges the given fields into each node. A node of a new type, or with a new ID, is taken whole."""
    given = {str(node.get("id")): node for node in nodes}
    result = []
    for old in task["nodes"]:
        new = given.pop(old["id"], {})
        if old["id"] not in remove:
            result.append(old | new if new.get("type", old["type"]) == old["type"] else new)
    return task | {"nodes": [*result, *given.values()]}


def without_dropped_variables(before: Task, after: Task) -> Task:
    """Forgets the variables whose last use the edit removed."""
    if any(structure_errors(before)) or any(structure_errors(after)):
        return after
    dropped = _used(before) - _used(after)
    kept = {name: kind for name, kind in (after.get("memory") or {}).items() if name not in dropped}
    return after | {"memory": kept} if dropped else after


def _used(task: Task) -> set[str]:
    written = (name for node in task["nodes"] for edge in edges(node) for name in edge.sets)
    return {*written, *(name for node in task["nodes"] for name in reads(node))}


def differences(before: Task, after: Task) -> list[Difference]:
    found = [
        Difference(None, *leaf)
        for name in before | after
        if name not in ("id", "nodes")
        for leaf in _leaves(name, before.get(name), after.get(name))
    ]
    old, new = ({node["id"]: node for node in task["nodes"]} for task in (before, after))
    for id in new | old:
        if id in old and id in new:
            found += (Difference(id, *leaf) for leaf in _leaves("", old[id], new[id]))
        else:
            found.append(Difference(id, None, old.get(id), new.get(id)))
    return found


def _leaves(path: str, before: Any, after: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(before, dict) and isinstance(after, dict):
        for name in before | after:
            yield from _leaves(f"{path}.{name}".lstrip("."), before.get(name), after.get(name))
    elif path == "cases" and isinstance(before, list) and isinstance(after, list):
        old, new = dict(enumerate(before, 1)), dict(enumerate(after, 1))
        for number in old | new:
            yield from _leaves(f"case {number}", old.get(number), new.get(number))
    elif before != after or isinstance(before, bool) != isinstance(after, bool):
        yield path, before, after
