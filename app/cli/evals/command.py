"""`deskhand eval`."""

import math
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path

from ...core.errors import SetupError
from ...packs.cases import Case
from ...packs.loading.faults import did_you_mean
from ...runtime.quality.metrics import METRICS
from ..serve import run_loop
from .comparing import Comparison
from .results import CaseResult, Range, Results, Spread
from .runner import CaseRunner, Options


def evaluate(arguments: Namespace) -> int:
    if arguments.compare:
        return _compare(*arguments.compare, as_json=arguments.json)
    threshold, floors = _share(arguments.threshold, "--threshold"), _floors(arguments.min)
    if floors and arguments.no_judge:
        raise SetupError("--min needs the judge. Leave out --no-judge.")
    if not 0 < arguments.timeout < math.inf:
        raise SetupError("--timeout must be a number of seconds above zero.")
    if arguments.repeat < 1:
        raise SetupError("--repeat must be 1 or more.")
    runner = CaseRunner(os.environ, Options(arguments.environment, not arguments.no_judge, arguments.timeout))
    cases, stream = _chosen(runner.cases, arguments.only), sys.stderr if arguments.json else sys.stdout
    results = Results(
        pack=runner.pack, model=runner.model, judge=runner.judge, started_at=datetime.now(UTC), cases=[]
    )
    _save(results, arguments.out)
    where = "a fresh sandbox each" if runner.sandboxed else f"the real API ({runner.environment}), reads only"
    print(f"Pack {runner.pack}, model {runner.model}, against {where}.", file=stream, flush=True)
    for number, case in product(range(1, arguments.repeat + 1), cases):
        results.cases.append(run_loop(runner.run(case)).model_copy(update={"round": number}))
        _save(results, arguments.out)
        print(*_case_lines(results.cases[-1]), sep="\n", file=stream, flush=True)
    shortfalls = results.shortfalls(threshold, floors)
    print("", *_summary_lines(results), *shortfalls, sep="\n", file=stream)
    if arguments.json:
        print(results.model_dump_json(indent=2))
    return 1 if shortfalls else 0


def _share(text: str, flag: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise SetupError(f"{flag} takes a number from 0 to 1.")


def _floors(given: list[str]) -> dict[str, float]:
    parts = [each.partition("=") for each in given]
    if any(name not in METRICS for name, _, _ in parts):
        raise SetupError(f"--min takes METRIC=NUMBER. The metrics are {', '.join(METRICS)}.")
    return {name: _share(value, "--min") for name, _, value in parts}


def _chosen(cases: list[Case], patterns: list[str]) -> list[Case]:
    names = [case.id for case in cases]
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            hint = did_you_mean(pattern, names) or f" There are: {', '.join(names)}."
            raise SetupError(f"No case matches {pattern}.{hint}")
    return [case for case in cases if any(fnmatchcase(case.id, each) for each in patterns or ["*"])]


def _save(results: Results, path: Path | None) -> None:
    """Writes the results so far, so that an interrupted run keeps what it has paid for."""
    try:
        if path:
            path.write_text(results.model_dump_json(indent=2) + "\n", encoding="utf-8")
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None


def _case_lines(case: CaseResult) -> Iterator[str]:
    mark = {"passed": "pass", "failed": "FAIL", "skipped": "skip"}[case.status]
    cost = f"{case.model_calls:>3} calls {case.tokens:>9,} tokens"
    yield f"{mark}  {case.id:<28} {case.reason or cost}"
    for check in case.checks:
        if not check.passed:
            found = "".join(c if c.isprintable() else " " for c in check.found)
            yield f"        Expected: {check.name}. Found: {found or 'nothing'}"


def _summary_lines(results: Results) -> Iterator[str]:
    summary = results.summary
    yield (
        f"{summary.passed} passed, {summary.failed} failed, {summary.skipped} skipped. "
        f"{summary.tokens:,} tokens in {summary.model_calls:,} model calls."
    )
    if results.spread:
        yield f"Over {results.spread.runs} runs:"
        for name, spread in results.spread_by_case.items():
            yield _spread_line(name, f"{spread.passed.mean:.0%}", spread)
        yield _spread_line("All cases", _span(results.spread.passed), results.spread)
    if results.judge:
        yield f"Judged by {results.judge}, for {summary.judge_tokens:,} tokens:"
        for name, each in summary.metrics.items():
            counts = f"{each.scored} scored, {each.unscored} unscored"
            mean = "   -" if each.mean is None else f"{each.mean:.2f}"
            yield f"  {name:<20} {f'{mean}  {counts}' if each.scored + each.unscored else 'not measured'}"


def _spread_line(name: str, passed: str, spread: Spread) -> str:
    cost = f"{_span(spread.model_calls):>7} calls {_span(spread.tokens):>15} tokens"
    return f"  {name:<28} {passed:>7} passed {cost}"


def _span(figures: Range) -> str:
    return f"{figures.least:,}" + (f"-{figures.most:,}" if figures.most > figures.least else "")


def _compare(before: Path, after: Path, *, as_json: bool) -> int:
    comparison = Comparison.of(Results.read(before), Results.read(after))
    if not comparison.figures:
        raise SetupError(f"{before} and {after} have no unchanged case in common.")
    print(comparison.model_dump_json(indent=2) if as_json else "\n".join(_comparison_lines(comparison)))
    return 1 if comparison.regressed else 0


def _comparison_lines(comparison: Comparison) -> Iterator[str]:
    yield f"Before: {comparison.before}\nAfter:  {comparison.after}\n"
    yield f"{'Mean':<20} {'Before':>9} {'After':>9} {'Change':>9} {'Cases':>6}"
    for name, pair in comparison.figures.items():
        form = "9,.0f" if name == "tokens" else "9.2f"
        change = pair.after - pair.before
        yield f"{name:<20} {pair.before:{form}} {pair.after:{form}} {change:+{form}} {pair.cases:>6}"
    yield ""
    yield from (f"Regressed: {name}: {'; '.join(checks)}" for name, checks in comparison.regressed.items())
    yield from (f"Fixed: {name}" for name in comparison.fixed)
    yield from (f"Not compared: {name}: {why}" for name, why in comparison.not_compared.items())
    yield f"{len(comparison.regressed)} regressed, {len(comparison.fixed)} fixed."
