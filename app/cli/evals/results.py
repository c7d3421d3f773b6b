"""The results of a run, as `--json` prints them and `--compare` reads them."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from statistics import fmean, pstdev
from typing import Literal, Self

from pydantic import BaseModel, ValidationError, computed_field

from ...core.errors import SetupError
from ...runtime.quality.metrics import METRICS, Score


class Check(BaseModel):
    name: str
    passed: bool
    found: str = ""


class CallMade(BaseModel):
    tool: str
    arguments: str
    error: str | None


class CaseResult(BaseModel):
    id: str
    digest: str
    """Of the case and its files, so that a comparison can tell that a case was edited."""
    status: Literal["passed", "failed", "skipped"]
    round: int = 1
    """Which of the repeated runs this was."""
    reason: str = ""
    checks: list[Check] = []
    scores: dict[str, Score] = {}
    answer: str = ""
    calls: list[CallMade] = []
    model_calls: int = 0
    tokens: int = 0
    judge_tokens: int = 0
    seconds: float = 0


class Mean(BaseModel):
    mean: float | None
    scored: int
    unscored: int

    @property
    def at_worst(self) -> float | None:
        """The mean with each unscored answer as 0, so that a failing judge cannot lift a run."""
        judged = self.scored + self.unscored
        return (self.mean or 0) * self.scored / judged if judged else None


class Range(BaseModel):
    least: int
    most: int
    mean: float
    deviation: float

    @classmethod
    def of(cls, figures: Iterable[int]) -> Self:
        found = list(figures)
        mean, deviation = round(fmean(found), 2), round(pstdev(found), 2)
        return cls(least=min(found), most=max(found), mean=mean, deviation=deviation)


class Spread(BaseModel):
    """How the same cases fared from one run to the next."""

    runs: int
    passed: Range
    model_calls: Range
    tokens: Range

    @classmethod
    def of(cls, runs: list[list[CaseResult]]) -> Self:
        return cls(
            runs=len(runs),
            passed=Range.of(sum(case.status == "passed" for case in run) for run in runs),
            model_calls=Range.of(sum(case.model_calls for case in run) for run in runs),
            tokens=Range.of(sum(case.tokens for case in run) for run in runs),
        )


class Summary(BaseModel):
    passed: int
    failed: int
    skipped: int
    pass_rate: float
    model_calls: int
    tokens: int
    judge_tokens: int
    metrics: dict[str, Mean]

    @classmethod
    def of(cls, cases: list[CaseResult]) -> Self:
        statuses = [case.status for case in cases]
        passed, failed = statuses.count("passed"), statuses.count("failed")
        return cls(
            passed=passed,
            failed=failed,
            skipped=statuses.count("skipped"),
            pass_rate=passed / (passed + failed or 1),
            model_calls=sum(case.model_calls for case in cases),
            tokens=sum(case.tokens for case in cases),
            judge_tokens=sum(case.judge_tokens for case in cases),
            metrics={name: _mean([c.scores[name] for c in cases if name in c.scores]) for name in METRICS},
        )


def _mean(scores: list[Score]) -> Mean:
    values = [score.value for score in scores if score.value is not None]
    unscored = sum(score.status == "unscored" for score in scores)
    return Mean(mean=round(fmean(values), 4) if values else None, scored=len(values), unscored=unscored)


class Results(BaseModel):
    pack: str
    model: str
    judge: str | None
    started_at: datetime
    cases: list[CaseResult]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> Summary:
        return Summary.of(self.cases)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def spread(self) -> Spread | None:
        """Of the rounds that were finished, if there are several."""
        played = self.by_case().values()
        rounds = [list(each) for each in zip(*played, strict=False)]
        return Spread.of(rounds) if rounds[1:] else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def spread_by_case(self) -> dict[str, Spread]:
        repeated = {name: runs for name, runs in self.by_case().items() if runs[1:]}
        return {name: Spread.of([[run] for run in runs]) for name, runs in repeated.items()}

    def by_case(self) -> dict[str, list[CaseResult]]:
        """Returns the runs of each case that was not skipped."""
        found: dict[str, list[CaseResult]] = {}
        for case in self.cases:
            if case.status != "skipped":
                found.setdefault(case.id, []).append(case)
        return found

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes())
        except OSError as error:
            raise SetupError(f"Cannot read {path}: {error.strerror}.") from None
        except ValidationError:
            raise SetupError(f"{path} holds no results. `deskhand eval --out FILE` writes them.") from None

    def shortfalls(self, threshold: float, floors: dict[str, float]) -> list[str]:
        """Lists the reasons why the run does not pass."""
        summary, found = self.summary, []
        if not summary.passed + summary.failed:
            found.append("No case was run.")
        elif summary.pass_rate < threshold:
            found.append(f"The pass rate {summary.pass_rate:.2f} is below the threshold {threshold:g}.")
        for name, floor in floors.items():
            if (value := summary.metrics[name].at_worst) is None:
                found.append(f"{name} was not measured, so it cannot reach {floor:g}.")
            elif value < floor:
                found.append(f"{name} is {value:.2f}, with unscored answers as 0. That is below {floor:g}.")
        return found
