"""Finds everything that makes a task unsound. No check enumerates paths, of which there may be 2^99."""

from collections import deque
from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import Any

from .graph import Node, Task, edges, reads, shown, type_of
from .shape import heading_errors, is_text, structure_errors
from .values import OPERATORS_FOR, OPPOSITE, Values

MAX_ERRORS = 20
Known = dict[str, Values]


def validate_task(task: Any, teams: Collection[str] | None = None) -> list[str]:
    """Takes any JSON value. Without `teams`, hand-offs may name any team."""
    return graph_errors(task) + endless_agents(task) + ([] if teams is None else unknown_teams(task, teams))


def graph_errors(task: Any) -> list[str]:
    errors = list(islice(structure_errors(task), MAX_ERRORS + 1))
    if not errors:
        errors = list(islice(_Graph(task).errors(), MAX_ERRORS + 1))
    if isinstance(task, dict):
        errors = [*heading_errors(task), *errors]
    if len(errors) > MAX_ERRORS:
        errors[MAX_ERRORS:] = ["There are more errors. Correct these first."]
    return errors


def endless_agents(task: Any) -> list[str]:
    return [
        f"Node {shown(node.get('id'))} has no end condition. Set until to when the step is done."
        for node in _nodes_of(task, "agent")
        if not is_text(node.get("until"))
    ][:MAX_ERRORS]


def unknown_teams(task: Any, teams: Collection[str]) -> list[str]:
    return [
        f"Node {shown(node.get('id'))} hands off to the team {shown(node['team'])}, which does not exist."
        f" The teams are: {_listed(teams)}."
        for node in _nodes_of(task, "handoff")
        if is_text(node.get("team")) and node["team"] not in teams
    ][:MAX_ERRORS]


def handoff_teams(task: Any) -> list[str]:
    """The teams that a customer can reach through a task: none, if it is unsound."""
    return [] if graph_errors(task) else [node["team"] for node in _nodes_of(task, "handoff")]


def _nodes_of(task: Any, kind: str) -> list[Node]:
    nodes = task.get("nodes") if isinstance(task, dict) else None
    if not isinstance(nodes, list):
        return []
    return [node for node in nodes if isinstance(node, dict) and node.get("type") == kind]


def _listed(names: Collection[str]) -> str:
    return (", ".join(islice(names, 15)) or "none") + (", …" if len(names) > 15 else "")


