"""Walks a task with example answers and stubbed API replies. It calls no URL and no model."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, Literal
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, Field

from ..api import Phrase, joined
from .graph import PLACEHOLDER, TYPES, Edge, Node, Task, edges, shown, type_of
from .validator import validate_task
from .values import OPERATORS

Outcome = Literal["ended", "handoff", "failed", "waiting"]
Speaker = Literal["bot", "customer", "system"]

MAX_FILLED = 1_000_000
_YES = ("yes", "y", "true", "네", "예", "응")
_NO = ("no", "n", "false", "아니요", "아니오", "아니")
_NUMBER = re.compile(r"-?([0-9]{1,15}|[0-9]{1,3}(,[0-9]{3}){1,4})(\.[0-9]+)?")


class Case(BaseModel):
    """`answers` go by node ID or by variable; `replies` by node ID. The API nodes in `failing` fail."""

    model_config = ConfigDict(extra="forbid")

    answers: dict[str, str | bool | int | float] = Field(default={})
    replies: dict[str, Any] = Field(default={})
    failing: list[str] = Field(default=[])


class Line(BaseModel):
    node: str
    speaker: Speaker
    text: str
    ko: str | None = None
    """The Korean of the simulator's own remarks."""


class Walk(BaseModel):
    """It stops at `path[-1]`. `failed` is an API error with no `on_error` to go to."""

    path: list[str]
    edges: list[Edge]
    transcript: list[Line]
    memory: dict[str, Any]
    outcome: Outcome
    team: str | None
    summary: str


class Coverage(BaseModel):
    """Of the edges where a task can go more than one way."""

    covered: list[Edge]
    uncovered: list[Edge]


def simulate(task: Task, case: Case | dict[str, Any]) -> Walk:
    """Walks one case. An unsound task, or a case that names what it lacks, raises `ValueError(Phrase)`."""
    case = Case.model_validate(case)
    if errors := validate_task(task) or _strays(task, case):
        raise ValueError(joined(errors))
    return _Walker(task, case).walk()


def coverage(task: Task, walks: Iterable[Walk]) -> Coverage:
    taken = {edge for walk in walks for edge in walk.edges}
    choices = [edge for node in task["nodes"] if node["type"] in ("branch", "api") for edge in edges(node)]
    return Coverage(
        covered=[edge for edge in choices if edge in taken],
        uncovered=[edge for edge in choices if edge not in taken],
    )


def _strays(task: Task, case: Case) -> list[Phrase]:
    asked = [node[key] for node in task["nodes"] if node["type"] == "remember" for key in ("id", "into")]
    called = [node["id"] for node in task["nodes"] if node["type"] == "api"]
    parts = (
        ("answers", case.answers, asked),
        ("replies", case.replies, called),
        ("failing", case.failing, called),
    )
    return [
        Phrase(
            f"The case's {part} names {shown(name)}, but can only name: {', '.join(known) or 'nothing'}.",
            f"예시의 {part}에는 {shown(name)}을(를) 쓸 수 없습니다."
            f" 쓸 수 있는 이름: {', '.join(known) or '없음'}.",
        )
        for part, names, known in parts
        for name in names
        if name not in known
    ]


class _Waiting(Exception):
    """The case does not say how to go on."""


