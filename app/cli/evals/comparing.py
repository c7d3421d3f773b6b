"""What changed between two runs, over the cases that both ran unchanged."""

from statistics import fmean
from typing import Self

from pydantic import BaseModel

from ...runtime.quality.metrics import METRICS
from .results import CaseResult, Results


class Pair(BaseModel):
    before: float
    after: float
    cases: int


class Comparison(BaseModel):
    before: str
    after: str
    regressed: dict[str, list[str]]
    """Each case that passes less often than before, with the checks that it now fails."""
    fixed: list[str]
    not_compared: dict[str, str]
    figures: dict[str, Pair]

    @classmethod
    def of(cls, before: Results, after: Results) -> Self:
        old, new = before.by_case(), after.by_case()
        apart = {name: "only in the first run" for name in old if name not in new}
        apart |= {name: "only in the second run" for name in new if name not in old}
        apart |= {n: "edited in between" for n in new if n in old and old[n][0].digest != new[n][0].digest}
        values = {name: (_means(old[name]), _means(new[name])) for name in new if name not in apart}
        moved = {name: b["pass_rate"] - a["pass_rate"] for name, (a, b) in values.items()}
        figures = {}
        for name in ("pass_rate", "model_calls", "tokens", *METRICS):
            if both := [(a[name], b[name]) for a, b in values.values() if name in a and name in b]:
                first, second = (round(fmean(side), 4) for side in zip(*both, strict=True))
                figures[name] = Pair(before=first, after=second, cases=len(both))
        return cls(
            before=_label(before),
            after=_label(after),
            regressed={name: _failed(new[name]) for name, change in moved.items() if change < 0},
            fixed=[name for name, change in moved.items() if change > 0],
            not_compared=apart,
            figures=figures,
        )


def _failed(runs: list[CaseResult]) -> list[str]:
    return list(dict.fromkeys(check.name for run in runs for check in run.checks if not check.passed))


def _means(runs: list[CaseResult]) -> dict[str, float]:
    figures = list(map(_figures, runs))
    names = {name for each in figures for name in each}
    return {name: fmean(each[name] for each in figures if name in each) for name in names}


def _figures(case: CaseResult) -> dict[str, float]:
    scores = {name: score.value for name, score in case.scores.items() if score.value is not None}
    # The first release's results have no count of calls.
    calls = {"model_calls": case.model_calls} if "model_calls" in case.model_fields_set else {}
    return {**calls, "pass_rate": case.status == "passed", "tokens": case.tokens, **scores}


def _label(run: Results) -> str:
    return f"{run.model}, {run.started_at:%Y-%m-%d %H:%M}" + (f", judged by {run.judge}" if run.judge else "")