class _Graph:
    def __init__(self, task: Task) -> None:
        self._start: str = task["start"]
        self._memory: dict[str, str] = task.get("memory") or {}
        self._nodes: dict[str, Node] = {node["id"]: node for node in task["nodes"]}
        self._edges = {id: edges(node) for id, node in self._nodes.items()}

    def errors(self) -> Iterator[str]:
        yield from self._dangling()
        before: dict[str, list[str]] = {id: [] for id in self._nodes}
        for id, leaving in self._edges.items():
            for edge in leaving:
                if edge.target in before:
                    before[edge.target].append(id)
        try:
            order = list(TopologicalSorter(before).static_order())
        except CycleError as error:
            order = []
            yield f"The nodes form a cycle: {' → '.join(error.args[1])}. A task may never go back."
        if self._start in self._nodes:
            reached = self._reach()
            for id in self._nodes:
                if id not in reached:
                    yield f"Node {shown(id)} is unreachable from the start. Lead to it, or remove it."
            yield from self._unset()
        yield from self._undeclared()
        mistyped = list(islice(self._mistyped(), MAX_ERRORS + 1))
        yield from mistyped or self._dead_cases(order)

    def _dangling(self) -> Iterator[str]:
        hint = f"which does not exist. The nodes are: {_listed(self._nodes)}."
        if self._start not in self._nodes:
            yield f"The task's start is {shown(self._start)}, {hint}"
        for id, leaving in self._edges.items():
            for edge in leaving:
                if edge.target is not None and edge.target not in self._nodes:
                    yield f"Node {shown(id)}: {edge.label} leads to {shown(edge.target)}, {hint}"

    def _reach(self, unset: str | None = None) -> dict[str, tuple[str, str] | None]:
        """The nodes that can be reached without setting `unset`, each with the node and edge before it."""
        came_from: dict[str, tuple[str, str] | None] = {self._start: None}
        queue = deque([self._start])
        while queue:
            for edge in self._edges[queue.popleft()]:
                if edge.target in self._nodes and edge.target not in came_from and unset not in edge.sets:
                    came_from[edge.target] = edge.node, edge.label
                    queue.append(edge.target)
        return came_from

    def _unset(self) -> Iterator[str]:
        readers: dict[str, list[str]] = {}
        for id, node in self._nodes.items():
            for name in reads(node):
                if name in self._memory:
                    readers.setdefault(name, []).append(id)
        for name, ids in readers.items():
            came_from = self._reach(name)
            for id in filter(came_from.__contains__, ids):
                path, step = [id], came_from[id]
                while step:
                    path.append(step[0] if step[1] == "next" else f"{step[0]} ({step[1]})")
                    step = came_from[step[0]]
                if len(path) > 10:
                    path[5:-4] = ["…"]
                yield (
                    f"Node {shown(id)} reads {shown(name)}, which is unset on the path"
                    f" {' → '.join(reversed(path))}. Set it on that path, or do not read it here."
                )

    def _undeclared(self) -> Iterator[str]:
        for id, node in self._nodes.items():
            for name in dict.fromkeys([*reads(node), *(name for e in self._edges[id] for name in e.sets)]):
                if name not in self._memory:
                    yield f"Node {shown(id)} uses the undeclared variable {shown(name)}. Add it to memory."

    def _mistyped(self) -> Iterator[str]:
        for id, node in self._nodes.items():
            for number, case in enumerate(node.get("cases") or (), 1):
                if kind := self._memory.get(case["variable"]):
                    where = f"Node {shown(id)}, case {number}: {shown(case['variable'])} has the type {kind}"
                    if case["op"] not in OPERATORS_FOR[kind]:
                        allowed = ", ".join(OPERATORS_FOR[kind])
                        yield f"{where}, so op must be one of {allowed}, not {case['op']}."
                    elif type_of(case["value"]) != kind:
                        yield f"{where}, but {shown(case['value'])} is a {type_of(case['value'])}."

    def _dead_cases(self, order: list[str]) -> Iterator[str]:
        """Carries what is known of each variable down the graph; a join keeps what all paths agree on."""
        arriving: dict[str, Known] = {self._start: {}}

        def send(target: str | None, known: Known) -> None:
            if target is not None:
                other = arriving.get(target, known)
                arriving[target] = {name: v.either(other[name]) for name, v in known.items() if name in other}

        for id in filter(arriving.__contains__, order):
            known: Known | None = arriving[id]
            cases = self._nodes[id].get("cases") or []
            for number, case in enumerate(cases, 1):
                if matched := self._given(known, case, case["op"]):
                    send(case.get("next"), matched)
                elif case["variable"] in self._memory:
                    test = f"{case['variable']} {case['op']} {shown(case['value'])}"
                    yield (
                        f"Node {shown(id)}, case {number} ({test})"
                        " can never match: earlier cases or branches rule it out. Reorder or remove it."
                    )
                else:
                    send(case.get("next"), {})
                    continue
                known = self._given(known, case, OPPOSITE[case["op"]])
            if known is not None:
                for edge in self._edges[id][len(cases) :]:
                    send(edge.target, {name: v for name, v in known.items() if name not in edge.sets})

    def _given(self, known: Known | None, case: dict[str, Any], op: str) -> Known | None:
        name = case["variable"]
        if known is None or name not in self._memory:
            return None
        left = known.get(name, Values()).given(op, case["value"])
        return None if left is None else {**known, name: left}
