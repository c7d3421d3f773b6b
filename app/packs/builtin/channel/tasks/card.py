"""A task as people see it: the `task` activity, and the same in Markdown."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from ..api import Context, Text, joined
from .edits import Difference, differences
from .examples import Trial
from .graph import Edge, Node, Task, edges
from .shape import structure_errors
from .simulator import Walk, coverage
from .wording import STATES, Line, described, sentence

_LINES = 25


@dataclass(frozen=True, slots=True)
class TaskCard:
    task: Task
    status: Literal["saved", "new", "edit"]
    before: Task | None = None
    trials: Sequence[Trial] = ()
    errors: Sequence[str] = ()
    folded: bool = False

    async def send(self, context: Context) -> None:
        activity = await context.show("task", self._content(context))
        await context.say(joined(self._blocks(context), "\n\n"), covers=activity)

    @property
    def changes(self) -> list[Difference]:
        return differences(self.before, self.task) if self.before else []

    @property
    def lines(self) -> list[Line]:
        return described(self.before, self.task) if self.before else []

    @property
    def uncovered(self) -> list[Edge]:
        return coverage(self.task, (walk for _, walk in self.trials)).uncovered if self.trials else []

    def _content(self, context: Context) -> dict[str, Any]:
        cases = [{"name": example.name, **walk.model_dump(mode="json")} for example, walk in self.trials]
        return {
            "task": self.task,
            "status": self.status,
            "folded": self.folded,
            "errors": list(map(context.words, self.errors)),
            "edges": _edges(self.task),
            "edges_before": _edges(self.before) if self.before else None,
            "changes": [asdict(each) for each in self.changes],
            "described": [list(map(context.words, line)) for line in self.lines],
            "cases": cases,
            "uncovered": [asdict(edge) for edge in self.uncovered],
        }

    def _blocks(self, context: Context) -> Iterator[str]:
        def section(heading: Text, lines: Sequence[str]) -> str:
            items = [f"- {context.escape(context.words(line))}" for line in lines[:_LINES]]
            items += [f"- … +{len(lines) - _LINES}"] if lines[_LINES:] else []
            return f"**{context.words(heading)}**\n\n" + "\n".join(items) if lines else ""

        state = context.words(STATES.get(self.task.get("state", "draft"), "?"))
        yield f"### {context.escape(str(self.task.get('name')))} ({state})"
        if self.before:
            yield section(
                {"en": "What changes", "ko": "바뀌는 내용"}, [sentence(line) for line in self.lines]
            )
        elif not self.folded:
            yield context.escape(str(self.task.get("trigger")))
            steps = [] if _edges(self.task) is None else [_step(node) for node in self.task["nodes"]]
            yield section({"en": "Steps", "ko": "단계"}, steps)
        yield section({"en": "Errors", "ko": "오류"}, self.errors)
        cases = [
            f"{example.name[:80]}: {context.words(_ending(walk))} ({' → '.join(walk.path)})"
            for example, walk in self.trials
        ]
        yield "" if self.folded else section({"en": "Cases", "ko": "예시"}, cases)
        untried = [named(self.task, edge) for edge in self.uncovered]
        yield section({"en": "No case covers", "ko": "예시가 없는 분기"}, untried)


def named(task: Task, edge: Edge) -> str:
    node = next(node for node in task["nodes"] if node["id"] == edge.node)
    return f"{edge.node}: {_test(node, edge) or edge.label} → {edge.target or '∎'}"


def _edges(task: Task) -> list[dict[str, Any]] | None:
    """Lists the edges to draw, or None for a task too broken to be drawn."""
    if any(structure_errors(task)):
        return None
    return [asdict(edge) | {"test": _test(node, edge)} for node in task["nodes"] for edge in edges(node)]


def _test(node: Node, edge: Edge) -> str | None:
    if not edge.label.startswith("case "):
        return None
    case = node["cases"][int(edge.label.removeprefix("case ")) - 1]
    return f"{case['variable']} {case['op']} {_short(case['value'])}"


def _step(node: Node) -> str:
    words = (node.get(name) for name in ("text", "prompt", "instruction", "url", "team"))
    ways = (f"{_test(node, edge) or edge.label} → {edge.target or '∎'}" for edge in edges(node))
    parts = [next((text[:100] for text in words if text), ""), *ways]
    return f"{node['id']} ({node['type']}): {' · '.join(filter(None, parts))}"


def _ending(walk: Walk) -> Text:
    if walk.outcome == "handoff":
        return {"en": f"handed to {walk.team}", "ko": f"{walk.team} 팀으로 연결"}
    if walk.outcome == "failed":
        return {"en": "stops on an API error", "ko": "API 오류로 중단"}
    return {"en": "finished by the bot", "ko": "봇이 완료"}


def _short(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 90 else f"{text[:89]}…"
