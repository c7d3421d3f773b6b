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
    """Each case, with the checks that it now fails."""
    fixed: list[str]
    not_compared: dict[str, str]
    figures: dict[str, Pair]

    @classmethod
    def of(cls, before: Results, after: Results) -> Self:
        old, new = ({c.id: c for c in run.cases if c.status != "skipped"} for run in (before, after))
        apart = {name: "only in the first run" for name in old if name not in new}
        apart |= {name: "only in the second run" for name in new if name not in old}
        apart |= {n: "edited in between" for n in new if n in old and old[n].digest != new[n].digest}
        pairs = [(old[name], new[name]) for name in new if name not in apart]
        values = [(_figures(a), _figures(b)) for a, b in pairs]
        figures = {}
        for name in ("pass_rate", "tokens", *METRICS):
            if both := [(a[name], b[name]) for a, b in values if name in a and name in b]:
                first, second = (round(fmean(side), 4) for side in zip(*both, strict=True))
                figures[name] = Pair(before=first, after=second, cases=len(both))
        return cls(
            before=_label(before),
            after=_label(after),
            regressed={
                b.id: [check.name for check in b.checks if not check.passed]
                for a, b in pairs
                if (a.status, b.status) == ("passed", "failed")
            },
            fixed=[b.id for a, b in pairs if (a.status, b.status) == ("failed", "passed")],
            not_compared=apart,
            figures=figures,
        )


def _figures(case: CaseResult) -> dict[str, float]:
    scores = {name: score.value for name, score in case.scores.items() if score.value is not None}
    return {"pass_rate": case.status == "passed", "tokens": case.tokens, **scores}


def _label(run: Results) -> str:
    return f"{run.model}, {run.started_at:%Y-%m-%d %H:%M}" + (f", judged by {run.judge}" if run.judge else "")
