"""Runs the user's examples through a task, and holds it to what they expect."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import Field

from ..api import Refusal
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
            faults.append(f"Case {shown(example.name)}: {error}")
        else:
            trials.append((example, walk))
            faults += _surprises(example, walk)
    if faults:
        raise Refusal(
            "case_failed",
            "Not proposed. Correct the task, or a case that misstates the user's "
            "example:\n- " + "\n- ".join(faults),
        )
    return trials


def _surprises(example: Example, walk: Walk) -> Iterator[str]:
    unmet = [] if walk.outcome == example.outcome else [f"the outcome {example.outcome}"]
    if example.reaches and example.reaches not in walk.path:
        unmet.append(f"to reach {shown(example.reaches)}")
    if unmet:
        remarks = "".join(f" {line.text}" for line in walk.transcript if line.speaker == "system")
        yield (
            f"Case {shown(example.name)} expects {' and '.join(unmet)}, but took {' → '.join(walk.path)}"
            f" ({walk.summary}).{remarks[-300:]}"
        )