class _Walker:
    def __init__(self, task: Task, case: Case) -> None:
        self._task = task
        self._case = case
        self._path: list[str] = []
        self._taken: list[Edge] = []
        self._transcript: list[Line] = []
        self._memory: dict[str, Any] = {}
        self._room = MAX_FILLED

    def walk(self) -> Walk:
        nodes = {node["id"]: node for node in self._task["nodes"]}
        id = self._task["start"]
        while True:
            node = nodes[id]
            self._path.append(id)
            if node["type"] == "handoff":
                return self._stop("handoff", f"handed off to {node['team']} at node {id}", node["team"])
            try:
                edge = edges(node)[self._step(node)]
            except _Waiting as waiting:
                return self._stop("waiting", f"waiting for {waiting} at node {id}")
            self._taken.append(edge)
            if edge.target is None and edge.label == "on_error":
                return self._stop("failed", f"the API call failed at node {id}, which has no on_error")
            if edge.target is None:
                return self._stop("ended", f"ended at node {id}")
            id = edge.target

    def _step(self, node: Node) -> int:
        """Runs a node, and returns which of the node's edges is taken."""
        match node["type"]:
            case "branch":
                holds = [OPERATORS[c["op"]](self._memory[c["variable"]], c["value"]) for c in node["cases"]]
                return [*holds, True].index(True)
            case "api":
                return 0 if self._call(node) else 1
            case "remember":
                self._ask(node)
            case "agent":
                step, until = self._filled(node["instruction"]), self._filled(node["until"])
                self._say(
                    "system",
                    Phrase(
                        f"Not simulated: {step} (until: {until})",
                        f"시험에서는 건너뜁니다: {step} (종료 조건: {until})",
                    ),
                )
            case "message":
                self._say("bot", self._filled(node["text"]))
        return 0

    def _ask(self, node: Node) -> None:
        self._say("bot", self._filled(node["prompt"]))
        answer = self._case.answers.get(node["id"], self._case.answers.get(node["into"]))
        if answer is None:
            raise _Waiting("an answer")
        self._say("customer", _written(answer))
        kind = self._task["memory"][node["into"]]
        if (value := _converted(answer, kind)) is None:
            self._say(
                "system",
                Phrase(
                    f"{shown(answer)} is not a {kind}.",
                    f"{shown(answer)}은(는) {TYPES[kind].ko} 값이 아닙니다.",
                ),
            )
            raise _Waiting("an answer")
        self._memory[node["into"]] = value

    def _call(self, node: Node) -> bool:
        url = PLACEHOLDER.sub(lambda match: quote(self._recalled(match), safe=""), node["url"])
        self._say(
            "system", Phrase(f"{node['method']} {url} (stubbed)", f"{node['method']} {url} (모의 호출)")
        )
        if node["id"] in self._case.failing:
            self._say("system", Phrase("The call failed.", "호출에 실패했습니다."))
            return False
        if node.get("save") and node["id"] not in self._case.replies:
            raise _Waiting("a reply")
        saved = {}
        for name, field in (node.get("save") or {}).items():
            kind = self._task["memory"][name]
            saved[name] = _converted(_found(self._case.replies[node["id"]], field), kind)
            if saved[name] is None:
                self._say(
                    "system",
                    Phrase(
                        f"The reply has no {kind} at {field}.",
                        f"응답의 {field}에 {TYPES[kind].ko} 값이 없습니다.",
                    ),
                )
                return False
        self._memory |= saved
        return True

    def _filled(self, text: str) -> str:
        return PLACEHOLDER.sub(self._recalled, text)

    def _recalled(self, placeholder: re.Match[str]) -> str:
        """Fills a placeholder, within a budget: a long answer in many placeholders would multiply."""
        text = _written(self._memory[placeholder[1]])
        self._room -= len(text)
        if self._room < 0:
            raise ValueError(
                Phrase(
                    f"A walk may fill in up to {MAX_FILLED:,} characters. Give shorter answers.",
                    f"한 번의 시험에서 {MAX_FILLED:,}자까지 채울 수 있습니다. 더 짧게 답하세요.",
                )
            )
        return text

    def _say(self, speaker: Speaker, text: str) -> None:
        self._transcript.append(
            Line(node=self._path[-1], speaker=speaker, text=text, ko=getattr(text, "ko", None))
        )

    def _stop(self, outcome: Outcome, summary: str, team: str | None = None) -> Walk:
        return Walk(
            path=self._path,
            edges=self._taken,
            transcript=self._transcript,
            memory=self._memory,
            outcome=outcome,
            team=team,
            summary=summary,
        )


def _found(reply: Any, field: str) -> Any:
    """`order.items.0.price` looks inside objects and lists."""
    for part in field.split("."):
        if isinstance(reply, list):
            reply = {str(place): item for place, item in enumerate(reply)}
        reply = reply.get(part) if isinstance(reply, dict) else None
    return reply


def _written(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _converted(value: Any, kind: str) -> Any:
    """The value as that type of memory holds it, or None. People type numbers and yes or no as text."""
    if type_of(value) is None:
        return None
    if type_of(value) == kind:
        return value
    text = unicodedata.normalize("NFKC", _written(value)).strip().casefold()
    if kind == "boolean":
        return True if text in _YES else False if text in _NO else None
    if kind == "number" and _NUMBER.fullmatch(text):
        return (float if "." in text else int)(text.replace(",", ""))
    return text if kind == "string" else None
