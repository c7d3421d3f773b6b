"""Finds everything that makes a task unsound. No check enumerates paths, of which there may be 2^99."""

from collections import deque
from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import Any

from ..api import Phrase, joined
from .graph import Node, Task, edges, reads, shown, type_of
from .shape import heading_errors, is_text, structure_errors
from .values import OPERATORS_FOR, OPPOSITE, Values

MAX_ERRORS = 20
Known = dict[str, Values]


def validate_task(task: Any, teams: Collection[str] | None = None) -> list[Phrase]:
    """Lists the errors of any JSON value as a task. Without `teams`, hand-offs may name any team."""
    return graph_errors(task) + endless_agents(task) + ([] if teams is None else unknown_teams(task, teams))


def graph_errors(task: Any) -> list[Phrase]:
    errors = list(islice(structure_errors(task), MAX_ERRORS + 1))
    if not errors:
        errors = list(islice(_Graph(task).errors(), MAX_ERRORS + 1))
    if isinstance(task, dict):
        errors = [*heading_errors(task), *errors]
    if len(errors) > MAX_ERRORS:
        errors[MAX_ERRORS:] = [
            Phrase(
                "There are more errors. Correct these first.", "오류가 더 있습니다. 위의 오류부터 고치세요."
            )
        ]
    return errors


def endless_agents(task: Any) -> list[Phrase]:
    return [
        Phrase(
            f"Node {shown(node.get('id'))} has no end condition. Set until to when the step is done.",
            f"{shown(node.get('id'))} 단계에 종료 조건이 없습니다. until에 언제 끝나는지 적으세요.",
        )
        for node in _nodes_of(task, "agent")
        if not is_text(node.get("until"))
    ][:MAX_ERRORS]


def unknown_teams(task: Any, teams: Collection[str]) -> list[Phrase]:
    return [
        Phrase(
            f"Node {shown(node.get('id'))} hands off to the team {shown(node['team'])}, which does not exist."
            f" The teams are: {_listed(teams)}.",
            f"{shown(node.get('id'))} 단계가 존재하지 않는 {shown(node['team'])} 팀으로 연결합니다."
            f" 있는 팀: {_listed(teams).ko}.",
        )
        for node in _nodes_of(task, "handoff")
        if is_text(node.get("team")) and node["team"] not in teams
    ][:MAX_ERRORS]


def handoff_teams(task: Any) -> list[str]:
    """Lists the teams that a customer can reach through a task: none, if it is unsound."""
    return [] if graph_errors(task) else [node["team"] for node in _nodes_of(task, "handoff")]


def _nodes_of(task: Any, kind: str) -> list[Node]:
    nodes = task.get("nodes") if isinstance(task, dict) else None
    if not isinstance(nodes, list):
        return []
    return [node for node in nodes if isinstance(node, dict) and node.get("type") == kind]


def _listed(names: Collection[str]) -> Phrase:
    return joined([*islice(names, 15), "…" if len(names) > 15 else ""], ", ") or Phrase("none", "없음")


