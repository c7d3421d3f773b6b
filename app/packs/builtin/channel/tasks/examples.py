"""Runs the user's examples through a task, and holds it to what they expect."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import Field

from ..api import Phrase, Refusal, joined
from .graph import Task, shown
from .simulator import Case, Walk, simulate


class Example(Case):
    name: str = Field(min_length=1, max_length=200, description="The situation, in the user's words")
    outcome: Literal["ended", "handoff", "failed"] = Field(description="What the user expects")
    reaches: str | None = Field(None, description="The ID of a node that it must pass")


Trial = tuple[Example, Walk]


def run_examples(task: Task, examples: Sequence[Example]) -> list[Trial]:
    trials, faults = [], []
    for example in examples:
        try:
            walk = simulate(task, example)
        except ValueError as error:
            faults.append(joined([_named(example), error.args[0]], ": "))
        else:
            trials.append((example, walk))
            faults += _surprises(example, walk)
    if faults:
        advice = Phrase(
            "Not proposed. Correct the task, or a case that misstates the user's example:",
            "제안하지 않았습니다. 태스크나, 사용자의 예와 다르게 적힌 예시를 고치세요:",
        )
        raise Refusal("case_failed", joined([advice, *faults], "\n- "))
    return trials


def _named(example: Example) -> Phrase:
    return Phrase(f"Case {shown(example.name)}", f"예시 {shown(example.name)}")


def _surprises(example: Example, walk: Walk) -> Iterator[Phrase]:
    unmet = (
        []
        if walk.outcome == example.outcome
        else [Phrase(f"the outcome {example.outcome}", f"결과 {example.outcome}")]
    )
    if example.reaches and example.reaches not in walk.path:
        unmet.append(Phrase(f"to reach {shown(example.reaches)}", f"{shown(example.reaches)} 단계 도달"))
    if unmet:
        remarks = "".join(f" {line.text}" for line in walk.transcript if line.speaker == "system")
        taken = f"{' → '.join(walk.path)} ({walk.summary}).{remarks[-300:]}"
        yield Phrase(
            f"{_named(example)} expects {' and '.join(unmet)}, but took {taken}",
            f"{_named(example).ko}의 기대({joined(unmet, ', ').ko})와 실제 경로가 다릅니다: {taken}",
        )