class _Graph:
    def __init__(self, task: Task) -> None:
        self._start: str = task["start"]
        self._memory: dict[str, str] = task.get("memory") or {}
        self._nodes: dict[str, Node] = {node["id"]: node for node in task["nodes"]}
        self._edges = {id: edges(node) for id, node in self._nodes.items()}

    def errors(self) -> Iterator[Phrase]:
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
            yield Phrase(
                f"The nodes form a cycle: {' → '.join(error.args[1])}. A task may never go back.",
                f"단계가 순환합니다: {' → '.join(error.args[1])}. 태스크는 앞 단계로 돌아갈 수 없습니다.",
            )
        if self._start in self._nodes:
            reached = self._reach()
            for id in self._nodes:
                if id not in reached:
                    yield Phrase(
                        f"Node {shown(id)} is unreachable from the start. Lead to it, or remove it.",
                        f"{shown(id)} 단계로 가는 경로가 없습니다. 연결하거나 삭제하세요.",
                    )
            yield from self._unset()
        yield from self._undeclared()
        mistyped = list(islice(self._mistyped(), MAX_ERRORS + 1))
        yield from mistyped or self._dead_cases(order)

    def _dangling(self) -> Iterator[Phrase]:
        hint = Phrase(
            f"which does not exist. The nodes are: {_listed(self._nodes)}.",
            f"없는 단계입니다. 있는 단계: {_listed(self._nodes).ko}.",
        )
        if self._start not in self._nodes:
            yield Phrase(
                f"The task's start is {shown(self._start)}, {hint}",
                f"시작 단계 {shown(self._start)}은(는) {hint.ko}",
            )
        for id, leaving in self._edges.items():
            for edge in leaving:
                if edge.target is not None and edge.target not in self._nodes:
                    yield Phrase(
                        f"Node {shown(id)}: {edge.label} leads to {shown(edge.target)}, {hint}",
                        f"{shown(id)} 단계의 {edge.label} 연결 대상 {shown(edge.target)}은(는) {hint.ko}",
                    )

    def _reach(self, unset: str | None = None) -> dict[str, tuple[str, str] | None]:
        """Maps each node that is reached without setting `unset` to the node and edge before it."""
        came_from: dict[str, tuple[str, str] | None] = {self._start: None}
        queue = deque([self._start])
        while queue:
            for edge in self._edges[queue.popleft()]:
                if edge.target in self._nodes and edge.target not in came_from and unset not in edge.sets:
                    came_from[edge.target] = edge.node, edge.label
                    queue.append(edge.target)
        return came_from

    def _unset(self) -> Iterator[Phrase]:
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
                yield Phrase(
                    f"Node {shown(id)} reads {shown(name)}, which is unset on the path"
                    f" {' → '.join(reversed(path))}. Set it on that path, or do not read it here.",
                    f"{shown(id)} 단계가 읽는 {shown(name)} 값이 {' → '.join(reversed(path))} 경로에서는"
                    " 비어 있습니다. 그 경로에서 값을 채우거나, 여기서 읽지 마세요.",
                )

    def _undeclared(self) -> Iterator[Phrase]:
        for id, node in self._nodes.items():
            for name in dict.fromkeys([*reads(node), *(name for e in self._edges[id] for name in e.sets)]):
                if name not in self._memory:
                    yield Phrase(
                        f"Node {shown(id)} uses the undeclared variable {shown(name)}. Add it to memory.",
                        f"{shown(id)} 단계의 변수 {shown(name)}이(가) memory에 없습니다. 추가하세요.",
                    )

    def _mistyped(self) -> Iterator[Phrase]:
        for id, node in self._nodes.items():
            for number, case in enumerate(node.get("cases") or (), 1):
                if kind := self._memory.get(case["variable"]):
                    where = Phrase(
                        f"Node {shown(id)}, case {number}: {shown(case['variable'])} has the type {kind}",
                        f"{shown(id)} 단계, 조건 {number}: {shown(case['variable'])}의 타입은 {kind}입니다",
                    )
                    if case["op"] not in OPERATORS_FOR[kind]:
                        allowed = ", ".join(OPERATORS_FOR[kind])
                        yield Phrase(
                            f"{where}, so op must be one of {allowed}, not {case['op']}.",
                            f"{where.ko}. op에는 {case['op']} 대신 {allowed} 중 하나를 쓰세요.",
                        )
                    elif type_of(case["value"]) != kind:
                        yield Phrase(
                            f"{where}, but {shown(case['value'])} is a {type_of(case['value'])}.",
                            f"{where.ko}. {shown(case['value'])}의 타입은 {type_of(case['value'])}입니다.",
                        )

    def _dead_cases(self, order: list[str]) -> Iterator[Phrase]:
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
                    yield Phrase(
                        f"Node {shown(id)}, case {number} ({test})"
                        " can never match: earlier cases or branches rule it out. Reorder or remove it.",
                        f"{shown(id)} 단계, 조건 {number}({test})은(는) 앞선 조건이나 분기 때문에"
                        " 맞는 경우가 없습니다. 순서를 바꾸거나 삭제하세요.",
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
